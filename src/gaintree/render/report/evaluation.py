"""The page of an evaluation: its findings, charts and tables."""

from collections.abc import Sequence

from gaintree.options.doors import for_page
from gaintree.render.browser.linking import source
from gaintree.render.displays import Html
from gaintree.render.pictures.charts import Chart
from gaintree.render.report.document import document
from gaintree.render.view.fonts import printable
from gaintree.render.wording.scores import TitledTable


def evaluation_page(
    title: str,
    headline: Sequence[str],
    lines: Sequence[str],
    scores: Sequence[Sequence[str]],
    tables: Sequence[TitledTable],
    charts: Sequence[Chart],
    notices: Sequence[str] = (),
) -> Html:
    """The page's HTML. A table's first row is its headings.

    Args:
        headline: The sentences that open the page.
        lines: Remarks on the scores.
        scores: Their table, whose last column holds their meanings.
        tables: Those that follow the charts.
    """
    return document(
        "evaluation",
        source("common/base.css"),
        title=printable(title),
        lines=[printable(line) for line in lines if line],
        headline=list(map(printable, headline)),
        scores=scores,
        tables=tables,
        charts=charts,
        notices=[printable(for_page(notice)) for notice in notices],
    )
