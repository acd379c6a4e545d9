"""Trains a learned model while the service runs. The fit itself is another process, at low priority."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import closing
from multiprocessing.connection import Connection
from time import monotonic
from typing import Generic

from streamer.engine.models.learned import LearnedModel, Result
from streamer.errors import StreamerError
from streamer.service.jobs import Job
from streamer.service.metrics import Metrics
from streamer.service.tasks import Tasks
from streamer.store.facts import ScorerFact

log = logging.getLogger("streamer")

_QUIET_SECONDS = 2.0
_LONGEST_WAIT_SECONDS = 60.0
_RETRY_SECONDS = 300.0


class Trainer(Generic[Result]):
    """`adopt` stores the facts that a training ends in."""

    def __init__(
        self,
        model: LearnedModel[Result],
        tasks: Tasks,
        metrics: Metrics,
        adopt: Callable[[list[ScorerFact]], Awaitable[None]],
    ) -> None:
        self._model, self._tasks, self._adopt = model, tasks, adopt
        self._one_at_a_time = tasks.training
        self._outcomes = metrics.trainings[model.versions.model]

    def _due(self) -> bool:
        return self._tasks.leads and self._model.is_due()

    async def run(self) -> None:
        """Train when it is due. Waiting for quiet lets a backfill be learnt once, and whole."""
        not_due_at = monotonic()
        while True:
            await asyncio.sleep(0.25)
            is_quiet = monotonic() - self._tasks.changed_at > _QUIET_SECONDS and not self._tasks.backlog
            if not self._due():
                not_due_at = monotonic()
            elif not self._one_at_a_time.locked() and (
                is_quiet or monotonic() - not_due_at > _LONGEST_WAIT_SECONDS
            ):
                try:
                    await self.train(asked=False)
                except StreamerError as error:
                    log.warning("%s The %s stays as it is.", error, self._model.versions.model)
                    self._outcomes.labels("failed").inc()
                    await asyncio.sleep(_RETRY_SECONDS)

    async def train(self, *, asked: bool = True) -> Result:
        versions = self._model.versions
        async with self._one_at_a_time:
            challenged, (examples, steps) = versions.weights, self._model.gather()
            await self._tasks.pace(steps, share=0.5)
            try:
                with closing(Job(f"fits the {versions.model}", _fit)) as job:
                    result: Result = await asyncio.to_thread(job.ask, examples)
            except Exception as error:  # whatever it was, the service goes on
                raise StreamerError(f"Training failed: {str(error) or repr(error)}") from error
            # Meanwhile an operator may have turned training off, or another worker may have done it.
            if asked or (self._due() and versions.weights == challenged):
                await self._adopt(self._model.facts_after(examples, result))
                outcome = "adopted" if result.model else "rejected"
                self._outcomes.labels(outcome).inc()
                log.info("Trained the %s on %d examples: %s.", versions.model, examples.stored, outcome)
            return result


def _fit(pipe: Connection) -> None:
    os.nice(3)
    pipe.send(pipe.recv().fit())
