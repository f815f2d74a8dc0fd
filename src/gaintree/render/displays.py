"""Pictures and pages as text or bytes that a notebook shows in place of their source."""

import html
from typing import Any, Self

FRAME_HEIGHT = 900


class Displayed:
    """Something that has a plain text, for a notebook that is not trusted to show more."""

    plain_text = "<gaintree chart>"

    def with_plain_text(self, text: str) -> Self:
        self.plain_text = text
        return self

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.plain_text)


class Svg(Displayed, str):
    def _repr_svg_(self) -> str:
        return str(self)


class Png(Displayed, bytes):
    def _repr_png_(self) -> bytes:
        return bytes(self)


class Html(Displayed, str):
    def _repr_html_(self) -> str:
        """The page in a frame, so that its style and script cannot touch the notebook's."""
        return (
            f'<iframe srcdoc="{html.escape(self)}" sandbox="allow-scripts allow-downloads" '
            f'title="Report" width="100%" height="{FRAME_HEIGHT}" style="border:0"></iframe>'
        )
