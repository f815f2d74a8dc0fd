"""`learn`: from data to a model."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

from gaintree.cells.frame import Frame
from gaintree.errors import warn_of
from gaintree.fitting.steps import with_steps
from gaintree.learners import compact
from gaintree.learners.algorithms import GREEDY, check_options, job_for
from gaintree.model import Model
from gaintree.options import FileOptions, TableOptions, TreeOptions, grouped, remembered
from gaintree.predict.decisions import decision_of
from gaintree.sources.memory import MemorySource
from gaintree.sources.opening import opened
from gaintree.support.memory import budget
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.table.training import chosen_algorithm, training_table
from gaintree.tree.evidence import Certificate, Step
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

if TYPE_CHECKING:
    from gaintree.sources.large.table import LargeTable

STREAMED = ("auto", "compact", "id3")


class Fitted(NamedTuple):
    model: Model
    steps: list[Step] | None
    table: Table | None  # None if it was too large to hold


def learn(
    data: Any,
    target: Any = None,
    *,
    algorithm: str = "auto",
    task: str | None = None,
    columns: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    ignore: Sequence[str] = (),
    counts: Any = None,
    weights: Any = None,
    class_weight: str | Mapping[Any, float] | None = None,
    ordered: Mapping[str, Sequence[Any]] | None = None,
    positive: Any = None,
    costs: Mapping[Any, Any] | None = None,
    cutoff: float | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_leaf: float | None = None,
    prune: bool | str | None = None,
    validation: Any = None,
    criterion: str | None = None,
    monotone: Mapping[str, str] | None = None,
    split_first: Sequence[str] = (),
    threads: int | None = None,
    memory_limit: str | int | None = None,
    time_limit: float | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    header: bool | None = None,
    skip_lines: Sequence[int] | None = None,
) -> Model:
    """Learns one decision tree.

    Args:
        data: A path, a data frame, an array, a list of rows or of dicts, a dict of columns,
            a DuckDB relation or a Spark DataFrame.
        target: A column's name, or the labels themselves. By default, the last column.
        algorithm: "auto", "id3", "c4.5", "cart", "compact" or "optimal".
        task: "classification" or "regression". By default the target decides.
        columns: Names for data that has none.
        categorical: Columns to take as categories, whatever they hold.
        numeric: Columns to take as numbers.
        ignore: Columns to leave out.
        counts: A column's name, or whole numbers: 3 resources that row three times.
        weights: A column's name, or how much each row matters. They are rescaled to average 1.
        class_weight: "balanced", or how much each class matters.
        ordered: The levels of category columns, lowest first, such as {"grade": ["A", "B"]}.
        positive: The class whose rate matters. Of two classes, by default the rarer.
        costs: Of missing a class, as {"bad": 18}, or {actual: {predicted: cost}}. A node answers
            the class of least expected cost.
        cutoff: For two classes, the probability from which a node answers `positive`.
        max_depth: The most tests on a path.
        max_leaves: The most leaves. The best splits are kept.
        min_leaf: The fewest real rows in a branch; below 1, a share of the rows.
        prune: By default, on for c4.5 and compact. "pre" or "post" prunes against `validation`.
        validation: A second table, with the target.
        criterion: "entropy", "gain_ratio" or "gini" for id3; "gini" or "entropy" for cart.
        monotone: Columns with which the rate or the mean only rises or only falls, such as
            {"income": "decreasing"}.
        split_first: Columns to split on first, one a level, whatever their gain.
        threads: By default, every usable core. The tree does not depend on it.
        memory_limit: Such as "1GB". A file that would not fit is streamed.
        time_limit: Seconds, for the optimal algorithm.
        encoding: A text file's, by default UTF-8.
        separator: Between a text file's cells.
        sheet: A workbook's, by default the first.
        decimal: A text file's decimal mark, "." or ",".
        day_first: Whether a text file's 01/02/2024 is in February.
        header: Whether a file's first row names the columns. By default, the cells decide.
        skip_lines: The numbers of a file's lines to leave out, from 1.
    """
    options = {name: value for name, value in locals().items() if name != "data"}
    model = fit(data, *grouped("learn", options)).model
    warn_of(model.notices)
    return model


def fit(
    data: Any, roles: TableOptions, options: TreeOptions, files: FileOptions, steps: bool = False
) -> Fitted:
    """`learn`, with what the command needs besides the model."""
    check_options(options)
    with (
        Workers(options.threads) as workers,
        Progress("Learning") as progress,
        ExitStack() as cleanup,
    ):
        found = opened(data, roles.columns, files, options.memory_limit, cleanup)
        if isinstance(found, Frame):
            table = training_table(found, roles, options.algorithm, workers)
            return _in_memory(table, roles, options, steps, workers, progress)

        from gaintree.sources.large.table import Resources

        _refuse_unstreamed(found, options, steps)
        resources = Resources(budget(options.memory_limit), workers, progress, cleanup)
        source = found.prepared(roles, options.algorithm, compact.FEW_ROWS, resources)
        progress.update(None, "Learning")
        if isinstance(source, Table):
            return _in_memory(source, roles, options, steps, workers, progress)
        algorithm = "id3" if options.algorithm == "id3" else "compact"
        job = job_for(algorithm, source.schema, options, progress, worksheet=False)
        tree = GREEDY[algorithm].learn(source, job)
    return Fitted(
        model_of(source.schema, tree, algorithm, source.notices, roles, options), None, None
    )


def _in_memory(
    table: Table,
    roles: TableOptions,
    options: TreeOptions,
    steps: bool,
    workers: Workers,
    progress: Progress,
) -> Fitted:
    schema = table.schema
    algorithm = chosen_algorithm(options.algorithm, schema.regression, table.total_weight)
    certificate = None
    if algorithm == "optimal":
        from gaintree.learners.optimal import learn_optimal

        tree, certificate = learn_optimal(table, options, workers, progress)
    else:
        job = job_for(algorithm, schema, options, progress, steps)
        source = MemorySource.of(table, algorithm == "compact", workers)
        tree = GREEDY[algorithm].learn(source, job)
    tree, worksheet = with_steps(tree, table) if steps else (tree, None)
    return Fitted(
        model_of(schema, tree, algorithm, table.notices, roles, options, certificate),
        worksheet,
        table,
    )


def model_of(
    schema: Schema,
    tree: Tree,
    algorithm: str,
    notices: tuple[str, ...],
    roles: TableOptions,
    options: TreeOptions,
    certificate: Certificate | None = None,
) -> Model:
    decision = decision_of(schema, tree.rows, options.positive, options.costs, options.cutoff)
    kept = remembered(roles, options)
    return Model(schema, tree.decided(decision), algorithm, notices, certificate, kept)


def _refuse_unstreamed(table: "LargeTable", options: TreeOptions, steps: bool) -> None:
    if options.algorithm not in STREAMED:
        raise table.refusal(
            f"The {options.algorithm} algorithm", "Use the compact algorithm, which does not"
        )
    if options.algorithm == "id3" and options.prune:
        raise table.refusal("Pruning id3", "Leave out `prune`, use the compact algorithm")
    if steps:
        raise table.refusal("The worksheet of --steps", "Leave it out")
