"""What a reader's votes say: whom they trust, what they like to read, and who votes as they do."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from streamer.reviews.authors import Authors
from streamer.reviews.cache import Cache, cached
from streamer.reviews.empathy import Evidence, taste_of, trust_from
from streamer.reviews.encoders.base import Encoder
from streamer.reviews.items import Items
from streamer.reviews.source import Key, ReviewSource, StoredPost
from streamer.reviews.voters import SimilarVoters, correlate
from streamer.reviews.votes import Votes

OPINIONS = 200
"""The reader's newest votes that are compared with other voters'."""
RATED = 100
"""The newest of them that give trust."""
ITEMS, UNRATED = 20, 50
"""Eq. 6 takes up to `UNRATED` other reviewers, the newest of the `ITEMS` that were last voted on."""

_UNRATED_REVIEWS = 4 * UNRATED
_ROW_BYTES = 500


class Opinions(NamedTuple):
    """The reviews that a reader voted on, newest vote first."""

    reviews: Sequence[StoredPost]
    votes: dict[Key, int]

    def values(self, reviews: Sequence[StoredPost]) -> np.ndarray:
        return np.array([self.votes.get(review.identity(), 0) for review in reviews])


class Trust(NamedTuple):
    """The reviewers of eq. 6: first the `rated`, then the others."""

    reviewers: list[str]
    rated: int
    values: np.ndarray
    author_vectors: np.ndarray
    taste: np.ndarray
    """The direction from the reviews voted against to those voted for."""


@dataclass
class Readers:
    source: ReviewSource
    encoder: Encoder
    cache: Cache
    votes: Votes
    authors: Authors
    items: Items

    def has_voted(self, reader: str) -> bool:
        """Whether any vote of the reader's counts. `similar_voters` and `trust` need one."""
        return reader in self.votes.index.numbers and bool(self.opinions(reader).reviews)

    @cached
    def opinions(self, reader: str) -> tuple[Opinions, int]:
        votes, ids = self.votes.opinions(reader, OPINIONS)
        self.cache.reads("voter", reader)
        for post in ids:
            self.cache.reads("id", post)
        reviews = self.source.get(list(votes))
        return Opinions(reviews, votes), _size(reviews)

    @cached
    def similar_voters(self, reader: str) -> tuple[SimilarVoters, int]:
        opinions = self.opinions(reader)
        for review in opinions.reviews:
            self.cache.reads("votes on id", review.id)
        matrix = self.items.matrix_on(opinions.reviews)
        similar = correlate(matrix, opinions.values(opinions.reviews), self.votes.index.numbers[reader])
        return similar, similar.voters.nbytes + similar.weights.nbytes

    @cached
    def trust(self, reader: str) -> tuple[Trust, int]:
        opinions = self.opinions(reader)
        rated = opinions.reviews[:RATED]
        reviews = [*rated, *self._unrated(reader)]
        numbers = {author: n for n, author in enumerate(dict.fromkeys(r.user for r in reviews))}
        reviewers, texts = list(numbers), [review.text for review in reviews]
        authors = np.array([numbers[review.user] for review in reviews])
        votes = np.pad(opinions.values(rated), (0, len(reviews) - len(rated)))
        author_vectors = self.authors.vectors(reviewers)
        confidence = self.authors.authorship(texts, reviewers)[np.arange(len(texts)), authors]
        vectors = self.encoder.encode(texts)
        trust = Trust(
            reviewers,
            len({review.user for review in rated}),
            trust_from(Evidence(authors, votes, vectors, confidence)),
            author_vectors,
            taste_of(votes[: len(rated)], vectors[: len(rated)]),
        )
        return trust, trust.author_vectors.nbytes + _ROW_BYTES * len(reviewers)

    @cached
    def _newest(self, item: str, count: int) -> tuple[list[str], int]:
        self.cache.reads("item", item)
        return (newest := self.source.newest(item, count)), newest.__sizeof__()

    @cached
    def _unrated(self, reader: str) -> tuple[list[StoredPost], int]:
        """What others wrote on the items of the rated reviews. The items take turns to name a reviewer."""
        rated = self.opinions(reader).reviews[:RATED]
        known = {review.user for review in rated}
        on_item = {}
        for item in islice(dict.fromkeys(review.item for review in rated), ITEMS):
            newest = self._newest(item, UNRATED + len(known))
            on_item[item] = [author for author in newest if author not in known]
        in_turn = filter(None, chain.from_iterable(zip_longest(*on_item.values())))
        chosen = set(islice(dict.fromkeys(in_turn), UNRATED))
        reviews = (
            self.source.on(item, [author for author in authors if author in chosen])[0]
            for item, authors in on_item.items()
        )
        return (unrated := list(islice(chain.from_iterable(reviews), _UNRATED_REVIEWS))), _size(unrated)


def _size(reviews: Sequence[StoredPost]) -> int:
    return sum(_ROW_BYTES + review.text.__sizeof__() for review in reviews)
