"""Every node's arithmetic, laid out to be checked by hand."""

import math
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from gaintree.render.text.pruning_sheet import pruning_sheet
from gaintree.render.text.row_lists import WIDTH, listed, wrapped
from gaintree.render.view.reasons import why_chosen
from gaintree.render.wording import Wording, wording_of
from gaintree.render.wording.sentences import decision_text
from gaintree.support.arrays import Floats, sums
from gaintree.tree.conditions import branch_conditions, joined, path_conditions
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import (
    aligned,
    format_rows,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import NodeWorksheet, ScoredSplit, Worksheet

TERMS_WRITTEN = 8  # a longer sum is given by its result alone
WEIGHTED = "The counts of rows are not weighted. Every other figure is."


def to_worksheet(schema: Schema, tree: Tree, working: Worksheet) -> str:
    """The nodes in the order in which the tree prints, and then how it was pruned."""
    rules = [tree.method.rule, WEIGHTED * tree.counts.is_weighted, decision_text(tree)]
    blocks = [textwrap.fill(" ".join(filter(None, rules)), WIDTH)]
    words = wording_of(tree)
    impurities = tree.method.criterion.impurity(tree.counts.weighted).tolist()
    for node, path in path_conditions(schema, tree):
        title = f"Node {tree.numbers[node]}: {joined(path.values()) or 'all rows'}"
        lines = NodeSheet(schema, words, node, working.nodes[node], impurities[node]).lines()
        blocks.append("\n".join([title, *(f"  {line}".rstrip() for line in lines)]))
    for pruning in working.prunings:
        blocks += pruning_sheet(schema, tree, pruning)
    return "\n\n".join(blocks).lstrip()


class NodeSheet:
    """One node's part of the worksheet. The studio's lessons are made of the same pieces."""

    def __init__(
        self, schema: Schema, words: Wording, node: int, working: NodeWorksheet, before: float
    ) -> None:
        """`before` is the node's impurity."""
        tree = words.tree
        self.schema, self.tree, self.words, self.node = schema, tree, words, node
        self.working, self.before = working, before
        self.criterion, self.impurity = tree.method.criterion, tree.method.impurity
        self.counts = tree.counts.weighted.present(node)[1]

    def lines(self) -> Iterator[str]:
        schema, tree, node = self.schema, self.tree, self.node
        if len(self.working.rows.positions):
            yield from wrapped(self.row_list())
            yield from self.summary()
        for candidate in self.working.candidates:
            yield ""
            yield from aligned(self.table(candidate))
            yield from (f"  {line}" for line in self.arithmetic(candidate))
        if tree.is_leaf[node]:
            reason = self.words.leaf_reason(node)
            yield f"Leaf: {self.words.answer(node)}{reason and f' ({reason})'}"
        else:
            name = format_value(schema.columns[tree.splits.column[node]].name)
            yield ""
            yield f"{'Split' if tree.reasons[node] == Reason.SEARCHED else 'Winner'}: {name}"
            yield f"  {self.verdict()}"

    def row_list(self) -> str:
        rows = format_rows(float(self.tree.counts.rows.total[self.node]))
        n_listed = len(self.working.rows.positions)
        if rows != format_rows(n_listed):  # as rows are repeated by `counts`, or shared out
            rows += f", from {n_listed:,} of the table's"
        return f"{rows}: {listed(self.working.rows)}"

    def summary(self) -> list[str]:
        return [*self.words.sheet_summary(self.node), self._own_impurity()]

    def verdict(self) -> str:
        return why_chosen(self.schema, self.tree, self.node, self.working.tied)

    def _own_impurity(self) -> str:
        weighted = "weighted " * self.tree.counts.is_weighted
        if self.criterion is Criterion.ERRORS:
            errors = self.counts.sum() - self.counts.max()
            return f"{weighted}errors as a leaf = {format_weight(errors)}"
        return weighted + self._equation(self.impurity, self.before, self._formula(self.counts))

    def table(self, candidate: ScoredSplit) -> list[list[str]]:
        stats, weighted = candidate.stats, self.tree.counts.is_weighted
        heads, cells = self.words.sheet_columns(self.node, stats)
        conditions = branch_conditions(self.schema, candidate.split)
        name = format_value(conditions[0].column.name)
        table = [[name, "rows", *["weight"] * weighted, *heads, self.impurity]]
        impurities = self.criterion.impurity(stats)
        for condition, rows, weight, counts, impurity in zip(
            conditions, candidate.rows, stats.total, cells, impurities, strict=True
        ):
            sizes = map(format_weight, [rows, *[weight] * weighted])
            table.append([f"  {condition.label}", *sizes, *counts, self._number(impurity)])
        return table

    def arithmetic(self, candidate: ScoredSplit) -> Iterator[str]:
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
        text, net = number(candidate.gain), candidate.gain - candidate.charge
        if candidate.charge:
            yield f"charge for the splits tried = {number(candidate.charge)}"
            text = f"{text} - {number(candidate.charge)}"
        if "ratio" in score and candidate.split_info:
            yield self._equation("split information", candidate.split_info, _entropy(weights))
            text = f"{f'({text})' if candidate.charge else text} / {number(candidate.split_info)}"
            net /= candidate.split_info
        yield self._equation(score, candidate.score, (text, net))

    def _formula(self, counts: Floats) -> tuple[str, float]:
        if self.criterion is Criterion.ENTROPY:
            return _entropy(counts)
        if self.criterion is not Criterion.GINI:
            return "", 0.0
        total = counts.sum()
        terms = ["1", *(f"({_fraction(count, total)})^2" for count in counts if count)]
        return _sum(terms, " - "), 1 - float(((counts / total) ** 2).sum())

    def _equation(self, name: str, value: float, working: tuple[str, float]) -> str:
        """The learner's own value, after the working if that leads to it.

        It does not where a learner scored on more than the counts shown, such as a teacher's rows.
        """
        text, result = working
        tolerance = 1e-9 * self.before
        shown = text not in ("", self._number(value))
        if shown and math.isclose(result, value, rel_tol=1e-7, abs_tol=tolerance):
            return f"{name} = {text} = {self._number(value)}"
        return f"{name} = {self._number(value)}"

    def _number(self, value: float) -> str:
        return self.tree.target.format_score(value)


def _entropy(counts: Floats) -> tuple[str, float]:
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
