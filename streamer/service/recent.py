"""This worker's metrics over the last minutes, for the overview's charts."""

import asyncio
from collections import Counter, deque
from dataclasses import dataclass
from itertools import groupby
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from streamer.service.metrics import Metrics

MINUTES = 5
_STEP_SECONDS = 2
_POINT_STEPS = 5
_FIGURE_STEPS = 30
"""A point of a chart is over the ten seconds before it, and the figure above the chart over the last minute."""


class Reading(NamedTuple):
    """`totals` are counters and the lag. `buckets` has each histogram's cumulative counts by their bounds."""

    time: float
    totals: Counter[str]
    buckets: dict[str, Counter[float]]


@dataclass
class Chart:
    """`points` are (seconds ago, value), with None where nothing was measured. `tail` is a 99th percentile."""

    value: float | None
    points: list[tuple[float, float | None]]
    tail: float | None = None

    @property
    def peak(self) -> float | None:
        return max((value for _, value in self.points if value is not None), default=None)

    def lines(self) -> list[list[tuple[float, float]]]:
        """The runs of measured points, as shares of the span and the peak.

        >>> Chart(2, [(60, 1), (45, None), (30, 2), (0, 0)]).lines()
        [[(0.0, 0.5)], [(0.5, 1.0), (1.0, 0.0)]]
        """
        span, peak = self.span, self.peak or 1
        runs = groupby(self.points, lambda point: point[1] is not None)
        return [[(1 - age / span, (value or 0) / peak) for age, value in run] for known, run in runs if known]

    @property
    def span(self) -> int:
        """Whole minutes, in seconds. It grows until the worker has run for MINUTES."""
        return 60 * int(np.clip(np.ceil(self.points[0][0] / 60), 1, MINUTES)) if self.points else 60


def samples_of(collector: Any) -> list[Any]:
    return [sample for family in collector.collect() for sample in family.samples]


def quantile(before: Counter[float], after: Counter[float], share: float) -> float | None:
    """Of what was observed in between, interpolated within its bucket as Prometheus does.

    >>> quantile(Counter({1: 9, 3: 9, np.inf: 9}), Counter({1: 11, 3: 17, np.inf: 19}), 0.5)
    2.0
    """
    wanted, low, below = share * (after[np.inf] - before[np.inf]), 0.0, 0
    for bound in after if wanted else ():
        if (count := after[bound] - before[bound]) >= wanted:
            return low if bound == np.inf else low + (bound - low) * (wanted - below) / (count - below)
        low, below = bound, count
    return None


class Recent:
    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._readings = deque([self._read()], maxlen=MINUTES * 60 // _STEP_SECONDS)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_STEP_SECONDS)
            self._readings.append(self._read())

    def _read(self) -> Reading:
        metrics = self._metrics
        totals = Counter(lag=sum(sample.value for sample in samples_of(metrics.lag)))
        for name, counter in (("events", metrics.events), ("requests", metrics.requests)):
            for sample in samples_of(counter):
                if sample.name.endswith("_total"):
                    totals[f"{name} {sample.labels['outcome']}"] += sample.value
        buckets: dict[str, Counter[float]] = {}
        for name in ("scoring", "applied", "published", "request_seconds"):
            buckets[name] = Counter()
            for sample in samples_of(getattr(metrics, name)):
                if "le" in sample.labels:
                    buckets[name][float(sample.labels["le"])] += sample.value
        return Reading(monotonic(), totals, buckets)

    def _windows(self, steps: int) -> list[tuple[float, Reading, Reading]]:
        """For each reading but the first: its age, the reading `steps` before it, and itself."""
        readings = list(self._readings)
        return [
            (readings[-1].time - after.time, readings[max(at - steps, 0)], after)
            for at, after in enumerate(readings)
            if at
        ]

    def _last_minute(self) -> tuple[Reading, Reading]:
        return self._readings[max(len(self._readings) - 1 - _FIGURE_STEPS, 0)], self._readings[-1]

    def total(self, name: str) -> int:
        """By how much a counter rose in the last MINUTES."""
        return int(self._readings[-1].totals[name] - self._readings[0].totals[name])

    def rate(self, name: str) -> Chart:
        def between(before: Reading, after: Reading) -> float | None:
            seconds = after.time - before.time
            return (after.totals[name] - before.totals[name]) / seconds if seconds else None

        points = [(age, between(before, after)) for age, before, after in self._windows(_POINT_STEPS)]
        return Chart(between(*self._last_minute()), points)

    def latency(self, name: str) -> Chart:
        def between(before: Reading, after: Reading, share: float = 0.5) -> float | None:
            return quantile(before.buckets[name], after.buckets[name], share)

        points = [(age, between(before, after)) for age, before, after in self._windows(_POINT_STEPS)]
        return Chart(between(*self._last_minute()), points, between(*self._last_minute(), 0.99))

    def lag(self) -> Chart:
        lag = self._readings[-1].totals["lag"]
        return Chart(lag, [(age, after.totals["lag"]) for age, _, after in self._windows(1)])
