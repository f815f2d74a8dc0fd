"""The worksheet: every node's arithmetic and then any pruning, laid out to be checked by hand."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from gaintree.render.view.reasons import SplitReason
from gaintree.render.wording import Wording, wording_of
from gaintree.render.wording.sentences import decision_text, split_name
from gaintree.support.arrays import Floats, sums
from gaintree.tree.conditions import branch_conditions, joined, path_conditions
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import (
    aligned,
    format_estimate,
    format_member,
    format_rows,
    format_share,
    format_weight,
)
from gaintree.tree.schema import Schema
from gaintree.tree.shown import shown_name
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import (
    NodeWorksheet,
    PruningOutcome,
    PruningStep,
    PruningWorksheet,
    RowList,
    ScoredSplit,
    Worksheet,
)

TERMS_WRITTEN = 8  # a longer sum is given by its result alone
WEIGHTED = "The counts of rows are not weighted. Every other figure is."
NAMING = "Nodes are named by their paths before this step. Those with no number did not survive."
OUTCOMES = {
    PruningOutcome.KEPT: "keep the split",
    PruningOutcome.CUT: "make it a leaf",
    PruningOutcome.RAISED: "raise the largest branch into its place",
}
WIDTH = 100
RUNS_LISTED = 40
LONGEST_NUMBER = 18  # digits


def to_worksheet(schema: Schema, tree: Tree, worksheet: Worksheet) -> str:
    """The worksheet's text: the nodes in the order in which the tree prints, then its pruning."""
    rules = [tree.method.rule, WEIGHTED * tree.counts.is_weighted, decision_text(tree)]
    blocks = [textwrap.fill(" ".join(filter(None, rules)), WIDTH)]
    words = wording_of(tree)
    impurities = tree.method.criterion.impurity(tree.counts.weighted).tolist()
    for node, path in path_conditions(schema, tree):
        title = f"Node {tree.numbers[node]}: {joined(path.values()) or 'all rows'}"
        lines = NodeSheet(schema, words, node, worksheet.nodes[node], impurities[node]).lines()
        blocks.append("\n".join([title, *(f"  {line}".rstrip() for line in lines)]))
    for pruning in worksheet.prunings:
        blocks += _pruning_blocks(schema, tree, pruning)
    return "\n\n".join(blocks).lstrip()


