import asyncio
from contextlib import suppress

from streamer.service.tasks import Tasks


def test_stopping_ends_a_task_that_swallows_a_cancellation(monkeypatch):
    monkeypatch.setattr("streamer.service.tasks._CLEAN_UP_SECONDS", 0.01)

    async def work():
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(60)
        await asyncio.sleep(60)

    async def run():
        task = (tasks := Tasks()).spawn(work())
        await asyncio.sleep(0)
        await tasks.stop()
        return task.cancelled(), tasks.failure

    assert asyncio.run(run()) == (True, None)
