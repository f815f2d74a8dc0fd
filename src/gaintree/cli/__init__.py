"""The `gaintree` command. Each subcommand parses, calls the library and prints."""

import io
import os
import signal
import sys
from collections.abc import Sequence

from gaintree.cli.console import complain, warnings_as_notes
from gaintree.errors import GaintreeError

USER_ERROR = 2
# What a shell reports for a program that was ended by SIGINT or SIGPIPE.
INTERRUPTED, PIPE_CLOSED = 130, 141


def main() -> int:
    """Sets up the process, and runs its command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    # Unwinding, rather than dying on the spot, removes temporary files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # already dealt with; Python would report it again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


def run(arguments: Sequence[str]) -> int:
    """Runs one command line, and returns its exit status."""
    try:
        from gaintree.cli.app import invoke  # here, so that Ctrl-C is quiet during imports too

        with warnings_as_notes():
            invoke(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except (GaintreeError, OSError) as error:
        complain(str(error))
        return USER_ERROR
    except MemoryError:
        complain("Out of memory. Try a lower --memory-limit or --max-depth.")
        return USER_ERROR
    return 0
