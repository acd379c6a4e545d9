"""Background work on the event loop: starting it, pacing it, and stopping everything if it fails."""

import asyncio
import logging
from collections.abc import Coroutine, Iterable
from time import monotonic, perf_counter
from typing import Any

from streamer.errors import StreamerError

log = logging.getLogger("streamer")

_CLEAN_UP_SECONDS = 3


class Tasks:
    """`changed_at` is when the state last changed. A Kafka worker overrides the two properties."""

    def __init__(self) -> None:
        self.ready = False
        self.changed_at = monotonic()
        self.stopping = asyncio.Event()
        self.training = asyncio.Lock()
        """Held during a fit, so that only one model takes a core and memory at a time."""
        self.failure: BaseException | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def backlog(self) -> bool:
        """Whether input is waiting, so that background work should hold back."""
        return False

    @property
    def leads(self) -> bool:
        """Whether this is the one worker that trains the models."""
        return True

    async def stop(self) -> None:
        """Cancels again and again, since a library may swallow a cancellation, as `asyncio.wait_for` can."""
        self.ready = False
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks, timeout=_CLEAN_UP_SECONDS)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run `work` until it ends or the service stops. If it raises, the process ends."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        return task

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        """Stop, since going on could lose or skip something. A restart carries on from what is stored."""
        if self.failure is None:
            self.failure = error
            log.error("Stopping: %s", error, exc_info=None if isinstance(error, StreamerError) else error)
        self.ready = False
        self.stopping.set()

    async def pace(self, steps: Iterable[object], share: float) -> None:
        """Run short steps, resting so that they take `share` of the time, or a tenth under a backlog."""
        started = perf_counter()
        for _ in steps:
            spent = perf_counter() - started
            await asyncio.sleep(spent / (min(share, 0.1) if self.backlog else share) - spent)
            if self.failure:  # memory may no longer match the disk
                raise asyncio.CancelledError
            started = perf_counter()
