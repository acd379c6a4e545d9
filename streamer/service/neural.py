"""Has the transformer read stored texts while the service runs. It reads in another process, at the lowest priority."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing
from multiprocessing.connection import Connection
from time import monotonic

from streamer.engine import Change, Engine
from streamer.errors import StreamerError
from streamer.service.jobs import Job, JobKilledError
from streamer.service.tasks import Tasks
from streamer.store.facts import Fact, PostFact
from streamer.text.neural import MissingExtraError, all_cores, load_reader

log = logging.getLogger("streamer")

_TEXTS_PER_CORE = 8
_IDLE_SECONDS = 0.1
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 2, 300
_KILLED = "The transformer's process was killed, and will be started again."

Owns = Callable[[int], bool]
Share = Callable[[], Awaitable[Owns]]
"""Tells which hashes of posts are this reader's. The answer is the same object until that changes."""


@asynccontextmanager
async def all_posts() -> AsyncIterator[Share]:
    """The share of a reader that has no peers."""

    def owns(_: int) -> bool:
        return True

    async def share() -> Owns:
        return owns

    yield share


class NeuralReading:
    """`problem` says why this worker does not read, though it should."""

    def __init__(
        self,
        engine: Engine,
        tasks: Tasks,
        deliver: Callable[[Sequence[Fact]], Awaitable[None]],
        cores: int | None,
    ) -> None:
        self._engine, self._readings, self._tasks, self._deliver = engine, engine.readings, tasks, deliver
        self._cores = max(all_cores() // 2, 1) if cores is None else cores
        self.join: Callable[[], AbstractAsyncContextManager[Share]] = all_posts
        self.problem: str | None = None
        self.running = False
        self._repeated: list[PostFact] = []
        engine.subscribe(self._on_change)

    def _on_change(self, change: Change) -> None:
        if change.outdated and self.running:
            self._repeated += self._readings.repeated(change.outdated)

    async def run(self) -> None:
        wait = _FIRST_RETRY_SECONDS
        while self._cores:
            while not (model := self._engine.scorers.model):
                self.problem = None
                await asyncio.sleep(1)
            started = monotonic()
            try:
                await self._read_with(model)
            except StreamerError as error:
                problem = _KILLED if isinstance(error, JobKilledError) else str(error)
                if problem != self.problem:
                    log.warning("%s Meanwhile this worker uses the fast converter alone.", problem)
                self.problem = problem
                wait = _FIRST_RETRY_SECONDS if monotonic() - started > _LAST_RETRY_SECONDS else wait
                until = float("inf") if isinstance(error, MissingExtraError) else monotonic() + wait
                while monotonic() < until and self._engine.scorers.model == model:
                    await asyncio.sleep(1)
                wait = min(2 * wait, _LAST_RETRY_SECONDS)

    async def _read_with(self, model: str) -> None:
        with closing(Job(f"loads {model}", _serve)) as job:  # its end frees what a conversion took
            await asyncio.to_thread(job.ask, (model, self._cores))
        with closing(Job(f"reads texts with {model}", _serve)) as job:
            await asyncio.to_thread(job.ask, (model, self._cores))
            async with self.join() as share:
                log.info("Reading texts with %s.", model)
                self.problem, self.running = None, True
                scanning = self._tasks.spawn(self._keep_scanning())
                try:
                    await self._read(model, job, share)
                finally:
                    self.running = False
                    scanning.cancel()
                    self._readings.start(None)

    async def _keep_scanning(self) -> None:
        while True:
            await self._tasks.pace(self._readings.scan(), share=0.2)
            await asyncio.sleep(_IDLE_SECONDS)

    async def _read(self, model: str, job: Job, share: Share) -> None:
        readings, owned = self._readings, None
        while self._engine.scorers.model == model:
            if (owns := await share()) is not owned:
                readings.start(owned := owns)
            posts = readings.take(_TEXTS_PER_CORE * self._cores)
            texts = readings.unknown_texts(model, posts)
            verdicts = await asyncio.to_thread(job.ask, texts) if texts else {}
            # A post that came again put its first rating on the topic again, so its reading has to follow.
            repeated, self._repeated = readings.unchanged(self._repeated), []
            if facts := readings.facts(model, posts, verdicts) + repeated:
                await self._deliver(facts)
            await asyncio.sleep(0 if readings.waiting else _IDLE_SECONDS)


def _serve(pipe: Connection) -> None:
    os.nice(19)
    reader = load_reader(*pipe.recv())
    pipe.send(None)
    while True:
        pipe.send(reader.read(pipe.recv()))
