"""What a candidate is to everyone: how hot, how popular and how well rated."""

import math

import numpy as np

from streamer.index.charts import TREND_UNIT, is_trending
from streamer.index.compiling import hot, leaf, prefetch, rough_log2
from streamer.index.feedback import short_day
from streamer.index.tables import USER_COUNTS, Tables
from streamer.rank.evidence import Evidence
from streamer.units import SCALE

TRENDING = ("trend", "heat_3", "heat_14", "heat_60", "heat_365", "contemporary", "youth", "pace")
POPULAR = ("likes", "audience")
RATED = ("above", "below", "browsed_share", "better_known", "less_known")

_HEAT_DAYS = (3.0, 14.0, 60.0, 365.0)
_UNDATED = -800_000


@hot
def _age(now: float, day: float) -> float:
    """The present lags the newest events a little. A date far beyond it is a stray, and fades like an old one."""
    return max(now - day, (day - now) / 8)


@leaf
def fill_trending(tables: Tables, evidence: Evidence, items: np.ndarray, out: np.ndarray) -> None:
    present = evidence.present
    now = short_day(present.day)
    then = short_day(evidence.history[0].day) if len(evidence.history) else now
    for at in range(len(items) if present.day else 0):
        prefetch(tables.items, items[min(at + 8, len(items) - 1)])
        item = tables.items[items[at]]
        if is_trending(present.trend, item.trend):
            out[0, at] = math.exp(min(item.trend - present.trend, 0) / TREND_UNIT)
        for place, day in enumerate(item.user_days):
            if day < _UNDATED:
                break
            users, age = (
                np.float32(USER_COUNTS[place] - (USER_COUNTS[place - 1] if place else 0)),
                np.float32(_age(now, day)),
            )
            for span in range(len(_HEAT_DAYS)):
                out[1 + span, at] += users / (1 + age * np.float32(1 / _HEAT_DAYS[span])) ** 2
            out[5, at] += users / (1 + abs(then - day) / 30) ** 2
        if item.first_day > _UNDATED:
            out[6, at] = 30 / (30 + _age(now, item.first_day))
            out[7, at] = item.size / (10 + _age(now, item.first_day))


@leaf
def fill_popular(tables: Tables, items: np.ndarray, out: np.ndarray) -> None:
    for at, number in enumerate(items):
        out[0, at], out[1, at] = tables.items[number].likes / 10_000, tables.items[number].size / 10


@leaf
def fill_rated(tables: Tables, evidence: Evidence, items: np.ndarray, out: np.ndarray) -> None:
    mean = tables.totals[0].weighted / max(tables.totals[0].weight, 1)
    usual = 0.0
    for own in evidence.history:
        usual += rough_log2(tables.items[own.item].size + 1) / len(evidence.history)
    for at, number in enumerate(items):
        item = tables.items[number]
        above = (item.weighted - mean * item.weight) / (item.weight + 5 * SCALE) / SCALE
        out[0, at], out[1, at], out[2, at] = max(above, 0), max(-above, 0), item.browsed / (item.size + 1)
        fame = (rough_log2(item.size + 1) - usual) / 3 if usual else 0.0
        out[3, at], out[4, at] = max(fame, 0), max(-fame, 0)
