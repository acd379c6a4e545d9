"""Numbers the items that the sources meet."""

import numpy as np

from streamer.index.compiling import Rows, hot
from streamer.rank.context import Context, take_slot


@hot
def add_candidate(context: Context, candidates: Rows, count: int, item: int) -> tuple[int, int]:
    """An item's slot among the first `count` candidates, added if need be, and the new count.

    Half of all items are new, so a branch on that would cost more than blanking the next slot.
    """
    blank = candidates[np.uint64(count)]
    blank.item = item
    blank.neighbors = blank.friends = blank.together = blank.content = 0.0
    blank.browsed = blank.charted = blank.seen = blank.shortlisted = False
    return take_slot(context.item_marks, item, context.first_mark, count)
