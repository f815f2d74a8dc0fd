"""A file as bytes and as lines of text: standard input, gzip, decoding, and their limits."""

import gzip
import io
import os
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from gaintree import limits
from gaintree.errors import GaintreeError

GZIP_MARK = b"\x1f\x8b"
READ_SIZE = 2**20
# The last stretch of a file is never shorter, so a total row is seen beside the rows above it.
TAIL_CHARACTERS = 2**16


class Input:
    """A file that can be read many times. A pipe is first copied to a private folder."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        name = os.fspath(path)
        self.label = "standard input" if name == "-" else repr(name)
        self.path = Path(os.path.expanduser(name)).absolute()
        self.suffix = Path(name.lower().removesuffix(".gz")).suffix
        with self.reading():
            if name == "-":
                self._copy(sys.stdin.buffer)
            elif not name or "\0" in name or not self.path.exists():
                cure = " Download it first: gaintree reads no URLs." if "://" in name else ""
                raise GaintreeError(f"There is no file {self.label}.{cure}")
            elif not self.path.is_file() and not self.path.is_dir():
                with self.path.open("rb") as pipe:
                    self._copy(pipe)
            self.size = self.path.stat().st_size

    def _copy(self, pipe: IO[bytes]) -> None:
        folder = tempfile.mkdtemp(prefix="gaintree-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.path = Path(folder, "input")
        with self.path.open("wb") as copy:
            start = pipe.read(4 * limits.MAX_LINE_CHARACTERS + READ_SIZE)
            copy.write(start)
            # A stream with no line end so far will be refused, so it need not fill the disk.
            if b"\n" in start or b"\r" in start or start.startswith((GZIP_MARK, b"PAR1", b"PK")):
                shutil.copyfileobj(pipe, copy, READ_SIZE)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise GaintreeError(f"Cannot unpack {self.label}: it is damaged or cut.") from error
        except OSError as error:
            cause = (error.strerror or str(error)).lower()
            raise GaintreeError(f"Cannot read {self.label}: {cause}.") from error

    def start(self, size: int) -> bytes:
        with self.reading(), self.path.open("rb") as file:
            return file.read(size)

    def refuse_expansion(self, unpacked: int, packed: int) -> None:
        if unpacked > max(limits.FREE_EXPANSION_BYTES, limits.MAX_EXPANSION * packed):
            raise GaintreeError(
                f"{self.label} unpacks to over {limits.MAX_EXPANSION} times its size, which is "
                "the limit. If you trust it, unpack it first."
            )

    @contextmanager
    def lines(self, encoding: str | None) -> Iterator["Lines"]:
        compressed = self.start(2) == GZIP_MARK
        with self.reading():
            file = self.path.open("rb")
        with file:
            if compressed:
                self._probe_expansion(file)
            unpacked = gzip.GzipFile(fileobj=file) if compressed else file
            yield Lines(self, file, unpacked, encoding or "utf-8")

    def _probe_expansion(self, file: IO[bytes]) -> None:
        """Unpacking alone is far quicker than parsing, so a bomb is refused before that."""
        with self.reading(), gzip.GzipFile(fileobj=file) as unpacked:
            while unpacked.read(64 * READ_SIZE):
                self.refuse_expansion(unpacked.tell(), file.tell())
                if unpacked.tell() < limits.MAX_EXPANSION * file.tell():
                    break
        file.seek(0)


class Lines:
    """Decoded text, handed out in whole lines. Every line ends in one `\\n`."""

    def __init__(
        self, source: Input, file: IO[bytes], unpacked: IO[bytes] | gzip.GzipFile, encoding: str
    ) -> None:
        self._source, self._file, self._unpacked, self._encoding = source, file, unpacked, encoding
        try:
            self._text = io.TextIOWrapper(unpacked, encoding)
        except (LookupError, TypeError) as error:
            raise GaintreeError(
                f"There is no encoding {encoding!r}. Try utf-8, utf-16, windows-1252 or gbk."
            ) from error
        self._buffer, self._at = "", 0
        self._ended = False
        self._read = 0  # characters
        self._open_line = 0  # characters since the last line end
        self.number = 1  # of the next line

    @property
    def exhausted(self) -> bool:
        self._fill(1)
        return self._at == len(self._buffer)

    @property
    def at_tail(self) -> bool:
        """Whether `peek` would give all that is left."""
        self._fill(2 * TAIL_CHARACTERS + 1)
        return len(self._buffer) - self._at <= 2 * TAIL_CHARACTERS

    @property
    def taken(self) -> int:
        """How many characters have been skipped or handed out as lines."""
        return self._read - (len(self._buffer) - self._at)

    @property
    def progress(self) -> float:
        return self.taken / max(self._read, 1) * self._file.tell() / max(self._source.size, 1)

    def peek(self, size: int) -> str:
        """About `size` characters, and at least one line if any is left."""
        self._fill(size + TAIL_CHARACTERS)
        if self.at_tail:
            return self._buffer[self._at :]
        stop = min(self._at + size, len(self._buffer) - TAIL_CHARACTERS)
        end = self._buffer.rfind("\n", self._at, stop) + 1 or self._line_end()
        return self._buffer[self._at : end]

    def skip(self, characters: int, lines: int) -> None:
        self._at += characters
        self.number += lines

    def __iter__(self) -> Iterator[str]:
        while not self.exhausted:
            end = self._line_end()
            line = self._buffer[self._at : end]
            self.skip(len(line), 1)
            yield line

    def _line_end(self) -> int:
        while (end := self._buffer.find("\n", self._at)) < 0:
            self._fill(len(self._buffer) - self._at + 1)
        return end + 1

    def _fill(self, size: int) -> None:
        held = len(self._buffer) - self._at
        if held >= size or self._ended:
            return
        pieces = [self._buffer[self._at :]]
        while held < size and not self._ended:
            pieces.append(self._next_piece(pieces))
            held += len(pieces[-1])
        self._buffer, self._at = "".join(pieces), 0

    def _next_piece(self, earlier: list[str]) -> str:
        def line_after(text: str) -> str:
            number = self.number + sum(each.count("\n") for each in [*earlier, text])
            return f"Line {number} of {self._source.label}"

        try:
            with self._source.reading():
                piece = self._text.read(READ_SIZE)
        except UnicodeError as error:
            raise GaintreeError(
                f"The text of {self._source.label} is not {self._encoding.upper()}. Name its "
                "encoding with --encoding (encoding= in Python), such as windows-1252, gbk or "
                "utf-16."
            ) from error
        self._source.refuse_expansion(self._unpacked.tell(), self._file.tell())
        if not piece:
            self._ended = True
            piece = "\n" if self._open_line else ""
        if "\0" in piece:
            raise GaintreeError(
                f"{line_after(piece[: piece.find(chr(0))])} holds a NUL character. If the file is "
                "UTF-16, give --encoding utf-16-le (encoding= in Python); else remove it."
            )
        before, line_end, _ = piece.partition("\n")
        if self._open_line + len(before) > limits.MAX_LINE_CHARACTERS:
            raise GaintreeError(
                f"{line_after('')} is longer than the limit of "
                f"{limits.MAX_LINE_CHARACTERS:,} characters."
            )
        self._open_line = len(piece) - piece.rfind("\n") - 1 + (0 if line_end else self._open_line)
        piece = piece if self._read else piece.removeprefix("\ufeff")
        self._read += len(piece)
        return piece
