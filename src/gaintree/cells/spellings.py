"""Which texts are one category: `Yes`, `yes` and ` YES `, but not `AA`, `Aa` and `aa`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import compress, islice
from operator import ne

from gaintree.errors import Notice

LOOKALIKES = str.maketrans("\u00a0\u202f\u3000’‘", "   ''", "\u200b\u2060\ufeff")
_SPACES = re.compile("  +")
_WORDS = re.compile(r"[^\W\d_]+")


def trimmed(text: str) -> str:
    """The text as it is shown: without spaces around it, and with its accents composed."""
    return unicodedata.normalize("NFC", text.strip())


def normalized(text: str) -> str:
    """The text without what cannot be seen: extra spaces, lookalikes and forms of accents."""
    text = text.strip() if text.isascii() else trimmed(text.translate(LOOKALIKES))
    return _SPACES.sub(" ", text) if "  " in text else text


def folded(text: str) -> str:
    """The text in lower case, and without the differences that cannot be seen."""
    return normalized(text).lower()


def _is_word(text: str) -> bool:
    """Whether a text is long enough for its case not to matter. `Aa` and `Mb` are symbols."""
    return sum(map(str.isalpha, text)) >= 3 or text.lower() in ("no", "ok")


def _is_mixed(text: str) -> bool:
    """Whether a word in the text has a capital after its first letter, and small letters too."""
    return any(
        word[1:] != word[1:].lower() and word != word.upper() for word in _WORDS.findall(text)
    )


def _listed(groups: Collection[Collection[str]]) -> str:
    shown = "; ".join(", ".join(map(repr, sorted(group)[:4])) for group in islice(groups, 3))
    return shown + (f"; and {len(groups) - 3:,} more" if len(groups) > 3 else "")


@dataclass(frozen=True)
class MergedSpellings:
    """The spellings of a column that were merged, and the notices that say so."""

    renamed: dict[str, str]  # the category of each spelling that is not one itself
    notices: list[Notice]


def merge_spellings(name: str, counts: Mapping[str, int]) -> MergedSpellings:
    """Merges the spellings of each category under its commonest, given each text's rows."""
    alike: dict[str, list[str]] = {}
    for text in _variant_spellings(list(counts)):
        alike.setdefault(normalized(text), []).append(text)
    by_case: dict[str, list[str]] = {}
    for key in alike:
        by_case.setdefault(key.lower(), []).append(key)
    clashes = sorted(sorted(keys) for keys in by_case.values() if len(keys) > 1)
    case_matters = any(_is_mixed(key) for keys in clashes for key in keys)
    apart = []
    for keys in clashes:
        if case_matters or not _is_word(keys[0]):
            apart.append(keys)
        else:
            alike[keys[0]] = [text for key in keys for text in alike.pop(key)]
    notices = []
    if apart:
        notices.append(
            f"Column {name!r} has values that differ only in letter case, which may carry "
            f"meaning, so they were kept apart: {_listed(apart)}."
        )
    values = {}
    for group in alike.values():
        value = trimmed(group[0]) if len(group) == 1 else _commonest(group, counts)
        values.update(dict.fromkeys(group, value))
    if merged := sorted(sorted(group) for group in alike.values() if len(group) > 1):
        notices.append(f"In column {name!r}, spellings were read as one: {_listed(merged)}.")
    renamed = {text: value for text, value in values.items() if text != value}
    return MergedSpellings(renamed, [Notice(text, quotes=name) for text in notices])


def _variant_spellings(texts: list[str]) -> list[str]:
    """The texts that are untidy or like another. A column may have a million that are not."""
    even = list(map(normalized, texts))
    keys = list(map(str.lower, even))
    untidy = set(compress(keys, map(ne, texts, even)))
    if len(set(keys)) < len(keys):
        untidy.update(key for key, count in Counter(keys).items() if count > 1)
    return list(compress(texts, map(untidy.__contains__, keys))) if untidy else []


def _commonest(group: list[str], counts: Mapping[str, int]) -> str:
    totals = dict.fromkeys(map(trimmed, group), 0)
    for text in group:
        totals[trimmed(text)] += counts[text]
    return max(totals, key=lambda text: (totals[text], text == normalized(text), text))
