"""The arguments and options that several subcommands share.

Under `@with_option_groups`, a parameter of type `FileOptions`, `TableOptions` or `TreeOptions`
stands for all the flags of that group.
"""

import csv
import functools
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Annotated, Any

from typer import Argument, Option

from gaintree.errors import GaintreeError
from gaintree.options import FileOptions, TableOptions, TreeOptions

Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A table: CSV, TSV, txt, ARFF, Parquet, JSON or a workbook; - is standard input.",
    ),
]
ModelPath = Annotated[str, Argument(metavar="MODEL", help="A model saved by fit -o.")]
Output = Annotated[
    str | None,
    Option("--output", "-o", metavar="FILE", help="Write here, and not to standard output."),
]


def _flag(metavar: str | None, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, show_default=False)


Columns = Annotated[list[str] | None, _flag("NAMES", "Names for a file that has no header.")]
Threads = Annotated[int | None, _flag("N", "How many threads to use; all cores by default.")]
Counts = Annotated[
    str | None, _flag("NAME", "A column of whole numbers: 3 means that row three times.")
]
Exposure = Annotated[
    str | None, _flag("NAME", "A column of the time or volume over which events were counted.")
]
Duration = Annotated[
    str | None, _flag("NAME", "A column of how long each row was watched for the event.")
]
Weights = Annotated[str | None, _flag("NAME", "A column of how much each row matters.")]
Positive = Annotated[
    str | None,
    _flag(
        "CLASS", "The class whose rate matters; of two, by default 1, True or yes, or the rarer."
    ),
]
CostList = Annotated[
    list[str] | None,
    _flag("COSTS", "What mistakes cost: bad=18 to miss a class, or actual:predicted=18."),
]
MinRecall = Annotated[
    float | None, _flag("SHARE", "Use the highest cut-off that finds this share of positive rows.")
]
Cutoff = Annotated[float | None, _flag("P", "Answer the positive class from this probability up.")]

PRUNE_WHEN = "--prune-when"


def with_prune_spelled_out(arguments: Sequence[str]) -> list[str]:
    """`--prune` is a switch that may also take a word, which typer cannot declare."""
    words = [
        word
        for each in arguments
        for word in (each.split("=") if each in ("--prune=pre", "--prune=post") else [each])
    ]
    return [
        PRUNE_WHEN if word == "--prune" and following in ("pre", "post") else word
        for word, following in zip_longest(words, words[1:])
    ]


def names(flags: list[str] | None) -> list[str]:
    """`--ignore a,b` or `--ignore a --ignore b`. A name with a comma is quoted, as in CSV."""
    rows = csv.reader(flags or (), skipinitialspace=True)
    try:
        return [name for row in rows for name in row]
    except csv.Error as error:
        raise GaintreeError("Put a name that holds a line break in double quotes.") from error


def _file_options(
    encoding: Annotated[
        str | None, _flag("NAME", "The text's encoding, such as gbk or utf-16; UTF-8 by default.")
    ] = None,
    separator: Annotated[str | None, _flag("CHAR", r"What separates cells; \t is a tab.")] = None,
    sheet: Annotated[str | None, _flag("NAME", "A workbook's sheet; the first by default.")] = None,
    decimal: Annotated[str | None, _flag("CHAR", "The decimal mark: . or ,")] = None,
    day_first: Annotated[
        bool | None,
        _flag(
            None,
            "Whether 01/02/2024 is 1 February or January 2.",
            "--day-first/--month-first",
            " /--no-day-first",
        ),
    ] = None,
    header: Annotated[
        bool | None, _flag(None, "Whether the first row names the columns.", "--header/--no-header")
    ] = None,
    skip_lines: Annotated[
        list[str] | None, _flag("NUMBERS", "Lines to leave out, such as 2,15.")
    ] = None,
) -> FileOptions:
    separator = "\t" if separator == r"\t" else separator
    lines = tuple(_number("--skip-lines", int, each) for each in names(skip_lines))
    return FileOptions(encoding, separator, sheet, decimal, day_first, header, lines or None)


