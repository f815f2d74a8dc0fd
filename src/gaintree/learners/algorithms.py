"""The algorithms by name, and which options each can honour."""

import math
from numbers import Integral, Real
from types import ModuleType

import numpy as np

from gaintree.errors import GaintreeError, suggestion
from gaintree.fitting.job import Job
from gaintree.learners import c45, cart, compact, id3
from gaintree.options import TreeOptions
from gaintree.support.memory import budget
from gaintree.support.progress import Progress
from gaintree.tree.schema import Schema

# Each has `recipe(source, min_leaf)` and `learn(source, job)`.
GREEDY: dict[str, ModuleType] = {"id3": id3, "c4.5": c45, "cart": cart, "compact": compact}
ALGORITHMS = ("auto", *GREEDY, "optimal")
PRUNED_BY_DEFAULT = ("c4.5", "compact")


def check_options(options: TreeOptions) -> None:
    """Refuses what is wrong whatever the data, before any is read."""
    algorithm = options.algorithm
    if algorithm not in ALGORITHMS:
        raise GaintreeError(
            f"There is no algorithm {algorithm!r}. {suggestion(algorithm, ALGORITHMS)}"
        )
    for name, least in (("max_depth", 0), ("max_leaves", 1), ("threads", 1)):
        value = getattr(options, name)
        if value is not None and not (_is_a(value, Integral) and value >= least):
            raise GaintreeError(f"`{name}` must be a whole number from {least} up, not {value!r}.")
    for name in ("min_leaf", "time_limit"):
        value = getattr(options, name)
        if value is not None and not (_is_a(value, Real) and value >= 0):
            raise GaintreeError(f"`{name}` must be a number from 0 up, not {value!r}.")
    if options.min_leaf == math.inf:
        raise GaintreeError("`min_leaf` must be a finite number.")
    if options.prune is not None and not isinstance(options.prune, bool | np.bool_):
        raise GaintreeError(f"`prune` must be True or False, not {options.prune!r}.")
    if options.memory_limit is not None:
        budget(options.memory_limit)

    first = _names(options.split_first)
    if algorithm != "optimal" and options.time_limit is not None:
        raise GaintreeError(
            "`time_limit` is only for the optimal algorithm. Leave it out, or choose that."
        )
    if algorithm == "optimal" and (options.prune or first):
        raise GaintreeError(
            f"The optimal algorithm cannot honour `{'prune' if options.prune else 'split_first'}`. "
            "Leave it out, and bound the tree with `max_depth`, `max_leaves` or `min_leaf`."
        )
    if len(set(first)) < len(first):
        raise GaintreeError("`split_first` names a column twice. Name each once.")
    if options.max_depth is not None and len(first) > options.max_depth:
        raise GaintreeError(
            f"`split_first` needs a depth of {len(first)}, and `max_depth` is {options.max_depth}. "
            "Raise it, or name fewer columns."
        )


def job_for(
    algorithm: str, schema: Schema, options: TreeOptions, progress: Progress, worksheet: bool
) -> Job:
    places = {column.name: index for index, column in enumerate(schema.columns)}
    first = _names(options.split_first)
    for name in first:
        if name in places:
            continue
        if name == schema.target.name:
            raise GaintreeError(f"`split_first` names the target, {name!r}. Name another column.")
        if name in schema.inputs:
            raise GaintreeError(
                f"`split_first` names {name!r}, which was left out. "
                "Keep it out of `ignore`, or name it in `categorical` or `numeric`."
            )
        raise GaintreeError(f"`split_first` names no column {name!r}. {suggestion(name, places)}")
    return Job(
        max_depth=options.max_depth,
        max_leaves=options.max_leaves,
        min_leaf=options.min_leaf,
        prune=algorithm in PRUNED_BY_DEFAULT if options.prune is None else bool(options.prune),
        split_first=tuple(places[name] for name in first),
        worksheet=worksheet,
        progress=progress,
    )


def _is_a(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _names(names: object) -> list[str]:
    return [] if names is None else [str(name) for name in np.atleast_1d(np.array(names, object))]
