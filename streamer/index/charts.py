"""The popular and the trending chart: all items in order, brought up to date item by item.

An item's trend is the logarithm of Σ liking · exp(day / TREND_DAYS). Time passing scales every such sum
alike, so the order never needs redoing and no clock is read. An item's newest likes, up to a quorum of
users, all count as of the oldest among them, so the dates of fewer users than that move nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from streamer.index import content, postings
from streamer.index.compiling import Row, Rows, hot, inner, int64, leaf, long_entry
from streamer.index.feedback import day_of, is_dated, is_silent, is_verdict, short_day, visits_of
from streamer.index.liking import BROWSING, liking
from streamer.index.tables import USER_COUNTS, Tables, mark_stale

TREND_DAYS = 14.0
LEAST_QUORUM, MOST_QUORUM, PAIRS_PER_QUORUM = 3, 6, 250
TOP = 32
"""How many items at the top of the trending chart tell the present."""
TREND_UNIT = 10**6
TREND_SAMPLE = 64
TREND_RANGE = int(math.log(1000) * TREND_UNIT)
"""An item this far below full trend, at a thousandth of the liking, is not trending."""


class Present(NamedTuple):
    """The data's own present, read off the trending chart so that a few stray dates do not move it."""

    top: Rows
    day: float
    trend: int
    """The trend that counts as fully trending."""


@hot
def _users(posting: Row) -> float:
    """How many users a posting counts as. Browsing is part of one. A dislike, or what is undated or unread, is 0."""
    opinion = int64(posting.value)
    if not is_dated(posting.key) or is_silent(opinion) or liking(opinion) < 0:
        return 0.0
    return 1.0 if is_verdict(opinion) or visits_of(opinion) else BROWSING


@leaf
def _quorum_day(newest: Rows, quorum: int) -> float:
    """The day since which `quorum` users have liked an item, or 0."""
    users = 0.0
    for posting in newest:
        users += _users(posting) * (liking(int64(posting.value)) > 0)
        if users >= quorum:
            return day_of(posting.key)
    return 0.0


@leaf
def _set_days(pool: Rows, item: Row, newest: Rows) -> None:
    users, reached, days = 0.0, 0, item.user_days
    for posting in newest:
        users += _users(posting)
        if reached < len(days) and users >= USER_COUNTS[reached]:
            days[reached], reached = short_day(day_of(posting.key)), reached + 1
    for place in range(reached, len(days)):
        days[place] = short_day(0.0)
    root = int64(item.root if item.size > item.browsed else item.browsed_root)
    item.first_day = short_day(day_of(postings.least_key(pool, root)) if item.size else 0.0)


@leaf
def _trend(newest: Rows, latest: float, size: int) -> int:
    """From the newest of an item's `size` postings; the others are taken to have come at that pace."""
    count, total = len(newest), 0.0
    for posting in newest:
        if is_dated(posting.key):
            age = max(latest - day_of(posting.key), 0.0)
            total += max(liking(int64(posting.value)), 0.0) * math.exp(-age / TREND_DAYS)
    if size > count and is_dated(newest[count - 1].key):
        span = (day_of(newest[count // 4].key) - day_of(newest[count - 1].key)) * 4 / 3
        total /= max(1 - math.exp(-span / TREND_DAYS), count / size)
    return max(int((math.log(total) + latest / TREND_DAYS) * TREND_UNIT), 0)


@leaf
def _set_quorum(tables: Tables) -> None:
    """The more data, the more users make a quorum. When that changes, every item's trend is out of date."""
    totals = tables.totals[0]
    quorum = min(LEAST_QUORUM + totals.size // PAIRS_PER_QUORUM, MOST_QUORUM)
    if quorum != totals.quorum:
        totals.quorum = quorum
        for number, item in enumerate(tables.items):
            if item.size:
                mark_stale(tables, number)


@long_entry
def settle(tables: Tables) -> bool:
    """Re-rank the items that were written to. False if the pool needs room first."""
    pool, id_bytes, totals = tables.pool, tables.item_bytes, tables.totals[0]
    fetched: Rows = np.empty(2 * TREND_SAMPLE, postings.ENTRY)
    workspace = np.zeros(content.WORKSPACE, np.int64)
    _set_quorum(tables)
    while totals.stale and postings.has_room(pool):
        totals.stale -= 1
        number = tables.stale[totals.stale]
        item = tables.items[number]
        count = postings.copy_greatest(pool, int64(item.root), fetched[:TREND_SAMPLE])
        content.settle_terms(tables, number, fetched[:count], workspace)
        if item.browsed:
            count += postings.copy_greatest(
                pool, int64(item.browsed_root), fetched[count : count + TREND_SAMPLE]
            )
            postings.sort_newest_first(fetched[:count])
        _set_days(pool, item, fetched[:count])
        newest = fetched[: min(count, TREND_SAMPLE)]
        item.day = _quorum_day(newest, totals.quorum)
        trend = _trend(newest, item.day, item.size) if item.day else 0
        popularity = 2 + item.likes if item.size else int(item.described)
        totals.trending = postings.move(pool, id_bytes, totals.trending, number, item.trend, trend)
        totals.popular = postings.move(pool, id_bytes, totals.popular, number, item.popularity, popularity)
        item.trend, item.popularity, item.stale = trend, popularity, False
    return totals.stale == 0


@inner
def read_present(tables: Tables) -> Present:
    """Take the third newest day and the third highest trend of the top items, or of only a few the middle one."""
    top = postings.greatest(tables.pool, tables.totals[0].trending, TOP)
    if len(top) == 0:
        return Present(top, 0.0, 0)
    outliers = min((len(top) - 1) // 2, 2)
    first = second = third = 0.0
    for listed in top:
        day = tables.items[listed.other].day
        first, second, third = max(first, day), max(second, min(first, day)), max(third, min(second, day))
    return Present(top, (first, second, third)[outliers], top[outliers].key)


@hot
def is_trending(full_trend: int, trend: int) -> bool:
    return trend > max(full_trend - TREND_RANGE, 0)
