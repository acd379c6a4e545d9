"""The caller's own candidates, which are scored whether or not a source met them."""

import numpy as np

from streamer.index.compiling import Rows, inner
from streamer.rank.candidates.slots import add_candidate
from streamer.rank.context import Context
from streamer.rank.evidence import CANDIDATE, Evidence


@inner
def with_given(context: Context, found: Evidence) -> Evidence:
    """With nothing known of the user there is nothing to score by, and the charts order the items."""
    count, items = len(found.candidates), context.candidates
    if count == 0 or len(items) == 0:
        return found
    candidates: Rows = np.empty(count + len(items), CANDIDATE)
    for slot in range(count):
        candidates[slot] = found.candidates[slot]
    for item in items:
        _, count = add_candidate(context, candidates, count, item)
    return Evidence(
        found.present,
        found.history,
        found.neighbors,
        candidates[:count],
        found.supports,
        found.steps,
        found.query,
    )
