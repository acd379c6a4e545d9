"""What speaks for a review before anyone has voted: it says much, its stars are sure, and it is recent."""

from typing import Any, NamedTuple

import numpy as np

from streamer.units import DAY, UNDATED

_FULL_CHARS = 1_000


class Merits(NamedTuple):
    """Each from 0 to 1, as a number for one review or an array for several."""

    detail: Any
    confidence: Any
    recency: Any

    def overall(self) -> Any:
        """The weights are set by judgement."""
        return 0.5 * self.detail + 0.2 * self.confidence + 0.3 * self.recency


def length_of(text: str) -> int:
    """A text's length, or less if it mostly repeats its words.

    >>> length_of("A good, good kettle"), length_of("good " * 300)
    (19, 8)
    """
    return min(len(text), 2 * len("".join(set(text.lower().split()))))


def merits(length: Any, confidence: Any, time: Any, newest: int) -> Merits:
    """None falls as its input rises. Age counts from `newest`, so no clock is read."""
    years = np.maximum(float(newest) - time, 0.0) / (365 * DAY)
    return Merits(np.sqrt(np.minimum(length / _FULL_CHARS, 1.0)), confidence, (time != UNDATED) / (1 + years))
