"""An editor as the studio shows it: the tree, its scores, and the steps that a page can take."""

from typing import Any

from gaintree import limits
from gaintree.editing.editor import Editor, history_of, index_of, splitter_at
from gaintree.editing.history import Snapshot
from gaintree.editing.naming import lost_names_text
from gaintree.editing.regrowth import splittable_leaves
from gaintree.errors import GaintreeError, merged
from gaintree.formats import FORMATS, ExportFormat
from gaintree.model import Model
from gaintree.options.doors import for_page
from gaintree.predict.counting import NewRows, with_blends
from gaintree.render.exports.sql_dialects import DIALECTS
from gaintree.render.exports.sql_query import to_sql_query
from gaintree.render.text.csv_lines import segments_csv
from gaintree.render.text.segments import segments
from gaintree.render.view.tree_view import view_of, worksheet_view
from gaintree.render.wording import wording_of
from gaintree.studio import requests
from gaintree.studio.answers import AboutNode, File, Lesson, PageAnswer, WorkbenchView
from gaintree.studio.lessons import lesson_of
from gaintree.studio.pages import Pages
from gaintree.studio.panels import Panels, arguments_of, pruning_warning
from gaintree.studio.requests import Export
from gaintree.studio.scores import scores_of
from gaintree.studio.uploads import Upload
from gaintree.tree.column import Value
from gaintree.tree.formatting import format_leaves, format_rows, format_share
from gaintree.tree.formula import name_text
from gaintree.tree.tree import Tree

FORMULA_HELP = (
    "Columns, numbers, + - * / and brackets, such as amount / price. Put a name with spaces "
    "between backticks. A date has hour(…), weekday(…), day(…), month(…) and year(…)."
)
HELD_OUT = "held out"


def _segments_csv(model: Model, new_rows: NewRows | None) -> str:
    return segments_csv(segments(model.schema, model.tree, new_rows))


def _sql_query(model: Model, dialect: str, table: str) -> str:
    plain = model.with_labels(False)
    return to_sql_query(plain.schema, plain.tree, dialect, table)


QUERY = FORMATS["sql"]._replace(writer=_sql_query, options=("dialect", "table"))
SEGMENTS = ExportFormat("segments", (".csv",), "text/csv", _segments_csv, ("new_rows",))
# Each download's format, and the word that ends its file's name.
DOWNLOADS: dict[Export, tuple[ExportFormat, str]] = {
    "report": (FORMATS["html"], "report"),
    "picture": (FORMATS["svg"], "tree"),
    "segments": (SEGMENTS, "segments"),
    "sql": (QUERY, "tree"),
    "model": (FORMATS["model"], "tree"),
}


