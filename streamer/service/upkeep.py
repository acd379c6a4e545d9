"""The service's chores: scoring texts again, saving derived tables, indexing for search, and purging erased text."""

import asyncio
from time import monotonic

from streamer.engine.items.search import ItemSearch
from streamer.engine.upkeep import Upkeep
from streamer.service.tasks import Tasks

_TICK_SECONDS = 0.25
_QUIET_SECONDS = 5.0
_SAVE_SECONDS = 60.0
_SAVE_SECONDS_IN_BACKLOG = 600.0
_PURGE_REST = 9
"""A purge rests nine times as long as it ran, so it takes at most a tenth of the time."""


async def keep_rescoring(upkeep: Upkeep, tasks: Tasks) -> None:
    while True:
        await tasks.pace(upkeep.rescore(), share=0.5)
        await asyncio.sleep(_TICK_SECONDS)


async def keep_searchable(search: ItemSearch, tasks: Tasks) -> None:
    while True:
        await tasks.pace(search.catch_up(), share=0.25)
        await asyncio.sleep(_TICK_SECONDS)


async def keep_saving(upkeep: Upkeep, tasks: Tasks) -> None:
    purge = upkeep.purge
    saved_at = purge_at = monotonic()
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        if tasks.failure:
            return
        span = purge.begin() if monotonic() >= purge_at else None
        quiet = monotonic() - tasks.changed_at > _QUIET_SECONDS
        overdue = monotonic() - saved_at > (_SAVE_SECONDS_IN_BACKLOG if tasks.backlog else _SAVE_SECONDS)
        # Saving comes before a purge, as the `users` table still holds the erased ratings.
        if upkeep.needs_saving and (span or quiet or overdue):
            await tasks.pace(upkeep.save(), share=0.5 if quiet else 0.1)
            saved_at = monotonic()
        if span:
            await tasks.pace(upkeep.forget_erased(), share=0.5)
            started = monotonic()
            await asyncio.to_thread(purge.run, span)
            purge.finish()
            purge_at = monotonic() + max(_QUIET_SECONDS, _PURGE_REST * (monotonic() - started))
