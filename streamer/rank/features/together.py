"""How other users went from this one's items to a candidate."""

import numpy as np

from streamer.index.compiling import Rows, inner
from streamer.index.feedback import short_day
from streamer.rank.context import ACTIONS
from streamer.rank.evidence import Evidence

TOGETHER = (
    *("support", "count", "items", "recent", "after", "before", "same_day", "session"),
    *("last", "last_after", "last_before", "contemporary", "lately", "browsed"),
    *(f"from_{action}" for action in ACTIONS),
)
_FROM = TOGETHER.index("from_view")


@inner
def fill_together(evidence: Evidence, steps: Rows, out: np.ndarray) -> None:
    history, now, previous = (
        evidence.history,
        short_day(evidence.present.day),
        np.full(out.shape[1], -1, np.int32),
    )
    for step in steps:
        at, own = np.uint64(step.slot), history[step.own]
        out[_FROM + own.action, at] += step.interest
        if own.weight == 0:
            continue
        weight = step.interest * np.float32(own.weight)
        recent, near = weight / np.float32(1 + step.own), weight / np.float32(abs(step.distance))
        is_after, is_last = step.distance > 0, step.own == 0
        out[0, at] += step.weight * np.float32(own.weight)
        out[1, at] += 1
        out[2, at] += previous[at] != step.own
        out[3, at] += recent
        out[4 if is_after else 5, at] += near / np.sqrt(np.float32(1 + step.own))
        out[6, at] += recent * (step.gap < 1)
        out[7, at] += weight * (history[0].day - own.day < 1)
        out[8, at] += weight * is_last
        out[9 if is_after else 10, at] += near * is_last
        out[11, at] += recent * 10 / (10 + abs(short_day(history[0].day) - step.day))
        out[12, at] += recent * 10 / (10 + abs(now - step.day))
        out[13, at] += weight * step.browsed
        previous[at] = step.own
