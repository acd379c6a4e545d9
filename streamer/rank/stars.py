"""Predicted stars by the default method: the overall mean, two biases, and the neighbours' residuals."""

import math
from typing import NamedTuple

import numpy as np

from streamer.index import postings
from streamer.index.compiling import Row, Rows, inner, int64, leaf
from streamer.index.feedback import confidence_of, is_verdict, stars_of
from streamer.index.tables import Tables
from streamer.rank import paper, top_k
from streamer.rank.candidates.neighbors import agreement
from streamer.rank.context import NONE, Context, slot_of
from streamer.rank.evidence import Evidence, places_by_slot, rows_about
from streamer.units import SCALE

_BIAS_SAMPLE = 24
_RESIDUAL_SHRINK = 3.0
_SATURATION = 0.4
_PULL = 1.7


class Prior(NamedTuple):
    """What all ratings together say about any one."""

    mean: float
    confidence: float
    user_shrink: float
    """The total confidence at which a user's own mean counts for half."""
    item_shrink: float


@leaf
def _shrinkage(totals: Row, mean: float, sure: float, groups: int, squares: int) -> float:
    """The variance within one side's groups over that between them, by one-way analysis of variance."""
    weight = max(totals.weight, 1) / SCALE
    within = (totals.squares - squares) / 1e6 / max(totals.verdicts - groups, 1)
    between = (squares / 1e6 - (groups - 1) * within) / weight - mean * mean
    return min(max(within / max(between, 1e-9), 1.5 * sure), 25 * sure)


@leaf
def _prior(totals: Row) -> Prior:
    mean = totals.weighted / (totals.weight * SCALE) if totals.verdicts else paper.MIDDLE
    sure = (totals.weight + 1) / (totals.verdicts * SCALE + 1)
    user_shrink = _shrinkage(totals, mean, sure, totals.user_groups, totals.user_squares)
    item_shrink = _shrinkage(totals, mean, sure, totals.item_groups, totals.item_squares)
    # One author's texts are all misread alike, so they say less about the author than they seem to.
    return Prior(mean, sure, user_shrink / sure, item_shrink)


@leaf
def _offset(sums: Row, mean: float, shrink: float) -> float:
    """How far a user's or an item's ratings lie above the overall mean, shrunk towards not at all."""
    return (sums.weighted / SCALE - mean * sums.weight) / (sums.weight + shrink * SCALE)


@leaf
def _bias(
    pool: Rows, owner: Row, others: Rows, mean: float, shrink: float, their_shrink: float, fetched: Rows
) -> float:
    """As `_offset`, less what is due to the other side: to generous raters, or to good items."""
    due, weight = 0.0, 1e-9
    for place in range(postings.copy_greatest(pool, int64(owner.root), fetched)):
        opinion = int64(fetched[place].value)
        sure = confidence_of(opinion) * is_verdict(opinion)
        due += sure * _offset(others[fetched[place].other], mean, 3 * their_shrink)
        weight += sure
    return _offset(owner, mean + due / weight, shrink)


@inner(inline="always")
def _residuals(
    tables: Tables, evidence: Evidence, prior: Prior, places: np.ndarray, count: int
) -> np.ndarray:
    """By place: Σ trust × how far the neighbours who rate alike are above their usual, and Σ trust."""
    sums = np.zeros((count + 1, 2))
    for support in rows_about(evidence.supports, places):
        neighbor, opinion = evidence.neighbors[support.neighbor], int64(support.opinion)
        if is_verdict(opinion):
            offset = _offset(tables.users[neighbor.user], prior.mean, prior.user_shrink)
            trust = max(agreement(neighbor), 0.0) * confidence_of(opinion)
            sums[support.slot, 0] += trust * (stars_of(opinion) - prior.mean - offset)
            sums[support.slot, 1] += trust
    return sums


@leaf
def _towards_whole(stars: float, pull: float) -> float:
    """Draw a value towards the nearest whole star, keeping the order of values for a pull up to 1."""
    return stars - pull * math.sin(math.tau * stars) / math.tau


@leaf
def _combine(prior: Prior, user_bias: float, item_bias: float, above: float, trust: float) -> float:
    residual = (above - trust * item_bias) / (trust + _RESIDUAL_SHRINK * prior.confidence)
    # A generous user and a good item compete for the same room under the top of the scale.
    saturation = _SATURATION * user_bias * item_bias / max(paper.HIGHEST - prior.mean, 0.3)
    stars = paper.clip(prior.mean + user_bias + item_bias - saturation + residual)
    # The less sure the ratings, the more a whole star is the likeliest guess.
    return _towards_whole(stars, min(_PULL * (1 - prior.confidence), 1.0))


@inner
def predict_stars(
    tables: Tables, context: Context, evidence: Evidence, items: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The user's stars for each item, and their places in `STAR_SOURCES`."""
    stars, sources, slots = (
        np.empty(len(items)),
        np.empty(len(items), np.int64),
        np.empty(len(items), np.int64),
    )
    for at, number in enumerate(items):
        slots[at] = slot_of(context, number)
    prior, fetched = _prior(tables.totals[0]), np.empty(_BIAS_SAMPLE, postings.ENTRY)
    places, user = places_by_slot(slots, len(evidence.candidates)), tables.users[context.user]
    sums = _residuals(tables, evidence, prior, places, len(items))
    user_bias = _bias(
        tables.pool, user, tables.items, prior.mean, prior.user_shrink, prior.item_shrink, fetched
    )
    for at, number in enumerate(items):
        item, place = tables.items[number], NONE if slots[at] == NONE else places[slots[at]]
        bias = _bias(
            tables.pool, item, tables.users, prior.mean, prior.item_shrink, prior.user_shrink, fetched
        )
        stars[at] = top_k.rounded(_combine(prior, user_bias, bias, sums[place, 0], sums[place, 1]))
        if sums[place, 1]:
            sources[at] = paper.FROM_NEIGHBORS
        else:
            sources[at] = (
                paper.FROM_BASELINE if item.weight else paper.FROM_USER if user.weight else paper.FROM_ALL
            )
    return stars, sources
