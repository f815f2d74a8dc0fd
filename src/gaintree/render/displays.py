"""Pictures and pages as text or bytes that a notebook shows in place of their source."""

import html
from typing import Any

FRAME_HEIGHT = 900


class _Displayed:
    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Or a notebook would save the whole source a second time, as plain text."""
        printer.text(f"<gaintree {type(self).__name__.upper()}>")


class Svg(_Displayed, str):
    def _repr_svg_(self) -> str:
        return str(self)


class Png(_Displayed, bytes):
    def _repr_png_(self) -> bytes:
        return bytes(self)


class Html(_Displayed, str):
    def _repr_html_(self) -> str:
        """In a frame of its own, so that its style and script cannot touch the notebook's."""
        return (
            f'<iframe srcdoc="{html.escape(self)}" sandbox="allow-scripts allow-downloads" '
            f'title="Report" width="100%" height="{FRAME_HEIGHT}" style="border:0"></iframe>'
        )