def _table_options(
    target: Annotated[
        str | None, _flag("NAME", "The column to predict; the last by default.", "--target", "-t")
    ] = None,
    task: Annotated[
        str | None, _flag("KIND", "classification or regression; by default the target decides.")
    ] = None,
    columns: Columns = None,
    categorical: Annotated[list[str] | None, _flag("NAMES", "Read these as categories.")] = None,
    numeric: Annotated[list[str] | None, _flag("NAMES", "Read these as numbers.")] = None,
    ignore: Annotated[list[str] | None, _flag("NAMES", "Leave these out.")] = None,
    counts: Counts = None,
    weights: Weights = None,
    exposure: Exposure = None,
    duration: Duration = None,
    horizon: Annotated[
        str | None, _flag("TIME", "With --duration: give the chance of the event by this time.")
    ] = None,
    class_weight: Annotated[
        list[str] | None, _flag("WEIGHTS", "How much classes matter: balanced, or yes=5,no=1.")
    ] = None,
    ordered: Annotated[
        list[str] | None, _flag("LEVELS", "A column's levels, lowest first: grade=A,B,C.")
    ] = None,
    blanks: Annotated[
        list[str] | None, _flag("VALUES", "Values that mean a blank in any column, such as -99,T.")
    ] = None,
    derive: Annotated[
        list[str] | None, _flag("FORMULA", "Add a column by a formula: 'ltv=amount/price'.")
    ] = None,
) -> TableOptions:
    return TableOptions(
        target=target,
        task=task,
        columns=names(columns) or None,
        categorical=names(categorical),
        numeric=names(numeric),
        ignore=names(ignore),
        counts=counts,
        weights=weights,
        exposure=exposure,
        duration=duration,
        horizon=horizon,
        class_weight=_class_weights(names(class_weight)),
        ordered={name: names([levels]) for name, levels in map(_levels, ordered or ())} or None,
        blanks=tuple(names(blanks)),
        derive=_formulas(derive or []) or None,
    )


class NewRowOptions(TableOptions):
    """The roles of the columns of new rows, for a model that is already learned."""


def _new_row_options(
    target: Annotated[
        str | None, _flag("NAME", "The new rows' target, if it has another name.", "--target", "-t")
    ] = None,
    columns: Columns = None,
    counts: Counts = None,
    weights: Weights = None,
    exposure: Exposure = None,
    duration: Duration = None,
) -> NewRowOptions:
    return NewRowOptions(
        target,
        columns=names(columns) or None,
        counts=counts,
        weights=weights,
        exposure=exposure,
        duration=duration,
    )


def _class_weights(entries: list[str]) -> str | dict[str, float] | None:
    if entries == ["balanced"]:
        return "balanced"
    pairs = _pairs("--class-weight", "yes=5,no=1, or balanced", entries)
    return {label: _number("--class-weight", float, text) for label, text in pairs.items()} or None


def costs_of(flags: list[str] | None) -> dict[str, Any] | None:
    costs: dict[str, Any] = {}
    for classes, text in _pairs("--costs", "bad=18", names(flags)).items():
        actual, *predicted = next(csv.reader([classes], delimiter=":")) or [""]
        cost = _number("--costs", float, text)
        if not predicted and actual not in costs:
            costs[actual] = cost
        elif len(predicted) == 1 and isinstance(row := costs.setdefault(actual, {}), dict):
            row[predicted[0]] = cost
        else:
            raise GaintreeError(
                f"--costs cannot read {classes!r}. Give a class either one cost, as bad=18, or "
                "one for each mistake, as bad:good=18. Put a class with a colon in double quotes."
            )
    return costs or None


def _positive(flag: str | None) -> str | list[str] | None:
    """One label, or a list of them. The comma of `>50,000` is part of a label."""
    if flag is None or re.search(r"\d,\d{3}\b", flag):
        return flag
    labels = names([flag]) or [flag]
    return labels if len(labels) > 1 else labels[0]


def _levels(entry: str) -> tuple[str, str]:
    name, equals, levels = entry.partition("=")
    if not equals:
        raise GaintreeError(
            f"--ordered takes a column and its levels, as grade=A,B,C, not {entry!r}."
        )
    return name, levels


def _formulas(entries: list[str]) -> dict[str, str]:
    formulas: dict[str, str] = {}
    for entry in entries:
        name, equals, formula = (part.strip() for part in entry.partition("="))
        if not name or not equals:
            raise GaintreeError(
                f"--derive takes a name and a formula, as 'ltv=amount/price', not {entry!r}."
            )
        if name in formulas:
            raise GaintreeError(f"--derive makes two columns named {name!r}. Rename one.")
        formulas[name] = formula
    return formulas


def _pairs(flag: str, example: str, entries: list[str]) -> dict[str, str]:
    if not all("=" in entry for entry in entries):
        raise GaintreeError(f"{flag} takes a list such as {example}, not {','.join(entries)!r}.")
    return dict(entry.rsplit("=", 1) for entry in entries)


