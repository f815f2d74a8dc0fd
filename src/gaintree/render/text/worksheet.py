"""Every node's arithmetic, laid out to be checked by hand."""

import math
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from gaintree.render.text.reasons import why_chosen
from gaintree.support.arrays import Floats, Ints
from gaintree.tree.answers import answer_text, counts_text
from gaintree.tree.conditions import branch_conditions, joined, path_conditions
from gaintree.tree.evidence import Candidate, Step
from gaintree.tree.formatting import (
    aligned,
    format_estimate,
    format_member,
    format_rows,
    format_score,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Schema
from gaintree.tree.stats import MEAN, WEIGHT
from gaintree.tree.tree import Tree

WIDTH = 100
RUNS_LISTED = 40
TERMS_WRITTEN = 8  # a longer sum is given by its result alone


def to_worksheet(schema: Schema, tree: Tree, steps: Sequence[Step]) -> str:
    """The nodes in the order in which the tree prints, with rows numbered from 1."""
    by_node = {step.node: step for step in steps}
    blocks: list[str] = []
    for node, path in path_conditions(schema, tree):
        if node in by_node:
            title = f"Node {len(blocks) + 1}: {joined(path.values()) or 'all rows'}"
            lines = _NodeSheet(schema, tree, by_node[node]).lines()
            blocks.append("\n".join([title, *(f"  {line}".rstrip() for line in lines)]))
    return "\n\n".join([textwrap.fill(tree.method.rule, WIDTH), *blocks]).lstrip()


class _NodeSheet:
    def __init__(self, schema: Schema, tree: Tree, step: Step) -> None:
        self.schema, self.tree, self.step = schema, tree, step
        self.impurity = tree.method.impurity
        self.stats = tree.stats[step.node]

    def lines(self) -> Iterator[str]:
        schema, tree, node = self.schema, self.tree, self.step.node
        if len(self.step.rows):
            yield from textwrap.wrap(
                f"{format_rows(len(self.step.rows))}: {_row_numbers(self.step.rows)}",
                WIDTH,
                subsequent_indent="  ",
                break_on_hyphens=False,
            )
            yield self._summary()
            yield self._own_impurity()
        for candidate in self.step.candidates:
            yield ""
            yield from aligned(self._table(candidate))
            yield from (f"  {line}" for line in self._arithmetic(candidate))
        if tree.is_leaf[node]:
            yield f"Leaf: {answer_text(schema, tree, node)}{self._leaf_note()}"
        else:
            name = format_value(schema.columns[tree.splits.column[node]].name)
            yield ""
            yield f"Winner: {name}"
            yield f"  {why_chosen(schema, tree, node, self.step.tied)}"

    def _own_impurity(self) -> str:
        if self.impurity == "errors":
            return f"errors as a leaf = {format_weight(self.stats.sum() - self.stats.max())}"
        return self._equation(self.impurity, self.step.impurity, self._formula(self.stats))

    def _summary(self) -> str:
        schema, tree, node = self.schema, self.tree, self.step.node
        if tree.regression:
            return f"mean {answer_text(schema, tree, node)}, {counts_text(schema, tree, node)}"
        return ", ".join(
            f"{format_member(schema.classes[code])}: {format_weight(self.stats[code])}"
            for code in np.flatnonzero(self.stats)
        )

    def _leaf_note(self) -> str:
        if self.tree.regression:
            return ""
        if not self.stats.any():
            return " (no rows come here, so it answers as its parent does)"
        if np.count_nonzero(self.stats) == 1:
            return " (all its rows agree)"
        if np.count_nonzero(self.stats == self.stats.max()) > 1:
            return " (classes tie, and the first in sorted order wins)"
        return " (the largest class)"

    def _table(self, candidate: Candidate) -> list[list[str]]:
        stats = candidate.stats
        if self.tree.regression:
            spread = float(self.tree.spread[self.step.node])
            heads = ["mean"]
            cells = [[format_estimate(mean, spread)] for mean in stats[:, MEAN]]
        else:
            present = np.flatnonzero(self.stats + stats.sum(axis=0))
            heads = [format_value(self.schema.classes[code]) for code in present]
            cells = [list(map(format_weight, counts)) for counts in stats[:, present]]
        conditions = branch_conditions(self.schema, candidate.split)
        table = [[format_value(conditions[0].column.name), "rows", *heads, self.impurity]]
        for condition, weight, counts, impurity in zip(
            conditions, self._weights(candidate), cells, candidate.impurities, strict=True
        ):
            row = [f"  {condition.label}", format_weight(weight), *counts, self._number(impurity)]
            table.append(row)
        return table

    def _arithmetic(self, candidate: Candidate) -> Iterator[str]:
        number, weights = self._number, self._weights(candidate)
        known, blank = float(weights.sum()), candidate.shared_weight
        before, after = self.step.impurity, candidate.impurity_after
        terms = [
            f"{_fraction(weight, known)} * {number(impurity)}"
            for weight, impurity in zip(weights, candidate.impurities, strict=True)
            if weight
        ]
        average = (_sum(terms, " + "), float(weights @ candidate.impurities) / (known or 1))
        fall = (f"{number(before)} - {number(after)}", before - after)
        if blank:
            formula = _entropy(candidate.stats.sum(axis=0))
            before, share = formula[1], known / (known + blank)
            yield f"blank in {format_rows(blank)}, left out of the table"
            yield self._equation(f"{self.impurity} of the rest", before, formula)
            fall = (
                f"{_fraction(known, known + blank)} * ({number(before)} - {number(after)})",
                share * (before - after),
            )
        yield self._equation(f"{self.impurity} after", after, average)
        yield self._equation("gain", candidate.gain, fall)
        if self.tree.method.score != "gain":
            yield from self._scoring(candidate, np.append(weights, blank))
        if not candidate.eligible:
            yield "not eligible, by the rule at the top"

    def _scoring(self, candidate: Candidate, weights: Floats) -> Iterator[str]:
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
        if self.impurity == "entropy":
            return _entropy(counts)
        if self.impurity != "Gini impurity":
            return "", 0.0
        total = counts.sum()
        terms = ["1", *(f"({_fraction(count, total)})^2" for count in counts if count)]
        return _sum(terms, " - "), 1 - float(((counts / total) ** 2).sum())

    def _equation(self, name: str, value: float, working: tuple[str, float]) -> str:
        """The learner's own value, after the working if that leads to it.

        It does not where a learner scored on more than the counts shown, such as a teacher's rows.
        """
        text, result = working
        tolerance = 1e-9 * self.step.impurity
        shown = text not in ("", self._number(value))
        if shown and math.isclose(result, value, rel_tol=1e-7, abs_tol=tolerance):
            return f"{name} = {text} = {self._number(value)}"
        return f"{name} = {self._number(value)}"

    def _weights(self, candidate: Candidate) -> Floats:
        return candidate.stats[:, WEIGHT] if self.tree.regression else candidate.stats.sum(axis=1)

    def _number(self, value: float) -> str:
        return format_score(value, self.tree.regression)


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


def _row_numbers(rows: Ints) -> str:
    """`1-4, 7, 9, 10`."""
    numbers = np.sort(rows) + 1
    starts = np.append(0, np.flatnonzero(np.diff(numbers) != 1) + 1)
    stops = np.append(starts[1:], len(numbers))[:RUNS_LISTED]
    text = ", ".join(
        f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run))
        for run in np.split(numbers, stops)[:-1]
    )
    return text if stops[-1] == len(numbers) else f"{text} and {len(numbers) - stops[-1]} more"
