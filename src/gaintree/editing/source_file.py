"""The file that an editor's table came from, in which its rows can be looked up again."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from gaintree.options import FileOptions
from gaintree.read.files import TableFile, open_table
from gaintree.tree.schema import Schema


@dataclass(frozen=True)
class SourceFile:
    """A file, with all that decided which rows were read from it."""

    path: Path
    options: FileOptions
    columns: Sequence[str] | None
    schema: Schema | None
    stamp: tuple[int, int]

    @classmethod
    def of(
        cls, data: Any, options: FileOptions, columns: Sequence[str] | None, schema: Schema | None
    ) -> Self | None:
        """None if the data is not a file that can be read twice."""
        if not isinstance(data, str | os.PathLike):
            return None
        path = Path(os.path.expanduser(data)).absolute()
        stamp = _stamp(path)
        return cls(path, options, columns, schema, stamp) if stamp else None

    def reopened(self) -> TableFile | None:
        """The file's table, or None if the file has changed or gone since it was read."""
        if _stamp(self.path) != self.stamp:
            return None
        return open_table(self.path, self.options, self.columns, schema=self.schema)


def _stamp(path: Path) -> tuple[int, int] | None:
    """A file's size, and when it was last written."""
    if not os.path.isfile(path):
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns
