"""What a model keeps of the table on which it was edited: enough to know it again, and no row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Origin:
    """The table of an editor's model, and how its held-out rows were chosen."""

    columns: tuple[str, ...]  # those that the fingerprints cover, in the order that dealt the rows
    fingerprint: str  # of all the rows
    share: float = 0.0  # that was held out; 0 if the tree may have learned from every row
    held_out: str | None = None  # the fingerprint of those rows
    reading: Mapping[str, Any] = field(default_factory=dict)  # the options that parsed its file
