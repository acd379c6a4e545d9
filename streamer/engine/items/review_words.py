"""Items that have no title, by their ids and the words that their reviews use most.

It is built when a search first needs it, and only in memory. Until then it costs the posts nothing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from streamer.engine.items import word_index
from streamer.engine.items.records import audience_sizes, fields_of, items_with_feedback
from streamer.engine.items.word_index import Entry
from streamer.engine.items.words import name_words, words
from streamer.engine.reviews.source import StoredReviews
from streamer.engine.state import State
from streamer.store.store import Change

REVIEWS, WORDS = 10, 100
"""So many of an item's most helpful reviews are read, and so many of their words are kept."""

_PREFIXES = 3
_STEP_ITEMS, _STEP_UNTITLED = 50, 2
_COMMON = frozenset(
    words(
        "a about after all also an and any are as at be because been but by can could d did do does don for from "
        "get got had has have he her his how i if in into is it its just ll m me more much my no not of on only or "
        "other our out really s she so some t than that the their them then there these they this to too up ve "
        "very was we were what when which will with would you your"
    )
)


class ReviewWords:
    def __init__(self, state: State) -> None:
        self._store, self._index = state.store, state.index
        self._reviews = StoredReviews(state.store, state.index)
        self._db = word_index.in_memory(_PREFIXES)
        self._unread = items_with_feedback(state.index, untitled=True)
        self._changed: set[str] = set()

    @property
    def building(self) -> bool:
        return bool(self._unread)

    @property
    def behind(self) -> bool:
        return bool(self._unread or self._changed)

    def follow(self, change: Change) -> None:
        """What is removed stops matching at once. What is added waits for `catch_up`."""
        outdated = {fact.item for fact in chain(change.removed["posts"].values(), change.touched("items"))}
        if outdated:
            with self._db:
                word_index.put(self._db, dict.fromkeys(outdated))
        self._changed.update(outdated, [post.item for post in change.added["posts"].values()])

    def catch_up(self) -> Iterator[None]:
        """Short steps, which take the busiest items first."""
        while self.behind:
            waiting = self._unread or self._changed
            entries: dict[str, Entry] = {}
            for _ in range(_STEP_ITEMS):
                if not waiting or len(entries) == _STEP_UNTITLED:
                    break
                item = waiting.pop()
                (fields,) = fields_of(self._store, [item], "title", "hidden")
                if not any(fields.values()) and (audience := audience_sizes(self._index, [item])[0]):
                    entries[item] = self._entry(item, audience)
            with self._db:
                word_index.put(self._db, entries)
            yield

    def _entry(self, item: str, audience: int) -> Entry:
        reviews, _ = self._reviews.on(item, self._reviews.most_helpful(item, REVIEWS))
        uses = Counter(words(" ".join(review.text for review in reviews[:REVIEWS])))
        telling = [word for word, _ in uses.most_common(WORDS + len(_COMMON)) if word not in _COMMON]
        return Entry(32 - audience.bit_length(), name_words(item) + telling[:WORDS])

    def matches(self, typed: Sequence[str]) -> dict[str, str]:
        return word_index.matches(
            self._db, [word for word in typed if word not in _COMMON] or typed, _PREFIXES
        )

    def close(self) -> None:
        self._db.close()
