"""Chooses the files that the studio writes. The page names none, and no old file is lost."""

import os
import re
import tempfile
from contextlib import suppress
from datetime import datetime
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from gaintree.editing.imported.files import holds_tree
from gaintree.errors import GaintreeError
from gaintree.model import Model, saved_text

MAX_STEM_LENGTH = 50  # characters, which is within 255 bytes in any script
OWN_NAME = re.compile(r"[\w-]+-(tree|unsaved)(?:-\d+)?\.json")
MOST_OFFERED = 5


class FoundTree(NamedTuple):
    """A file in which the studio wrote a tree."""

    path: Path
    written: float  # as a timestamp
    is_rescued: bool

    @property
    def note(self) -> str:
        time = datetime.fromtimestamp(self.written).astimezone()
        how = "Not saved, but rescued" if self.is_rescued else "Saved"
        return f"{how} on {time.day} {time:%B %Y} at {time:%H:%M}"


class Saver:
    """Saves models to `output` if the user named one, or else to new files in `folder`."""

    def __init__(self, folder: Path, output: Path | None = None) -> None:
        self._folder, self._output = folder.absolute(), output and output.absolute()

    def save(self, model: Model, name: str) -> Path:
        if self._output is None:
            return _saved_once(model, self._folder, f"{name}-tree")
        model.save(self._output)
        return self._output

    def rescue(self, model: Model, name: str) -> Path:
        """Saves unsaved work to a new file: in the folder or, failing that, in a temporary one."""
        try:
            return _saved_once(model, self._folder, f"{name}-unsaved")
        except GaintreeError:
            return _saved_once(model, Path(tempfile.mkdtemp(prefix="gaintree-")), f"{name}-unsaved")

    def found(self) -> list[FoundTree]:
        """The newest of the trees that the studio has saved or rescued in the folder."""
        found = []
        for path in self._folder.glob("*.json"):
            with suppress(OSError):
                if named := OWN_NAME.fullmatch(path.name):
                    found.append(FoundTree(path, path.stat().st_mtime, named[1] == "unsaved"))
        found.sort(key=lambda each: (each.written, each.path), reverse=True)
        return list(islice((each for each in found if holds_tree(each.path)), MOST_OFFERED))

    def found_as(self, name: str) -> Path:
        """The file of that name among those `found`. No other can be asked for."""
        for each in self.found():
            if each.path.name == name:
                return each.path
        raise GaintreeError(
            f"The folder no longer has {name!r}. Drop the tree's file here instead."
        )


def plain_stem(name: str) -> str:
    """A name without its suffixes, in characters that are safe in any file's name."""
    stem = re.split(r"[/\\]", name)[-1].partition(".")[0]
    return re.sub(r"[^\w-]+", "-", stem).strip("-")[:MAX_STEM_LENGTH] or "table"


def _saved_once(model: Model, folder: Path, stem: str) -> Path:
    """Saves a model as the first of stem.json, stem-2.json and so on that does not exist.

    If the last that exists already holds this very model, it is not saved again.
    """
    names = (f"{stem}.json" if number == 1 else f"{stem}-{number}.json" for number in count(1))
    last = None
    while os.path.lexists(path := folder / next(names)):
        last = path
    if last and _holds(last, model):
        return last
    model.save(path)
    return path


def _holds(path: Path, model: Model) -> bool:
    content = saved_text(model).encode()
    with suppress(OSError):
        return path.stat().st_size == len(content) and path.read_bytes() == content
    return False
