import functools
import struct
import sys

import pytest
from pictures import shapes

from gaintree.errors import GaintreeError
from gaintree.limits import MAX_PNG_SIDE
from gaintree.render.pictures.png import to_png

resvg_py = pytest.importorskip("resvg_py")


def size(png):
    assert png.startswith(b"\x89PNG")
    return struct.unpack(">II", png[16:24])


def blank(width, height):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"/>'


def test_the_text_is_drawn():
    assert shapes.fan(["no", "pq"]).to_png() != shapes.fan(["on", "pq"]).to_png()


def test_it_has_two_pixels_to_a_unit_unless_that_is_too_large():
    assert size(to_png(blank(300, 200))) == (600, 400)
    assert size(to_png(blank(20, MAX_PNG_SIDE))) == (20, MAX_PNG_SIDE)


def test_one_that_could_not_be_read_is_refused():
    with pytest.raises(GaintreeError, match="too large for a legible PNG"):
        to_png(blank(20_000, 20_000))


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    with pytest.raises(GaintreeError, match="`png` extra"):
        shapes.stump().to_png()


def test_without_any_font(monkeypatch):
    fontless = functools.partial(resvg_py.svg_to_bytes, skip_system_fonts=True)
    monkeypatch.setattr(resvg_py, "svg_to_bytes", fontless)
    with pytest.raises(GaintreeError, match="needs a font"):
        shapes.stump().to_png()
