"""The reviews of an item that has too many to rank: how many there are, and pages of those off its shortlist.

The index knows who has reviewed an item, but not how often. That is counted once for an item, and then kept current.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np

from streamer.index import Index
from streamer.reviews import Key
from streamer.steps import checkpoint
from streamer.store.facts import PostFact
from streamer.store.store import Change, Store

_STEP_USERS = 100


@dataclass
class _Counts:
    uncounted: set[str]
    several: dict[str, int] = field(default_factory=dict)
    """The users who have more than one review."""


class Remainder:
    def __init__(self, store: Store, index: Index) -> None:
        self._store = store
        self._index = index
        self._counts: dict[str, _Counts] = {}

    def follow(self, change: Change) -> None:
        for post in change.touched("posts") if self._counts else ():
            if post.item in self._counts:
                self._counts[post.item].uncounted.add(post.user)

    def _count(self, item: str) -> None:
        if item not in self._counts:
            self._counts[item] = _Counts(set(self._index.user_map.ids_of(self._reviewers(item))))
        counts = self._counts[item]
        while counts.uncounted:
            user = counts.uncounted.pop()
            counts.several.pop(user, None)
            if (reviews := sum(1 for _ in self._reviews(user, item))) > 1:
                counts.several[user] = reviews
            if len(counts.uncounted) % _STEP_USERS == _STEP_USERS - 1:
                checkpoint((item, len(counts.uncounted)))

    def total(self, item: str) -> int:
        return int(self._sizes(item, ())[1].sum())

    def page(self, item: str, ranked: Collection[Key], offset: int, k: int) -> list[Key]:
        """Of the reviews that are not `ranked`, from the newest reviewer on."""
        users, sizes = self._sizes(item, ranked)
        users, sizes = users[sizes > 0], sizes[sizes > 0]
        first = int(sizes.cumsum().searchsorted(offset, "right"))
        skip = offset - int(sizes[:first].sum())
        keys: list[Key] = []
        for user in self._index.user_map.ids_of(users[first : first + k]):
            own = sorted((-post.time, post.identity()) for post in self._reviews(user, item))
            keys += [key for _, key in own if key not in ranked]
            if len(keys) >= skip + k:
                break
        return keys[skip : skip + k]

    def _sizes(self, item: str, without: Collection[Key]) -> tuple[np.ndarray, np.ndarray]:
        """The reviewers' numbers, and how many reviews each has."""
        self._count(item)
        extra = Counter({user: count - 1 for user, count in self._counts[item].several.items()})
        extra.subtract(key[0] for key in without)
        users = self._reviewers(item)
        sizes = np.ones(len(users), int)
        by_number = dict(zip(self._index.user_map.find(list(extra)).tolist(), extra.values(), strict=True))
        places = np.flatnonzero(np.isin(users, list(by_number)))
        sizes[places] += np.array([by_number[number] for number in users[places].tolist()], int)
        return users, sizes

    def _reviewers(self, item: str) -> np.ndarray:
        users, feedback = self._index.feedback_on(item)
        return users[feedback["helpful"] >= 0]

    def _reviews(self, user: str, item: str) -> Iterator[PostFact]:
        return (post for post in self._store.facts("posts", user, item) if post.text)
