"""Examples to learn from: a user's shortlist as it stood before they took a liked item that was new to them.

Events are replayed into a scratch index, so an example cannot see its own time or any later one. Data with no
usable dates has no past, and there a part of some users' histories is hidden instead.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streamer.index import FEEDBACK, Contact, Index
from streamer.index.compiling import Rows, entry
from streamer.index.feedback import is_rejected, is_seen, opinion_of
from streamer.index.ids import UNKNOWN
from streamer.index.liking import liking
from streamer.rank.context import context_of
from streamer.rank.pipeline import shortlist_features
from streamer.units import DAY, UNDATED

EVENT = np.dtype([("user", "i4"), ("item", "i4"), ("time", "i8"), ("feedback", FEEDBACK)])
"""A pair's whole feedback as it stood after one post or check-in."""

LEAST_TARGETS = 1_000
MOST_EXAMPLES = 40_000
MOST_USABLE = 10_000
"""Examples whose shortlist holds a target. Each takes about 40 KB."""
HELD_OUT = 0.2

_LIKED = 0.4
_BULK_SHARE = 0.2
"""An hour with this share of all events is a backfill that came without times: its order means nothing."""
_HIDDEN_SHARE = 0.2
_NEWCOMERS, _LAST_ITEMS = 0.25, 0.7
_ROUNDS, _USERS_IN_ROUND = 24, 0.2


@dataclass
class Past:
    """`index` has numbered the ids and holds the items' descriptions, and nothing else. The rest is in time order."""

    index: Index
    events: np.ndarray
    contacts: list[Contact]


class Example(NamedTuple):
    features: np.ndarray
    targets: np.ndarray
    """The columns of the items that the user went on to like."""
    liked: int
    """How many such items there were, on the shortlist or not."""
    is_held_out: bool


@entry
def _judge(events: Rows) -> tuple[np.ndarray, np.ndarray]:
    seen, liked = np.empty(len(events), np.bool_), np.empty(len(events), np.float32)
    for at, event in enumerate(events):
        opinion = opinion_of(event.feedback)
        seen[at], liked[at] = is_seen(event.feedback), 0 if is_rejected(opinion) else liking(opinion)
    return seen, liked


def _pairs(events: np.ndarray) -> np.ndarray:
    return events["user"].astype(np.int64) << 32 | events["item"]


