"""The service with no broker. The Kafka worker extends it.

Everything runs on the event loop's thread, in slices of a few milliseconds, so that requests are answered in between.
"""

import asyncio
from bisect import bisect
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from itertools import accumulate, repeat
from time import monotonic, perf_counter

from streamer.engine import Change, Engine
from streamer.engine.writes.stamps import Stamp, live_stamps
from streamer.errors import StreamerError
from streamer.events import Event
from streamer.events.models import lacks_item
from streamer.service.garbage import keep_collecting
from streamer.service.metrics import Metrics
from streamer.service.neural import NeuralReading
from streamer.service.recent import Recent
from streamer.service.tasks import Tasks
from streamer.service.trainer import Trainer
from streamer.service.upkeep import keep_rescoring, keep_saving, keep_searchable
from streamer.steps import Result, Steps, resumable, run_slice
from streamer.store.facts import DeletionFact, Fact, ItemFact, PostFact, ScorerFact, VoteFact

_SLICE_RECORDS = 200
_RECORD_CHARS = 2_000
_TURNS_OF_A_REQUEST = 5
"""The event loop's turns in which a connection is accepted, read and answered."""


def _weight(record: Event | Fact) -> int:
    """As how many usual records it counts. Erasing a user or an item takes a slice."""
    if type(record) is DeletionFact and not record.row:
        return 2 if record.post and record.item else 10 if record.post else _SLICE_RECORDS
    if type(record) in (VoteFact, ItemFact):  # one looks its post up, and the other enters the search index
        return 4
    return 1 + len(getattr(record, "text", None) or "") // _RECORD_CHARS


class UnavailableError(StreamerError):
    """The service cannot do this now; trying again later may work."""


class Service(Tasks):
    def __init__(
        self, engine: Engine, settings: Iterable[ScorerFact] = (), neural_cores: int | None = None
    ) -> None:
        """`settings` are the parts of the scorer to change on starting."""
        super().__init__()
        self.engine = engine
        self.metrics = Metrics(engine)
        self.recent = Recent(self.metrics)
        self.converter_trainer = Trainer(engine.converter, self, self.metrics, self.configure)
        self.ranker_trainer = Trainer(engine.ranker, self, self.metrics, self.configure)
        self.neural = NeuralReading(engine, self, self.deliver, neural_cores)
        self._settings = list(settings)
        self._next_sync: asyncio.Task[None] | None = None
        self._syncing, self._long_work = asyncio.Lock(), asyncio.Lock()
        engine.subscribe(self._on_change)
        self.metrics.ready.set_function(lambda: self.ready)
        self.metrics.neural_reading.set_function(lambda: self.neural.running)
        self.metrics.training.set_function(self.training.locked)

    # What the Kafka worker overrides

    def stalled(self) -> str | None:
        """Why the process should be restarted, if it should."""
        return None

    async def deliver(self, facts: Sequence[Fact]) -> None:
        """Make facts durable, and let this worker's reads see them."""
        await self.apply(facts)
        self._next_sync = self._next_sync or self.spawn(self._sync())
        await asyncio.shield(self._next_sync)

    async def start(self) -> None:
        await self.configure(self._settings)
        self.spawn(keep_collecting())
        self.spawn(keep_rescoring(self.engine.upkeep, self))
        self.spawn(keep_searchable(self.engine.item_search, self))
        self.spawn(keep_saving(self.engine.upkeep, self))
        self.spawn(self.converter_trainer.run())
        self.spawn(self.ranker_trainer.run())
        self.spawn(self.neural.run())
        self.ready = True

    # Long work

    async def give_way(self) -> None:
        """Between two slices of long work. Long jobs take turns, so a request waits for only one of them."""
        async with self._long_work:
            for _ in range(_TURNS_OF_A_REQUEST):
                await asyncio.sleep(0)

    async def finish(self, steps: Steps[Result] | Iterator[None]) -> Result:
        """Run steps in slices, and give their result. Short work ends in the first, with no pause."""
        try:
            while True:
                run_slice(steps)
                await self.give_way()
        except StopIteration as done:
            return done.value

    async def read(self, query: Callable[[], Result]) -> Result:
        """The answer to any query of the engine's, in slices if it is long."""
        return await self.finish(resumable(query))

    # Writing

    @property
    def slice_size(self) -> int:
        """How many records make a few milliseconds of work. A backlog gets longer turns."""
        return self.engine.scorers.per_slice(_SLICE_RECORDS * (3 if self.backlog else 1))

    async def slices(self, count: int) -> AsyncIterator[slice]:
        """Cut `count` records into slices, letting requests through between one and the next."""
        async for part in self._weighed(repeat(1, count)):
            yield part

    def slices_of(self, records: Sequence[Event | Fact]) -> AsyncIterator[slice]:
        return self._weighed(map(_weight, records))

    async def _weighed(self, weights: Iterable[int]) -> AsyncIterator[slice]:
        """Likewise, with each record as so many usual ones. With none, there is no slice."""
        ends, start = [0, *accumulate(weights)], 0
        while start < len(ends) - 1:
            if start:
                await self.give_way()
            stop = max(bisect(ends, ends[start] + self.slice_size) - 1, start + 1)
            yield slice(start, stop)
            start = stop

    async def load_linker(self) -> None:
        """Before the first post with no item. Requests are answered meanwhile."""
        if not self.engine.links.loaded:
            await asyncio.to_thread(self.engine.links.new_linker)
            await self.finish(self.engine.links.load_in_steps())

    def _score(self, events: Sequence[Event], stamps: Sequence[Stamp], first: int) -> list[Fact]:
        started = perf_counter()
        facts = self.engine.prepare(events, stamps, first)
        if posts := [fact for fact in facts if type(fact) is PostFact]:
            self.engine.scorers.score(posts)
            self.metrics.count_scoring(len(posts), (perf_counter() - started) / len(events))
        return facts

    async def submit(self, events: Sequence[Event]) -> list[Fact]:
        """Take events that arrive now. Returns once they are durable and this worker's reads see them."""
        stamps = live_stamps(len(events))
        if any(map(lacks_item, events)):
            await self.load_linker()
        facts: list[Fact] = []
        async for part in self.slices_of(events):
            facts += self._score(events[part], stamps[part], part.start)
        await self.deliver(facts)
        for model, count in Counter(map(type, events)).items():
            self.metrics.events.labels(model.__name__.lower(), "accepted").inc(count)
        return facts

    async def configure(self, settings: Iterable[ScorerFact]) -> None:
        if facts := self.engine.scorers.superseding(settings):
            await self.deliver(facts)

    async def apply(self, facts: Sequence[Fact], offset: int | None = None) -> None:
        """`offset` is that of the log after the last fact."""
        try:
            await self.finish(self.engine.erase_in_steps(facts))
            async for part in self._weighed(
                [*map(_weight, facts)] or [1]
            ):  # with no facts, the offset still moves
                self.engine.apply(facts[part], offset if part.stop >= len(facts) else None)
        except Exception as error:
            self.fail(error)
            raise

    async def _sync(self) -> None:
        """One sync of RocksDB's log serves all the writes that wait for it."""
        async with self._syncing:
            self._next_sync = None
            await asyncio.to_thread(self.engine.sync)

    def _on_change(self, change: Change) -> None:
        if change:
            self.changed_at = monotonic()
        self.metrics.count_change(change, live=self.ready)
