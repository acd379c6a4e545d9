"""Votes matched to the reviews that they are about, whichever of the two came first."""

from collections.abc import Collection, Iterable, Iterator
from heapq import nsmallest
from itertools import chain

import numpy as np

from streamer.reviews.source import Key, ReviewSource, StoredPost
from streamer.reviews.vote_index import StoredVote, VoteIndex
from streamer.reviews.voters import share

_VOTES_PER_OPINION = 5  # how far to look past votes that are withdrawn or still await their post


class Votes:
    """Keeps the totals of every review whose id was voted on, so that ranking need not count."""

    def __init__(self, source: ReviewSource) -> None:
        self._source = source
        self.index = VoteIndex()
        self._named: dict[str, dict[str, dict[Key, int]]] = {}
        """For each id with a vote: its reviews by item, with their `helpful` counts."""
        self._totals: dict[str, dict[Key, tuple[int, int]]] = {}
        """By item, the reviews that have a vote: how many are for, with `helpful`, and against."""

    def update(self, removed: Collection[StoredVote], added: Collection[StoredVote]) -> set[str]:
        """Take votes out and put others in. Returns the items whose reviews they are about."""
        for vote in removed:
            self.index.remove(vote)
        for vote in sorted(added):  # in order of time, each goes to the end of its lists
            self.index.add(vote)
        targets = {(vote.post, vote.item) for vote in chain(removed, added)}
        posts = {post for post, _ in targets}
        for post in posts.difference(self._named):
            self._named[post] = {}
            for review in self._source.with_id(post):
                self._place(review)
        items = set()
        for post, item in targets:
            for key in self._reviews(post, item):
                self._total(key)
                items.add(key[1])
        for post in posts:
            if not self.index.names(post):
                del self._named[post]
        return items

    def follow(self, removed: Iterable[StoredPost], added: Iterable[StoredPost]) -> list[str]:
        """These posts have left, and these have come. Returns the ids among them that were voted on."""
        named = self._named
        if not named:
            return []
        gone, new = ([post for post in posts if post.id in named and post.text] for posts in (removed, added))
        for post in gone:
            _discard(named[post.id], post.item, post.identity())
            _discard(self._totals, post.item, post.identity())
        for post in new:
            self._place(post)
            self._total(post.identity())
        return [post.id for post in gone + new]

    def _place(self, review: StoredPost) -> None:
        self._named[review.id].setdefault(review.item, {})[review.identity()] = max(review.helpful, 0)

    def _total(self, key: Key) -> None:
        author, item, _, post = key
        up, down = self.index.totals(post, item, author)
        if up or down:
            self._totals.setdefault(item, {})[key] = up + self._named[post][item][key], down
        else:
            _discard(self._totals, item, key)

    def _reviews(self, post: str, item: str) -> Iterator[Key]:
        by_item = self._named[post]
        return iter(by_item.get(item, ())) if item else chain.from_iterable(by_item.values())

    def totals(self, reviews: Iterable[StoredPost]) -> np.ndarray:
        """The votes for each review, with its `helpful` count, above the votes against."""
        return _columns(map(self.total, reviews))

    def total(self, review: StoredPost) -> tuple[int, int]:
        return self._totals.get(review.item, {}).get(review.identity()) or (max(review.helpful, 0), 0)

    def on(self, item: str) -> Collection[Key]:
        """The item's reviews that have a vote."""
        return self._totals.get(item, ())

    def best(self, item: str, others: Iterable[StoredPost], most: int, best: int) -> list[Key]:
        """Of `others` and the item's voted reviews: so many by votes for them, then so many by share."""
        totals = self._totals.get(item, {})
        unvoted = [review for review in others if review.identity() not in totals]
        keys = [*totals, *(review.identity() for review in unvoted)]
        up, down = np.hstack([_columns(totals.values()), self.totals(unvoted)])
        return list(dict.fromkeys(_greatest(keys, up, most) + _greatest(keys, share(up, down), best)))

    def opinions(self, reader: str, count: int) -> tuple[dict[Key, int], set[str]]:
        """A reader's vote on up to `count` reviews by others, newest first, and the ids that were tried."""
        found: dict[Key, int] = {}
        ids = set()
        for vote in self.index.newest_by(reader, count * _VOTES_PER_OPINION):
            if len(found) == count:
                break
            if vote.value:
                ids.add(vote.post)
                for key in nsmallest(count - len(found), self._reviews(vote.post, vote.item)):
                    if key[0] != reader and self.index.deciding(reader, vote.post, key[1], key[0]) is vote:
                        found[key] = vote.value
        return found, ids


def _columns(pairs: Iterable[tuple[int, int]]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2).T


def _discard(groups: dict[str, dict], item: str, key: Key) -> None:
    if item in groups:
        groups[item].pop(key, None)
        if not groups[item]:
            del groups[item]


def _greatest(keys: list[Key], values: np.ndarray, count: int) -> list[Key]:
    """The `count` keys of greatest value, greatest first. The lesser key wins a draw."""
    cut = np.partition(values, -count)[-count] if len(keys) > count else -np.inf
    above = np.flatnonzero(values > cut)
    sure = sorted(zip((-values[above]).tolist(), map(keys.__getitem__, above.tolist()), strict=True))
    drawn = map(keys.__getitem__, np.flatnonzero(values == cut).tolist())
    return [key for _, key in sure] + nsmallest(count - len(sure), drawn)