class NodeSheet:
    """One node's part of the worksheet. The studio's lessons are made of the same pieces."""

    def __init__(
        self, schema: Schema, words: Wording, node: int, worksheet: NodeWorksheet, before: float
    ) -> None:
        """`before` is the node's impurity."""
        tree = words.tree
        self.schema, self.tree, self.words, self.node = schema, tree, words, node
        self.worksheet, self.before = worksheet, before
        self.criterion, self.impurity = tree.method.criterion, tree.method.impurity
        self.counts = tree.counts.weighted.present(node)[1]

    def lines(self) -> Iterator[str]:
        schema, tree, node = self.schema, self.tree, self.node
        if len(self.worksheet.rows.positions):
            yield from _wrapped(self.row_list())
            yield from self.summary()
        for candidate in self.worksheet.candidates:
            yield ""
            yield from aligned(self.table(candidate))
            yield from (f"  {line}" for line in self.arithmetic(candidate))
        if tree.is_leaf[node]:
            reason = self.words.leaf_reason(node)
            yield f"Leaf: {self.words.answer(node)}{reason and f' ({reason})'}"
        else:
            name = split_name(schema, tree, node)
            yield ""
            yield f"{'Split' if tree.reasons[node] == Reason.SEARCHED else 'Winner'}: {name}"
            yield f"  {self.why_chosen()}"

    def row_list(self) -> str:
        rows = format_rows(float(self.tree.counts.rows.total[self.node]))
        n_listed = len(self.worksheet.rows.positions)
        if rows != format_rows(n_listed):  # as rows are repeated by `counts`, or shared out
            rows += f", from {n_listed:,} of the table's"
        return f"{rows}: {_row_list(self.worksheet.rows)}"

    def summary(self) -> list[str]:
        return [*self.words.sheet_summary(self.node), self._own_impurity()]

    def why_chosen(self) -> str:
        return SplitReason(self.schema, self.words, self.node).by_scores(self.worksheet.tied)

    def _own_impurity(self) -> str:
        weighted = "weighted " * self.tree.counts.is_weighted
        if self.criterion is Criterion.ERRORS:
            errors = self.counts.sum() - self.counts.max()
            return f"{weighted}errors as a leaf = {format_weight(errors)}"
        return weighted + self._equation(self.impurity, self.before, self._formula(self.counts))

    def table(self, candidate: ScoredSplit) -> list[list[str]]:
        """A candidate's branches with their counts and impurities, under a row of headings."""
        stats, weighted = candidate.stats, self.tree.counts.is_weighted
        heads, cells = self.words.sheet_columns(self.node, stats)
        conditions = branch_conditions(self.schema, candidate.split)
        name = shown_name(conditions[0].column)
        table = [[name, "rows", *["weight"] * weighted, *heads, self.impurity]]
        impurities = self.criterion.impurity(stats)
        for condition, rows, weight, counts, impurity in zip(
            conditions, candidate.rows, stats.total, cells, impurities, strict=True
        ):
            sizes = map(format_weight, [rows, *[weight] * weighted])
            table.append([f"  {condition.label}", *sizes, *counts, self._number(impurity)])
        return table

    def arithmetic(self, candidate: ScoredSplit) -> Iterator[str]:
        """The lines that work out a candidate's gain and score from its table."""
        number, weights = self._number, candidate.stats.total
        impurities = self.criterion.impurity(candidate.stats)
        known, blank = float(weights.sum()), candidate.shared_weight
        before, after = self.before, float(weights @ impurities) / (known or 1)
        terms = [
            f"{_fraction(weight, known)} * {number(impurity)}"
            for weight, impurity in zip(weights, impurities, strict=True)
            if weight
        ]
        fall = (f"{number(before)} - {number(after)}", before - after)
        if blank:
            formula = _entropy(sums(candidate.stats.places, candidate.stats.amounts, 0))
            before, share = formula[1], known / (known + blank)
            blanks = f"a weight of {format_weight(blank)}" if self.tree.counts.is_weighted else None
            yield f"blank in {blanks or format_rows(blank)}, left out of the table"
            yield self._equation(f"{self.impurity} of the rest", before, formula)
            fall = (
                f"{_fraction(known, known + blank)} * ({number(before)} - {number(after)})",
                share * (before - after),
            )
        yield self._equation(f"{self.impurity} after", after, (_sum(terms, " + "), after))
        yield self._equation("gain", candidate.gain, fall)
        if self.tree.method.score != "gain":
            yield from self._scoring(candidate, np.append(weights, blank))
        if not candidate.eligible:
            yield "not eligible, by the rule at the top"

    def _scoring(self, candidate: ScoredSplit, weights: Floats) -> Iterator[str]:
        number, score = self._number, self.tree.method.score
        text, net = number(candidate.gain), candidate.gain - candidate.penalty
        if candidate.penalty:
            yield f"charge for the splits tried = {number(candidate.penalty)}"
            text = f"{text} - {number(candidate.penalty)}"
        if "ratio" in score and candidate.split_info:
            yield self._equation("split information", candidate.split_info, _entropy(weights))
            text = f"{f'({text})' if candidate.penalty else text} / {number(candidate.split_info)}"
            net /= candidate.split_info
        yield self._equation(score, candidate.score, (text, net))

    def _formula(self, counts: Floats) -> tuple[str, float]:
        """The formula for the impurity of these counts, and its value. Empty if there is none."""
        if self.criterion is Criterion.ENTROPY:
            return _entropy(counts)
        if self.criterion is not Criterion.GINI:
            return "", 0.0
        total = counts.sum()
        terms = ["1", *(f"({_fraction(count, total)})^2" for count in counts if count)]
        return _sum(terms, " - "), 1 - float(((counts / total) ** 2).sum())

    def _equation(self, name: str, value: float, formula: tuple[str, float]) -> str:
        """A line `name = formula = value`, where the formula is its text and its own result.

        The value is the learner's. The formula is left out if it does not lead to that, as when a
        learner scored on more than the counts shown, such as a teacher's rows.
        """
        text, result = formula
        tolerance = 1e-9 * self.before
        shown = text not in ("", self._number(value))
        if shown and math.isclose(result, value, rel_tol=1e-7, abs_tol=tolerance):
            return f"{name} = {text} = {self._number(value)}"
        return f"{name} = {self._number(value)}"

    def _number(self, value: float) -> str:
        return self.tree.target.format_score(value)


def _entropy(counts: Floats) -> tuple[str, float]:
    """The formula for the entropy of these counts, and its value."""
    counts, total = counts[counts > 0], counts.sum()
    if len(counts) < 2:
        return "", 0.0
    fractions = [_fraction(count, total) for count in counts]
    text = _sum([f"{fraction} log2({fraction})" for fraction in fractions], " - ")
    return text and f"-{text}", -float(counts / total @ np.log2(counts / total))


