"""The engine: events in, answers out. Kafka, HTTP, the commands and Python programs all go through it."""

import tempfile
import threading
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Self, SupportsIndex
from uuid import UUID

import numpy as np

from streamer import rank
from streamer.choices import EncoderName
from streamer.engine import arguments
from streamer.engine.reviews import ReviewRanking
from streamer.engine.scorers import setting_facts
from streamer.engine.stamps import live_stamps
from streamer.engine.state import State
from streamer.engine.status import Status, status_of
from streamer.engine.training import learn_now, training_is_due
from streamer.errors import StreamerError
from streamer.events import Event, Method, Query, ReviewMethod
from streamer.events.answers import (
    Neighbors,
    Prediction,
    Profile,
    Recommendations,
    Related,
    Reviews,
    TextScore,
    UserRating,
    dated_list,
)
from streamer.events.fields import MAX_K
from streamer.index import STARS, VISIT
from streamer.text import Training
from streamer.units import SCALE, iso_or_none

_USUAL = Query()

AnyId = str | SupportsIndex | UUID | Decimal


class Engine:
    """A recommender over the state folder `data`, or over a temporary one. Threads may share it.

    >>> from streamer import Post
    >>> with Engine() as engine:
    ...     engine.add([
    ...         Post(user="ann", item="cafe", text="Lovely coffee, great staff"),
    ...         Post(user="bob", item="cafe", stars=5),
    ...         Post(user="bob", item="bakery", text="Wonderful bread"),
    ...     ])
    ...     [entry["item"] for entry in engine.recommend("ann")["items"]]
    ['bakery']
    """

    def __init__(
        self,
        data: str | Path | None = None,
        *,
        read_only: bool = False,
        encoder: EncoderName = "stream",
        log: str | None = None,
    ) -> None:
        """`read_only` works while a server holds the folder. `log` is for Kafka workers."""
        self._scratch, data = None, arguments.an_optional_path("data", data)
        if data is None:
            self._scratch = tempfile.TemporaryDirectory(prefix="streamer-")
            data = self._scratch.name
        self.state = State(Path(data), log=log, read_only=read_only)
        self._lock = threading.RLock()
        try:
            self._desk = ReviewRanking(self.state)
            self._desk.use_encoder(encoder)
            if self.state.scorers.outdated and not (read_only or log) and training_is_due(self.state):
                self.train()  # with Kafka, one worker's trainer does it for all
        except BaseException:
            self.close(purge=False)
            raise

    @property
    def _open(self) -> threading.RLock:
        """The lock, unless the engine is closed."""
        if self.state.closed:
            raise StreamerError("The engine is closed.")
        return self._lock

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, *, purge: bool = True) -> None:
        """Release the folder. `purge` first takes erased text out of its files."""
        with self._lock:
            self.state.close(purge=purge)
            if self._scratch:
                self._scratch.cleanup()

    def add(self, events: Iterable[Event], *, sync: bool = True) -> None:
        """Apply events as arriving now. They survive a crash, and with `sync` a power cut too."""
        events = arguments.events(events)
        with self._open:
            self.state.apply(self.state.facts_of(events, live_stamps(len(events))))
            if sync:
                self.state.store.tables.sync()

    def configure(
        self,
        *,
        converter: str | None = None,
        confidence: str | None = None,
        lexicon: str | Path | None = None,
        version: int | None = None,
    ) -> None:
        """Change the given parts of the stored scorer, and score the stored texts again."""
        version = arguments.an_optional_count("version", version)
        facts = setting_facts(
            converter=arguments.an_optional_name("converter", converter),
            confidence=arguments.an_optional_name("confidence", confidence),
            lexicon=lexicon if isinstance(lexicon, str) else arguments.an_optional_path("lexicon", lexicon),
            version=version,
        )
        with self._open:
            self.state.scorers.check_has(version)
            self.state.apply(self.state.scorers.superseding(facts))
            self.state.finish_rescoring()

    def train(self) -> Training:
        """Fit the converter to the stored posts that have text and stars, and adopt it if it is better."""
        with self._open:
            result, facts = learn_now(self.state)
            self.state.apply(facts)
            self.state.finish_rescoring()
        return result

    def score(self, texts: Sequence[str]) -> list[TextScore]:
        """Each text as stars, confidence and features. Stores nothing."""
        texts = [arguments.a_text("text", text) for text in arguments.several("texts", texts)]
        return self.state.scorers.current.describe(texts)

    def recommend(self, user: AnyId, query: Query = _USUAL, **options: Any) -> Recommendations:
        """A user's list. `options` are the fields of Query, such as `k`, `method` and `exclude`."""
        user, query = arguments.an_id("user", user), arguments.query(query, **options)
        with self._open:
            items = rank.recommend(self.state.index, user, query)
            for entry in items if query.reviews else ():
                entry["reviews"] = self._desk.rank(entry["item"], user, query.reviews, "default")
        return dated_list(user, query.method, items)

    def predict(
        self,
        pairs: Iterable[tuple[AnyId, AnyId]],
        method: Method = "default",
        tie_weight: float | None = None,
    ) -> list[Prediction]:
        """The stars that each (user, item) is expected to get."""
        given = [arguments.a_pair("pair", pair) for pair in arguments.several("pairs", pairs)]
        users = [arguments.an_id("user", user) for user, _ in given]
        items = [arguments.an_id("item", item) for _, item in given]
        query = arguments.query(_USUAL, method=method, tie_weight=tie_weight)
        with self._open:
            return rank.predict(self.state.index, users, items, query.method, query.tie_weight)

    def neighbors(
        self, user: AnyId, method: Method = "default", tie_weight: float | None = None
    ) -> Neighbors:
        user, query = (
            arguments.an_id("user", user),
            arguments.query(_USUAL, method=method, tie_weight=tie_weight),
        )
        with self._open:
            found = rank.neighbors(self.state.index, user, query.method, query.tie_weight)
        return {"user": user, "method": query.method, "neighbors": found}

    def reviews(
        self, item: AnyId, reader: AnyId | None = None, k: int = 10, method: ReviewMethod = "default"
    ) -> Reviews:
        """An item's reviews, best for the reader first."""
        item = arguments.an_id("item", item)
        with self._open:
            return {"item": item, "reviews": self._desk.rank(item, *_audience(reader, k), method)}

    def similar(self, item: AnyId, reader: AnyId | None = None, k: int = 10) -> Related:
        """Items related to this one; with a reader, weighted by that reader's trust in reviewers."""
        item = arguments.an_id("item", item)
        with self._open:
            return {"item": item, "items": self._desk.related(item, *_audience(reader, k))}

    def explain(self, user: AnyId, item: AnyId, query: Query = _USUAL) -> rank.Explanation:
        """Why an item is, or is not, on a user's list. It names other users, so it is for operators."""
        user, item = arguments.an_id("user", user), arguments.an_id("item", item)
        with self._open:
            return rank.explain(self.state.index, user, item, arguments.query(query))

    def profile(self, user: AnyId, limit: int | None = MAX_K) -> Profile:
        """A user's weighted mean, and up to `limit` of the ratings that count, newest first."""
        user, limit = arguments.an_id("user", user), arguments.an_optional_count("limit", limit)
        with self._open:
            items, feedbacks = self.state.index.feedbacks_of(user)
            count, weight, weighted = self.state.index.sums_of(user)
        by_item = np.array(sorted(np.flatnonzero(feedbacks["grade"] > VISIT), key=items.__getitem__), int)
        newest = by_item[np.argsort(-feedbacks["time"][by_item], kind="stable")][:limit]
        shown = feedbacks[newest][["stars", "confidence", "grade", "time"]].tolist()
        ratings: list[UserRating] = [
            {
                "item": items[row],
                "stars": stars / SCALE,
                "confidence": confidence / SCALE,
                "source": "stars" if grade == STARS else "text",
                "time": iso_or_none(time),
            }
            for row, (stars, confidence, grade, time) in zip(newest.tolist(), shown, strict=True)
        ]
        visited = int(np.count_nonzero((feedbacks["grade"] == VISIT) & (feedbacks["visits"] > 0)))
        mean = weighted / weight / SCALE if count else None
        return {"user": user, "mean": mean, "count": count, "visited": visited, "ratings": ratings}

    def users(self) -> list[str]:
        """Everyone who has posted, checked in or interacted, in order of id."""
        with self._open:
            return sorted(self.state.index.users())

    def status(self) -> Status:
        with self._open:
            return status_of(self.state)


def _audience(reader: AnyId | None, k: int) -> tuple[str | None, int]:
    return arguments.an_optional_id("reader", reader), arguments.a_count("k", k)
