"""What a user is told: errors, warnings and notices."""

import difflib
import os
import sys
import warnings
from collections.abc import Iterable
from typing import Self

_PACKAGE = os.path.dirname(__file__) + os.sep


class GaintreeError(ValueError):
    """Bad input or a bad option. The message names the cause and the cure."""


class GaintreeWarning(UserWarning):
    """What a caller must not miss: rows were left out, or new data is unlike the training data."""


class Notice(str):
    """A notice with more than its words. Any other notice is plain text that quotes no cell."""

    quotes: str | None  # the column whose values it shows; it is saved only if the tree uses that
    warns: bool  # whether the library also raises it as a GaintreeWarning

    def __new__(cls, text: str, quotes: str | None = None, warns: bool = False) -> Self:
        notice = super().__new__(cls, text)
        notice.quotes, notice.warns = quotes, warns
        return notice


def warn_of(notices: Iterable[str]) -> None:
    """Raises those notices that warn, at the line of the user's program that led here."""
    for notice in dict.fromkeys(notices):
        if isinstance(notice, Notice) and notice.warns:
            frame, level = sys._getframe(), 1
            while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
                frame, level = frame.f_back, level + 1
            warnings.warn(str(notice), GaintreeWarning, stacklevel=level)


def suggestion(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known names, or lists the first few."""
    names = list(known)
    by_folded = {known_name.casefold(): known_name for known_name in names}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    shown = ", ".join(map(repr, names[:8]))
    return f"Choose from {shown}{', ...' if len(names) > 8 else '.'}"
