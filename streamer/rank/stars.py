"""Predicted stars: equation 4 for `paper` and `plain`; for `default`, two biases and the neighbours' residuals."""

import math
from typing import NamedTuple

import numpy as np

from streamer.index import lists, tuning
from streamer.index.compiling import Row, Rows, inner, int64, leaf
from streamer.index.feedback import confidence_of, is_verdict, stars_of
from streamer.index.tables import Tables
from streamer.rank.evidence import END, Evidence, first_voice
from streamer.rank.peers import DEFAULT, confidence, deviation, mean_of
from streamer.rank.podium import rounded
from streamer.rank.weights import agreement
from streamer.units import SCALE

SOURCES = ("neighbors", "baseline", "user-mean", "global-mean")
FROM_NEIGHBORS, FROM_BASELINE, FROM_USER, FROM_ALL = range(4)

LOWEST, MIDDLE, HIGHEST = 1.0, 3.0, 5.0


class Prior(NamedTuple):
    """What all ratings together say about any one."""

    mean: float
    confidence: float
    user_shrink: float
    """The total confidence at which a user's own mean counts for half."""
    item_shrink: float


@leaf
def _overall(totals: Row, method: int) -> float:
    return mean_of(totals, method) if (totals.verdicts if method == DEFAULT else totals.rated) else MIDDLE


@leaf
def _clip(stars: float) -> float:
    return min(max(stars, LOWEST), HIGHEST)


@leaf
def paper_stars(tables: Tables, evidence: Evidence, item: int) -> tuple[float, int]:
    """Equation 4, and its source."""
    user, method = tables.users[evidence.user], evidence.method
    mean = mean_of(user, method) if user.rated else _overall(tables.totals[0], method)
    above = weight = 0.0
    at = first_voice(tables.items, evidence, item)
    while at != END:
        voice = evidence.voices[at]
        neighbor, opinion = evidence.neighbors[voice.neighbor], int64(voice.opinion)
        above += neighbor.weight * deviation(opinion, neighbor.mean, method)
        weight += neighbor.weight * confidence(opinion, method)
        at = int64(voice.next)
    if weight == 0:
        return mean, FROM_USER if user.rated else FROM_ALL
    return _clip(mean + above / weight), FROM_NEIGHBORS


@leaf
def _shrinkage(totals: Row, mean: float, sure: float, groups: int, squares: int) -> float:
    """The variance within one side's groups over that between them, by one-way analysis of variance."""
    weight = max(totals.weight, 1) / SCALE
    within = (totals.squares - squares) / 1e6 / max(totals.verdicts - groups, 1)
    between = (squares / 1e6 - (groups - 1) * within) / weight - mean * mean
    return min(max(within / max(between, 1e-9), 1.5 * sure), 25 * sure)


@leaf
def _prior(totals: Row) -> Prior:
    mean, sure = _overall(totals, int64(DEFAULT)), (totals.weight + 1) / (totals.verdicts * SCALE + 1)
    user_shrink = _shrinkage(totals, mean, sure, totals.user_groups, totals.user_squares)
    item_shrink = _shrinkage(totals, mean, sure, totals.item_groups, totals.item_squares)
    # One author's texts are all misread alike, so they say less about the author than they seem to.
    return Prior(mean, sure, user_shrink / sure, item_shrink)


@leaf
def _lean(sums: Row, mean: float, shrink: float) -> float:
    """How far a user's or an item's ratings lie above the overall mean, shrunk towards not at all."""
    return (sums.weighted / SCALE - mean * sums.weight) / (sums.weight + shrink * SCALE)


@leaf
def _bias(
    pool: Rows, owner: Row, others: Rows, mean: float, shrink: float, their_shrink: float, postings: Rows
) -> float:
    """As `_lean`, less what is due to the other side: to generous raters, or to good items."""
    due, weight = 0.0, 1e-9
    for place in range(lists.copy_greatest(pool, int64(owner.root), postings)):
        opinion = int64(postings[place].value)
        sure = confidence_of(opinion) * is_verdict(opinion)
        due += sure * _lean(others[postings[place].other], mean, 3 * their_shrink)
        weight += sure
    return _lean(owner, mean + due / weight, shrink)


@leaf
def _residual(
    tables: Tables, evidence: Evidence, prior: Prior, item: int, item_bias: float
) -> tuple[float, bool]:
    """How much better than expected the neighbours who rate alike found the item, and whether any rated it."""
    above = weight = 0.0
    at = first_voice(tables.items, evidence, item)
    while at != END:
        voice = evidence.voices[at]
        neighbor, opinion = evidence.neighbors[voice.neighbor], int64(voice.opinion)
        if is_verdict(opinion):
            lean = _lean(tables.users[neighbor.user], prior.mean, prior.user_shrink)
            trust = max(agreement(neighbor), 0.0) * confidence_of(opinion)
            above += trust * (stars_of(opinion) - prior.mean - item_bias - lean)
            weight += trust
        at = int64(voice.next)
    return above / (weight + tuning.RESIDUAL_SHRINK * prior.confidence), weight > 0


@leaf
def _towards_whole(stars: float, pull: float) -> float:
    """Draw a value towards the nearest whole star, keeping the order of values for a pull up to 1."""
    return stars - pull * math.sin(math.tau * stars) / math.tau


@leaf
def _default_stars(
    tables: Tables, evidence: Evidence, prior: Prior, user_bias: float, item: int, postings: Rows
) -> tuple[float, int]:
    row = tables.items[item]
    bias = _bias(tables.pool, row, tables.users, prior.mean, prior.item_shrink, prior.user_shrink, postings)
    residual, heard = _residual(tables, evidence, prior, item, bias)
    # A generous user and a good item compete for the same room under the top of the scale.
    crowding = tuning.CROWDING * user_bias * bias / max(HIGHEST - prior.mean, 0.3)
    stars = _clip(prior.mean + user_bias + bias - crowding + residual)
    # The less sure the ratings, the more a whole star is the likeliest guess.
    pull = min(tuning.PULL * (1 - prior.confidence), 1.0)
    stars = _towards_whole(stars, pull)
    if heard:
        return stars, FROM_NEIGHBORS
    if row.weight:
        return stars, FROM_BASELINE
    return stars, FROM_USER if tables.users[evidence.user].weight else FROM_ALL


@inner
def predict_stars(tables: Tables, evidence: Evidence, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The user's stars for each item, and their sources."""
    stars, sources = np.empty(len(items)), np.empty(len(items), np.int64)
    prior, postings = _prior(tables.totals[0]), np.empty(tuning.BIAS_SAMPLE, lists.ENTRY)
    user = tables.users[evidence.user]
    bias = _bias(tables.pool, user, tables.items, prior.mean, prior.user_shrink, prior.item_shrink, postings)
    for place in range(len(items)):
        if evidence.method == DEFAULT:
            predicted, source = _default_stars(tables, evidence, prior, bias, items[place], postings)
        else:
            predicted, source = paper_stars(tables, evidence, items[place])
        stars[place], sources[place] = rounded(predicted), source
    return stars, sources
