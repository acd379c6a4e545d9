"""The engine: events in, answers out. Kafka, HTTP, the commands and Python programs all go through it."""

import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, Self, SupportsIndex
from uuid import UUID

import numpy as np

from streamer import rank
from streamer.choices import EncoderName, SimilarMethod
from streamer.engine import arguments
from streamer.engine.history import PastItem, history_of
from streamer.engine.items.labels import Labels
from streamer.engine.items.links import Links, all_named
from streamer.engine.items.records import is_stored, record_of
from streamer.engine.items.search import ItemSearch
from streamer.engine.log import LogState
from streamer.engine.models.converter import LearnedConverter
from streamer.engine.models.ranker import LearnedRanker
from streamer.engine.models.scorers import setting_facts
from streamer.engine.profiles import busiest, profile_of
from streamer.engine.pushing.activity import by_activity
from streamer.engine.pushing.drafts import Draft, draft_of
from streamer.engine.pushing.neighbors import NeighborTable
from streamer.engine.readings import Readings
from streamer.engine.reviews.doc2vec import load_doc2vec, train_doc2vec
from streamer.engine.reviews.ranking import ReviewRanking
from streamer.engine.state import State
from streamer.engine.status import Sizes, Status, sizes_of, status_of
from streamer.engine.upkeep import Upkeep
from streamer.engine.writes.changes import facts_of_changes
from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import Stamp, live_stamps
from streamer.errors import StreamerError
from streamer.events import Event, Method, Query, ReviewMethod
from streamer.events.answers import (
    AnswerLimit,
    Found,
    ItemRecord,
    Listed,
    Mention,
    Neighbors,
    Prediction,
    Profile,
    Recommendation,
    Recommendations,
    Related,
    Review,
    Reviews,
    TextScore,
    Trending,
    dated_list,
)
from streamer.events.changes import RowChange
from streamer.events.fields import MAX_K
from streamer.rank.training.fitting import RankerTraining
from streamer.reviews import Doc2VecEncoder, Encoder
from streamer.steps import Steps, complete, resumable
from streamer.store.facts import Fact, ScorerFact
from streamer.store.store import Change
from streamer.text import Training
from streamer.text.neural import all_cores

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
        self._state = state = State(Path(data), log=log, read_only=read_only)
        self._lock = threading.RLock()
        self.folder = Path(data)
        self.scorers, self.untimed_deletions = state.scorers, state.untimed
        self.converter = LearnedConverter(state.store, state.scorers)
        self.ranker = LearnedRanker(state.store, state.scorers)
        self.log, self.neighbor_table = LogState(state.store), NeighborTable(state.store.tables, state.index)
        self.upkeep = Upkeep(state.ratings, state.purge, self.neighbor_table)
        self._label, self.readings = Labels(state), Readings(state)
        self.item_search, self.links = ItemSearch(state, self._label), Links(state)
        try:
            self.item_search.open()
            self._reviews = ReviewRanking(self._state)
            self._reviews.use_encoder(encoder)
            for model in () if read_only or log else (self.converter, self.ranker):
                if (
                    model.versions.outdated and model.is_due()
                ):  # with Kafka, one worker's trainer does it for all
                    self.change_scorer(model.fit_here()[1])
        except BaseException:
            self.close(purge=False)
            raise

    @property
    def _open(self) -> threading.RLock:
        """The lock, unless the engine is closed."""
        if self._state.closed:
            raise StreamerError("The engine is closed.")
        return self._lock

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, *, purge: bool = True) -> None:
        """Release the folder. `purge` first takes erased text out of its files."""
        with self._lock:
            with closing(self.item_search):
                self._state.close(purge=purge)
            if self._scratch:
                self._scratch.cleanup()

    def add(self, events: Iterable[Event], *, sync: bool = True) -> None:
        """Apply events as arriving now. They survive a crash, and with `sync` a power cut too."""
        events = arguments.events(events)
        with self._open:
            self.apply(self.prepare(events, live_stamps(len(events))))
            if sync:
                self.sync()

    def configure(
        self,
        *,
        converter: str | None = None,
        confidence: str | None = None,
        lexicon: str | Path | None = None,
        model: str | Path | None = None,
        budget: float | None = None,
        version: int | None = None,
        ranker_version: int | None = None,
    ) -> None:
        """Change the given parts of the stored scorer, or the converter's or the ranker's version."""
        version = arguments.an_optional_count("version", version)
        ranker_version = arguments.an_optional_count("ranker_version", ranker_version)
        facts = setting_facts(
            converter=arguments.an_optional_name("converter", converter),
            confidence=arguments.an_optional_name("confidence", confidence),
            model=model if isinstance(model, str) else arguments.an_optional_path("model", model),
            budget=arguments.an_optional_number("budget", budget),
            lexicon=lexicon if isinstance(lexicon, str) else arguments.an_optional_path("lexicon", lexicon),
        )
        with self._open:
            facts += self.converter.versions.choosing(version=version)
            self.change_scorer(facts + self.ranker.versions.choosing(version=ranker_version))

    def read_texts(self) -> None:
        """With the converter `neural`, have the transformer read the stored texts that the budget allows."""
        with self._open:
            for _ in self.readings.read_here(all_cores()):
                pass

    def train(self) -> Training:
        """Fit the converter to the stored posts that have text and stars, and adopt it if it is better."""
        with self._open:
            result, facts = self.converter.fit_here()
            self.change_scorer(facts)
        return result

    def train_ranker(self) -> RankerTraining:
        """Fit the ranker to the stored posts and check-ins, and adopt it if it is better on later ones."""
        with self._open:
            result, facts = self.ranker.fit_here()
            self.change_scorer(facts)
        return result

    def score(self, texts: Sequence[str]) -> list[TextScore]:
        """Each text as stars, confidence and features. Stores nothing."""
        texts = [arguments.a_text("text", text) for text in arguments.several("texts", texts)]
        return self.scorers.current.describe(texts)

    def mentions(self, texts: Sequence[str]) -> list[list[Mention]]:
        """The items that each text names, each rated by the words about it. Stores nothing."""
        texts = [arguments.a_text("text", text) for text in arguments.several("texts", texts)]
        with self._open:
            return self.links.mentions(texts, self.scorers.current.describe)

    def recommend(self, user: AnyId | None = None, query: Query = _USUAL, **options: Any) -> Recommendations:
        """A user's list, or a visitor's. `options` are the fields of Query, such as `k`, `history` and `candidates`."""
        user, query = arguments.an_optional_id("user", user), arguments.query(query, **options)
        with self._open:
            return complete(self.recommend_in_steps(user, query, limited=False))

    def trending(self, k: int = 10, offset: int = 0, **filters: Any) -> Trending:
        """What is trending, and then what is popular. `filters` are those of a list, such as `category` and `near`."""
        query = arguments.list_options("trending", k, offset, filters)
        with self._open:
            return {"items": self._list("", query)}

    def _list(self, user: str, query: Query) -> list[Recommendation]:
        weights = self.scorers.ranker_weights
        return rank.recommend(self._state.index, user, query, weights, self._label.of)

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
            return rank.predict(self._state.index, users, items, query.method, query.tie_weight)

    def neighbors(
        self, user: AnyId, method: Method = "default", tie_weight: float | None = None
    ) -> Neighbors:
        user, query = (
            arguments.an_id("user", user),
            arguments.query(_USUAL, method=method, tie_weight=tie_weight),
        )
        with self._open:
            found = rank.neighbors(self._state.index, user, query.method, query.tie_weight)
        return {"user": user, "method": query.method, "neighbors": found}

    def reviews(
        self,
        item: AnyId,
        reader: AnyId | None = None,
        k: int = 10,
        method: ReviewMethod = "default",
        offset: int = 0,
    ) -> Reviews:
        """A page of an item's reviews, best for the reader first."""
        item, offset = arguments.an_id("item", item), arguments.a_count("offset", offset)
        with self._open:
            page = self._reviews.rank(item, *_reader_and_k(reader, k), method, offset)
            return {"item": item, "total": self._reviews.total(item), "reviews": page}

    def similar(
        self,
        item: AnyId,
        reader: AnyId | None = None,
        k: int = 10,
        method: SimilarMethod = "default",
        offset: int = 0,
        **filters: Any,
    ) -> Related:
        """Items like this one; with a reader, weighted by that reader's trust in reviewers."""
        item, reader = arguments.an_id("item", item), arguments.an_optional_id("reader", reader)
        query = arguments.list_options("similar", k, offset, filters)
        with self._open:
            return {
                "item": item,
                "items": self._label(self._reviews.similar(item, reader, method, query, self._label.of)),
            }

    def item(self, item: AnyId) -> ItemRecord | None:
        """An item's description, counts and stars, or None if nothing is stored of it."""
        item, state = arguments.an_id("item", item), self._state
        with self._open:
            return record_of(state, item, self._reviews.total(item)) if is_stored(state, item) else None

    def search(self, q: str, k: int = 10) -> Found:
        """Items by the beginnings of words in their titles, aliases and ids, or with no title in their reviews."""
        q, k = arguments.a_search_text("q", q), arguments.a_search_size("k", k)
        with self._open:
            for _ in self.item_search.prepare(q, k):
                pass
            return self.item_search.find(q, k)

    def explain(self, user: AnyId, item: AnyId, query: Query = _USUAL) -> rank.Explanation:
        """Why an item is, or is not, on a user's list. It names other users, so it is for operators."""
        user, item = arguments.an_id("user", user), arguments.an_id("item", item)
        with self._open:
            return rank.explain(
                self._state.index, user, item, arguments.query(query), self.scorers.ranker_weights
            )

    def profile(self, user: AnyId, limit: int | None = MAX_K) -> Profile:
        """A user's weighted mean, and up to `limit` of the ratings that count, newest first."""
        user, limit = arguments.an_id("user", user), arguments.an_optional_count("limit", limit)
        with self._open:
            return profile_of(self._state.index, user, limit)

    def users(self) -> list[str]:
        """Everyone who has posted, checked in or interacted, in order of id."""
        with self._open:
            return sorted(self._state.index.users())

    def status(self) -> Status:
        with self._open:
            return status_of(self._state, self.readings.due)

    # For the service and the commands. These take no lock and check no arguments, as do the public attributes.

    def prepare(self, events: Sequence[Event], stamps: Sequence[Stamp], first: int = 0) -> list[Fact]:
        """Events as facts to apply. A post that names no item refuses them all; they count from `first`."""
        return self.resolve_deletions(all_named(self.links.link(facts_of(events, stamps)), events, first))

    def facts_of_changes(self, changes: Sequence[RowChange], stamps: Sequence[Stamp]) -> list[Fact]:
        """In place of `facts_of`, for changes to a database's rows. Those before them must have been applied.

        An update is linked here, to tell whether its row moved. The link step then drops what names nothing.
        """
        return facts_of_changes(changes, stamps, self._state.store, self._state.erasures, self.links.link)

    def resolve_deletions(self, facts: list[Fact], *, from_topic: bool = False) -> list[Fact]:
        """The step after linking on every way in."""
        return self._state.untimed.resolve(facts, from_topic)

    def apply(self, facts: Iterable[Fact], offset: int | None = None) -> Change:
        """Store facts, with the log offset that follows them, and let reads see them."""
        return self._state.apply(facts, offset)

    def erase_in_steps(self, facts: Iterable[Fact]) -> Iterator[None]:
        """Short steps that make applying the large deletions among `facts` quick."""
        return self._state.erase_in_steps(facts)

    def recommend_in_steps(
        self, user: str | None, query: Query, *, limited: bool = True, public: bool = False
    ) -> Steps[Recommendations]:
        """`limited` refuses reviews past 16 MB. `public` is for a caller who may not learn the user's neighbours."""
        items = yield from resumable(partial(self._list, user or "", query))
        for entry in items if public else ():
            entry["because"]["friends"] = 0
        if query.reviews:
            limit = AnswerLimit("ask for fewer items or reviews") if limited else None
            for entry in items:
                yield
                entry["reviews"] = yield from self._reviews.rank_in_steps(
                    entry["item"], user, query.reviews, "default", 0, limit, public
                )
        return dated_list(user, query.method, items)

    def reviews_in_steps(
        self, item: str, reader: str | None, k: int, method: ReviewMethod, offset: int, *, public: bool
    ) -> Steps[Reviews]:
        """Likewise, and always limited."""
        limit = AnswerLimit("ask for fewer reviews")
        total = yield from resumable(partial(self._reviews.total, item))
        page = yield from self._reviews.rank_in_steps(item, reader, k, method, offset, limit, public)
        return {"item": item, "total": total, "reviews": page}

    def sync(self) -> None:
        """Make what is stored survive a power cut. Safe on another thread."""
        self._state.store.tables.sync()

    def subscribe(self, listener: Callable[[Change], None]) -> None:
        self._state.listeners.append(listener)

    def change_scorer(self, parts: Iterable[ScorerFact]) -> None:
        """Store those that say something new, and score every text that is out of date."""
        self.apply(self.scorers.superseding(parts))
        self.finish_rescoring()

    def finish_rescoring(self) -> None:
        self._state.finish_rescoring()

    def note_ignored(self, names: set[str]) -> None:
        self._state.note_ignored(names)

    def is_hidden(self, item: str) -> bool:
        return self._state.index.is_hidden(item)

    def has_user(self, user: str) -> bool:
        return self._state.index.has_user(user)

    def is_erasing(self, user: str) -> bool:
        """Whether the user's deletion is begun and not yet stored."""
        return self._state.store.unfinished.erases(user)

    def history(self, user: str, k: int, offset: int) -> tuple[int, list[PastItem]]:
        """On how many items a user has feedback, and a page of them: the newest first, rejected ones last."""
        return history_of(self._state.index, user, k, offset)

    def item_summary(self, item: str) -> ItemRecord | None:
        """As `item`, but `reviews` is None, as counting them reads every reviewer's posts."""
        return record_of(self._state, item, None) if is_stored(self._state, item) else None

    def best_review(self, item: str) -> Steps[list[Review]]:
        return self._reviews.rank_in_steps(item, None, 1, "default")

    def labels(self, items: Iterable[str]) -> list[Listed]:
        return self._label([Listed(item=item) for item in items])

    def users_by_activity(self) -> Steps[np.ndarray]:
        """Short steps that return a number for each user, the recently active first. `user_id` names them."""
        return by_activity(self._state.index)

    def user_id(self, number: int) -> str:
        return self._state.index.user_ids[number]

    def busiest(self, k: int) -> tuple[list[str], list[str]]:
        """Some users, and some items."""
        index = self._state.index
        return busiest(index.user_map, k), busiest(index.item_map, k)

    def draft(self, user: str, query: Query) -> Draft:
        return draft_of(self._state, self._label, user, query)

    def sizes(self) -> Sizes:
        return sizes_of(self._state)

    def train_encoder(self, seed: int = 0) -> dict[str, Any]:
        """Fit Doc2Vec to the stored reviews, and save it in the folder."""
        return train_doc2vec(self._state, seed)

    def trained_encoder(self) -> Doc2VecEncoder:
        return load_doc2vec(self._state)

    def use_encoder(self, encoder: Encoder) -> None:
        self._reviews.ranker.use(encoder)

    def authorship(self, texts: Sequence[str], authors: Sequence[str]) -> np.ndarray:
        """For each text, how much it reads like each of the authors."""
        return self._reviews.ranker.authors.authorship(texts, authors)


def _reader_and_k(reader: AnyId | None, k: int) -> tuple[str | None, int]:
    return arguments.an_optional_id("reader", reader), arguments.a_count("k", k)
