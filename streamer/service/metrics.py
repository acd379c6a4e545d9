"""What the service tells Prometheus. No label holds a user or an item."""

from collections.abc import Iterator, Sequence

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from streamer.engine import Change, Engine
from streamer.events import MODELS
from streamer.service.histogram import BatchHistogram
from streamer.service.refusals import Refusals
from streamer.units import SECOND, now


def _steps(first_power: int, last_power: int) -> list[float]:
    return [float(f"{step}e{power}") for power in range(first_power, last_power + 1) for step in (1, 2.5, 5)]


def seconds_since(micros: Sequence[int]) -> np.ndarray:
    return (now() - np.array(micros, np.int64)) / SECOND


class Metrics:
    def __init__(self, engine: Engine) -> None:
        self.registry = registry = CollectorRegistry()
        self.refusals = Refusals()
        self.scoring = BatchHistogram(
            "streamer_scoring_seconds",
            "Time to validate and score one review: its batch's share.",
            _steps(-6, -1),
        )
        self.applied = BatchHistogram(
            "streamer_applied_seconds",
            "From a review's arrival, on Kafka or over HTTP, until this worker's reads see it.",
            _steps(-3, 2),
        )
        self.published = BatchHistogram(
            "streamer_published_seconds",
            "From a review's arrival until its author's list on the topic takes it into account.",
            _steps(-3, 2),
        )
        for collector in (self.scoring, self.applied, self.published, _StateCollector(engine)):
            registry.register(collector)
        ProcessCollector(registry=registry)

        def counter(name: str, documentation: str, *labels: str) -> Counter:
            return Counter(name, documentation, labels, namespace="streamer", registry=registry)

        def gauge(name: str, documentation: str, *labels: str) -> Gauge:
            return Gauge(name, documentation, labels, namespace="streamer", registry=registry)

        self.request_seconds = Histogram(
            "streamer_request_seconds",
            "Time to answer a request. The route is `kafka`, or an HTTP route's template.",
            ["route"],
            buckets=_steps(-4, 0),
            registry=registry,
        )
        self.requests = counter("requests", "Requests answered: ok, refused or failed.", "route", "outcome")
        self.events = counter(
            "events", "Events that came to this worker: accepted, refused or passed_over.", "kind", "outcome"
        )
        self.facts = counter("facts", "Facts that reached the state: added, removed or outdated.", "outcome")
        self.lists = counter(
            "lists", "Lists computed for the topic: published, unchanged or erased.", "outcome"
        )
        self.trainings = {
            model: counter(name, f"Trainings of the {model}: adopted, rejected or failed.", "outcome")
            for model, name in {"converter": "trainings", "ranker": "ranker_trainings"}.items()
        }
        self.removed_unread = counter(
            "removed_unread", "Offsets that Kafka removed before they were read.", "topic"
        )
        self.too_large = counter(
            "too_large",
            "Records that were shortened or left out, as their topic would not take them.",
            "topic",
        )
        self.lag = gauge("consumer_lag", "Records that wait in this worker's partitions.", "topic")
        self.oldest_list = gauge(
            "oldest_list_age_seconds", "Age of the oldest fact that some list of this worker may not reflect."
        )
        self.training = gauge("training", "1 while this worker trains the converter or the ranker.")
        self.neural_reading = gauge("neural_reading", "1 while this worker has a transformer loaded.")
        self.ready = gauge("ready", "1 once the worker has caught up on the facts topic.")
        self.broker_up = gauge("broker_up", "Whether the broker answered the last lag check.", "prefix")

        self._routes: dict[str, tuple[dict[str, Counter], Histogram]] = {}

        # A series that starts at 0 lets rate() see its first increase.
        for kind in MODELS:
            for outcome in ("accepted", "refused"):
                self.events.labels(kind, outcome)
        for outcome in ("adopted", "rejected", "failed"):
            for trainings in self.trainings.values():
                trainings.labels(outcome)
        self._added, self._removed, self._outdated = map(self.facts.labels, ("added", "removed", "outdated"))

    def count_request(self, route: str, outcome: str, seconds: float) -> None:
        if route not in self._routes:
            counters = {each: self.requests.labels(route, each) for each in ("ok", "refused", "failed")}
            self._routes[route] = counters, self.request_seconds.labels(route)
        counters, histogram = self._routes[route]
        counters[outcome].inc()
        histogram.observe(seconds)

    def count_scoring(self, posts: int, seconds_each: float) -> None:
        self.scoring.observe(np.full(posts, seconds_each))

    def count_change(self, change: Change, *, live: bool) -> None:
        """A replay of the log is not `live`: its posts' ages say nothing about latency."""
        self._added.inc(sum(map(len, change.added.values())))
        self._removed.inc(sum(map(len, change.removed.values())))
        self._outdated.inc(len(change.outdated))
        if live and (
            arrivals := [post.arrived for post in change.added["posts"].values() if not post.reading]
        ):
            self.applied.observe(seconds_since(arrivals))


class _StateCollector(Collector):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def collect(self) -> Iterator[GaugeMetricFamily]:
        sizes, upkeep = self._engine.sizes(), self._engine.upkeep
        for name, documentation, label, values in (
            ("state_size", "What the state holds.", "of", sizes["rows"]),
            ("state_bytes", "The size of the state.", "where", sizes["bytes"]),
            (
                "texts_share",
                "Of the texts without stars: read by each converter, or unread.",
                "by",
                sizes["texts"],
            ),
        ):
            family = GaugeMetricFamily(f"streamer_{name}", documentation, labels=[label])
            for key, size in values.items():
                family.add_metric([key], size)
            yield family
        version, ranker = self._engine.converter.versions.chosen, self._engine.ranker.versions
        for name, documentation, value in (
            ("converter_version", "The converter's weights in use; 0 is untrained.", version),
            ("ranker_version", "The ranker's weights in use; 0 is the starting weights.", ranker.chosen),
            (
                "ranker_ndcg",
                "nDCG@10 of the ranker's weights on the examples held out from their fit; NaN for version 0.",
                ranker.history().get(ranker.chosen, {}).get("ndcg", np.nan),
            ),
            (
                "neural_backlog",
                "Texts that the transformer has yet to read, within its budget.",
                self._engine.readings.due,
            ),
            ("rescoring", "1 while stored texts are being scored again.", upkeep.rescoring),
            (
                "purge_pending",
                "1 while erased text may still be in this worker's files.",
                bool(upkeep.purge.due),
            ),
        ):
            yield GaugeMetricFamily(f"streamer_{name}", documentation, value)
