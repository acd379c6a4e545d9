"""What speaks for a review before anyone has voted: it says much, its stars are sure, and it is recent."""

from collections.abc import Sequence

import numpy as np

from streamer.reviews.source import StoredPost
from streamer.units import DAY, UNDATED

WEIGHTS = np.array([0.5, 0.2, 0.3])
"""Of the three rows of `merits`, set by judgement."""

_FULL_CHARS = 600


def merits(reviews: Sequence[StoredPost], confidences: Sequence[float], newest: int) -> np.ndarray:
    """Rows of detail, confidence and recency, each from 0 to 1. Age counts from `newest`, so no clock is read."""
    chars = np.array([sum(map(len, set(review.text.lower().split()))) for review in reviews])
    times = np.array([review.time for review in reviews], float)
    years = np.maximum(newest - times, 0) / (365 * DAY)
    recency = np.where(times == UNDATED, 0, 1 / (1 + years))
    return np.array([np.sqrt(np.minimum(chars / _FULL_CHARS, 1)), confidences, recency])
