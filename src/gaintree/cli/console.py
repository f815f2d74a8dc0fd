"""Results go to standard output, and everything else to standard error, as plain text."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import IO, Any, Literal

from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.support.atomic import replacing

# What a terminal would obey rather than show: control codes, and changes of text direction.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
OPTIONS = [
    each.name for group in (FileOptions, TableOptions, TreeOptions) for each in fields(group)
]
OPTION_NAMED = re.compile(rf"`({'|'.join(OPTIONS)}|folds|model|dialect)`")


def harmless(text: str) -> str:
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def show(text: str) -> None:
    """Prints a result that is meant for a person."""
    print(harmless(text).rstrip("\n"))


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"Note: {_with_flags(notice)}", file=sys.stderr)


def complain(message: str) -> None:
    print(f"Error: {_with_flags(message)}", file=sys.stderr)


def _with_flags(message: str) -> str:
    """The library's `max_depth` is the command's --max-depth."""
    return OPTION_NAMED.sub(lambda match: "--" + match[1].replace("_", "-"), harmless(message))


@contextmanager
def destination(path: str | None, mode: Literal["w", "wb"] = "w") -> Iterator[IO[Any]]:
    """Where `-o` points: a file that is replaced whole, or standard output for None and `-`."""
    if path is None or path == "-":
        yield sys.stdout.buffer if mode == "wb" else sys.stdout
    else:
        with replacing(path, mode) as file:
            yield file


def deliver(text: str, file: IO[str]) -> None:
    """Writes a result that is meant for a program: exactly, unless a terminal would act on it."""
    file.write(harmless(text) if file.isatty() else text)
