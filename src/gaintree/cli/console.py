"""Results go to standard output, and everything else to standard error, as plain text."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, Literal

from gaintree.errors import GaintreeError, GaintreeWarning, merged, unmerged
from gaintree.options.doors import for_command
from gaintree.support.atomic import refuse_overwrite, replacing
from gaintree.support.terminal import escape_controls

_noted: set[str] = set()


def show(text: str) -> None:
    """Prints a result that is meant for a person."""
    print(escape_controls(text).rstrip("\n"))


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Prints each GaintreeWarning as a note, unless the same note has been printed."""
    _noted.clear()
    show_other = warnings.showwarning

    def show_warning(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if issubclass(category, GaintreeWarning):
            print_notes([str(message)])
        else:
            show_other(message, category, *place)

    with warnings.catch_warnings(action="always", category=GaintreeWarning):
        warnings.showwarning = show_warning  # type: ignore[assignment]
        yield


def print_notes(notices: Iterable[str]) -> None:
    """Prints notices on standard error, each only once in a run."""
    for notice in merged(each for each in unmerged(notices) if each not in _noted):
        if notice not in _noted:  # a warning comes as its text alone, without its parts
            _noted.update([notice, *unmerged([notice])])
            print(f"Note: {for_command(escape_controls(notice))}", file=sys.stderr)


def print_error(message: str) -> None:
    print(f"Error: {for_command(escape_controls(message))}", file=sys.stderr)


def check_outputs(outputs: Sequence[str | None], inputs: Sequence[str | None]) -> None:
    """Refuses an output that is an input, or is `-`, for a command that also prints a result."""
    if "-" in outputs:
        raise GaintreeError(
            "The result is printed on standard output. Name a file in place of '-'."
        )
    refuse_overwrite(outputs, inputs)


@contextmanager
def open_output(path: str | None, mode: Literal["w", "wb"] = "w") -> Iterator[IO[Any]]:
    """Opens what `-o` names: a file that is replaced whole, or standard output for None and `-`."""
    if path is None or path == "-":
        yield sys.stdout.buffer if mode == "wb" else sys.stdout
    else:
        with replacing(path, mode) as file:
            yield file
