"""The words for a tree of means."""

import math
from functools import cached_property

from gaintree.targets.wording import NumberStyle, Performance, Scale, Shorten, Wording
from gaintree.tree.answers import as_weighted
from gaintree.tree.formatting import format_amount, format_estimate, format_rows
from gaintree.tree.schema import Kind
from gaintree.tree.stats import NodeStats


class MeanWording(Wording):
    """A node shows its mean, and its spread: the standard deviation of its rows."""

    legend_note = "prediction ± standard deviation"
    total_name = "the total"

    # The whole tree

    @property
    def number_style(self) -> tuple[NumberStyle, float]:
        in_seconds = self.target.kind is Kind.DURATION
        return "duration" if in_seconds else "amount", float(
            self.tree.counts.weighted.spread[0]
        ) / 10

    @cached_property
    def scale(self) -> Scale:
        return self._scale_of_answers(warm=False)

    @property
    def weighting(self) -> str:
        text = "Means, spreads and shares use the weights. Row counts do not."
        return text if self.tree.counts.is_weighted else ""

    @property
    def value_meaning(self) -> str:
        return f"The mean is a segment's average {self.name}."

    # Values and answers

    def value_phrase(self, value: float, shorten: Shorten = str) -> str:
        return f"{self.value(value)} on average"

    def answer_text(self, answer: float) -> str:
        return self.value(answer)

    def _deviation(self, node: int) -> str:
        source = self.tree.answering_node.item(node)
        return format_amount(self.target, self.tree.counts.weighted.spread.item(source))

    def _spread(self, node: int) -> str:
        return f"{as_weighted(self.tree, 'spread')} {self._deviation(node)}"

    def _mean(self, node: int) -> str:
        mean = self.value(self.tree.counts.weighted.mean.item(node))
        return f"{as_weighted(self.tree, 'mean')} {mean}"

    # A node in a line of text

    def _leading_figures(self, node: int, brief: bool) -> list[str]:
        return (
            ["weighted mean"]
            if self.tree.counts.is_weighted and self.tree.counts.weighted.total[node]
            else []
        )

    def _counts(self, node: int) -> str:
        return f"{format_rows(self.rows[node])}, {self._spread(node)}"

    def split_summary(self, node: int) -> str:
        if not self.tree.counts.weighted.total[node]:
            return super().split_summary(node)
        rest = self.share_phrase(node) if node else self.counts(node)
        return f"{self._mean(node)}; {rest}"

    def rule_figures(self, node: int) -> tuple[dict[str, float], list[str]]:
        if not self.rows[node]:
            return {}, []
        words = [self._spread(node), *self._leading_figures(node, False)]
        return {"spread": self.tree.counts.weighted.spread.item(node)}, words

    def conclusion(self, node: int, rows: str) -> str:
        tree = self.tree
        source = int(tree.answering_node[node])
        opening, spread = f"So {self.name} is {self.answer(node)}", self._spread(source)
        if tree.counts.weighted.mean[source] == tree.answers[node]:
            return f"{opening}, the {as_weighted(tree, 'mean')} of the {rows} ({spread})."
        return f"{opening}, estimated from the {rows} ({self._mean(source)}, {spread})."

    # A node as a card

    def headline(self, node: int, shorten: Shorten = str) -> str:
        return f"{self.answer(node)} ± {self._deviation(node)}"

    def leaf_lines(self, node: int, answer: float, shorten: Shorten = str) -> tuple[str, str]:
        return self.value(answer), f"± {self._deviation(node)}"

    # A node in the report

    def sentences(self, node: int, low: float, high: float) -> list[str]:
        mean = f"Their mean {self.name} is {self.value(self.values[node])}"
        if math.isfinite(low) and math.isfinite(high):
            mean += f" (95% interval {self.value(low)} to {self.value(high)})"
        return [f"{mean}.", f"Single rows have a standard deviation of {self._deviation(node)}."]

    def estimate_note(self, node: int) -> str:
        mean, answer = self.value(self.values[node]), self.answer(node)
        if mean == answer:
            return ""
        return (
            f"The model predicts {answer}, and not these rows' mean of {mean}: "
            f"it {self._why_estimated()}."
        )

    def basis(self, node: int) -> str:
        return f"{super().basis(node)}, with a standard deviation of {self._deviation(node)}"

    @property
    def branch_headings(self) -> list[str]:
        return ["mean", "predicts"]

    def branch_cells(self, node: int) -> list[str]:
        return [self.value(self.values[node]) if self.rows[node] else "–", self.answer(node)]

    # A node in the worksheet

    def sheet_summary(self, node: int) -> list[str]:
        tree = self.tree
        mean = format_estimate(
            float(tree.counts.weighted.mean[node]), float(tree.counts.weighted.spread[0]) / 10
        )
        return [f"{as_weighted(tree, 'mean')} {mean}, {self.counts(node)}"]

    def sheet_columns(self, node: int, branches: NodeStats) -> tuple[list[str], list[list[str]]]:
        spread = float(self.tree.counts.weighted.spread[node])
        return ["mean"], [[format_estimate(mean, spread)] for mean in branches.mean]

    def score_unit(self, node: int) -> float:
        return float(self.tree.counts.weighted.spread[node]) ** 2

    # The findings at the top of the report

    def overall(self, training: Performance) -> str:
        return f"Overall, the mean of {self.name} is {self.value(training.overall)}."

    def score(self, performance: Performance) -> str:
        return f"R² {performance.skill:z.2f}"

    def score_meaning(self, performance: Performance) -> str:
        rows = float(performance.everyone.total[0])
        own = self.target.loss_on(performance.ended, self.tree.answers).sum()
        plain = performance.everyone.squared_error[0]
        own, plain = (format_amount(self.target, math.sqrt(loss / rows)) for loss in (own, plain))
        return (
            f"1 is perfect, and 0 is no better than the overall mean. The root mean square error, "
            f"in which large misses count most, is {own}, against {plain} for that mean."
        )

    def top_fifth(self, performance: Performance) -> tuple[str, str, str]:
        text = (
            f"That is the mean of the fifth of the {performance.name} rows that it predicts "
            f"highest, against {self.value(performance.overall)} for them all."
        )
        return "The top fifth", self.value(performance.top_fifth), text

    def highlight(self, node: int, value: float, shorten: Shorten = str) -> str:
        return self.value(value)
