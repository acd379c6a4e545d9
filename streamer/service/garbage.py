"""Collects Python's cyclic garbage in short pauses.

By itself, Python collects when allocations outnumber frees. A full cache frees as much as it allocates, so all
of it would stay young, and then be walked in one pause of a tenth of a second.
"""

import asyncio
import gc
import sys

_TICK_SECONDS = 0.25
_TICKS_BETWEEN_FULL = 14_400
_NEVER = 2**30


async def keep_collecting() -> None:
    """Young objects are walked often. All are walked at most once an hour, if their number has grown by half."""
    thresholds, blocks = gc.get_threshold(), sys.getallocatedblocks()
    gc.set_threshold(*thresholds[:2], _NEVER)
    try:
        while True:
            for _ in range(_TICKS_BETWEEN_FULL):
                await asyncio.sleep(_TICK_SECONDS)
                gc.collect(1)
            if sys.getallocatedblocks() > 1.5 * blocks:
                gc.collect()
                blocks = sys.getallocatedblocks()
    finally:
        gc.set_threshold(*thresholds)