def _first_of_each_pair(events: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.sort(places[np.unique(_pairs(events)[places], return_index=True)[1]])


def _targets(events: np.ndarray) -> np.ndarray:
    """The events that rate, visit or buy an item for the first time, and like it. Where few do, browsing counts."""
    seen, liked = _judge(events)
    firsts = _first_of_each_pair(events, np.flatnonzero(seen))
    if len(chosen := firsts[liked[firsts] >= _LIKED]) >= LEAST_TARGETS:
        return chosen
    firsts = _first_of_each_pair(events, np.arange(len(events)))
    return np.union1d(chosen, firsts[~seen[firsts] & (liked[firsts] > 0)])


def example_of(index: Index, user: int, liked: np.ndarray, is_held_out: bool) -> Example:
    candidates, features = shortlist_features(index.settled(), context_of(index, user, None), UNKNOWN)
    targets = np.flatnonzero((candidates["item"][:, None] == liked).any(axis=1))
    kept = features if len(targets) else features[:, :0]
    return Example(kept.astype(np.float16), targets, len(liked), is_held_out)


def _put(index: Index, events: np.ndarray) -> None:
    for start in range(0, len(events), 100_000):
        some = events[start : start + 100_000]
        index.put_numbered(
            some["user"].astype(np.int64), some["item"].astype(np.int64), some["feedback"].copy()
        )


def in_time(past: Past, moments: list[np.ndarray]) -> Iterator[Example]:
    """An example for each moment: one user's targets at one time. The latest are held out."""
    index, events, times = past.index, past.events, past.events["time"].copy()
    put = tied = 0
    for number, targets in enumerate(moments):
        time = times[targets[0]]
        earlier, contacts = (
            times.searchsorted(time),
            bisect_left(past.contacts, time, key=lambda row: row.time),
        )
        _put(index, events[put:earlier])
        if contacts > tied:
            index.add_interactions(past.contacts[tied:contacts])
        put, tied = earlier, contacts
        is_held_out = number >= len(moments) * (1 - HELD_OUT)
        yield example_of(index, int(events["user"][targets[0]]), events["item"][targets], is_held_out)


def _groups(places: np.ndarray, *keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places, sorted by the last key first, and where each run of equal keys starts and ends."""
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.any([np.diff(key[order]) != 0 for key in keys], axis=0)) + 1
    return places[order], np.concatenate([[0], starts, [len(places)]])


def _part_to_hide(own: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Of a history in time order: often the last item if there is one, or all but a newcomer's few, or a fifth."""
    if own["time"][-1] > own["time"][-2] and random.random() < _LAST_ITEMS:
        return own[-1:]
    kept = random.integers(1, 5) if random.random() < _NEWCOMERS else int(len(own) * (1 - _HIDDEN_SHARE))
    return own[random.permutation(len(own))[min(kept, len(own) - 1) :]]


def _undone(hidden: np.ndarray, browsing: np.ndarray) -> np.ndarray:
    """The pairs as they stood before they were rated, visited or bought: only browsed, or absent."""
    undone = hidden.copy()
    undone["feedback"] = np.zeros((), FEEDBACK)
    _, places, sources = np.intersect1d(_pairs(hidden), _pairs(browsing), return_indices=True)
    undone["feedback"][places] = browsing["feedback"][sources]
    return undone


def by_hiding(past: Past, random: np.random.Generator, most: int = 12_000) -> Iterator[Example]:
    """In each round some users hide a part of their history. Whole users are held out."""
    index, events, targets = past.index, past.events, _targets(past.events)
    _put(index, events)
    index.add_interactions(past.contacts)
    lasts = _first_of_each_pair(events, np.arange(len(events))[::-1])
    unseen = _first_of_each_pair(events, np.flatnonzero(~_judge(events)[0])[::-1])
    finals, browsing = events[lasts], events[np.setdiff1d(unseen, lasts)]
    liked, _ = _groups(targets, events["user"][targets])
    liked_users = events["user"][liked].astype(np.int64)
    places, starts = _groups(np.arange(len(finals)), finals["user"])
    able = np.flatnonzero(np.diff(starts) > 1)
    size = min(int(len(able) * _USERS_IN_ROUND) + 1, most // 6, len(able))
    for _ in range(min(_ROUNDS, most // max(size, 1)) * bool(size)):
        groups = random.choice(able, size, replace=False)
        hidden = [_part_to_hide(finals[places[starts[at] : starts[at + 1]]], random) for at in groups]
        removed = np.concatenate(hidden, dtype=EVENT)
        _put(index, _undone(removed, browsing))
        for rows in hidden:
            user = int(rows["user"][0])
            own = events["item"][
                liked[liked_users.searchsorted(user) : liked_users.searchsorted(user, "right")]
            ]
            if len(items := np.intersect1d(own, rows["item"])):
                yield example_of(index, user, items, index.tables.users["salt"][user] % 100 < 100 * HELD_OUT)
        _put(index, removed)


def _thinned(examples: Iterable[Example]) -> list[Example]:
    """Every one, or every second, fourth and so on, so that at most MOST_USABLE are held."""
    kept: list[Example] = []
    stride, usable = 1, 0
    for number, example in enumerate(examples):
        if number % stride == 0:
            kept.append(example)
            usable += bool(len(example.targets))
        if usable > MOST_USABLE:
            kept, stride = kept[::2], 2 * stride
            usable = sum(bool(len(each.targets)) for each in kept)
    return kept


def examples_of(past: Past, seed: int = 0) -> list[Example]:
    """From the later half of the dated events, if those are enough. This uses up `past`."""
    events, random = past.events, np.random.default_rng(seed)
    targets = _targets(events)
    times = events["time"][targets]
    _, hours, sizes = np.unique(times // (DAY // 24), return_inverse=True, return_counts=True)
    timed = targets[(times != UNDATED) & (sizes[hours] <= _BULK_SHARE * np.count_nonzero(times != UNDATED))]
    if len(timed) < LEAST_TARGETS:
        return _thinned(by_hiding(past, random)) if len(targets) else []
    later = timed[len(timed) // 2 :]
    places, starts = _groups(later, events["user"][later], events["time"][later])
    chosen = np.sort(random.permutation(len(starts) - 1)[:MOST_EXAMPLES])
    return _thinned(in_time(past, [places[starts[group] : starts[group + 1]] for group in chosen]))
