"""The `gaintree` command. Each subcommand parses, calls the library and prints."""

import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from itertools import pairwise

from gaintree.cli.console import print_error, warnings_as_notes
from gaintree.errors import GaintreeError
from gaintree.support.signals import exit_on_endings

USER_ERROR = 2
# What a shell reports for a program that was ended by SIGINT or SIGPIPE.
INTERRUPTED, PIPE_CLOSED = 130, 141


def main() -> int:
    """Sets up the process, and runs its command line."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if sys.stdout is None:
        print_error("Standard output is closed. To discard it, send it to the null device.")
        return USER_ERROR
    if isinstance(sys.stdout, io.TextIOWrapper):
        _set_up_output(sys.stdout)
    if isinstance(sys.stderr, io.TextIOWrapper) and not sys.stderr.isatty():
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # as the output is
    exit_on_endings()
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # already dealt with; Python would report it again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # or Python would search every loaded module for garbage as it exits
    return status


def _set_up_output(given: io.TextIOWrapper) -> None:
    """Makes standard output UTF-8, unless it is a terminal, and gives it a buffer.

    With none, as under `python -u`, a write that a full disk cuts short would pass for whole.
    """
    raw = given.buffer
    buffer = io.BufferedWriter(raw) if isinstance(raw, io.RawIOBase) else raw
    encoding = given.encoding if given.isatty() else "utf-8"
    by_line = given.write_through or given.line_buffering
    sys.stdout = io.TextIOWrapper(buffer, encoding, "backslashreplace", "\n", by_line)


def run(arguments: Sequence[str]) -> int:
    """Runs one command line, and returns its exit status."""
    try:
        from gaintree.cli.app import invoke  # here, so that Ctrl-C is quiet during imports too

        if sys.stdin is None and _reads_input(arguments):
            raise GaintreeError("Standard input is closed. Name a file in place of '-'.")
        with warnings_as_notes():
            invoke(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except GaintreeError as error:
        print_error(str(error))
        return USER_ERROR
    except OSError as error:
        if _is_closed_pipe_on_windows(error):
            return PIPE_CLOSED
        print_error(_os_error_message(error))
        return USER_ERROR
    except MemoryError:
        print_error("Out of memory. Try a lower --memory-limit or --max-depth.")
        return USER_ERROR
    return 0


def _reads_input(arguments: Sequence[str]) -> bool:
    return any(word == "-" and flag not in ("-o", "--output") for flag, word in pairwise(arguments))


def _is_closed_pipe_on_windows(error: OSError) -> bool:
    return os.name == "nt" and error.filename is None and error.errno == errno.EINVAL


def _os_error_message(error: OSError) -> str:
    """The message for an error of the operating system that no reader or writer has explained."""
    cause = (error.strerror or str(error)).lower()
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"Cannot write the output: {cause}. Make room, or send it somewhere else."
    return f"Cannot use {error.filename!r}: {cause}." if error.filename else f"Stopped: {cause}."
