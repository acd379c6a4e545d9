"""Facts as the timeline that the ranker learns from."""

from collections.abc import Iterable, Sequence

import numpy as np

from streamer.engine.writes.descriptions import describe
from streamer.engine.writes.feedback import contacts, fold_over_time
from streamer.index import FEEDBACK, Index
from streamer.rank.training.examples import EVENT, Past
from streamer.store.facts import InteractionFact, ItemFact, PostFact

MOST_EVENTS = 2_000_000
"""Of more, the newest are kept; and among equal times, those of some users."""


def _events(index: Index, posts: Sequence[PostFact]) -> np.ndarray:
    pairs, times, feedbacks = zip(*fold_over_time(posts), strict=True)
    users, items = zip(*pairs, strict=True)
    events = np.empty(len(pairs), EVENT)
    events["user"], events["item"] = index.user_map.add(users), index.item_map.add(items)
    events["time"], events["feedback"] = times, np.array(list(feedbacks), FEEDBACK)
    return events


def _newest(index: Index, parts: list[np.ndarray]) -> np.ndarray:
    events = np.concatenate(parts)
    parts.clear()
    return events[np.lexsort((index.user_map.rows["salt"][events["user"]], events["time"]))[-MOST_EVENTS:]]


def past_of(
    pages: Iterable[Sequence[PostFact]], interactions: Iterable[InteractionFact], items: Iterable[ItemFact]
) -> Past:
    """A page holds scored posts, and all those of its pairs. Descriptions count as always having been there."""
    index, parts, held = Index(), [np.empty(0, EVENT)], 0
    for posts in filter(None, pages):
        parts.append(_events(index, posts))
        if (held := held + len(posts)) > 1.5 * MOST_EVENTS:
            parts, held = [_newest(index, parts)], MOST_EVENTS
    events = _newest(index, parts)
    describe(index, (fact for fact in items if fact.field != "hidden"))
    return Past(index, events, sorted(contacts(interactions), key=lambda contact: contact.time))
