"""What a user is told: errors, warnings and notices."""

import difflib
import os
import re
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, Self

_PACKAGE = os.path.dirname(__file__) + os.sep
MOST_CODES = 20  # that a message lists
# What may differ between like notices: a list after a colon, an example, a quotation or a number.
DETAIL = re.compile(
    r"""(
        (?<=:\ ) .*? (?=\.\ [A-Z`] | \.?$)
      | (?<=such\ as\ ) .*? (?=,\ | \.?$)
      | (?<!\w) (?: '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" )
      | (?<!\w) [-<>]? \d+ (?:[,.]\d+)* %?
    )""",
    re.VERBOSE | re.DOTALL,
)


class Cure(NamedTuple):
    """A way out of an error, as data that a program can apply."""

    label: str  # such as "Read the day first"
    options: Mapping[str, Any]  # of `learn`; a list adds to the list given, and others replace


class GaintreeError(ValueError):
    """Bad input or a bad option. The message names the cause and the cure."""

    def __init__(self, message: str, *, cures: Iterable[Cure] = ()) -> None:
        super().__init__(message)
        self.cures = tuple(cures)


class GaintreeWarning(UserWarning):
    """What a caller must not miss: rows were left out, or new data is unlike the training data."""


class NoticeKind(Enum):
    """What a notice is about, for code that must find one. None is found by its words."""

    OTHER = auto()
    LEFT_OUT_COLUMN = auto()
    LEFT_OUT_ROWS = auto()
    CUT_DATE = auto()
    SIZE = auto()
    CHANGED_ANSWERS = auto()
    TESTED_ON_TRAINING_ROWS = auto()


class Notice(str):
    """A notice with facts about it. A plain string is a notice with the defaults."""

    kind: NoticeKind  # for the process that learned the model; a model file does not keep it
    quotes: str | None  # the column whose values it shows; it is saved only if the tree uses that
    warns: bool  # whether the library also raises it as a GaintreeWarning
    parts: tuple[str, ...] = ()  # the like notices that it stands for, each with its own `quotes`

    def __new__(
        cls,
        text: str,
        quotes: str | None = None,
        warns: bool = False,
        kind: NoticeKind = NoticeKind.OTHER,
    ) -> Self:
        notice = super().__new__(cls, text)
        notice.kind, notice.quotes, notice.warns = kind, quotes, warns
        return notice


def of_kind(kind: NoticeKind, notices: Iterable[str]) -> list[Notice]:
    return [notice for notice in notices if isinstance(notice, Notice) and notice.kind is kind]


def merged(notices: Iterable[str]) -> tuple[str, ...]:
    """The notices without repeats, and with those that say one thing of several columns as one.

    Likeness is judged from the text, since that is all that a model file keeps of a notice's kind.
    """
    groups: dict[object, dict[str, str]] = {}  # by wording, the notice of each subject
    for notice in dict.fromkeys(unmerged(notices)):
        wording, subject, _ = _taken_apart(notice)
        key: object = wording, isinstance(notice, Notice) and notice.warns
        if not subject or subject in groups.get(key, ()):
            key = notice
        groups.setdefault(key, {})[subject] = notice
    return tuple(_as_one(list(group.values())) for group in groups.values())


def unmerged(notices: Iterable[str]) -> list[str]:
    """The notices, with each merged one in its parts."""
    return [part for each in notices for part in getattr(each, "parts", ()) or [each]]


def _taken_apart(notice: str) -> tuple[tuple[str, ...], str, str]:
    """A notice as a template and what fills it.

    Returns:
        The words between its details; its subject, which is the first name in quotes, or nothing;
        and its other details, as a list.
    """
    pieces = DETAIL.split(notice)
    details = pieces[1::2]
    subject = next((each for each in details if each.startswith(("'", '"'))), "")
    return tuple(pieces[::2]), subject, "; ".join(each for each in details if each != subject)


def _as_one(alike: Sequence[str]) -> str:
    """The first notice, and then the subjects of the others, with any details that differ."""
    first, *others = alike
    if not others:
        return first
    usual = _taken_apart(first)[2]
    subjects: dict[str, list[str]] = {usual: []}
    for _, subject, details in map(_taken_apart, others):
        subjects.setdefault(details, []).append(subject)
    lists = [
        _all_of(names) + ("" if details == usual else f" ({details})")
        for details, names in subjects.items()
        if names
    ]
    like = first if isinstance(first, Notice) else Notice(first)
    text = f"{first} The same goes for {', and for '.join(lists)}."
    notice = Notice(text, warns=like.warns, kind=like.kind)
    notice.parts = tuple(alike)
    return notice


def _all_of(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def warn_of(notices: Iterable[str]) -> None:
    """Issues a warning for each notice that warns, at the user's line that led here."""
    for notice in merged(notices):
        if isinstance(notice, Notice) and notice.warns:
            frame, level = sys._getframe(), 1
            while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
                frame, level = frame.f_back, level + 1
            warnings.warn(str(notice), GaintreeWarning, stacklevel=level)


def nearest_name(name: object, known: Iterable[str]) -> str | None:
    """The known name that is most like this one, or None if none is close."""
    by_folded = {known_name.casefold(): known_name for known_name in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    return by_folded[nearest[0]] if nearest else None


def suggestion(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known names, or lists the first few."""
    names = list(known)
    if (nearest := nearest_name(name, names)) is not None:
        return f"Did you mean {nearest!r}?"
    shown = first_few(names)
    return f"Choose from {shown}{'' if shown.endswith('...') else '.'}"


def codes_not_labels(labels: Mapping[Any, str]) -> str:
    """A sentence that lists a column's codes with their labels, for a user who gave a label."""
    pairs = [f"{code!r} = {label}" for code, label in labels.items()]
    listed = "; ".join(pairs[:MOST_CODES]) + "; .." * (len(pairs) > MOST_CODES)
    return f"Give a code, and not its label: {listed}."


def first_few(names: Sequence[str]) -> str:
    """The first eight names in quotes, and `...` if there are more."""
    return ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "")


class DamagedModel(Exception):
    """A fault in a model file. The message is a clause, such as "it has no nodes"."""


def require(holds: object, otherwise: str) -> None:
    """Raises DamagedModel with the clause `otherwise`, unless a check of a model file holds."""
    if not holds:
        raise DamagedModel(otherwise)
