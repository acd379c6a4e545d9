"""The title and categories that an item carries in a list."""

from collections.abc import Sequence
from sys import intern
from typing import Any, TypeVar

from streamer.engine.items.records import fields_of
from streamer.engine.state import State
from streamer.events.answers import Listed
from streamer.rank.sentences import Label
from streamer.store.store import Change

Entry = TypeVar("Entry", bound=Listed)

_MOST_BYTES = 32 << 20
_ENTRY_BYTES, _NAME_BYTES = 250, 60


class Labels:
    """Call it with any list. It remembers, since reading them from the store would add a fifth to a list's time."""

    def __init__(self, state: State) -> None:
        self._store = state.store
        self._known: dict[str, Label] = {}
        self._bytes = 0
        state.listeners.append(self._follow)

    def _follow(self, change: Change) -> None:
        for fact in change.touched("items"):
            self._known.pop(fact.item, None)

    def of(self, items: Sequence[str]) -> list[Label]:
        labels: list[Any] = list(map(self._known.get, items))
        if all(labels):
            return labels
        if self._bytes > _MOST_BYTES:
            self._known, self._bytes = {}, 0
        missing = list({item for item in items if item not in self._known})
        for item, fields in zip(missing, fields_of(self._store, missing, "title", "categories"), strict=True):
            title, categories = fields.get("title"), tuple(map(intern, fields.get("categories") or ()))
            self._known[item] = title, categories
            self._bytes += _ENTRY_BYTES + sum(_NAME_BYTES + len(name) for name in (title or "", *categories))
        return list(map(self._known.__getitem__, items))

    def __call__(self, entries: list[Entry]) -> list[Entry]:
        """Give each entry its item's title and categories, where they are known. Returns the list."""
        labels = self.of([entry["item"] for entry in entries])
        for entry, (title, categories) in zip(entries, labels, strict=True):
            if title:
                entry["title"] = title
            if categories:
                entry["categories"] = list(categories)
        return entries
