"""The paper's equations, for `paper`, and for `plain` with every confidence at 1."""

import math

from streamer.index.compiling import Row, Rows, hot, int64, leaf
from streamer.index.feedback import UNREAD_STARS, confidence_of, stars_of
from streamer.index.tables import Tables
from streamer.index.ties import BLOCKED
from streamer.rank import top_k
from streamer.rank.context import DEFAULT, PAPER, PLAIN
from streamer.rank.evidence import END, Evidence, first_term
from streamer.units import SCALE

NEIGHBORS = 50

STAR_SOURCES = ("neighbors", "baseline", "user-mean", "global-mean")
FROM_NEIGHBORS, FROM_BASELINE, FROM_USER, FROM_ALL = range(4)

LOWEST, MIDDLE, HIGHEST = 1.0, 3.0, 5.0


@hot
def mean_of(sums: Row, method: int) -> float:
    """Equation 5, for a user or for all ratings; 0 without any."""
    if method == PLAIN:
        return sums.stars / (max(sums.rated, 1) * SCALE)
    unread = sums.unread if method == PAPER else 0
    return (sums.weighted + unread * UNREAD_STARS) / (max(sums.weight + unread, 1) * SCALE)


@hot
def confidence(opinion: int, method: int) -> float:
    return 1.0 if method == PLAIN else confidence_of(opinion)


@hot
def deviation(opinion: int, mean: float, method: int) -> float:
    return (stars_of(opinion) - mean) * confidence(opinion, method)


@hot
def similarity(other: Row) -> float:
    """Equation 3."""
    if min(other.own_squares, other.squares) < 1e-9:
        return 0.0
    return other.product / math.sqrt(other.own_squares * other.squares)


@leaf
def weigh(others: Rows, tie_weight: float) -> None:
    for other in others:
        other.similarity = similarity(other)
        weight = top_k.rounded(other.similarity + tie_weight * other.tie)
        other.weight = 0.0 if other.tie == BLOCKED else weight


@leaf
def overall_mean(totals: Row, method: int) -> float:
    return mean_of(totals, method) if (totals.verdicts if method == DEFAULT else totals.rated) else MIDDLE


@leaf
def clip(stars: float) -> float:
    return min(max(stars, LOWEST), HIGHEST)


@leaf
def stars_for(tables: Tables, evidence: Evidence, item: int) -> tuple[float, int]:
    """Equation 4, and its source."""
    user, method = tables.users[evidence.user], evidence.method
    mean = mean_of(user, method) if user.rated else overall_mean(tables.totals[0], method)
    above = weight = 0.0
    at = first_term(tables.items, evidence, item)
    while at != END:
        term = evidence.terms[at]
        neighbor, opinion = evidence.neighbors[term.neighbor], int64(term.opinion)
        above += neighbor.weight * deviation(opinion, neighbor.mean, method)
        weight += neighbor.weight * confidence(opinion, method)
        at = int64(term.next)
    if weight == 0:
        return mean, FROM_USER if user.rated else FROM_ALL
    return clip(mean + above / weight), FROM_NEIGHBORS
