"""The converter as a learned model. Its examples are the stored posts that have both text and stars."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from streamer.engine.models.learned import LearnedModel
from streamer.engine.models.scorers import Scorers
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

    def fit(self) -> Training:
        return train(self.texts, np.array(self.stars), self.authors, self.current)


class LearnedConverter(LearnedModel[Training]):
    least_examples, examples_are = MIN_POSTS, "posts with both text and stars"

    def __init__(self, store: Store, scorers: Scorers) -> None:
        self._store, self._scorers, self.versions = store, scorers, scorers.versions

    def count_examples(self) -> int:
        return self._store.counts["examples"]

    def is_due(self) -> bool:
        return self._scorers.current.converter == "auto" and super().is_due()

    def gather(self) -> tuple[RatedTexts, Iterator[None]]:
        examples = RatedTexts(self.checked_count(), self.versions.weights)
        return examples, self._fill(examples)

    def about(self, result: Training) -> dict[str, float]:
        return {"posts": result.posts, "error": result.error, "previous_error": result.previous_error}

    def _fill(self, examples: RatedTexts) -> Iterator[None]:
        """Past MAX_POSTS, a hash picks the sample."""
        threshold = 2**32 * MAX_POSTS / examples.stored
        start: bytes | None = b""
        while start is not None:
            posts, start = self._store.page(
                "posts", start, _SLICE_POSTS, lambda key: zlib.crc32(key) < threshold
            )
            for post in posts:
                if post.is_example():
                    examples.texts.append(post.text[:MAX_CHARACTERS])
                    examples.stars.append(post.stars / SCALE)
                    examples.authors.append(post.user)
            yield
