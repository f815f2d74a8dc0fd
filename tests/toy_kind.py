"""A kind of target that the package does not have: how often an amount is among the highest."""

from dataclasses import dataclass, field

import numpy as np

from gaintree.columns.encoding import Encoded
from gaintree.errors import require
from gaintree.targets.means import MeanReader, Means, encode_numbers
from gaintree.tree.formatting import format_share, format_total, with_noun
from gaintree.tree.intervals import Proportions
from gaintree.tree.phrases import FigureFormat, NodeTerm, Phrases


@dataclass(frozen=True)
class Peaks(Means):
    """An outcome is 1 for an amount above the training table's upper quartile, and otherwise 0."""

    quartile: float = field(kw_only=True)

    kind_name = task = "peaks"
    purpose = "peak regression"
    value_name = "frequency"
    skill_name = "skill"
    is_plain_column = False
    number_style = "share"
    phrases = Phrases(
        subject="{name} above {quartile}",
        value_phrase="{value} peak",
        details="{peaks}",
        score="Brier {brier:.3f}",
    )

    def outcomes(self, values, spans):
        return (values > self.quartile).astype(float)

    def measured(self, tree, stats):
        return Proportions(self.observed(stats), stats.total)

    def figures(self, counts):
        return {"peaks": counts.rows.total * counts.rows.mean}

    def scores(self, groups, answers, rows):
        return {"brier": float(self.loss_on(groups, answers).sum() / groups.total.sum())}

    def check_loaded(self):
        require(self.quartile >= self.profile.first, "its quartile is below every amount")

    def figure_text(self, value, spread=0.0):
        return format_share(value)

    @property
    def figure_formats(self):
        return {"peaks": FigureFormat("count", format_total)}

    def terms(self, tree, figures, shorten):
        return {
            "quartile": f"{self.quartile:g}",
            "peaks": NodeTerm(figures["peaks"], lambda n: with_noun(format_total(n), "peak")),
        }


class PeakReader(MeanReader):
    target_type = Peaks

    def encode(self, frame, name, cells, counts):
        amounts = encode_numbers(frame, name, cells, counts)
        each_row = np.repeat(amounts.values, 1 if counts is None else counts.astype(int))
        quartile = float(np.quantile(each_row, 0.75, method="lower"))
        target = Peaks.of(amounts.column, quartile=quartile)
        return Encoded(target, target.outcomes(amounts.values, None))
