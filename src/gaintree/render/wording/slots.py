"""Fills in the slots of a kind's phrases."""

from collections.abc import Mapping
from contextlib import suppress

from gaintree.tree.phrases import NodeTerm, Phrase, Phrases


class UnknownSlot(Exception):
    """A template has a slot that is not known, so the next one is to be tried."""


class Slots:
    """The slots of one node's phrases. Users' text only ever fills a slot, and is no template."""

    def __init__(self, phrases: Phrases, terms: Mapping[str, object], node: int) -> None:
        """A term is a NodeTerm, text or a number. None and NaN are not known."""
        self._phrases, self._terms, self._node = phrases, terms, node

    def fill(self, phrase: Phrase) -> str:
        """The first of a phrase's templates whose slots are all known, filled in."""
        for template in (phrase,) if isinstance(phrase, str) else phrase:
            with suppress(UnknownSlot):
                return template.format_map(self)
        raise UnknownSlot(phrase)

    def __getitem__(self, name: str) -> object:
        if name not in self._terms:
            return self.fill(getattr(self._phrases, name))
        term = self._terms[name]
        value = term.values.item(self._node) if isinstance(term, NodeTerm) else term
        if value is None or value != value:
            raise UnknownSlot(name)
        return term.write(value) if isinstance(term, NodeTerm) else term  # type: ignore[arg-type]
