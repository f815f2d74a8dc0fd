"""A CSV file that may be too long for one answer, which the page fetches in pieces."""

import tempfile
import weakref
from collections.abc import Callable
from typing import IO

from gaintree.errors import GaintreeError
from gaintree.studio.answers import FilePiece

PIECE_BYTES = 2**23


class LongFile:
    """What `write` wrote, kept on disk for as long as this object lives."""

    def __init__(self, name: str, write: Callable[[IO[bytes]], None]) -> None:
        self._name = name
        try:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            write(self._file)
            self.size = self._file.seek(0, 2)
        except OSError as error:
            raise GaintreeError(f"{name} could not be made: {error.strerror}.") from error

    def start(self, n_bytes: int) -> str:
        self._file.seek(0)
        return self._file.read(n_bytes).decode(errors="replace")

    def piece(self, start: int) -> FilePiece:
        """The text from this byte on. It stops at the end of a line, so no character is cut."""
        self._file.seek(min(start, self.size))
        text = self._file.read(PIECE_BYTES) + self._file.readline()
        end = self._file.tell()
        return FilePiece(
            self._name, text.decode(errors="replace"), end if end < self.size else None
        )
