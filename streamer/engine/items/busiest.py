"""The names of the busiest items again, in memory, so that they are candidates however many others match."""

from collections.abc import Iterator, Sequence

from streamer.engine.items import word_index
from streamer.engine.items.names import entries_of
from streamer.engine.items.records import items_with_feedback
from streamer.engine.state import State
from streamer.store.store import Change

BUSIEST = 2_000

_PREFIXES = 6
_STEP_ITEMS = 50
_GROWTH = 0.05
"""They are chosen again once this share of the posts has changed."""


class Busiest:
    def __init__(self, state: State) -> None:
        self._store, self._index = state.store, state.index
        self._db = word_index.in_memory(_PREFIXES)
        self._places: dict[str, int] = {}
        self._unread: list[str] = []
        self._posts_until_due = 0.0

    @property
    def behind(self) -> bool:
        return bool(self._unread) or self._posts_until_due <= 0

    def follow(self, change: Change) -> None:
        self._posts_until_due -= len(change.added["posts"]) + len(change.removed["posts"])
        if changed := {fact.item for fact in change.touched("items")} & self._places.keys():
            self._enter(list(changed))

    def catch_up(self) -> Iterator[None]:
        while self.behind:
            if not self._unread:
                self._posts_until_due = 1 + int(_GROWTH * self._store.counts["posts"])
                chosen = items_with_feedback(self._index, BUSIEST)
                self._unread = [*self._places.keys() - set(chosen), *chosen]
                self._places = {item: place for place, item in enumerate(reversed(chosen))}
            self._enter([self._unread.pop() for _ in range(min(len(self._unread), _STEP_ITEMS))])
            yield

    def _enter(self, items: Sequence[str]) -> None:
        entries = {
            item: entry._replace(priority=self._places[item]) if entry and item in self._places else None
            for item, entry in entries_of(self._store, items).items()
        }
        with self._db:
            word_index.put(self._db, entries)

    def matches(self, typed: Sequence[str]) -> dict[str, str]:
        return word_index.matches(self._db, typed, _PREFIXES)

    def close(self) -> None:
        self._db.close()