def _sum(terms: Sequence[str], sign: str) -> str:
    return sign.join(terms) if len(terms) <= TERMS_WRITTEN else ""


def _fraction(part: float, whole: float) -> str:
    return f"{format_weight(part)}/{format_weight(whole)}"


def _pruning_blocks(schema: Schema, final: Tree, pruning: PruningWorksheet) -> Iterator[str]:
    """The text of one pruning, in blocks. Nodes go by their numbers in the `final` tree."""
    tree = pruning.tree
    if not pruning.steps:
        return
    numbers = _surviving_numbers(tree, final)
    naming = NAMING * any(each.node not in numbers for each in pruning.steps)
    heading = f"Pruning a tree of {tree.n_leaves:,} leaves. {pruning.rule} {naming}"
    yield textwrap.fill(heading, WIDTH)
    if pruning.prices:
        rows = [
            (_loss_text(price), f"{n:,}", _loss_text(loss)) for price, n, loss in pruning.prices
        ]
        loss = tree.target.loss_name
        table = aligned([("price", "leaves", f"cross-validated {loss}"), *rows])
        yield "\n".join(f"  {line}" for line in table)
    paths = {
        node: joined(path.values()) or "all rows"
        for node, path in path_conditions(schema, tree)
        if not tree.is_leaf[node]
    }
    words, visited = wording_of(tree), set()
    for step in pruning.steps:
        node, column = step.node, split_name(schema, tree, step.node)
        place = f"node {numbers[node]}: " if node in numbers else ""
        title = f"{'Again, with more rows, at' if node in visited else 'At'} {place}{paths[node]}"
        visited.add(node)
        lines = _step_lines(step, pruning.measure, column, tree.reasons[node] == Reason.FORCED)
        # The sheets above show why a split was chosen only if it survived.
        why = _wrapped(SplitReason(schema, words, node).by_scores()) if step.rows else []
        yield "\n".join([title, *(f"  {line}" for line in (*why, *lines))])


def _step_lines(step: PruningStep, measure: str, column: str, forced: bool) -> Iterator[str]:
    if step.rows:
        rows = _row_list(step.rows) if len(step.rows.positions) else "none"
        yield from _wrapped(f"validation rows: {rows}")
    figures = f"{_loss_text(step.as_leaf)} as a leaf, {_loss_text(step.as_split)} split on {column}"
    if not math.isnan(step.as_raised):
        figures += f", {_loss_text(step.as_raised)} as its largest branch"
    yield f"{measure}: {figures}"
    if step.whole:
        as_leaf, as_split = (format_share(round(share, 12)) for share in step.whole)
        yield f"accuracy of the whole tree: {as_leaf} with the leaf, {as_split} with the split"
    yield f"Verdict: {OUTCOMES[step.outcome]}{', which split_first asks for' * bool(forced)}"


def _surviving_numbers(tree: Tree, final: Tree) -> dict[int, int]:
    """The number in the `final` tree of each node that the same splits lead to in both."""
    pairs = [(0, 0)]
    for old, new in pairs:
        if tree.splits[old] == final.splits[new]:
            pairs.extend(zip(tree.children(old), final.children(new), strict=True))
    return {old: int(final.numbers[new]) for old, new in pairs}


def _loss_text(number: float) -> str:
    """A loss or a price to three places, or to more digits if it is small."""
    return format_estimate(0.0 if abs(number) < 1e-12 else number, 0.01 * (abs(number) < 1e6))


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def _row_list(rows: RowList) -> str:
    """Rows by the table's identifier, as `D1, D2, D8`, or by their places from 1, as `1-4, 7`."""
    if rows.names is not None and not all(map(_is_plain_number, rows.names)):
        parts = [format_member(name) for name in rows.names[:RUNS_LISTED]]
        n_listed = len(parts)
    else:
        numbers = np.sort(rows.positions + 1 if rows.names is None else list(map(int, rows.names)))
        breaks = (np.flatnonzero(np.diff(numbers) != 1) + 1)[:RUNS_LISTED].tolist()
        edges = [0, *breaks, len(numbers)][: RUNS_LISTED + 1]
        runs = [numbers[start:stop] for start, stop in pairwise(edges)]
        parts = [
            f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs
        ]
        n_listed = edges[-1]
    rest = len(rows.positions) - n_listed
    return ", ".join(parts) + (f" and {rest:,} more" if rest else "")


def _is_plain_number(name: str) -> bool:
    return name.isdecimal() and len(name) <= LONGEST_NUMBER and str(int(name)) == name
