"""The converter as a learned model. Its examples are the stored texts that have stars or a transformer's reading."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from streamer.engine.models.learned import LearnedModel
from streamer.engine.models.scorers import Scorers
from streamer.store.codec import pack
from streamer.store.facts import PostFact
from streamer.store.store import Store
from streamer.text import MAX_CHARACTERS, MAX_POSTS, MIN_POSTS, Training, train
from streamer.units import SCALE

_SLICE_POSTS = 1_000


@dataclass
class RatedTexts:
    stored: int
    current: bytes | None
    texts: list[str] = field(default_factory=list)
    stars: list[float] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    given: list[bool] = field(default_factory=list)

    def add(self, post: PostFact, stars: int) -> None:
        self.texts.append(post.text[:MAX_CHARACTERS])
        self.stars.append(stars / SCALE)
        self.authors.append(post.user)
        self.given.append(bool(post.stars))

    def fit(self) -> Training:
        return train(self.texts, np.array(self.stars), self.authors, self.current, given=np.array(self.given))


class LearnedConverter(LearnedModel[Training]):
    least_examples, examples_are = MIN_POSTS, "posts with both text and stars"

    def __init__(self, store: Store, scorers: Scorers) -> None:
        self._store, self._scorers, self.versions = store, scorers, scorers.versions

    def count_examples(self) -> int:
        return self._store.counts["examples"] + self._store.counts["readings"]

    def is_due(self) -> bool:
        return self._scorers.current.converter != "vader" and super().is_due()

    def gather(self) -> tuple[RatedTexts, Iterator[None]]:
        examples = RatedTexts(self.checked_count(), self.versions.weights)
        return examples, self._fill(examples)

    def about(self, result: Training) -> dict[str, float]:
        return {"posts": result.posts, "error": result.error, "previous_error": result.previous_error}

    def _fill(self, examples: RatedTexts) -> Iterator[None]:
        """Past MAX_POSTS, a hash picks the sample. Stars go first, but leave readings a quarter of it."""
        starred, read = self._store.counts["examples"], self._store.counts["readings"]
        for_readings = min(read, max(MAX_POSTS - starred, MAX_POSTS // 4))
        read_below = 2**32 * for_readings / max(read, 1)
        starred_below = 2**32 * (MAX_POSTS - for_readings) / max(starred, 1) * bool(starred)
        start: bytes | None = b""
        while start is not None:
            posts, start = self._store.page(
                "posts", start, _SLICE_POSTS, lambda key: zlib.crc32(key) < max(read_below, starred_below)
            )
            for post in posts:
                if post.is_example() and _hash(post) < starred_below:
                    examples.add(post, post.stars)
                elif post.reading and post.reading.stars and _hash(post) < read_below:
                    examples.add(post, post.reading.stars)
            yield


def _hash(post: PostFact) -> int:
    return zlib.crc32(pack(post.identity()))
