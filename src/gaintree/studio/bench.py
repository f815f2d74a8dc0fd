"""An editor as the studio shows it: the tree, its scores, and the steps that a page can take."""

from dataclasses import replace

from gaintree import limits
from gaintree.editing.editor import Editor, history_of, opened_node
from gaintree.editing.history import Stage, call_of
from gaintree.editing.regrowth import open_leaves
from gaintree.errors import GaintreeError
from gaintree.model import Model
from gaintree.predict.counting import with_blends
from gaintree.render.exports.sql_dialects import DIALECTS
from gaintree.render.view.splits import FEW_COMPETITORS
from gaintree.render.view.tree_view import view_of
from gaintree.render.wording import wording_of
from gaintree.studio import requests
from gaintree.studio.answers import File, Workbench
from gaintree.studio.downloads import file_of
from gaintree.studio.lessons import lesson_of
from gaintree.studio.panels import Panels, arguments_of, pruning_warning
from gaintree.studio.scores import scores_of
from gaintree.tree.evidence import BY_PLACE
from gaintree.tree.formatting import format_leaves, format_rows, format_share
from gaintree.tree.formula import name_text
from gaintree.tree.tree import Tree

FORMULA_HELP = (
    "Columns, numbers, + - * / and brackets, such as amount / price. Put a name with spaces in "
    "`backticks`. A date has hour(…), weekday(…), day(…), month(…) and year(…)."
)
MOST_LEAVES_IN_FULL = 100


class Bench:
    def __init__(self, editor: Editor, name: str) -> None:
        """`name` begins the names of the files that are made of the tree."""
        self.editor, self.name = editor, name
        self._history = history_of(editor)
        if len(self._stage.tree) > limits.MAX_STUDIO_NODES:
            raise _too_large(self._stage.tree)
        self._saved = self._first = self._stage
        self._focus = 1

    @property
    def unsaved(self) -> bool:
        return self._stage is not self._saved

    def mark_saved(self) -> None:
        self._saved = self._stage

    def model(self, refit: bool = False) -> Model:
        """The tree as it stands. With `refit`, the held-out rows are counted into it too."""
        return self.editor.refitted() if refit else self.editor.model

    def panels(self, node: int) -> Panels:
        return Panels(self._stage, opened_node(self.editor, node))

    def change(self, request: requests.Request) -> str:
        """Takes a step, and returns a sentence on what it did."""
        editor, before, undone = self.editor, self._stage, list(self._history.undone)
        match request:
            case requests.SplitNode(node=node, column=column, branching=None):
                editor.split(node, column)
            case requests.SplitNode(node=node, column=column, branching=branching) if branching:
                at, blanks_to = arguments_of(opened_node(editor, node), column, branching)
                editor.split(node, column, at, blanks_to=blanks_to)
            case requests.Prune(node=node):
                editor.prune(node)
            case requests.Grow(node=node, max_leaves=max_leaves):
                editor.grow(node, max_leaves=max_leaves)
            case requests.GrowNext():
                editor.grow_next()
            case requests.AddFormula(name=name, formula=formula):
                editor.derive(name.strip(), formula)
            case requests.Redo():
                editor.redo()
            case requests.Undo():
                editor.undo()
                self._focus = before.step.node or self._focus
                return f"Undone: {before.step.label}."
        if len(tree := self._stage.tree) > limits.MAX_STUDIO_NODES:
            editor.undo()
            self._history.undone[:] = undone
            raise _too_large(tree)
        step = self._stage.step
        self._focus = step.node or self._focus
        if isinstance(request, requests.Grow) and self._stage.tree.n_leaves == before.tree.n_leaves:
            return f"Done: {step.label}. It has as many leaves as before."
        return f"Done: {step.label}."

    def download(self, what: requests.Export, refit: bool, dialect: str) -> File:
        model = self.model(refit)
        if what == "script":
            return File(f"{self.name}-tree.py", "text/x-python", self._history.script(refit))
        held_out, test = None if refit else self._stage.held_out, self._stage.tables.test
        if held_out and test:
            held_out = with_blends(held_out, model.tree, test)
        return file_of(what, model, held_out, dialect, self.name)

    def workbench(self) -> Workbench:
        stage, history = self._stage, self._history
        tables, tree = stage.tables, stage.tree
        before = history.done[-2] if len(history.done) > 1 else None
        model = self.editor.model
        teaches = tables.task.algorithm.best_first
        has_next = teaches and len(open_leaves(tree, tables.task.job)) > 0
        taught = before and stage.step.call == call_of("grow_next")
        formulas = tables.task.remembered.get("derive", {})
        readable = [
            each for each in tables.schema.columns if not each.derivation or each.name in formulas
        ]
        return Workbench(
            title=f"What predicts {wording_of(tree).subject}",
            tree=view_of(
                tables.schema, _with_few_competitors(model.tree), stage.held_out, "held out"
            ),
            basis=_basis(stage),
            scores=scores_of(stage, None if stage is self._first else before),
            size=f"{format_leaves(tree.n_leaves)}, depth {tree.depth}",
            focus=self._focus if self._focus <= len(tree) else 1,
            undo=stage.step.label,
            redo=history.undone[-1].step.label if history.undone else "",
            clear_warning=pruning_warning(tree, 0),
            teaches=teaches,
            next_step=f"Grow the next node, as {model.algorithm} does" if has_next else "",
            lesson=lesson_of(stage) if taught else None,
            formula_help=FORMULA_HELP,
            formula_columns=[name_text(each.name) for each in readable if each.numeric],
            can_refit=tables.holds_out,
            unsaved=self.unsaved,
            dialects=list(DIALECTS),
            notices=[str(notice) for notice in (*model.notices, *stage.step.notices)],
        )

    @property
    def _stage(self) -> Stage:
        return self._history.done[-1]


def _with_few_competitors(tree: Tree) -> Tree:
    """A large tree with only the best competitors of each split, as wording them all is slow."""
    if tree.n_leaves <= MOST_LEAVES_IN_FULL:
        return tree
    few = {name: getattr(tree.competitors, name)[:, :FEW_COMPETITORS] for name in BY_PLACE}
    return replace(tree, competitors=replace(tree.competitors, **few))


def _too_large(tree: Tree) -> GaintreeError:
    return GaintreeError(
        f"That tree has {len(tree):,} nodes, and the studio shows at most "
        f"{limits.MAX_STUDIO_NODES:,}. Limit its leaves, use the default algorithm, or start from "
        "one leaf."
    )


def _basis(stage: Stage) -> str:
    """Which rows the figures are from."""
    tables = stage.tables
    n_training = tables.source.n_rows
    training = f"The tree is counted on {format_rows(n_training)}."
    if tables.test is None:
        return f"{training} None are held out, so the scores may flatter it."
    n_test = tables.test.n_rows
    if not tables.holds_out:
        return f"{training} Held-out figures are of the test table's {format_rows(n_test)}."
    share = format_share(round(n_test / (n_test + n_training), 2))
    return f"{training} Another {format_rows(n_test)} ({share}) are held out, to test it."
