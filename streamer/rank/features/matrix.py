"""All features, as a matrix with a column for each candidate. Training and serving both get theirs here."""

import numpy as np

from streamer.index.compiling import inner, leaf, rough_log2
from streamer.index.tables import Tables
from streamer.rank.context import Context
from streamer.rank.evidence import Evidence, places_by_slot, rows_about
from streamer.rank.features.content import CONTENT, PLACE, fill_content, fill_place
from streamer.rank.features.item import POPULAR, RATED, TRENDING, fill_popular, fill_rated, fill_trending
from streamer.rank.features.neighbors import FRIENDS, NEIGHBORS, fill_friends, fill_neighbors
from streamer.rank.features.together import TOGETHER, fill_together
from streamer.rank.features.user import BROWSED, USER, fill_browsed, fill_user


def _named(**groups: tuple[str, ...]) -> list[str]:
    return [f"{group}.{name}" for group, names in groups.items() for name in names]


_AMOUNTS = [
    *_named(
        neighbors=NEIGHBORS,
        friends=FRIENDS,
        together=TOGETHER,
        content=CONTENT,
        place=PLACE,
        trending=TRENDING,
    ),
    *_named(
        popular=POPULAR, neighbors=("damped", "lift"), together=("damped", "lift"), friends=("damped", "lift")
    ),
]
"""Each enters as its logarithm, and as a share of the greatest on the shortlist."""
_PLAIN = _named(rated=RATED, browsed=BROWSED, user=USER)

FEATURES = (*_AMOUNTS, *(f"{name}.share" for name in _AMOUNTS), *_PLAIN)
"""A name starts with its group, by which `explain` adds them up. Rename a feature whose meaning changes."""

_COUNT, _SHARES = len(FEATURES), len(_AMOUNTS)
_FRIENDS, _TOGETHER, _CONTENT, _PLACE, _TRENDING, _POPULAR, _DAMPED, _RATED, _BROWSED, _USER = (
    FEATURES.index(name)
    for name in (
        *(
            "friends.support",
            "together.support",
            "content.words",
            "place.street",
            "trending.trend",
            "popular.likes",
        ),
        *("neighbors.damped", "rated.above", "browsed.view", "user.size"),
    )
)
_DAMPED_FROM = tuple(map(FEATURES.index, ("neighbors.closest", "together.recent", "friends.support")))


@leaf
def _damp(out: np.ndarray) -> None:
    """Support with popularity held against it, in part and in full."""
    audience = out[_POPULAR + 1]
    for place, source in enumerate(_DAMPED_FROM):
        support, damped, lift = out[source], out[_DAMPED + 2 * place], out[_DAMPED + 2 * place + 1]
        for at in range(len(audience)):
            size = audience[at] + np.float32(0.3)
            damped[at], lift[at] = support[at] / np.sqrt(size), support[at] / size


@inner
def _rescale(out: np.ndarray, shortlisted: int) -> None:
    bits = out.view(np.int32)  # in the same order as the amounts, and quicker to compare
    for feature in range(_SHARES):
        amounts, shares, patterns, greatest = out[feature], out[_SHARES + feature], bits[feature], np.int32(0)
        for at in range(shortlisted):
            greatest = max(greatest, patterns[at])
        scale = np.float32(1) / (np.int32(greatest).view(np.float32) + np.float32(0.01))
        for at in range(len(amounts)):
            shares[at] = min(amounts[at] * scale, np.float32(1))
            amounts[at] = rough_log2(np.float32(1) + amounts[at] * np.float32(32)) * np.float32(0.2)


@inner(inline="always")
def features_of(
    tables: Tables, context: Context, evidence: Evidence, slots: np.ndarray, shortlisted: int
) -> np.ndarray:
    """Of the candidates in `slots`, the first `shortlisted` of which are the shortlist."""
    out, items = np.zeros((_COUNT, len(slots)), np.float32), np.empty(len(slots), np.int64)
    for at, slot in enumerate(slots):
        items[at] = evidence.candidates[slot].item
    fill_popular(tables, items, out[_POPULAR:])
    fill_trending(tables, evidence, items, out[_TRENDING:])
    fill_rated(tables, evidence, items, out[_RATED:])
    places = places_by_slot(slots, len(evidence.candidates))
    supports = rows_about(evidence.supports, places)
    fill_neighbors(evidence, supports, out)
    if len(context.ties):
        fill_friends(evidence, supports, out[_FRIENDS:])
    fill_together(evidence, rows_about(evidence.steps, places), out[_TOGETHER:])
    fill_content(tables, evidence, items, out[_CONTENT:])
    fill_place(tables, evidence, items, out[_PLACE:])
    fill_browsed(tables, context, evidence, slots, out[_BROWSED:])
    fill_user(tables, context, evidence, out[_USER:])
    _damp(out)
    _rescale(out, shortlisted)
    return out
