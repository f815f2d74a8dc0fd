"""The page of an evaluation: its findings, charts and tables."""

from collections.abc import Mapping, Sequence

from gaintree.options.doors import for_page
from gaintree.render.browser.linking import source
from gaintree.render.displays import Html
from gaintree.render.pictures.charts import Chart
from gaintree.render.report.document import document
from gaintree.render.view.fonts import printable


def evaluation_page(
    title: str,
    lines: Sequence[str],
    tables: Mapping[str, Sequence[Sequence[str]]],
    charts: Sequence[Chart],
    notices: Sequence[str] = (),
) -> Html:
    """The page's HTML. Each table stands under its key, and its first row is its headings."""
    return document(
        "evaluation",
        source("common/base.css"),
        title=printable(title),
        lines=[printable(line) for line in lines if line],
        tables=tables,
        charts=charts,
        notices=[printable(for_page(notice)) for notice in notices],
    )
