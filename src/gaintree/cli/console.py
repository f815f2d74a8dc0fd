"""Results go to standard output, and everything else to standard error, as plain text."""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, Literal

from gaintree.errors import GaintreeError, GaintreeWarning
from gaintree.options import NAMES
from gaintree.support.atomic import refuse_overwrite, replacing

# What a terminal would obey rather than show: control codes, and changes of text direction.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
OPTION_NAMED = re.compile(rf"`({'|'.join(NAMES)}|folds|model|dialect|groups|time|test)`")

_noted: set[str] = set()


def harmless(text: str) -> str:
    """The text, with each character that a terminal would obey written as an escape."""
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def show(text: str) -> None:
    """Prints a result that is meant for a person."""
    print(harmless(text).rstrip("\n"))


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Prints each GaintreeWarning as a note, unless the same note has been printed."""
    _noted.clear()
    show_other = warnings.showwarning

    def show_warning(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if issubclass(category, GaintreeWarning):
            notify([str(message)])
        else:
            show_other(message, category, *place)

    with warnings.catch_warnings(action="always", category=GaintreeWarning):
        warnings.showwarning = show_warning  # type: ignore[assignment]
        yield


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        if notice not in _noted:
            _noted.add(notice)
            print(f"Note: {_with_flags(notice)}", file=sys.stderr)


def complain(message: str) -> None:
    print(f"Error: {_with_flags(message)}", file=sys.stderr)


def _with_flags(message: str) -> str:
    """The message with each option named by its flag: `max_depth` becomes --max-depth."""
    return OPTION_NAMED.sub(lambda match: "--" + match[1].replace("_", "-"), harmless(message))


def check_saved(outputs: Sequence[str | None], inputs: Sequence[str | None]) -> None:
    """Checks the files that a command saves beside the result that it prints."""
    if "-" in outputs:
        raise GaintreeError(
            "The result is printed on standard output. Name a file in place of '-'."
        )
    refuse_overwrite(outputs, inputs)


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
