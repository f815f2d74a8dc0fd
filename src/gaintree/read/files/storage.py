"""A file as bytes and as text: standard input, gzip, decoding, and their limits."""

import gzip
import io
import os
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import IO

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.tree.schema import Schema

GZIP_MARK = b"\x1f\x8b"
READ_SIZE = 2**20
SKIP_LINES = "--skip-lines (skip_lines= in Python)"


class Input:
    """A file, and what is asked of it. It can be read many times, as a pipe is first copied."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        options: FileOptions,
        columns: Sequence[str] | None = None,
        threads: int | None = None,
        schema: Schema | None = None,
    ) -> None:
        self.options, self.columns, self.threads, self.schema = options, columns, threads, schema
        self.notices: list[str] = []
        name = os.fspath(path)
        self.label = "standard input" if name == "-" else repr(name)
        self.path = Path(os.path.expanduser(name)).absolute()
        self.suffix = Path(name.lower().removesuffix(".gz")).suffix
        self.encoding, self.skipped = options.encoding or "utf-8", _line_numbers(options.skip_lines)
        with self.reading():
            if name == "-":
                self._copy(sys.stdin.buffer)
            elif not name or "\0" in name or not self.path.exists():
                cure = " Download it first: gaintree reads no URLs." if "://" in name else ""
                raise GaintreeError(f"There is no file {self.label}.{cure}")
            elif not self.path.is_file() and not self.path.is_dir():
                with self.path.open("rb") as pipe:
                    self._copy(pipe)
        self.is_packed = self.path.is_file() and self.start(2) == GZIP_MARK

    def note(self, notice: str) -> None:
        """Once only, however often the file is read."""
        if notice not in self.notices:
            self.notices.append(notice)

    @cached_property
    def scratch(self) -> Path:
        """A private folder that lasts as long as this does."""
        folder = tempfile.mkdtemp(prefix="gaintree-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def _copy(self, pipe: IO[bytes]) -> None:
        self.path = self.scratch / "input"
        with self.path.open("wb") as copy:
            start = pipe.read(4 * limits.MAX_LINE_CHARACTERS + READ_SIZE)
            copy.write(start)
            # A stream with no line end so far will be refused, so it need not fill the disk.
            if b"\n" in start or b"\r" in start or start.startswith((GZIP_MARK, b"P", b"[")):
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
        except UnicodeError as error:
            raise GaintreeError(
                f"The text of {self.label} is not {self.encoding.upper()}. Name its encoding "
                "with --encoding (encoding= in Python), such as windows-1252, gbk or utf-16."
            ) from error

    def start(self, size: int) -> bytes:
        with self.reading(), self.path.open("rb") as file:
            return file.read(size)

    def pieces(self) -> Iterator[tuple[str, float]]:
        """The text, and the share of the file that has been read."""
        with self.reading(), self.path.open("rb") as file:
            size = max(os.fstat(file.fileno()).st_size, 1)
            unpacked: IO[bytes] | gzip.GzipFile = file
            if self.is_packed:
                unpacked = gzip.GzipFile(fileobj=file)
                # Unpacking alone is far quicker than parsing, so a bomb is refused before that.
                while unpacked.read(READ_SIZE) and self._is_swollen(unpacked.tell(), file.tell()):
                    pass
                unpacked.seek(0)
            try:
                text = io.TextIOWrapper(unpacked, self.encoding)
            except (LookupError, TypeError) as error:
                hint = "Try utf-8, utf-16, windows-1252 or gbk."
                raise GaintreeError(f"There is no encoding {self.encoding!r}. {hint}") from error
            piece = text.read(READ_SIZE).removeprefix("\ufeff")
            while piece:
                self._is_swollen(unpacked.tell(), file.tell())
                yield piece, file.tell() / size
                piece = text.read(READ_SIZE)

    def _is_swollen(self, unpacked: int, packed: int) -> bool:
        if unpacked > max(limits.FREE_EXPANSION_BYTES, limits.MAX_EXPANSION * packed):
            raise GaintreeError(
                f"{self.label} unpacks to over {limits.MAX_EXPANSION} times its size, which is "
                "the limit. If you trust it, unpack it first."
            )
        return unpacked > limits.MAX_EXPANSION * packed

    def chunks(self, size: int) -> Iterator[tuple[str, float]]:
        """Whole lines, of which the skipped ones are empty. The last chunk's progress is 1."""
        held, n_held, open_line, line, skipped = list[str](), 0, 0, 1, self.skipped[::-1]

        def whole(text: str) -> str:
            nonlocal line
            first, line = line, line + (text.count("\n") if skipped else 0)
            lines = text.split("\n") if skipped and skipped[-1] < line else [text]
            while skipped and skipped[-1] < line:
                lines[skipped.pop() - first] = ""
            return "\n".join(lines)

        for number, (piece, progress) in enumerate(self.pieces()):
            if (at := piece.find("\0")) >= 0:
                raise GaintreeError(
                    f"{self._line(number, piece[:at])} holds a NUL character. If the file is "
                    "UTF-16, give --encoding utf-16-le (encoding= in Python); else remove it."
                )
            end = piece.rfind("\n") + 1
            if open_line + (piece.find("\n") if end else len(piece)) > limits.MAX_LINE_CHARACTERS:
                raise GaintreeError(
                    f"{self._line(number, '')} is longer than the limit of "
                    f"{limits.MAX_LINE_CHARACTERS:,} characters."
                )
            open_line = len(piece) - end + (0 if end else open_line)
            if (n_held := n_held + len(piece)) >= size and end:
                yield whole("".join([*held, piece[:end]])), min(progress, 0.999)
                held, n_held, piece = [], 0, piece[end:]
            held.append(piece)
        last = whole("".join(held) + "\n" * (open_line > 0))
        self.refuse_skipping_past(skipped, line - 1, "line")
        yield last, 1.0

    def _line(self, pieces: int, more: str) -> str:
        """Lines are counted only for a message, as that takes a tenth of the time to parse them."""
        above = (piece.count("\n") for piece, _ in islice(self.pieces(), pieces))
        return f"Line {1 + sum(above) + more.count(chr(10))} of {self.label}"

    def refuse_skipping_past(self, skipped: list[int], last: int, unit: str) -> None:
        if max(skipped, default=0) > last:
            raise GaintreeError(
                f"{SKIP_LINES} names {unit} {max(skipped)}, but {self.label} ends at {unit} {last}."
            )


def _line_numbers(given: Iterable[int] | None) -> list[int]:
    lines = [] if given is None else list(given) if isinstance(given, Iterable) else [0]
    if not all(isinstance(line, Integral) and line is not True and line > 0 for line in lines):
        raise GaintreeError(f"{SKIP_LINES} takes a list of line numbers from 1, not {given!r}.")
    return sorted(set(map(int, lines)))
