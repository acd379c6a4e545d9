"""A candidate's score: one total of neighbours, ties, trending and popularity."""

import math
from typing import NamedTuple

import numpy as np

from streamer.index import postings
from streamer.index.charts import TREND_UNIT, is_trending
from streamer.index.compiling import Row, Rows, hot, leaf
from streamer.index.tables import Tables
from streamer.rank.evidence import Evidence
from streamer.rank.formula import tuning

PARTS = ("neighbors", "friends", "trending", "popular")
"""The features. A new one needs its name here, a term in `_parts` and `total`, and room in `set_ceilings`."""


class Blend(NamedTuple):
    """What is the same for all of one user's candidates."""

    scale: float
    """What brings support below 1. Where even the strongest is weak, friends and charts count for more."""
    damping: float
    """How far popularity is held against support. The more items a user has, the more their taste is niche."""
    activity: float
    """How far trending matters: less to a user who has long been away."""
    top_popularity: int
    full_trend: int


@leaf
def blend_of(tables: Tables, evidence: Evidence) -> Blend:
    strongest = 0.0
    for candidate in evidence.candidates:
        strongest = max(strongest, abs(candidate.support))
    known = min(tables.users[evidence.user].size, tuning.OWN_ITEMS)
    return Blend(
        1 / (strongest + tuning.SUPPORT_SHRINK),
        tuning.DAMPING * max(known - tuning.FEW_ITEMS, 0) / (known + tuning.DAMPING_ITEMS),
        1 / (1 + evidence.away / tuning.TREND_AWAY_DAYS),
        postings.top_key(tables.pool, tables.totals[0].popular),
        evidence.present.trend,
    )


@hot
def _trend_share(full_trend: int, trend: int) -> float:
    """The square root of an item's recent liking as a share of a top item's: at most 1, and 0 if not trending."""
    return math.exp(min(trend - full_trend, 0) / (2 * TREND_UNIT)) if is_trending(full_trend, trend) else 0.0


@hot
def _trend_ceiling(full_trend: int, trend: int) -> float:
    """No less than `_trend_share`: the first terms of the exponential's series."""
    below = max(full_trend - trend, 0) * (0.5 / TREND_UNIT)
    return 1 / (1 + below * (1 + below / 2))


@hot
def _parts(
    blend: Blend, support: float, friends: float, social: float, trend: float, popularity: float
) -> tuple[float, float, float, float]:
    """In the order of `PARTS`. Trend and popularity run from 0 to 1, and ties and trend gain from support."""
    support *= blend.scale * (1 + blend.damping * tuning.USUAL_POPULARITY) / (1 + blend.damping * popularity)
    agreed = max(support, 0.0)
    ties = friends * (tuning.TIE_ALONE + tuning.TIE_CONSENSUS * abs(social))
    ties += tuning.TIE_LIFT * agreed * social
    return (
        support,
        # Any handful of people has popular items, so those say less about friends.
        ties / (tuning.TIE_POPULARITY_SHRINK + popularity),
        trend * blend.activity * (tuning.TREND + tuning.TREND_LIFT * agreed),
        tuning.POPULARITY * popularity,
    )


@hot
def _popularity(blend: Blend, item: Row) -> float:
    return math.sqrt(item.popularity * (1 / blend.top_popularity))


@hot
def total(parts: tuple[float, ...]) -> float:
    return parts[0] + parts[1] + parts[2] + parts[3]


@leaf
def set_ceilings(items: Rows, candidates: Rows, blend: Blend, ceilings: np.ndarray) -> None:
    """A score that each candidate cannot exceed, found with few divisions and no exponential."""
    for slot, candidate in enumerate(candidates):
        item = items[np.uint64(candidate.item)]
        support, friends, social = abs(candidate.support), abs(candidate.friends), abs(candidate.social)
        most = _parts(blend, support, friends, social, _trend_ceiling(blend.full_trend, item.trend), 0.0)
        ceilings[slot] = 1.001 + total(most) + tuning.POPULARITY * _popularity(blend, item)


@hot
def parts_of(blend: Blend, candidate: Row, item: Row) -> tuple[float, ...]:
    """What neighbours, ties, trending and popularity each add to a candidate's score."""
    trend, popularity = _trend_share(blend.full_trend, item.trend), _popularity(blend, item)
    return _parts(blend, candidate.support, candidate.friends, candidate.social, trend, popularity)
