"""What neighbours and friends say of a candidate."""

import numpy as np

from streamer.index.compiling import Rows, leaf
from streamer.index.feedback import short_day
from streamer.rank.evidence import Evidence

NEIGHBORS = (
    "support",
    "closest",
    "very_closest",
    "count",
    "lately",
    "contemporary",
    "short_lists",
    "niche",
    "overlap",
    "agreeing",
    "just_now",
    "against",
)
FRIENDS = ("support", "count", "lately", "followers", "alike", "against")


@leaf
def fill_neighbors(evidence: Evidence, supports: Rows, out: np.ndarray) -> None:
    now = short_day(evidence.present.day)
    then = short_day(evidence.history[0].day) if len(evidence.history) else now
    for support in supports:
        at, neighbor, alike = np.uint64(support.slot), evidence.neighbors[support.neighbor], support.alike
        if alike > 0:
            weight = np.float32(neighbor.weight)
            out[0, at] += alike
            out[1, at] += alike * weight
            out[2, at] += alike * weight * weight * weight
            out[3, at] += 1
            out[4, at] += alike * 10 / (10 + abs(now - support.day))
            out[5, at] += alike * 10 / (10 + abs(then - support.day))
            out[6, at] += alike * 10 / (10 + neighbor.size)
            liked = alike / weight
            out[7, at] += liked * 100 * neighbor.niche / neighbor.size
            out[8, at] += liked * neighbor.overlap**2 / (neighbor.size * len(evidence.history))
            out[9, at] += alike * max(neighbor.similarity, 0)
            out[10, at] += liked * np.sqrt(weight) / (1 + abs(now - support.day) / 4) ** 2
        else:
            out[11, at] -= alike


@leaf
def fill_friends(evidence: Evidence, supports: Rows, out: np.ndarray) -> None:
    now = short_day(evidence.present.day)
    for support in supports:
        at, social = np.uint64(support.slot), support.social * 10
        if social > 0:
            neighbor = evidence.neighbors[support.neighbor]
            tied = social * neighbor.tie_weight / (neighbor.tie_weight + neighbor.follower_weight)
            out[0, at] += tied
            out[1, at] += tied * np.sqrt(neighbor.size + 10) / 5
            out[2, at] += tied * 30 / (30 + abs(now - support.day))
            out[3, at] += social - tied
            out[4, at] += social * neighbor.weight
        elif social < 0:
            out[5, at] -= social
