"""Fits a model to texts and their stars: a logistic regression in which each star level weighs the same."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import expit

from streamer.text.lexical.characters import encode
from streamer.text.lexical.lexicon import word_table
from streamer.text.lexical.model import BUCKETS, KNOTS, SUMMARY, Fit
from streamer.text.lexical.phrase_list import phrase_tables
from streamer.text.lexical.scanner import model_inputs, tokens_of

_PENALTY = 0.2
_TYPICAL_RARITY = 5
_SLOPE_FREEDOM = 0.3
_FEW = 10
"""A star level with few examples weighs as if it had this many more."""
FAINT = 0.45
"""A text that is not evaluative is unread if its stars are no further than this from 3."""
_UNREAD_VERDICTS = 0.02
_AT_ONCE = 2_000
"""Building rows takes several times their memory, so they are built for this many texts at a time."""


def level_weights(stars: np.ndarray, trust: np.ndarray | None = None) -> np.ndarray:
    """Weights with a mean of 1, whose sum is about the same at each star level. Within one, they follow `trust`."""
    levels, trust = np.rint(stars).astype(int), np.ones(len(stars)) if trust is None else trust / trust.mean()
    weights = trust / (np.bincount(levels, trust)[levels] + _FEW)
    return weights / weights.mean()


def _stars(scores: np.ndarray) -> np.ndarray:
    return 3 + 2 * np.tanh(scores / 2)


def _design(texts: Sequence[str]) -> sparse.csr_array:
    """A row for each text: its buckets, then its summary."""
    table, phrases = word_table(None), phrase_tables()
    inputs = (model_inputs(tokens_of(encode([text]), table), *phrases) for text in texts)
    found, values, summaries = zip(*inputs, strict=True)
    sizes = [len(buckets) for buckets in found]
    starts = np.cumsum([0, *sizes], dtype=np.int32)
    hashed = sparse.csr_array(
        (np.repeat(values, sizes), np.concatenate(found), starts), (len(texts), BUCKETS)
    ).tocsc()  # which sorts in linear time
    hashed.sum_duplicates()
    return sparse.hstack([hashed.tocsr(), sparse.csr_array(np.array(summaries))], format="csr")


def _regress(
    inputs: sparse.csr_array, stars: np.ndarray, weights: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Coefficients near `start`. Rarer buckets may move further, but one that a single text uses stays."""
    texts = np.bincount(inputs.indices, minlength=inputs.shape[1])
    rarity = np.log((1 + len(stars)) / (1 + texts)) + 1
    freedom = np.where(texts > 1, rarity / _TYPICAL_RARITY, 0)
    freedom[-SUMMARY:] = _SLOPE_FREEDOM
    used = np.flatnonzero(freedom)
    scaled = inputs[:, used]
    scaled.data *= freedom[used][scaled.indices]
    offsets, targets = inputs @ start, (stars - 1) / 4

    def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
        scores = offsets + scaled @ moves
        misfit = np.sum(weights * (np.logaddexp(0, scores) - targets * scores))
        gradient = scaled.T @ (weights * (expit(scores) - targets)) + _PENALTY * moves
        return misfit + _PENALTY / 2 * np.sum(moves * moves), gradient

    options = {"maxiter": 50, "maxcor": 5}
    coefficients = start.copy()
    coefficients[used] += (
        minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B", options=options).x * freedom[used]
    )
    return coefficients


def _intercept(scores: np.ndarray, lengths: np.ndarray, stars: np.ndarray, trust: np.ndarray) -> float:
    """What to add, in proportion to `lengths`, so that complaints are misread about as seldom as praise.

    Praise is the commoner, so it gets the lower rate: the more so, the fewer complaints there are to go by.
    """
    complaints, praise = stars < 2.5, stars > 3.5
    ratio = 1.6 + 20 / complaints.sum()

    def excess(intercept: float) -> float:
        as_praise = expit((scores + intercept * lengths) / 0.15)  # a soft count, which has no steps
        misread = np.average(as_praise, weights=trust * complaints)
        return misread - ratio * np.average(1 - as_praise, weights=trust * praise)

    return brentq(excess, -5, 5) if excess(-5) < 0 < excess(5) else 0.0


def _variances(predicted: np.ndarray, stars: np.ndarray) -> np.ndarray:
    errors, nearest = (predicted - stars) ** 2, int(2 * len(stars) ** 0.5)
    return np.array(
        [errors[np.argsort(abs(predicted - knot), kind="stable")[:nearest]].mean() for knot in KNOTS]
    )


def _faint(predicted: np.ndarray, stars: np.ndarray, has_valence: np.ndarray) -> float:
    """Less than usual where that would leave many verdicts unread, as in a language with no lexicon."""
    distances = np.where(has_valence, FAINT, abs(predicted - 3))[abs(stars - 3) > 0.5]
    return min(float(np.quantile(distances, _UNREAD_VERDICTS)), FAINT)


def fit(
    texts: Sequence[str],
    stars: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    start: np.ndarray,
    trust: np.ndarray | None = None,
) -> tuple[Fit, np.ndarray]:
    """The mean of one regression for each fold, calibrated on the scores of the folds that they left out.

    Also gives those scores, as stars. The examples must include complaints and praise.
    """
    parts = [_design(texts[at : at + _AT_ONCE]) for at in range(0, len(texts), _AT_ONCE)]
    inputs = sparse.vstack(parts, format="csr")
    del parts
    scores = np.empty(len(stars))
    fits = []
    for fold in np.unique(folds):
        rest = folds != fold
        fits.append(_regress(inputs[rest], stars[rest], weights[rest], start))
        scores[~rest] = inputs[~rest] @ fits[-1]
    coefficients = np.mean(fits, axis=0)

    lengths = inputs[:, [-1]].toarray().ravel()
    intercept = _intercept(scores, lengths, stars, np.ones(len(stars)) if trust is None else trust)
    coefficients[-1] += intercept
    scores += intercept * lengths
    gain = minimize_scalar(lambda gain: weights @ abs(_stars(gain * scores) - stars), bounds=(0.5, 2)).x
    predicted = _stars(gain * scores)
    faint = _faint(predicted, stars, has_valence=inputs[:, [-4, -3]].sum(axis=1) > 0)
    return Fit(gain * coefficients, _variances(predicted, stars), faint), predicted
