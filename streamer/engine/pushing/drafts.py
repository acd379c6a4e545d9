"""A list that is ranked and not yet worded, so that one which is not sent costs little more than the kernel."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from streamer.engine.items.labels import Labels
from streamer.engine.state import State
from streamer.events import Query
from streamer.events.answers import Recommendation
from streamer.rank.answers import entries_of, page_of


class Draft(NamedTuple):
    """Good until the next write."""

    number: int
    """The user's."""
    items: list[str]
    friends: list[int]
    """How many speak for each item."""
    neighbors: np.ndarray
    entries: Callable[[], list[Recommendation]]


def draft_of(state: State, label: Labels, user: str, query: Query) -> Draft:
    index = state.index
    rows, neighbors = page_of(index, user, query, state.scorers.ranker_weights)
    return Draft(
        index.user_map.number(user),
        index.item_map.ids_of(rows["item"]),
        rows["friends"].tolist(),
        neighbors,
        lambda: entries_of(index, rows, query, label.of),
    )
