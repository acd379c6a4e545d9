"""Predicted stars: the overall mean, the user's and the item's bias, and the neighbours' residuals."""

import math
from typing import NamedTuple

from streamer.index import postings
from streamer.index.compiling import Row, Rows, int64, leaf
from streamer.index.feedback import confidence_of, is_verdict, stars_of
from streamer.index.tables import Tables
from streamer.rank import paper
from streamer.rank.context import DEFAULT
from streamer.rank.evidence import END, Evidence, first_term
from streamer.rank.formula import tuning
from streamer.rank.formula.weights import agreement
from streamer.units import SCALE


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
def prior_of(totals: Row) -> Prior:
    mean, sure = (
        paper.overall_mean(totals, int64(DEFAULT)),
        (totals.weight + 1) / (totals.verdicts * SCALE + 1),
    )
    user_shrink = _shrinkage(totals, mean, sure, totals.user_groups, totals.user_squares)
    item_shrink = _shrinkage(totals, mean, sure, totals.item_groups, totals.item_squares)
    # One author's texts are all misread alike, so they say less about the author than they seem to.
    return Prior(mean, sure, user_shrink / sure, item_shrink)


@leaf
def _offset(sums: Row, mean: float, shrink: float) -> float:
    """How far a user's or an item's ratings lie above the overall mean, shrunk towards not at all."""
    return (sums.weighted / SCALE - mean * sums.weight) / (sums.weight + shrink * SCALE)


@leaf
def bias_of(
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


@leaf
def _residual(
    tables: Tables, evidence: Evidence, prior: Prior, item: int, item_bias: float
) -> tuple[float, bool]:
    """How much better than expected the neighbours who rate alike found the item, and whether any rated it."""
    above = weight = 0.0
    at = first_term(tables.items, evidence, item)
    while at != END:
        term = evidence.terms[at]
        neighbor, opinion = evidence.neighbors[term.neighbor], int64(term.opinion)
        if is_verdict(opinion):
            offset = _offset(tables.users[neighbor.user], prior.mean, prior.user_shrink)
            trust = max(agreement(neighbor), 0.0) * confidence_of(opinion)
            above += trust * (stars_of(opinion) - prior.mean - item_bias - offset)
            weight += trust
        at = int64(term.next)
    return above / (weight + tuning.RESIDUAL_SHRINK * prior.confidence), weight > 0


@leaf
def _towards_whole(stars: float, pull: float) -> float:
    """Draw a value towards the nearest whole star, keeping the order of values for a pull up to 1."""
    return stars - pull * math.sin(math.tau * stars) / math.tau


@leaf
def stars_for(
    tables: Tables, evidence: Evidence, prior: Prior, user_bias: float, item: int, fetched: Rows
) -> tuple[float, int]:
    row = tables.items[item]
    bias = bias_of(tables.pool, row, tables.users, prior.mean, prior.item_shrink, prior.user_shrink, fetched)
    residual, rated = _residual(tables, evidence, prior, item, bias)
    # A generous user and a good item compete for the same room under the top of the scale.
    saturation = tuning.SATURATION * user_bias * bias / max(paper.HIGHEST - prior.mean, 0.3)
    stars = paper.clip(prior.mean + user_bias + bias - saturation + residual)
    # The less sure the ratings, the more a whole star is the likeliest guess.
    pull = min(tuning.PULL * (1 - prior.confidence), 1.0)
    stars = _towards_whole(stars, pull)
    if rated:
        return stars, paper.FROM_NEIGHBORS
    if row.weight:
        return stars, paper.FROM_BASELINE
    return stars, paper.FROM_USER if tables.users[evidence.user].weight else paper.FROM_ALL
