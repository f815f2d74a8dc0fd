"""Chooses the files that the studio writes. The page names none, and no old file is lost."""

import os
import re
import tempfile
from itertools import count
from pathlib import Path

from gaintree.errors import GaintreeError
from gaintree.model import Model

MAX_STEM_LENGTH = 50  # characters, which is within 255 bytes in any script


class Saver:
    """Saves models to `output` if the user named one, or else to new files in `folder`."""

    def __init__(self, folder: Path, output: Path | None = None) -> None:
        self._folder, self._output = folder.absolute(), output and output.absolute()

    def save(self, model: Model, name: str) -> Path:
        path = self._output or _free_path(self._folder, f"{name}-tree")
        model.save(path)
        return path

    def rescue(self, model: Model, name: str) -> Path:
        """Saves unsaved work to a new file: in the folder or, failing that, in a temporary one."""
        try:
            path = _free_path(self._folder, f"{name}-unsaved")
            model.save(path)
        except GaintreeError:
            path = _free_path(Path(tempfile.mkdtemp(prefix="gaintree-")), f"{name}-unsaved")
            model.save(path)
        return path


def plain_stem(name: str) -> str:
    """A name without its suffixes, in characters that are safe in any file's name."""
    stem = re.split(r"[/\\]", name)[-1].partition(".")[0]
    return re.sub(r"[^\w-]+", "-", stem).strip("-")[:MAX_STEM_LENGTH] or "table"


def _free_path(folder: Path, stem: str) -> Path:
    """The first of stem.json, stem-2.json and so on that does not exist."""
    names = (f"{stem}.json" if number == 1 else f"{stem}-{number}.json" for number in count(1))
    return next(folder / name for name in names if not os.path.lexists(folder / name))
