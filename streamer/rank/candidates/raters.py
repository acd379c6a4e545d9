"""The newest other users of each item in the history, where neighbours and item-to-item steps both start."""

import numpy as np

from streamer.index import postings
from streamer.index.compiling import Rows, inner, int64, leaf
from streamer.index.feedback import is_silent
from streamer.index.tables import Tables
from streamer.index.ties import BLOCKED
from streamer.rank import bounds
from streamer.rank.context import Context


@leaf
def _mark_barred(context: Context) -> int:
    """Mark the user, and those whom a block keeps from them, with the number that this returns."""
    context.user_marks[context.user] = barred = context.first_mark - 1
    for tie in context.ties:
        if tie.strength != BLOCKED:
            break
        context.user_marks[tie.user] = barred
    return barred


@inner
def read_raters(
    tables: Tables, context: Context, history: Rows, bound: tuple[int, int]
) -> tuple[Rows, np.ndarray]:
    """Postings up to about the bound, and where each item's start. What a small item leaves goes to the next."""
    budget = bound[0] + bound[1] * len(history)
    depths, total = np.empty(len(history), np.int64), 0
    for place, own in enumerate(history):
        share = (budget - total) // (len(history) - place) * (2 if place == 0 else 1)
        depths[place] = min(max(share, 4), bounds.RATERS_PER_ITEM)
        total += postings.count_newest(tables.items[own.item], depths[place])
        postings.prefetch_newest(tables.pool, tables.items[own.item], depths[place])
    raters: Rows = np.empty(total, postings.ENTRY)
    starts, count, barred = np.zeros(len(history) + 1, np.int64), 0, _mark_barred(context)
    has_blocks = len(context.ties) > 0 and context.ties[0].strength == BLOCKED
    for place, own in enumerate(history):
        found = postings.copy_newest(tables.pool, tables.items[own.item], depths[place], raters[count:])
        for at in range(count, count + found):
            raters[np.uint64(count)] = rater = raters[np.uint64(at)]
            is_barred = (
                context.user_marks[rater.other] == barred if has_blocks else rater.other == context.user
            )
            count += not (is_barred or is_silent(int64(rater.value)))
        starts[place + 1] = count
    return raters[:count], starts
