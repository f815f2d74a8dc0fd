"""`learn`: from data to a model."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from gaintree.cells.frame import Frame
from gaintree.errors import warn_of
from gaintree.fitting.notices import nothing_learned_notices
from gaintree.learners import algorithms
from gaintree.learners.algorithms import Algorithm, chosen_algorithm, needs_of
from gaintree.learners.checks import check_options
from gaintree.learners.task import Learned, Task
from gaintree.limits import SAMPLE_ROWS
from gaintree.model import Model
from gaintree.options import FileOptions, TableOptions, TreeOptions, grouped
from gaintree.sources.groups import grouped_with_sample
from gaintree.sources.memory import MemorySource
from gaintree.sources.opening import open_data, options_for_each, whole_frame
from gaintree.support.memory import budget
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.tree.privacy import with_rare_values_unnamed

if TYPE_CHECKING:
    from gaintree.sources.large.table import LargeTable
    from gaintree.tree.worksheet import Worksheet


class FitResult(NamedTuple):
    """A model, with what the command needs besides to describe it."""

    model: Model
    steps: "Worksheet | None"  # the arithmetic of each node, if it was asked for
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
    groups: Any = None,
    exposure: Any = None,
    duration: Any = None,
    horizon: Any = None,
    compare: Any = None,
    base: Any = None,
    class_weight: str | Mapping[Any, float] | None = None,
    ordered: Mapping[str, Sequence[Any]] | None = None,
    derive: Mapping[str, str] | None = None,
    blanks: Sequence[Any] | Mapping[str, Any] = (),
    labels: Any = None,
    positive: Any = None,
    costs: Mapping[Any, Any] | None = None,
    cutoff: float | None = None,
    min_recall: float | None = None,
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
    query: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    header: bool | None = None,
    skip_lines: Sequence[int] | None = None,
) -> Model:
    """Learns one decision tree.

    Args:
        data: A path, a data frame, an array, a list of rows or of dicts, a dict of columns,
            a database's cursor, a DuckDB relation or a Spark DataFrame.
        target: A column's name, or the labels themselves. By default, the last column.
        algorithm: "auto", "id3", "c4.5", "cart", "compact" or "optimal".
        task: "classification" or "regression". By default the target decides.
        columns: Names for data that has none.
        categorical: Columns to take as categories, whatever they hold.
        numeric: Columns to take as numbers.
        ignore: Columns to leave out.
        counts: A column's name, or whole numbers: 3 repeats that row three times.
        weights: A column's name, or how much each row matters. They are rescaled to average 1.
        groups: A column's name, or a value for each row. Rows that share one, such as a customer's,
            are one piece of evidence in the tests, folds and intervals. It is not learned from.
        exposure: A column's name, or numbers: the time or volume over which the target counted
            events. The tree then predicts the events for one unit of it.
        duration: A column's name, or numbers: how long each row was watched. The target says
            whether the event ended that time, and the tree predicts its chance by the `horizon`.
        horizon: A time, such as 12, or "90 days" if `duration` holds durations. By default, a
            round one near the median of `duration`.
        compare: A column's name, or a value for each row, that puts the rows in two groups. The
            tree then predicts by how much the target's rate or mean differs between like rows.
        base: The group that the other is compared with. By default the one that says so (0, False,
            no or control), or the earlier date.
        class_weight: "balanced", or how much each class matters.
        ordered: The levels of category columns, lowest first, such as {"grade": ["A", "B"]}.
        derive: New columns, by name and formula, such as {"ltv": "amount / price"}.
        blanks: Values that mean a blank in any column, the target too, such as [-99, "T"]. Or a
            dict of them by column, such as {"age": [998, 999]}.
        labels: What people see in place of a column's name or of a value: a dict such as
            {"sex": "Sex", ("sex", 1): "Male"}, or a table or its path, with the columns column,
            value and label. They come before a statistics file's own; False shows none.
        positive: The class whose rate matters. Of two classes, by default the one that says so
            (1, True or yes), or else the rarer. A list makes two classes: those labels, and
            the rest.
        costs: The cost of missing a class, as {"bad": 18}, or {actual: {predicted: cost}}. A node
            answers the class of least expected cost. A profit is a negative cost.
        cutoff: For two classes, the probability from which a node answers `positive`.
        min_recall: For two classes, sets a cut-off that finds this share of the positive rows.
        max_depth: The most tests on a path.
        max_leaves: The most leaves. The best splits are kept.
        min_leaf: The fewest real rows in a branch; below 1, a share of the rows.
        prune: Whether to cut back weak splits, as c4.5 and compact do by default. "pre" or "post"
            prunes against `validation`.
        validation: A second table, with the target, for id3, c4.5 or cart. It implies "post".
        criterion: "entropy", "gain_ratio" or "gini" for id3; "gini" or "entropy" for cart.
        monotone: Columns with which the rate or the mean only rises or only falls, such as
            {"income": "decreasing"}.
        split_first: Columns to split on first, one a level, whatever their gain.
        threads: How many to use, by default every usable core. The tree does not depend on it.
        memory_limit: The most memory to use, as "1GB". A file that would not fit is streamed.
        time_limit: The seconds for which the optimal algorithm may search.
        encoding: A text file's encoding, by default UTF-8.
        separator: The character between a text file's cells.
        sheet: A workbook's sheet, by default the first.
        query: For an SQLite or DuckDB file, a table's name or a SELECT. A file of one table needs
            none.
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
    data: Any,
    table_options: TableOptions,
    options: TreeOptions,
    files: FileOptions,
    steps: bool = False,
    with_tried: bool = False,
) -> FitResult:
    """Reads data and learns a tree of it, in memory if it fits and otherwise in passes.

    `steps` also records each node's arithmetic, for the worksheet. `with_tried` adds to that every
    threshold and subset of a small table.
    """
    check_options(options)
    files, validation_files = options_for_each(files, data, options.validation)
    options = with_validation_opened(options, table_options, validation_files)
    with (
        Workers(options.threads) as workers,
        Progress("Learning") as progress,
        ExitStack() as cleanup,
    ):

        def in_memory(table: Table) -> FitResult:
            table, sample = grouped_with_sample(table, workers)
            task = Task.in_memory(table, table_options, options, workers, progress, sample)
            return fit_task(task, steps, with_tried)

        found = open_data(
            data, table_options.columns, files, options.memory_limit, cleanup, options.threads
        )
        if isinstance(found, Frame):
            table = training_table(found, table_options, needs_of(options), workers)
            return in_memory(table)

        from gaintree.sources.large.table import Resources

        algorithm = chosen_algorithm(options)
        _check_streamable(found, algorithm, table_options, options, steps)
        resources = Resources(budget(options.memory_limit), workers, progress, cleanup)
        source = found.prepared(
            table_options, needs_of(options), not algorithm.binned, algorithms.FEW_ROWS, resources
        )
        progress.update(None, "Learning")
        if isinstance(source, Table):
            return in_memory(source)
        notices = (*source.notices, *source.sample(SAMPLE_ROWS).notices)
        task = Task(algorithm, source, notices, table_options, options, progress)
        return FitResult(_model(task, task.learned()), None, None)


