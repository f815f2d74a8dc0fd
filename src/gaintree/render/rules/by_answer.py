"""The few short rules that select just the rows to which a tree gives one answer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from gaintree.render.rules.boxes import axes_of
from gaintree.render.rules.cover import cover
from gaintree.render.rules.ordering import Ordered, in_counting_order
from gaintree.render.rules.records import Rule, Rules, rule_tests
from gaintree.render.rules.regions import Region, Regions, regions_of
from gaintree.render.wording.sentences import class_text, decision_text, is_plain, reads_as_figure
from gaintree.targets.decisions import class_code
from gaintree.tree.conditions import Condition, joined
from gaintree.tree.formatting import equals, format_list, format_rows, format_share
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name, shown_category
from gaintree.tree.split import BLEND
from gaintree.tree.tree import Tree


def rules_by_answer(schema: Schema, tree: Tree, only: Any) -> Rules:
    """The rules for the class `only`. A training row is counted under the first that it meets."""
    schema.target.require_classes("`only` names a class, so leave it out to get every leaf's rule.")
    code, axes = class_code(schema, only, "only"), axes_of(schema, tree)
    regions, writer = regions_of(schema, tree, axes, code), _Writer(schema, tree, code)

    def size(region: Region) -> float:
        return float(tree.counts.rows.total.item(region.node))

    boxes = cover(regions.root, axes, size)
    ordered = list(in_counting_order(boxes, regions, writer.rows))
    rules = tuple(
        writer.rule([axes[at].condition(mask) for at, mask in each.box.items()], each, place)
        for place, each in enumerate(ordered)
    )
    return Rules(rules, decision_text(tree), writer.summary(regions, ordered))


class Figures(NamedTuple):
    """Of some training rows, as in a Rule."""

    support: float | None = None
    share: float | None = None
    confidence: float | None = None
    rate: float | None = None


class _Writer:
    """Counts and words the rules for one class."""

    def __init__(self, schema: Schema, tree: Tree, code: int) -> None:
        self.schema, self.tree, self.code = schema, tree, code
        self.label = shown_category(schema.target, code)
        self.reads_as_figure = reads_as_figure(schema.target, code)
        ended, positive = tree.ending_counts, tree.decision.positive
        self.rows: list[float] = ended.rows.total.tolist()
        self.weights, self.hits = ended.population.total, ended.population.of_class(code)
        self.positives = None if positive is None else ended.population.of_class(positive)
        # An older file does not say which of its rows were shared, so no node's are known whole.
        splits = tree.splits
        any_shared = (splits.saw_blank & (splits.blank == BLEND)).any()
        self.is_counted = bool(tree.is_tested or tree.counts.unshared or not any_shared)

    def rule(self, conditions: Sequence[Condition], ordered: Ordered, place: int) -> Rule:
        figures = self._figures(ordered.nodes) if self.is_counted else Figures()
        is_exact = ordered.is_exact and self.is_counted
        numbers = sorted(self.tree.numbers[ordered.nodes].tolist())
        evidence = self._phrase(figures) if is_exact else "rows not counted"
        if figures.support and not is_exact:
            evidence = f"at least {format_rows(figures.support)}"
        if numbers and is_exact and not is_plain(self.tree):
            evidence += f"; node{'s' * (len(numbers) > 1)} {format_list(list(map(str, numbers)))}"
        premise = f"IF {joined(conditions, ' AND ')} THEN" if conditions else "ALWAYS"
        answer = f"{brief_name(self.schema.target)} {equals(self.label)}"
        return Rule(
            numbers[0] if is_exact and len(numbers) == 1 else None,
            tuple(map(str, conditions)),
            self.schema.classes[self.code],
            *(figures if is_exact else Figures()),
            spread=None,
            text=f"{'ELSE ' * bool(place)}{premise} {answer}  ({evidence})",
            tests=tuple(test for condition in conditions for test in rule_tests(condition)),
        )

    def summary(self, regions: Regions, ordered: Sequence[Ordered]) -> str:
        """Sentences on what the rules select together, and on any that have no figures."""
        if not ordered:
            return self._never()
        verdicts = defaultdict(set)
        for end in regions.ends:
            if self.rows[end.node]:
                verdicts[end.node].add(end.is_wanted)
        sentences = [f"No other row is answered {self.label}."] if ordered[0].box else []
        if len(ordered) > 1:
            sentences.append("A row is counted under the first rule that it meets.")
        if self.is_counted and all(len(each) == 1 for each in verdicts.values()):
            nodes = [node for node, each in verdicts.items() if True in each]
            sentences += self._together(nodes, len(ordered))
        if not (self.is_counted and all(each.is_exact for each in ordered)):
            sentences.append(
                "A rule that takes only some of a node's rows has no exact figures, since the "
                "model counts rows by node."
            )
        return "\n".join(sentences)

    def _together(self, nodes: list[int], n_rules: int) -> list[str]:
        figures = self._figures(nodes)
        if not (figures.support and figures.confidence is not None and self.hits.any()):
            return []
        found = format_share(float(self.hits[nodes].sum() / self.hits.sum()))
        select = "The rule selects" if n_rules == 1 else f"The {n_rules:,} rules select"
        rows = format_rows(figures.support).replace(" row", " training row")
        which = "with" if self.reads_as_figure else "that are"
        by_weight = ", by weight" if self.tree.counts.has_row_weights else ""
        return [
            f"{select} {rows} ({self._of_class(figures.confidence)}), which hold {found} of "
            f"those {which} {class_text(self.schema, self.code)}{by_weight}."
        ]

    def _never(self) -> str:
        highest = float(self.tree.probabilities.of_class(self.code).max())
        text = f"The tree never answers {self.label}, whose probability is at most "
        cure = "A cut-off or costs" if self.tree.has_cutoff else "Costs"
        advice = f" {cure} can change that." if highest and self.tree.decision.likeliest else ""
        return f"{text}{format_share(highest)}.{advice}"

    def _figures(self, nodes: list[int]) -> Figures:
        weight = float(self.weights[nodes].sum())
        support = float(sum(self.rows[node] for node in nodes))
        share = weight / float(self.tree.counts.population.total[0])
        if not weight:
            return Figures(support, share)
        rate = None if self.positives is None else float(self.positives[nodes].sum()) / weight
        return Figures(support, share, float(self.hits[nodes].sum()) / weight, rate)

    def _phrase(self, figures: Figures) -> str:
        """`299 rows, 14.9% of all; 10.7% bad`."""
        if not figures.support or figures.share is None or figures.confidence is None:
            return "no training rows"
        whole = "the weight" if self.tree.counts.has_row_weights else "all"
        size = f"{format_rows(figures.support)}, {format_share(figures.share)} of {whole}"
        return f"{size}; {self._of_class(figures.confidence)}"

    def _of_class(self, share: float) -> str:
        named = class_text(self.schema, self.code)
        return f"{format_share(share)} {'with ' if self.reads_as_figure else ''}{named}"