class Workbench:
    """An editor, and what is unsaved in it. `name` begins the names of the files made of it."""

    def __init__(self, editor: Editor, name: str) -> None:
        self.editor, self.name = editor, name
        self._history = history_of(editor)
        if len(self._snapshot.tree) > limits.MAX_STUDIO_NODES:
            raise _too_large(self._snapshot.tree)
        self._first = self._shown = self._snapshot
        self._shown_before: Snapshot | None = None  # from which the scores' change is measured
        self._pages = Pages(name)
        self._saved: Snapshot | None = self._history.done[0]
        self._focus = (editor.departure and editor.departure.node) or 1

    @property
    def unsaved(self) -> bool:
        return self._snapshot is not self._saved

    @property
    def has_steps(self) -> bool:
        """Whether it holds work that opening the table again would not give back."""
        return self._saved is None or self._snapshot is not self._first

    def mark_unsaved(self) -> None:
        self._saved = None

    def mark_saved(self) -> None:
        self._saved = self._snapshot

    def model(self, refit: bool = False) -> Model:
        """The tree as it stands. With `refit`, the held-out rows are counted into it too."""
        return self.editor.refitted() if refit else self.editor.model

    def panels(self, node: int) -> Panels:
        return Panels(self._snapshot, splitter_at(self.editor, node))

    def about(self, node: int) -> AboutNode:
        model, held_out = self.editor.model, self._snapshot.held_out
        index = index_of(model.tree, node)
        return AboutNode(worksheet_view(model.schema, model.tree, held_out, HELD_OUT, index))

    def lesson(self, node: int) -> Lesson:
        return lesson_of(self._snapshot, node)

    def page(self, request: requests.PageRequest) -> PageAnswer:
        return self._pages.answer(request, self._snapshot)

    def take_new_rows(self, upload: Upload) -> str:
        """Answers a file's rows, and returns a sentence that says so."""
        return self._pages.take_new_rows(upload, self._snapshot)

    def change(self, request: requests.Request) -> str:
        """Takes a step, and returns a sentence on what it did."""
        editor, before, undone = self.editor, self._snapshot, list(self._history.undone)
        match request:
            case requests.SplitNode(node=node, column=column, branching=None):
                editor.split(node, column)
            case requests.SplitNode(node=node, column=column, branching=branching) if branching:
                at, blanks_to = arguments_of(splitter_at(editor, node), column, branching)
                editor.split(node, column, at, blanks_to=blanks_to)
            case requests.Prune(node=node):
                editor.prune(node)
            case requests.Grow(node=node, max_leaves=max_leaves):
                editor.grow(node, max_leaves=max_leaves)
            case requests.GrowNext():
                editor.grow_next()
            case requests.NameNode(node=node, name=name):
                editor.name(node, name)
            case requests.AddFormula(name=name, formula=formula):
                editor.derive(name.strip(), formula)
            case requests.Decide(cutoff=cutoff, costs=costs):
                editor.decide(costs=costs and _costs_option(before.tree, *costs), cutoff=cutoff)
            case requests.Redo():
                editor.redo()
            case requests.Undo():
                editor.undo()
                self._focus = before.step.node or self._focus
                return f"Undone: {before.step.label}."
        if len(tree := self._snapshot.tree) > limits.MAX_STUDIO_NODES:
            editor.undo()
            self._history.undone[:] = undone
            raise _too_large(tree)
        step = self._snapshot.step
        self._focus = step.node or self._focus
        lost = lost_names_text(before.tree, tree)
        if lost and not isinstance(request, requests.NameNode):
            return f"Done: {step.label}. {lost}"
        if (
            isinstance(request, requests.Grow)
            and self._snapshot.tree.n_leaves == before.tree.n_leaves
        ):
            return f"Done: {step.label}. It has as many leaves as before."
        return f"Done: {step.label}."

    def download(self, what: Export, refit: bool, dialect: str) -> File:
        """A file as the command would write it, with the held-out rows if its format can."""
        model = self.model(refit)
        if what == "script":
            return File(f"{self.name}-tree.py", "text/x-python", self._history.script(refit))
        held_out, test = None if refit else self._snapshot.held_out, self._snapshot.tables.test
        if held_out and test:
            held_out = with_blends(held_out, model.tree, test)
        format, ending = DOWNLOADS[what]
        offered = {"new_rows": held_out, "dialect": dialect, "table": self.name}
        options = {option: offered[option] for option in format.options if option in offered}
        text = format.contents(model, **options)
        assert isinstance(text, str)
        return File(f"{self.name}-{ending}{format.suffixes[0]}", format.media_type, text)

    def view(self) -> WorkbenchView:
        snapshot, history = self._snapshot, self._history
        tables, tree = snapshot.tables, snapshot.tree
        if snapshot is not self._shown:
            self._shown_before, self._shown = self._shown, snapshot
        model = self.editor.model
        departure = history.departure if len(history.done) == 1 else None
        teaches = tables.task.algorithm.best_first
        has_next = teaches and len(splittable_leaves(tree, tables.task.job)) > 0
        formulas = tables.task.remembered.get("derive", {})
        readable = [
            each for each in tables.schema.columns if not each.derivation or each.name in formulas
        ]
        return WorkbenchView(
            title=f"What predicts {wording_of(tree).subject}",
            tree=view_of(tables.schema, model.tree, snapshot.held_out, HELD_OUT, with_prose=False),
            basis=_basis(snapshot),
            scores=scores_of(snapshot, self._shown_before),
            size=f"{format_leaves(tree.n_leaves)}, depth {tree.depth}",
            focus=self._focus if self._focus <= len(tree) else 1,
            undo=snapshot.step.label,
            redo=history.undone[-1].step.label if history.undone else "",
            clear_warning=pruning_warning(tree, 0),
            teaches=teaches,
            departure=for_page(str(departure)) if departure is not None else "",
            next_step=f"Grow the next node, as {model.algorithm} does" if has_next else "",
            formula_help=FORMULA_HELP,
            formula_columns=[name_text(each.name) for each in readable if each.numeric],
            can_refit=tables.holds_out,
            has_new_rows=self._pages.has_new_rows,
            unsaved=self.unsaved,
            dialects=list(DIALECTS),
            notices=[
                for_page(notice) for notice in merged([*model.notices, *snapshot.step.notices])
            ],
        )

    @property
    def _snapshot(self) -> Snapshot:
        return self._history.current


def _costs_option(tree: Tree, miss: float, false_alarm: float) -> dict[Value, Any]:
    """The option `costs` for these two mistakes. A right answer costs what it did."""
    if not tree.has_cutoff:
        raise GaintreeError("A miss and a false alarm are for a tree of two classes.")
    yes, own, labels = tree.decision.positive or 0, tree.decision.costs, tree.target.categories
    costs: dict[Value, Any] = {}
    for actual, mistake in ((yes, miss), (1 - yes, false_alarm)):
        right, label = own.of(actual, actual) if own else 0, labels[actual]
        costs[label] = {label: right, labels[1 - actual]: mistake} if right else mistake
    return costs


def _too_large(tree: Tree) -> GaintreeError:
    return GaintreeError(
        f"That tree has {len(tree):,} nodes, and the studio shows at most "
        f"{limits.MAX_STUDIO_NODES:,}. Limit its leaves, use the default algorithm, or start from "
        "one leaf."
    )


def _basis(snapshot: Snapshot) -> str:
    """Sentences on which rows the figures are from."""
    tables = snapshot.tables
    n_training = tables.source.n_rows
    training = f"The tree is counted on {format_rows(n_training)}."
    if tables.test is None:
        return f"{training} None are held out, so the scores may flatter it."
    n_test = tables.test.n_rows
    if not tables.holds_out:
        return f"{training} Held-out figures are of the test table's {format_rows(n_test)}."
    share = format_share(round(n_test / (n_test + n_training), 2))
    return f"{training} Another {format_rows(n_test)} ({share}) are held out, to test it."