def with_validation_opened(
    options: TreeOptions, table_options: TableOptions, files: FileOptions
) -> TreeOptions:
    """The options with `validation` as a Frame, so that it is read once, before any learning."""
    if options.validation is None or isinstance(options.validation, Frame):
        return options
    frame = whole_frame(
        options.validation, table_options.columns, files, "`validation`", options.threads
    )
    return replace(options, validation=frame)


def fit_task(task: Task, steps: bool = False, with_tried: bool = False) -> FitResult:
    """Learns the tree of a task whose table is in memory. The other arguments are as in `fit`."""
    assert isinstance(task.source, MemorySource)
    table = task.source.table
    job = replace(task.job, worksheet=steps)
    model = _model(task, task.learned(job))
    if not steps:
        return FitResult(model, None, table)

    from gaintree.fitting.steps import worksheet_of

    recipe = task.algorithm.recipe(task.source, job) if task.algorithm.scores_splits else None
    return FitResult(model, worksheet_of(model.tree, task.source, job, recipe, with_tried), table)


def fit_sizes(task: Task, sizes: Sequence[int]) -> tuple[Model, list[Model]]:
    """Learns trees of several sizes for one task.

    Returns:
        The model with no limit on its leaves, and one for each of the ascending `sizes`. That list
        ends early if a higher limit would change nothing.
    """
    default, *sized = task.learned_at(sizes)
    model = _model(task, default)
    return model, [
        replace(
            model,
            tree=with_rare_values_unnamed(task.source.schema, each.tree),
            certificate=each.certificate,
            notices=(),
        )
        for each in sized
    ]


def _model(task: Task, learned: Learned) -> Model:
    """The model of a learned tree, with the notices of the table and of the learner."""
    tree, certificate, notices = learned
    notices = (
        *task.notices_on(tree),
        *nothing_learned_notices(tree, task.source, task.job),
        *notices,
    )
    tree = with_rare_values_unnamed(task.source.schema, tree)
    return Model(
        task.source.schema, tree, task.algorithm.name, notices, certificate, task.remembered
    )


def _check_streamable(
    table: "LargeTable",
    algorithm: Algorithm,
    table_options: TableOptions,
    options: TreeOptions,
    steps: bool,
) -> None:
    """Refuses what cannot be done with a table that is too large for memory."""
    if table_options.compare is not None:
        raise table.refusal("`compare`", "Take a sample of the rows")
    if not algorithm.streams:
        raise table.refusal(
            f"The {algorithm.name} algorithm", "Use the compact algorithm, which does not"
        )
    if options.prune and options.validation is None and not algorithm.prunes_streamed:
        raise table.refusal(
            f"Pruning {algorithm.name}", "Leave out `prune`, use the compact algorithm"
        )
    if table_options.groups is not None:
        raise table.refusal("`groups`", "Keep one row of each group")
    if steps:
        raise table.refusal("The worksheet of --steps", "Leave it out")
