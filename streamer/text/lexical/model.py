"""The converter's model: its features, its prediction and its stored form.

    score = slopes · summary + Σ weights[bucket] / sqrt(tokens + 10)
    stars = 3 + 2 · tanh(score / 2)

The buckets are those of each token and each pair of neighbouring tokens. The features are part of the
stored format.
"""

import math
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from streamer.errors import StreamerError
from streamer.text.lexical.compiled import kernel, unsigned
from streamer.text.lexical.stored import deflate, inflate
from streamer.text.lexical.tokens import COMPOUND, NOTHING
from streamer.text.lexical.valence import Valence
from streamer.text.lexical.vocabulary import mix

_BITS = 18
BUCKETS = 1 << _BITS
WORD_SLOTS = 2 * BUCKETS
SUMMARY = 6
KNOTS = np.linspace(1, 5, 17)
"""The stars at which the variance is given."""

FOREIGN, UNKNOWN, KNOWN, COMMON = -3, -1, 1, 2
"""How familiar a word is. A text is in a known language if the sum over its words is not negative."""

_SHORT = 20
_VERSION = b"\x02"
_UNIT, _FAINT, _SLOPES, _VARIANCES = 0, 1, 2, 2 + SUMMARY
_LAYOUT = np.dtype(
    [
        ("numbers", "<f8", _VARIANCES + len(KNOTS)),
        ("weights", "<i2", BUCKETS),
        ("familiarity", "i1", WORD_SLOTS),
    ]
)


class Fit(NamedTuple):
    """The weights, then the slopes; the variance at each knot; and how far from 3 stars are only noise."""

    coefficients: np.ndarray
    variances: np.ndarray
    faint: float


class Model(NamedTuple):
    """`numbers` holds what one unit of `weights` is worth, the faint distance, the slopes and the variances."""

    weights: np.ndarray
    familiarity: np.ndarray
    numbers: np.ndarray

    def coefficients(self) -> np.ndarray:
        """As in `Fit`."""
        return np.append(self.weights * self.numbers[_UNIT], self.numbers[_SLOPES:_VARIANCES])


@kernel
def word_slot(key: int) -> int:
    return mix(key) >> 63 - _BITS & WORD_SLOTS - 1


@kernel
def buckets(previous: int, key: int, shifted: bool) -> tuple[int, int]:
    """The buckets of a token, which differs under negation, and of its pair with the one before."""
    single, pair = mix(key ^ shifted << 63), mix(mix(previous) ^ ~key)
    return single >> 64 - _BITS & BUCKETS - 1, pair >> 64 - _BITS & BUCKETS - 1


@kernel
def damping(tokens: int) -> float:
    return 1 / math.sqrt(tokens + 10)


@kernel
def summary(valence: Valence, tokens: int) -> tuple[float, float, float, float, float, float]:
    """What the model knows of a text beside its buckets.

    Short and long texts have each their own slope for the lexicon's verdict. The last value is an intercept
    that fades in short texts, so that what reviews taught does not tilt "I hate it".
    """
    damp, long = damping(tokens), tokens / (tokens + _SHORT)
    sums = valence.positive * damp, valence.negative * damp, valence.phrases * damp
    return valence.compound * (1 - long), valence.compound * long, sums[0], sums[1], sums[2], long


@kernel
def in_known_language(tokens: np.ndarray, familiarity: np.ndarray) -> bool:
    total = 0
    for token in tokens:
        total += familiarity[unsigned(word_slot(token.key))] * (token.kind < COMPOUND)
    return total >= 0


@kernel
def predict(tokens: np.ndarray, valence: Valence, model: Model) -> tuple[float, bool]:
    """A text's stars, and whether it gave the model anything to go on."""
    weights, numbers = model.weights, model.numbers
    total = previous = 0
    for token in tokens:
        if token.kind != NOTHING:
            single, pair = buckets(previous, token.key, token.shifted)
            total += weights[unsigned(single)] + weights[unsigned(pair)]
            previous = token.key
    score = total * numbers[_UNIT] * damping(len(tokens))
    for index, value in enumerate(summary(valence, len(tokens))):
        score += numbers[_SLOPES + index] * value
    distance = 2 * math.tanh(score / 2)
    read = valence.evaluative or abs(distance) > numbers[_FAINT]
    return 3 + distance * read, read


@kernel
def variance_at(stars: float, model: Model) -> float:
    """The mean squared error of the examples that got about these stars."""
    place = (stars - KNOTS[0]) / (KNOTS[1] - KNOTS[0])
    knot = min(int(place), len(KNOTS) - 2)
    low, high = model.numbers[_VARIANCES + knot], model.numbers[_VARIANCES + knot + 1]
    return low + (high - low) * (place - knot)


def pack_model(fit: Fit, familiarity: np.ndarray) -> bytes:
    """The stored form: a version byte, then the numbers and tables, deflated. Weights keep 10 bits."""
    weights, slopes = fit.coefficients[:BUCKETS], fit.coefficients[BUCKETS:]
    unit = np.abs(weights).max() / 511 or 1.0
    record = np.zeros((), _LAYOUT)
    record["numbers"] = [unit, fit.faint, *slopes, *fit.variances]
    record["weights"], record["familiarity"] = np.rint(weights / unit), familiarity
    return deflate(record.tobytes(), _VERSION)


def is_outdated(stored: bytes) -> bool:
    """Whether it was fitted to the features of an earlier release, and so has to be fitted again."""
    return b"\0" < stored[:1] < _VERSION


@cache
def starting_model() -> bytes:
    """The weights that ship with the project. benchmarks/starting_weights.py fits them."""
    return files(__package__).joinpath("starting.weights").read_bytes()


@lru_cache(maxsize=4)
def unpack_model(stored: bytes) -> Model:
    """Check and read a stored model."""
    content = inflate(stored, _VERSION, _LAYOUT.itemsize, "model")
    if len(content) != _LAYOUT.itemsize:
        raise StreamerError("The stored model is damaged: it has the wrong size.")
    record = np.frombuffer(content, _LAYOUT)[0]
    numbers = record["numbers"].astype(np.float64)
    if not (np.all(np.abs(numbers) < 1e6) and np.all(numbers[_VARIANCES:] >= 0)):
        raise StreamerError("The stored model is damaged: it holds a number that is out of range.")
    return Model(record["weights"].astype(np.int16), record["familiarity"].astype(np.int8), numbers)
