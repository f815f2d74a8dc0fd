"""An SVG picture as a PNG."""

import math
from collections.abc import Callable
from xml.etree import ElementTree

from gaintree.errors import GaintreeError
from gaintree.limits import MAX_PNG_PIXELS, MAX_PNG_SIDE
from gaintree.render.displays import Png
from gaintree.render.view.fonts import FAMILY

SHARP, LEGIBLE = 2.0, 0.75  # pixels to one unit of the picture
# resvg stands in any font for letters that Arial lacks, often a thin serif, so name better ones.
FONTS = (
    f"text {{ font-family: 'Noto Sans CJK SC', 'PingFang SC', 'Microsoft YaHei', {FAMILY} }}"
    f"text[textLength] {{ font-family: {FAMILY} }}"
)


def png_renderer() -> Callable[..., bytes]:
    """The function that draws an SVG. It is an error if that, or any font, is not installed."""
    try:
        from resvg_py import svg_to_bytes
    except ImportError:
        raise GaintreeError(
            "PNG needs the `png` extra. Install it with `pip install resvg-py`, or export SVG."
        ) from None
    _require_font(svg_to_bytes)
    return svg_to_bytes


def to_png(svg: str) -> Png:
    render = png_renderer()
    picture = ElementTree.fromstring(svg)
    width, height = float(picture.attrib["width"]), float(picture.attrib["height"])
    zoom = min(SHARP, MAX_PNG_SIDE / max(width, height), math.sqrt(MAX_PNG_PIXELS / width / height))
    if zoom < LEGIBLE:
        raise GaintreeError(
            f"The picture is {width:,.0f} by {height:,.0f} pixels, too large for a legible PNG. "
            "Give a smaller max_depth, or export SVG."
        )
    return Png(render(svg, width=int(width * zoom), style_sheet=FONTS))


def _require_font(render: Callable[[str], bytes]) -> None:
    """Refuses to go on without a font, as resvg would leave the text out and say nothing."""
    sample = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16">'
        f'<text y="14" font-family="{FAMILY}">{{}}</text></svg>'
    )
    if render(sample.format("x")) == render(sample.format("")):
        raise GaintreeError(
            "PNG needs a font, and found none. Install Liberation Sans or DejaVu Sans (on Debian, "
            "`apt install fonts-liberation`), or export SVG."
        )