def _number(flag: str, kind: type[float], text: str) -> Any:
    try:
        return kind(text)
    except ValueError:
        raise GaintreeError(f"{flag} needs a number in place of {text!r}.") from None


def _tree_options(
    algorithm: Annotated[
        str,
        _flag(
            "NAME",
            "How to learn: auto (default), id3, c4.5, cart, compact or optimal.",
            "--algorithm",
            "-a",
        ),
    ] = "auto",
    max_depth: Annotated[int | None, _flag("N", "The most questions asked of a row.")] = None,
    max_leaves: Annotated[int | None, _flag("N", "The most leaves in the tree.")] = None,
    min_leaf: Annotated[
        float | None, _flag("N", "The fewest rows in a branch; below 1, a share.")
    ] = None,
    prune: Annotated[
        bool | None,
        _flag(
            None,
            "Cut back weak splits, as c4.5 and compact do by default. "
            "Add pre or post to judge them on --validation.",
            "--prune/--no-prune",
        ),
    ] = None,
    prune_when: Annotated[str | None, Option(PRUNE_WHEN, hidden=True)] = None,
    validation: Annotated[str | None, _flag("FILE", "A second table, to prune against.")] = None,
    criterion: Annotated[
        str | None, _flag("NAME", "How splits are scored: entropy, gain_ratio or gini.")
    ] = None,
    monotone: Annotated[
        list[str] | None,
        _flag("DIRECTIONS", "Make the rate only rise or fall with a column: debt=increasing."),
    ] = None,
    positive: Annotated[
        str | None,
        _flag("CLASS", "The class whose rate matters. A list, such as 4,5, makes two classes."),
    ] = None,
    costs: CostList = None,
    cutoff: Cutoff = None,
    min_recall: MinRecall = None,
    split_first: Annotated[
        list[str] | None, _flag("NAMES", "Split on these columns first, in this order.")
    ] = None,
    threads: Threads = None,
    memory_limit: Annotated[
        str | None, _flag("SIZE", "The most memory to use, as 1GB. A larger file is read in parts.")
    ] = None,
    time_limit: Annotated[
        float | None, _flag("SECONDS", "How long optimal may search; 60 by default.")
    ] = None,
) -> TreeOptions:
    return TreeOptions(
        algorithm=algorithm,
        max_depth=max_depth,
        max_leaves=max_leaves,
        min_leaf=min_leaf,
        prune=prune_when or prune,
        validation=validation,
        criterion=criterion,
        monotone=_pairs("--monotone", "income=decreasing", names(monotone)) or None,
        positive=_positive(positive),
        costs=costs_of(costs),
        cutoff=cutoff,
        min_recall=min_recall,
        split_first=tuple(names(split_first)),
        threads=threads,
        memory_limit=memory_limit,
        time_limit=time_limit,
    )


GROUPS: dict[object, Callable[..., object]] = {
    FileOptions: _file_options,
    NewRowOptions: _new_row_options,
    TableOptions: _table_options,
    TreeOptions: _tree_options,
}


def given_options(*groups: object, **more: Any) -> dict[str, Any]:
    """The options of these groups, and any more, that were not left at their defaults."""
    options = {name: value for group in groups for name, value in vars(group).items()} | more
    if options.get("algorithm") == TreeOptions.algorithm:
        del options["algorithm"]
    return {name: value for name, value in options.items() if value not in (None, [], ())}


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer each group's flags, and hands the command the group as one object."""
    parameters = inspect.signature(command).parameters.values()
    builders = {each.name: GROUPS[each.annotation] for each in parameters if _is_group(each)}
    flags = {name: inspect.signature(build).parameters for name, build in builders.items()}

    @functools.wraps(command)
    def grouped(**values: Any) -> None:
        groups: dict[str, Any] = {
            name: build(**{flag: values.pop(flag) for flag in flags[name]})
            for name, build in builders.items()
        }
        by_type = {type(group): name for name, group in groups.items()}
        if TableOptions in by_type and TreeOptions in by_type:  # one flag serves both
            table, positive = by_type[TableOptions], groups[by_type[TreeOptions]].positive
            groups[table] = replace(groups[table], positive=positive)
        command(**values, **groups)

    shown = [each for each in parameters if not _is_group(each)]
    shown += [flag for group in flags.values() for flag in group.values()]
    grouped.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [each.replace(kind=each.KEYWORD_ONLY) for each in shown]
    )
    grouped.__annotations__ = {each.name: each.annotation for each in shown}
    return grouped


def _is_group(parameter: inspect.Parameter) -> bool:
    return any(parameter.annotation is group for group in GROUPS)
