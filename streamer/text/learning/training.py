"""Trains a candidate converter, and decides on held-out authors whether it replaces the one in use."""

import math
from collections.abc import Sequence
from hashlib import blake2b
from itertools import compress
from typing import NamedTuple

import numpy as np

from streamer.errors import StreamerError
from streamer.text.lexical.familiarity import extended, is_familiar, slots_of
from streamer.text.lexical.model import FOREIGN, Model, pack_model, starting_model, unpack_model
from streamer.text.lexical.scanner import STARS
from streamer.text.scorer import Scorer
from streamer.units import SCALE

MIN_POSTS = 300
"""With fewer distinct examples, nothing is fitted."""

MAX_POSTS = 30_000
"""More examples than this are sampled."""

MAX_CHARACTERS = 4_000
_MAX_TOTAL_CHARACTERS = 25_000_000
_HELD_OUT_ONE_IN = 8
_MIN_HELD_OUT = 20
_MIN_EACH_SIDE = 8
_MIN_FOREIGN = 100
_MAX_CHANCE = 0.001
_READING_WEIGHT = 0.25
"""What a transformer's reading weighs, beside stars that a person gave."""


class Training(NamedTuple):
    """`model` is the candidate if it was adopted, and else None.

    The errors are balanced MAEs on the held-out posts, of the candidate and of the incumbent. They are 0 when
    there were too few examples to fit. `complaints` and `praise` count the examples under 2.5 and over 3.5 stars.
    """

    model: bytes | None
    adopted: bool
    posts: int
    error: float
    previous_error: float
    complaints: int
    praise: int


class _Examples(NamedTuple):
    """Texts, stars and their weights, with a stable hash of each one's author and of the post itself."""

    texts: np.ndarray
    stars: np.ndarray
    weights: np.ndarray
    authors: np.ndarray
    posts: np.ndarray

    def where(self, chosen: np.ndarray) -> "_Examples":
        return _Examples(*(column[chosen] for column in self))


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=7).digest())


def _distinct(
    texts: Sequence[str], stars: np.ndarray, authors: Sequence[str], given: np.ndarray
) -> _Examples:
    """One example for each (author, text), with the mean of its stars. Hashes order and sample them."""
    if not len(texts) == len(stars) == len(authors):
        raise StreamerError("Training needs stars and an author for each text.")
    if not np.all((stars >= 1) & (stars <= 5)):
        raise StreamerError("Training needs stars from 1 to 5.")
    by_people: dict[tuple[str, str], set[float]] = {}
    by_transformer: dict[tuple[str, str], set[float]] = {}
    for author, text, value, is_given in zip(authors, texts, stars.tolist(), given, strict=True):
        if text.strip():
            (by_people if is_given else by_transformer).setdefault(
                (author, text[:MAX_CHARACTERS]), set()
            ).add(value)
    rated = by_transformer | by_people
    chosen = sorted((_hash(f"{author}\0{text}"), author, text) for author, text in rated)[:MAX_POSTS]
    chosen = chosen[: np.searchsorted(np.cumsum([len(t) for _, _, t in chosen]), _MAX_TOTAL_CHARACTERS)]
    values = [rated[author, text] for _, author, text in chosen]
    return _Examples(
        np.array([text for _, _, text in chosen], dtype=object),
        np.array([math.fsum(value) / len(value) for value in values]),
        np.array([1 if (author, text) in by_people else _READING_WEIGHT for _, author, text in chosen]),
        np.array([_hash(author) for _, author, _ in chosen], dtype=np.int64),
        np.array([post for post, _, _ in chosen], dtype=np.int64),
    )


def _held_out(examples: _Examples) -> np.ndarray:
    """The same authors every time, so the incumbent has not seen them either. Among few authors, posts."""
    held = examples.authors % _HELD_OUT_ONE_IN == 0
    if _MIN_HELD_OUT <= held.sum() <= len(held) / 2:
        return held
    return examples.posts % _HELD_OUT_ONE_IN == 0


