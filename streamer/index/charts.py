"""The popular and the trending chart: all items in order, brought up to date item by item.

An item's heat is the logarithm of Σ liking · exp(day / HEAT_DAYS). Time passing scales every such sum
alike, so the order never needs redoing and no clock is read. An item's newest few likes, a wave, all count
as of the oldest among them, so the dates of fewer users than that move nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from streamer.index import lists, tuning
from streamer.index.compiling import Rows, entry, hot, inner, int64, leaf
from streamer.index.feedback import day_of, is_dated, is_verdict, visits_of
from streamer.index.liking import liking
from streamer.index.names import Spelling
from streamer.index.tables import Tables, mark_stale

HEAT_UNIT = 10**6
HEAT_SAMPLE = 64
COLD = int(math.log(1000) * HEAT_UNIT)
"""An item this far below full heat, at a thousandth of the liking, is not trending."""


class Present(NamedTuple):
    """The data's own present, read off the trending chart so that a few stray dates do not move it."""

    leaders: Rows
    day: float
    heat: int
    """The heat that counts as fully trending."""


@leaf
def _wave_day(newest: Rows, wave: int) -> float:
    """The day since which `wave` users have liked an item, or 0. Browsing counts as part of a user."""
    users = 0.0
    for posting in newest:
        opinion = int64(posting.value)
        if is_dated(posting.key) and liking(opinion) > 0:
            users += 1.0 if is_verdict(opinion) or visits_of(opinion) else tuning.BROWSING
        if users >= wave:
            return day_of(posting.key)
    return 0.0


@leaf
def _heat(newest: Rows, latest: float, size: int) -> int:
    """From the newest of an item's `size` postings; the others are taken to have come at that pace."""
    count, total = len(newest), 0.0
    for posting in newest:
        if is_dated(posting.key):
            age = max(latest - day_of(posting.key), 0.0)
            total += max(liking(int64(posting.value)), 0.0) * math.exp(-age / tuning.HEAT_DAYS)
    if size > count and is_dated(newest[count - 1].key):
        span = (day_of(newest[count // 4].key) - day_of(newest[count - 1].key)) * 4 / 3
        total /= max(1 - math.exp(-span / tuning.HEAT_DAYS), count / size)
    return max(int((math.log(total) + latest / tuning.HEAT_DAYS) * HEAT_UNIT), 0)


@leaf
def move(pool: Rows, spelling: Spelling, root: int, item: int, old: int, new: int) -> int:
    """Change an item's key in a list, where 0 means that it is not listed. Returns the new root."""
    if old != new and old:
        root = lists.remove(pool, spelling, root, old, item)
    if old != new and new:
        root = lists.insert(pool, spelling, root, new, item, int64(0))
    return root


@leaf
def _set_wave(tables: Tables) -> None:
    """The more data, the more users make a wave. When that changes, every item's heat is out of date."""
    totals = tables.totals[0]
    wave = min(tuning.LEAST_WAVE + totals.size // tuning.WAVE_FEEDBACKS, tuning.MOST_WAVE)
    if wave != totals.wave:
        totals.wave = wave
        for number, item in enumerate(tables.items):
            if item.size:
                mark_stale(tables, number)


@entry
def settle(tables: Tables) -> bool:
    """Re-rank the items that were written to. False if the pool needs room first."""
    pool, spelling, totals = tables.pool, tables.item_spelling, tables.totals[0]
    newest: Rows = np.empty(HEAT_SAMPLE, lists.ENTRY)
    _set_wave(tables)
    while totals.stale and lists.has_room(pool):
        totals.stale -= 1
        number = tables.stale[totals.stale]
        item = tables.items[number]
        count = lists.copy_greatest(pool, int64(item.root), newest)
        item.day = _wave_day(newest[:count], totals.wave)
        heat = _heat(newest[:count], item.day, item.size) if item.day else 0
        popularity = 1 + item.likes if item.size else 0
        totals.trending = move(pool, spelling, totals.trending, number, item.heat, heat)
        totals.popular = move(pool, spelling, totals.popular, number, item.popularity, popularity)
        item.heat, item.popularity, item.stale = heat, popularity, False
    return totals.stale == 0


@leaf
def top_key(pool: Rows, root: int) -> int:
    for place in lists.block_places(pool, root, int64(0)):
        return pool[place].key
    return 0


@inner
def read_present(tables: Tables) -> Present:
    """Take the third newest and the third hottest of the leaders, or of only a few the middle one."""
    leaders = lists.greatest(tables.pool, tables.totals[0].trending, tuning.LEADERS)
    if len(leaders) == 0:
        return Present(leaders, 0.0, 0)
    outliers = min((len(leaders) - 1) // 2, 2)
    first = second = third = 0.0
    for leader in leaders:
        day = tables.items[leader.other].day
        first, second, third = max(first, day), max(second, min(first, day)), max(third, min(second, day))
    return Present(leaders, (first, second, third)[outliers], leaders[outliers].key)


@hot
def is_trending(full_heat: int, heat: int) -> bool:
    return heat > max(full_heat - COLD, 0)


@hot
def trend_of(full_heat: int, heat: int) -> float:
    """The square root of an item's recent liking as a share of a leader's: at most 1, and 0 if it is cold."""
    return math.exp(min(heat - full_heat, 0) / (2 * HEAT_UNIT)) if is_trending(full_heat, heat) else 0.0


@hot
def trend_ceiling(full_heat: int, heat: int) -> float:
    """No less than `trend_of`: the first terms of the exponential's series."""
    below = max(full_heat - heat, 0) * (0.5 / HEAT_UNIT)
    return 1 / (1 + below * (1 + below / 2))
