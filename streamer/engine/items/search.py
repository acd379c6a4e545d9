"""Search as one types: by titles, aliases and ids, and where those find too few, by the words of reviews."""

from collections.abc import Iterator, Sequence
from time import monotonic

from streamer.engine.items.busiest import Busiest
from streamer.engine.items.labels import Labels
from streamer.engine.items.names import Names
from streamer.engine.items.records import audience_sizes, is_stored
from streamer.engine.items.review_words import ReviewWords
from streamer.engine.items.word_index import CANDIDATES
from streamer.engine.items.words import words
from streamer.engine.state import State
from streamer.events.answers import Found, Listed
from streamer.store.store import Change

_PATIENCE_BUILDING, _PATIENCE = 5.0, 0.05  # seconds


class ItemSearch:
    """Follows `state`, and like it belongs to one thread at a time. The parts in memory wait until needed."""

    def __init__(self, state: State, label: Labels) -> None:
        self._state, self._label = state, label
        self._names = Names(state.store)
        self._busiest: Busiest | None = None
        self._review_words: ReviewWords | None = None
        state.listeners.append(self._follow)
        state.purge.derived.append(self._names.purge)

    def open(self) -> None:
        """A writer must, before the first change."""
        self._names.open_for_writing()

    def _parts(self) -> list[Names | Busiest | ReviewWords]:
        return [part for part in (self._names, self._busiest, self._review_words) if part]

    def _follow(self, change: Change) -> None:
        for part in self._parts():
            part.follow(change)

    @property
    def _building(self) -> bool:
        return self._names.building or bool(self._review_words and self._review_words.building)

    def catch_up(self) -> Iterator[None]:
        """Short steps that leave less for the next search to do."""
        for part in self._parts():
            yield from part.catch_up()

    def prepare(self, text: str, k: int, *, limited: bool = False) -> Iterator[None]:
        """The short steps that `find` needs first. If `limited`, they stop when a person would stop waiting."""
        started = monotonic()
        for _ in self._needed(words(text), k):
            if limited and monotonic() - started > (_PATIENCE_BUILDING if self._building else _PATIENCE):
                return
            yield

    def _needed(self, typed: Sequence[str], k: int) -> Iterator[None]:
        yield from self._names.catch_up()
        if not typed or all(part and not part.behind for part in (self._busiest, self._review_words)):
            return
        named = len(self._names.matches(typed))
        if named >= CANDIDATES:
            self._busiest = self._busiest or Busiest(self._state)
            yield from self._busiest.catch_up()
        elif named < k:
            self._review_words = self._review_words or ReviewWords(self._state)
            yield from self._review_words.catch_up()

    def find(self, text: str, k: int) -> Found:
        state, typed = self._state, words(text)
        items = [text.strip()]  # an id that is typed in full comes first
        complete = not self._names.building
        if typed:
            items += self._by_name(typed)
            if len(items) <= k and self._review_words:
                items += self._by_reviews(self._review_words, typed)
                complete = not self._building
        found: list[Listed] = []
        for item in dict.fromkeys(items):  # the file may be ahead of a snapshot, or behind during a purge
            if len(found) < k and is_stored(state, item) and not state.index.is_hidden(item):
                found.append({"item": item})
        return {"items": self._label(found), "complete": complete}

    def _by_name(self, typed: Sequence[str]) -> list[str]:
        """Whole words first, then titles that start as the text does, then the busiest, then the shortest."""
        found, start = self._names.matches(typed), " " + " ".join(dict.fromkeys(typed))
        if len(found) >= CANDIDATES and self._busiest:
            found |= self._busiest.matches(typed)
        whole = [f" {word} " for word in typed]
        keys = [
            (not all(map(own.__contains__, whole)), not own.startswith(start), -size, len(own), item)
            for (item, own), size in zip(
                found.items(), audience_sizes(self._state.index, list(found)), strict=True
            )
        ]
        return [key[-1] for key in sorted(keys)]

    def _by_reviews(self, review_words: ReviewWords, typed: Sequence[str]) -> list[str]:
        """First the items whose reviews use the words most, then the busiest."""
        found = review_words.matches(typed)
        keys = [
            (sum(own.count(" ", 0, max(own.find(f" {word}"), 0)) for word in typed), -size, item)
            for (item, own), size in zip(
                found.items(), audience_sizes(self._state.index, list(found)), strict=True
            )
        ]
        return [key[-1] for key in sorted(keys)]

    def close(self) -> None:
        for part in self._parts():
            part.close()
