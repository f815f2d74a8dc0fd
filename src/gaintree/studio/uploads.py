"""A file that the page has sent, and what it was sent for."""

from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, get_args

# "open" is a table or a tree to work on, and "rows" new rows for the open tree. Any other purpose
# is the name of the option that takes the file.
Purpose: TypeAlias = Literal["open", "rows", "labels", "validation", "test"]
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)


class Upload(NamedTuple):
    path: Path  # of the host's own copy
    name: str  # as the user knows the file; only for showing
