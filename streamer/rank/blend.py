"""How `default` joins neighbours, ties, trending and popularity into one total."""

import math
from typing import NamedTuple

from streamer.index import tuning
from streamer.index.charts import top_key, trend_ceiling, trend_of
from streamer.index.compiling import Row, hot, leaf
from streamer.index.tables import Tables
from streamer.rank.evidence import Evidence


class Blend(NamedTuple):
    """What is the same for all of one user's candidates."""

    scale: float
    """What brings support below 1. Where even the strongest is weak, friends and charts count for more."""
    damping: float
    """How far fame is held against support. The more items a user has, the more their taste is niche."""
    presence: float
    """How far trending matters: less to a user who has long been away."""
    top_popularity: int
    full_heat: int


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
        top_key(tables.pool, tables.totals[0].popular),
        evidence.present.heat,
    )


@hot
def _parts(
    blend: Blend, support: float, backing: float, circle: float, trend: float, fame: float
) -> tuple[float, float, float, float]:
    """Trend and fame run from 0 to 1. Ties and trend count for more where others agree."""
    support *= blend.scale * (1 + blend.damping * tuning.USUAL_FAME) / (1 + blend.damping * fame)
    agreed = max(support, 0.0)
    ties = backing * (tuning.TIE_ALONE + tuning.TIE_CHORUS * abs(circle)) + tuning.TIE_LIFT * agreed * circle
    return (
        support,
        # Any handful of people has famous items, so those say less about a circle.
        ties / (tuning.TIE_FAME_SHRINK + fame),
        trend * blend.presence * (tuning.TREND + tuning.TREND_LIFT * agreed),
        tuning.FAME * fame,
    )


@hot
def _fame(blend: Blend, item: Row) -> float:
    return math.sqrt(item.popularity * (1 / blend.top_popularity))


@hot
def total(parts: tuple[float, ...]) -> float:
    return parts[0] + parts[1] + parts[2] + parts[3]


@hot
def ceiling(blend: Blend, candidate: Row, item: Row) -> float:
    """A total that the candidate cannot exceed, found with few divisions and no exponential."""
    support, backing, circle = abs(candidate.support), abs(candidate.backing), abs(candidate.circle)
    unknown = _parts(blend, support, backing, circle, trend_ceiling(blend.full_heat, item.heat), 0.0)
    return total(unknown) + tuning.FAME * _fame(blend, item)


@hot
def parts_of(blend: Blend, candidate: Row, item: Row) -> tuple[float, ...]:
    """What neighbours, ties, trending and popularity each add to a candidate's score."""
    trend = trend_of(blend.full_heat, item.heat)
    return _parts(blend, candidate.support, candidate.backing, candidate.circle, trend, _fame(blend, item))
