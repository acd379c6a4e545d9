"""The reviews that one request ranks, with what is known of them whoever the reader is."""

from array import array
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from streamer.reviews.authors import Authors
from streamer.reviews.blend import by_id, first
from streamer.reviews.cache import Cache, cached
from streamer.reviews.encoders.base import Encoder
from streamer.reviews.merit import length_of, merits
from streamer.reviews.source import Key, ReviewSource, StoredPost
from streamer.reviews.unvoted import Unvoted
from streamer.reviews.voters import VoteMatrix, share
from streamer.reviews.votes import Votes

SHORTLIST = 1_000
"""An item with more reviewers is ranked from so many of those with the most votes for them."""
EXTRA = 100
"""So many of the newest join them, and so many of those with the best share."""
LEADING = 30
"""Of the reviews with no vote, the default compares so many of the best with a reader's taste."""
VOTERS = 500
"""The newest votes on a review that tell who votes alike."""

_REVIEW_BYTES = 700
_STEP_REVIEWS = 200
_FEW_VOTES = 30  # reading so few again costs less than a cache entry


class Candidates(NamedTuple):
    """Reviews in order of id. `whole` says that they are all the item has."""

    name: Hashable
    item: str
    reviews: list[StoredPost]
    rows: dict[Key, int]
    rows_by: dict[str, list[int]]
    whole: bool


@dataclass
class Items:
    source: ReviewSource
    encoder: Encoder
    cache: Cache
    votes: Votes
    authors: Authors
    unvoted: Unvoted

    @cached
    def candidates(self, item: str) -> tuple[Candidates, int]:
        """An item's reviews, or a shortlist that is chosen from counts in memory."""
        self.cache.reads("item", item)
        authors = self.source.most_helpful(item, SHORTLIST + 1)
        reviews, whole = self.source.on(item, authors)
        if whole and len(authors) <= SHORTLIST:
            return _sized(item, item, reviews, whole=True)
        self.cache.reads("votes on item", item)
        read = {review.identity(): review for review in reviews}
        best = self.votes.best(item, reviews, SHORTLIST, EXTRA)
        newest, _ = self.source.on(item, self.source.newest(item, EXTRA))
        unread = self.source.get([key for key in best if key not in read])
        return _sized(item, item, [*(read[key] for key in best if key in read), *unread, *newest[:EXTRA]])

    @cached
    def voted(self, item: str) -> tuple[Candidates, int]:
        """An item's reviews that have a vote, or a shortlist of them."""
        self.cache.reads("item", item)
        self.cache.reads("votes on item", item)
        return _sized(
            ("voted", item, None), item, self.source.get(self.votes.best(item, (), SHORTLIST, EXTRA))
        )

    @cached
    def leading(self, item: str) -> tuple[Candidates, int]:
        """The best for anyone of those that have no vote."""
        self.cache.reads("votes on item", item)
        best = first(self.unvoted.best(item, LEADING, {}, ())[0], LEADING)
        return _sized(("leading", item, None), item, [ranked.post for ranked in best])

    def left_out(self, of: Sequence[Candidates], authors: Sequence[str]) -> Candidates:
        """What these authors wrote on an item that these of its candidates do not hold."""
        item = of[0].item
        reviewers = list(compress(authors, self.source.has_reviewed(item, authors)))
        name = (tuple(some.name for some in of), *reviewers)

        def build() -> tuple[Candidates, int]:
            self.cache.reads("item", item)
            self.cache.reads("votes on item", item)
            reviews = self.source.on(item, reviewers)[0]
            others = [review for review in reviews if not any(review.identity() in some.rows for some in of)]
            return _sized(name, item, others[:EXTRA])

        return self.cache.get(("left out", name), build)

    def derived(self, what: Hashable, of: Candidates, compute: Callable[[], Any], voted: bool = False) -> Any:
        """The cached result of `compute`. It leaves when the candidates do, or if `voted` with a vote on them."""

        def build() -> tuple[Any, int]:
            self.cache.reads("item", of.item)
            if voted or not of.whole:
                self.cache.reads("votes on item", of.item)
            return (value := compute()), value.nbytes

        return self.cache.get((what, of.name), build)

    def vectors(self, of: Candidates) -> np.ndarray:
        return self.derived("vectors", of, lambda: self.encoder.encode([r.text for r in of.reviews]))

    def author_vectors(self, of: Candidates) -> np.ndarray:
        return self.derived("authors", of, lambda: self.authors.vectors([r.user for r in of.reviews]))

    def merits(self, of: Candidates) -> np.ndarray:
        def compute() -> np.ndarray:
            newest = self.unvoted.prospects(of.item).newest
            authors = self.source.reviewers(of.item, [r.user for r in of.reviews])
            times = np.minimum([r.time for r in of.reviews], authors.last)
            return np.array(merits(self._lengths(of), authors.confidence, times, newest))

        return self.derived("merits", of, compute)

    def _lengths(self, of: Candidates) -> np.ndarray:
        def of_step(start: int) -> np.ndarray:
            some = of.reviews[start : start + _STEP_REVIEWS]
            return self.derived(("lengths", start), of, lambda: np.array([length_of(r.text) for r in some]))

        return np.concatenate([of_step(start) for start in range(0, len(of.reviews), _STEP_REVIEWS)])

    def totals(self, of: Candidates) -> np.ndarray:
        """The votes for each review, above those against."""
        return self.derived("totals", of, lambda: self.votes.totals(of.reviews), voted=True)

    def matrix(self, of: Candidates) -> VoteMatrix:
        return self.derived("matrix", of, lambda: self.matrix_on(of.reviews), voted=True)

    def matrix_on(self, reviews: Sequence[StoredPost]) -> VoteMatrix:
        """Whoever keeps the result must declare that it depends on these reviews' votes."""
        return VoteMatrix.of(
            share(*self.votes.totals(reviews)), [self._cast_on(review) for review in reviews]
        )

    def _cast_on(self, review: StoredPost) -> bytes:
        votes = self.votes.index.newest_on(review.id, review.item, review.user, VOTERS)

        def packed() -> bytes:
            numbers, author = self.votes.index.numbers, review.user
            signed = [(numbers[v.user] + 1) * v.value for v in votes if v.value and v.user != author]
            return array("i", signed).tobytes()

        def build() -> tuple[bytes, int]:
            self.cache.reads("votes on id", review.id)
            return (cast := packed()), len(cast)

        return self.cache.get(("cast", review.identity()), build) if len(votes) > _FEW_VOTES else packed()


def _sized(
    name: Hashable, item: str, reviews: Sequence[StoredPost], whole: bool = False
) -> tuple[Candidates, int]:
    by_key = {review.identity(): review for review in reviews}
    rows = {key: row for row, key in enumerate(sorted(by_key, key=by_id))}
    rows_by: dict[str, list[int]] = {}
    for key, row in rows.items():
        rows_by.setdefault(key[0], []).append(row)
    size = sum(_REVIEW_BYTES + review.text.__sizeof__() for review in by_key.values())
    return Candidates(name, item, [by_key[key] for key in rows], rows, rows_by, whole), size
