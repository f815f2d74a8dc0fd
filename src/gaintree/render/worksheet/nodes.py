"""A node's section of the worksheet: its rows, each split's arithmetic, and the winner."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gaintree.render.view.reasons import SplitReason
from gaintree.render.view.shortened import short_label
from gaintree.render.wording import Wording
from gaintree.render.wording.sentences import split_name
from gaintree.render.worksheet import formulas
from gaintree.render.worksheet.formulas import Equation, Formula, fraction
from gaintree.render.worksheet.gain_table import gain_table, penalty_name
from gaintree.render.worksheet.parts import Line, SheetPart
from gaintree.render.worksheet.rows import row_list_text
from gaintree.support.arrays import Floats, sums
from gaintree.tree.conditions import branch_conditions
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.formatting import format_count, format_rows, format_weight
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name
from gaintree.tree.worksheet import SMALL_TABLE, NodeWorksheet, ScoredSplit

FEW_BRANCHES = 10  # of a large table's split, only the largest so many are listed
FEW_FIGURES = 4  # of each branch, in a list of the splits that were tried
IMPURITY_FORMULAS = {Criterion.ENTROPY: formulas.entropy, Criterion.GINI: formulas.gini_impurity}


class NodeSheet:
    """One node's part of the worksheet. The studio's lessons are made of the same pieces."""

    def __init__(self, schema: Schema, words: Wording, node: int, worksheet: NodeWorksheet) -> None:
        self.schema, self.tree, self.words, self.node = schema, words.tree, words, node
        self.worksheet, self.method = worksheet, worksheet.method
        self.criterion, self.before = self.method.criterion, worksheet.impurity

    def summary(self) -> list[Line]:
        """Lines on the node's rows and their impurity. It has none if no row comes here."""
        if not self.words.rows[self.node]:
            return []
        return [self._rows(), *self.words.sheet_summary(self.node), self._own_impurity()]

    def leaf_line(self) -> str:
        reason = self.words.leaf_reason(self.node)
        return f"Leaf: {self.words.answer(self.node)}{reason and f' ({reason})'}"

    def columns_worked(self) -> Iterator[SheetPart]:
        """For each column in the table's order, any splits that were tried, and then the best."""
        worksheet = self.worksheet
        for candidate in sorted(worksheet.counted, key=lambda each: each.split.column):
            name = brief_name(self.schema.columns[candidate.split.column])
            if tried := worksheet.tried.get(candidate.split.column):
                yield self._splits_tried(name, tried, candidate)
            yield self._worked(name, candidate, SMALL_TABLE)

    def comparison(self, with_ratio: bool = True) -> SheetPart:
        """The table that `gains` prints for these rows."""
        after = [self.criterion.mean_impurity(each.stats) for each in self.worksheet.counted]
        return gain_table(self.schema, self.method, self.worksheet.candidates, after, with_ratio)

    def winner(self, sentences: Sequence[str], is_worked: bool) -> SheetPart:
        """The node's own split, with these sentences. `is_worked` says that the columns were."""
        made, is_searched = self.worksheet.made, self.tree.reasons[self.node] == Reason.SEARCHED
        name = split_name(self.schema, self.tree, self.node)
        heading, text = f"{'Split' if is_searched else 'Winner'}: {name}", " ".join(sentences)
        if made is None or (is_worked and made in self.worksheet.counted):
            return SheetPart(heading, lines=[text])
        table, lines = self._branches(made, SMALL_TABLE if is_worked else FEW_BRANCHES)
        if self.worksheet.candidates:
            lines += self._gain(made)
        return SheetPart(heading, table, [*lines, text])

    def why_chosen(self) -> str:
        return SplitReason(self.schema, self.words, self.node, self.worksheet).by_scores()

    def _rows(self) -> str:
        rows, listed = format_rows(self.words.rows[self.node]), self.worksheet.rows
        if listed is None:
            return rows
        n_listed = len(listed.positions)
        if rows != format_rows(n_listed):  # as `counts` repeats rows, or some are shared
            rows += f", from {n_listed:,} of the table's"
        return f"{rows}: {row_list_text(listed)}"

    def _own_impurity(self) -> Equation:
        weighted = "weighted " * self.tree.counts.is_weighted
        counts = self.tree.counts.weighted.present(self.node)[1]
        if self.criterion is Criterion.ERRORS:
            errors = formulas.count(counts.sum() - counts.max())
            return Equation(f"{weighted}errors as a leaf", None, errors)
        write = IMPURITY_FORMULAS.get(self.criterion)
        working = write(counts) if write else None
        return self._equation(weighted + self.method.impurity, working, self.before)

    def _worked(self, name: str, candidate: ScoredSplit, most_branches: int) -> SheetPart:
        table, lines = self._branches(candidate, most_branches)
        return SheetPart(name, table, [*lines, *self._gain(candidate), *self._score(candidate)])

    def _branches(self, candidate: ScoredSplit, most: int) -> tuple[list[list[str]], list[Line]]:
        """A table of a split's largest branches, and a line on any others."""
        listed = np.sort(np.argsort(-candidate.rows, kind="stable")[:most])
        stats, weighted = candidate.stats.take(listed), self.tree.counts.is_weighted
        heads, cells = self.words.sheet_columns(self.node, stats)
        conditions = branch_conditions(self.schema, candidate.split)
        name = brief_name(conditions[0].column)
        table = [[name, "rows", *["weight"] * weighted, *heads, self.method.impurity]]
        for branch, weight, counts, impurity in zip(
            listed.tolist(), stats.total, cells, self.criterion.impurity(stats), strict=True
        ):
            sizes = map(format_weight, [candidate.rows[branch], *[weight] * weighted])
            label = f"  {short_label(conditions[branch])}"
            table.append([label, *sizes, *counts, self._figure(impurity).text])
        n_more = len(conditions) - len(listed)
        more = f"and {format_count(n_more, 'more branch', 'more branches')}"
        return table, [more] if n_more else []

    def _gain(self, candidate: ScoredSplit) -> Iterator[Line]:
        """The lines that work out a split's gain from its table."""
        figure, weights, name = self._figure, candidate.stats.total, self.method.impurity
        known, blank = float(weights.sum()), candidate.shared_weight
        after = self.criterion.mean_impurity(candidate.stats)
        fall = figure(self.before) - figure(after)
        if blank:
            before = self.criterion.mean_impurity(candidate.stats.together())
            blanks = f"a weight of {format_weight(blank)}" if self.tree.counts.is_weighted else None
            yield f"blank in {blanks or format_rows(blank)}, left out of the table"
            counts = sums(candidate.stats.places, candidate.stats.amounts, 0)
            yield self._equation(f"{name} of the rest", formulas.entropy(counts), before)
            fall = fraction(known, known + blank) * (figure(before) - figure(after)).bracketed()
        terms = []
        if np.count_nonzero(weights) <= formulas.TERMS_WRITTEN:
            branches = zip(weights, self.criterion.impurity(candidate.stats), strict=True)
            terms = [fraction(weight, known) * figure(each) for weight, each in branches if weight]
        yield self._equation(f"{name} after", formulas.total(terms), after)
        yield self._equation("gain", fall, candidate.gain)

    def _score(self, candidate: ScoredSplit) -> Iterator[Equation]:
        """The lines that go on from a split's gain to the score by which it is ranked."""
        score, figure = self.method.score, self._figure
        if score == "gain":
            return
        weights: Floats = np.append(candidate.stats.total, candidate.shared_weight)
        working = figure(candidate.gain)
        if candidate.penalty:
            correction = self._correction(candidate.penalty, float(weights.sum()))
            yield self._equation(penalty_name(self.method), correction, candidate.penalty)
            working -= figure(candidate.penalty)
        if "ratio" in score and candidate.split_info:
            split_info = candidate.split_info
            yield self._equation("split information", formulas.entropy(weights), split_info)
            working /= figure(split_info)
        yield self._equation(score, working, candidate.score)

    def _correction(self, penalty: float, weight: float) -> Formula | None:
        """C4.5's correction, from the number of thresholds that it stands for."""
        if "ratio" not in self.method.score:
            return None
        n_tried = round(2 ** (penalty * weight))
        return formulas.count(n_tried).log2() / formulas.count(weight)

    def _splits_tried(
        self, name: str, tried: Sequence[ScoredSplit], best: ScoredSplit
    ) -> SheetPart:
        """A table of the splits among which a column's best was chosen."""
        heads = self.words.sheet_columns(self.node, best.stats)[0]
        heads = heads if len(heads) <= FEW_FIGURES else []
        table = [["split", "rows", *heads, f"{self.method.impurity} after", "gain", ""]]
        best_row = None
        for each in tried:
            note = ""
            if not each.eligible:
                note = "too few rows"
            elif abs(each.gain - best.gain) <= TIE * self.before:
                note = "highest gain"
                if best_row is None or each.divides_as(best):
                    best_row = len(table)
            elif each.gain > best.gain:
                note = "not allowed"
            labels = [short_label(side) for side in branch_conditions(self.schema, each.split)]
            counts = zip(*self.words.sheet_columns(self.node, each.stats)[1], strict=True)
            sides = [labels, map(format_weight, each.rows), *list(counts)[: len(heads)]]
            figures = self.criterion.mean_impurity(each.stats), each.gain
            texts = [self._figure(value).text for value in figures]
            table.append([*map(" | ".join, sides), *texts, note])
        return SheetPart(f"{name}: the splits tried", table, (), best_row, ends_in_words=True)

    def _equation(self, name: str, working: Formula | None, value: float) -> Equation:
        """An equation whose value is the learner's.

        The working is left out if it does not lead to that, as when a learner scored on more than
        the counts that are shown.
        """
        tolerance = TIE * self.before
        if working and not math.isclose(working.value, value, rel_tol=1e-7, abs_tol=tolerance):
            working = None
        return Equation(name, working, self._figure(value))

    def _figure(self, value: float) -> Formula:
        return formulas.number(value, self.tree.target.format_score(value))
