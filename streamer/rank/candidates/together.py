"""Item to item: what the raters of the user's items took just before and just after them."""

import math

import numpy as np

from streamer.index import postings
from streamer.index.compiling import Rows, inner, int64, leaf, prefetch
from streamer.index.feedback import day_of, short_day
from streamer.index.liking import liking
from streamer.index.tables import Tables
from streamer.index.writes import key_in_history
from streamer.rank import bounds
from streamer.rank.candidates.slots import add_candidate
from streamer.rank.context import Context, can_be_reason, interest

_AHEAD = 6


@leaf
def most_steps(tables: Tables, raters: Rows) -> int:
    reach, total = int64(bounds.REACH), 0
    for rater in raters:
        user = tables.users[np.uint64(rater.other)]
        total += min(user.size - user.browsed, 2 * reach + 1) + min(user.browsed, 2 * reach + 1)
    return total


@inner
def add_together(
    tables: Tables,
    context: Context,
    history: Rows,
    raters: Rows,
    starts: np.ndarray,
    candidates: Rows,
    count: int,
    steps: Rows,
) -> tuple[int, int]:
    """Returns the new count of candidates, and how many steps. Those from a disliked item put nothing forward."""
    pool, users, used, reach = tables.pool, tables.users, 0, int64(bounds.REACH)
    around: Rows = np.empty(2 * reach + 1, postings.ENTRY)
    for place, own in enumerate(history):
        share = 1 / math.sqrt(starts[place + 1] - starts[place] + 1)
        pull = own.weight * (1 + 4 / (1 + place))
        for at in range(starts[place], starts[place + 1]):
            postings.prefetch_newest(pool, users[raters[min(at + _AHEAD, len(raters) - 1)].other], 2 * reach)
            rater = raters[at]
            user, day = users[rater.other], day_of(rater.key)
            key = key_in_history(rater.key, user, tables.items[own.item])
            weight = share * interest(int64(rater.value)) / math.sqrt(math.sqrt(user.size))
            for browsed in range(user.size == user.browsed, 1 + (user.browsed > 0)):
                root = int64(user.browsed_root if browsed else user.root)
                below, found = postings.copy_around(pool, root, key, reach, around)
                first = 1 if below and around[0].other == own.item else 0
                for nearby in range(first, found):
                    prefetch(context.item_marks, around[nearby].other)
                for nearby in range(first, found):
                    posting, step = around[nearby], steps[np.uint64(used)]
                    if can_be_reason(int64(posting.value)):
                        step.slot, count = add_candidate(context, candidates, count, int64(posting.other))
                        step.distance = first - nearby - 1 if nearby < below else nearby - below + 1
                        step.own, step.browsed = place, browsed
                        step.interest = weight * interest(int64(posting.value))
                        step.weight = step.interest * (liking(int64(posting.value)) > 0)
                        step.gap, step.day = abs(day_of(posting.key) - day), short_day(day_of(posting.key))
                        candidates[np.uint64(step.slot)].together += pull * step.weight
                        used += 1
    return count, used
