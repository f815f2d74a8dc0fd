"""Keeps a terminal from obeying the text that is written to it."""

import re
from typing import IO

# What a terminal would obey rather than show: control codes, and changes of text direction.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """The text, with each character that a terminal would obey written as an escape."""
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def write_result(text: str, file: IO[str]) -> None:
    """Writes a result that is meant for a program: exactly, unless a terminal would act on it."""
    file.write(escape_controls(text) if file.isatty() else text)
