"""What the user has already done with a candidate, and what kind of user they are."""

import math

import numpy as np

from streamer.index.compiling import int64, leaf
from streamer.index.feedback import day_of, stamp_of
from streamer.index.tables import Tables
from streamer.index.writes import find_pair
from streamer.rank.context import ACTIONS, Context
from streamer.rank.evidence import Evidence

BROWSED = (*ACTIONS[:4], "count", "lately", "last")
USER = ("size", "away", "dated", "session", "friends", "neighbors")


@leaf
def fill_browsed(
    tables: Tables, context: Context, evidence: Evidence, slots: np.ndarray, out: np.ndarray
) -> None:
    for at, slot in enumerate(slots):
        if evidence.candidates[slot].browsed:
            row = find_pair(tables.pairs, tables.buckets, context.user, int64(evidence.candidates[slot].item))
            feedback = tables.pairs[row].feedback
            for action in range(4):
                out[action, at] = feedback.actions >> action & 1
            day = day_of(stamp_of(feedback.last, 0))
            out[4, at] = math.log2(1 + feedback.browses) / 3
            out[5, at] = 3 / (3 + max(evidence.present.day - day, 0.0))
            out[6, at] = 1 / (1 + evidence.history[0].day - day)


@leaf
def fill_user(tables: Tables, context: Context, evidence: Evidence, out: np.ndarray) -> None:
    history, now = evidence.history, evidence.present.day
    is_dated = len(history) > 0 and history[0].day > 0 and now > 0
    session = friends = 0
    for own in history:
        session += history[0].day - own.day < 1
    for neighbor in evidence.neighbors:
        friends += neighbor.tie_weight > 0
    away = max(now - history[0].day, 0.0) if is_dated else 0.0
    size = int64(tables.users[context.user].size) + len(context.history)
    dated, neighbors = 15 * is_dated, len(evidence.neighbors)
    for feature, count in enumerate((size, int(away), dated, session * is_dated, friends, neighbors)):
        out[feature].fill(math.log2(1 + count) / 5)
