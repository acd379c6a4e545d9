"""Reviewers as vectors, computed from their newest reviews when they are first needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from streamer.reviews.cache import Cache, cached
from streamer.reviews.encoders.base import Encoder
from streamer.reviews.source import ReviewSource

VECTOR_REVIEWS, VECTOR_CHARS = 5, 1_000
"""What is joined into the vector that eq. 5 compares."""
STYLE_REVIEWS, STYLE_CHARS = 100, 100_000
"""What the streaming authorship model knows of an author."""


@dataclass
class Authors:
    source: ReviewSource
    encoder: Encoder
    cache: Cache

    def vectors(self, authors: Sequence[str]) -> np.ndarray:
        """For each author, the vector of their newest reviews joined."""
        return np.array([self._vector(author) for author in authors], np.float32)

    @cached
    def _vector(self, author: str) -> tuple[np.ndarray, int]:
        self.cache.reads("author", author)
        text = "\n".join(self._texts(author, VECTOR_REVIEWS, VECTOR_CHARS))[:VECTOR_CHARS]
        vector = self.encoder.encode([text])[0].astype(np.int16)
        return vector, vector.nbytes

    def authorship(self, texts: Sequence[str], authors: Sequence[str]) -> np.ndarray:
        """The probability that each author (columns) wrote each text (rows)."""
        return self.encoder.authorship(texts, authors, self._style)

    @cached
    def _style(self, author: str, style_of: Callable[[Sequence[str]], np.ndarray]) -> tuple[np.ndarray, int]:
        self.cache.reads("author", author)
        style = style_of(self._texts(author, STYLE_REVIEWS, STYLE_CHARS))
        return style, style.nbytes

    def _texts(self, author: str, count: int, chars: int) -> list[str]:
        return [review.text for review in self.source.by(author, count, chars)]
