"""A model's labels as stars."""

import re
from collections.abc import Sequence

import numpy as np

from streamer.errors import StreamerError

_POLARITIES = {"very neg": -2, "neg": -1, "neu": 0, "pos": 1, "very pos": 2}
_POLARITY = re.compile(r"((?:very )?(?:neg|neu|pos))(?:ative|tral|itive)?")
_NUMBER = re.compile(r"(\d+(?:\.\d+)?) ?(?:stars?|★)?")


def _level(label: str) -> float:
    label = label.lower().replace("_", " ").strip()
    if found := _POLARITY.fullmatch(label):
        return _POLARITIES[found[1]]
    return float(found[1]) if (found := _NUMBER.fullmatch(label)) else np.nan


def stars_of(labels: Sequence[str]) -> np.ndarray:
    """The lowest label is 1 star, and the highest 5.

    >>> stars_of(["POSITIVE", "neutral", "NEG"]), stars_of(["1 star", "2 stars", "5 stars"])
    (array([5., 3., 1.]), array([1., 2., 5.]))
    """
    levels = np.array([_level(label) for label in labels])
    if len(levels) < 2 or not np.ptp(levels) > 0:
        raise StreamerError(f"its labels ({', '.join(labels[:6])}) are neither stars nor polarities")
    return 1 + 4 * (levels - levels.min()) / np.ptp(levels)
