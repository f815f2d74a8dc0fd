"""An evaluation as one HTML page, with its charts."""

import math
from collections.abc import Iterator

from gaintree.evaluation import wording
from gaintree.evaluation.results import Classification, Evaluation
from gaintree.render.displays import Html
from gaintree.render.pictures import charts
from gaintree.render.pictures.charts import Chart, Series
from gaintree.render.report.evaluation import evaluation_page
from gaintree.tree.schema import Kind


def to_html(result: Evaluation) -> Html:
    return Html(
        evaluation_page(
            wording.title(result),
            wording.remarks(result),
            wording.tables(result),
            list(_charts(result)),
            result.notices,
        )
    )


def _charts(result: Evaluation) -> Iterator[Chart]:
    name, ranked = "Held-out rows" + ", weighted" * result.weighted, result.ranked
    weights, predicted, actual = ranked.calibration()
    bands = [Series(name, predicted, actual, weights)]
    if not isinstance(result, Classification):
        yield charts.means_chart(bands, "seconds" * (result.target_column.kind is Kind.DURATION))
        return
    if result.auc is not None and not math.isnan(result.auc):
        yield charts.gains_chart([Series(name, *ranked.gains())])
        yield charts.roc_chart([Series(name, *ranked.roc())])
    yield charts.calibration_chart(bands)