def _folds(examples: _Examples) -> np.ndarray:
    """By author, unless that leaves most posts in one fold. With many posts, three folds do as well as five."""
    count = 5 if len(examples.stars) < 5_000 else 3
    folds = examples.authors % count
    return folds if np.bincount(folds).max() <= len(folds) / 2 else examples.posts % count


def balanced_mae(predicted: np.ndarray, stars: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean of the MAE at each star level, so that calling everything praise earns nothing.

    >>> balanced_mae(np.array([5, 5, 5, 5]), np.array([5, 5, 5, 1]))
    2.0
    """
    errors, levels = np.abs(predicted - stars), np.rint(stars)
    weights = np.ones(len(stars)) if weights is None else weights
    return float(
        np.mean([np.average(errors, weights=weights * (levels == level)) for level in np.unique(levels)])
    )


def _beats_chance(predicted: np.ndarray, stars: np.ndarray) -> bool:
    """Always guessing 3 can have less error than the converter in use, yet reads nothing."""
    from scipy.stats import kendalltau

    return bool(
        np.ptp(predicted) and kendalltau(predicted, stars, alternative="greater").pvalue < _MAX_CHANCE
    )


def _readable(examples: _Examples, start: Model) -> tuple[_Examples, np.ndarray]:
    """The examples to learn from, and the words that are then known. A language needs enough of them."""
    slots = slots_of(examples.texts)
    familiar = is_familiar(slots, start.familiarity)
    if np.sum(~familiar) >= _MIN_FOREIGN:
        return examples, extended(start.familiarity, slots)
    learned = extended(start.familiarity, list(compress(slots, familiar)))
    return examples.where(familiar), np.where(start.familiarity == FOREIGN, FOREIGN, learned)


def train(
    texts: Sequence[str],
    stars: np.ndarray,
    authors: Sequence[str],
    current: bytes | None = None,
    start: bytes | None = None,
    given: np.ndarray | None = None,
) -> Training:
    """Fit a candidate from the starting weights, and compare it with `current`, or else with those weights.

    The result depends only on the set of examples, and not on their order. `start` replaces the shipped weights.
    `given` is false for the stars that a transformer read.
    """
    from streamer.text.learning.fitting import fit, level_weights  # SciPy takes a second to import

    start = start or starting_model()
    incumbent = Scorer(model=current or start)
    given = np.ones(len(texts), bool) if given is None else given
    examples = _distinct(texts, np.asarray(stars, dtype=np.float64), authors, given)
    counts = int(np.sum(examples.stars < 2.5)), int(np.sum(examples.stars > 3.5))
    held = _held_out(examples)
    test = examples.where(held)
    rest, familiarity = _readable(examples.where(~held), unpack_model(start))
    sides = np.sum(rest.stars < 2.5), np.sum(rest.stars > 3.5)
    if len(held) < MIN_POSTS or not held.any() or min(sides) < _MIN_EACH_SIDE:
        return Training(None, False, len(held), 0.0, 0.0, *counts)

    weights, coefficients = level_weights(rest.stars, rest.weights), unpack_model(start).coefficients()
    fitted, by_folds = fit(rest.texts.tolist(), rest.stars, weights, _folds(rest), coefficients, rest.weights)
    model = pack_model(fitted, familiarity)

    predicted = Scorer(model=model).score(test.texts.tolist())[:, STARS] / SCALE
    if current is None:  # the starting weights saw no fold either, and the held-out posts have few complaints
        predicted = np.append(predicted, by_folds)
        test = _Examples(*map(np.concatenate, zip(test, rest, strict=True)))
    error = balanced_mae(predicted, test.stars, test.weights)
    previous = incumbent.score(test.texts.tolist())[:, STARS] / SCALE
    previous_error = balanced_mae(previous, test.stars, test.weights)
    adopted = error < previous_error and _beats_chance(by_folds, rest.stars)
    return Training(model if adopted else None, adopted, len(held), error, previous_error, *counts)
