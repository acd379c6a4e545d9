"""Posting lists: many sorted lists in one array, the pool.

A list is known by its root, the place of a *run*: a header followed by entries in rising order. A short
list is one run. A long one is a directory, a run whose entries each point to a run of at most `BLOCK`
and hold its lower bound. So a write moves at most one block, wherever it lands, and a read never sorts.
Of two entries with one key, the greater is the one whose `other` has the earlier id.
"""

import numpy as np

from streamer.index.compiling import Row, Rows, hot, inner, int64, leaf, prefetch
from streamer.index.ids import IdBytes, precedes, reserve

ENTRY = np.dtype([("key", "i8"), ("other", "i4"), ("value", "u4")], align=True)
"""In a header, `key` is the run's capacity, `other` its size, and `value` says whether it is a directory."""

EMPTY = 0
BLOCK = 127

# The pool's own bookkeeping: its used length, then the first free run of each power of two.
_USED = 1
_FREE = 2


def new_pool() -> np.ndarray:
    pool = np.zeros(_FREE + 32, ENTRY)
    pool["key"][_USED] = len(pool)
    make_room(pool)
    return pool


def make_room(pool: np.ndarray) -> None:
    """Make `has_room` true."""
    used = int(pool["key"][_USED])
    reserve(pool, used + used // 32 + 40 * BLOCK)


@leaf
def has_room(pool: Rows) -> bool:
    """Whether one insert into each of 36 lists is sure to fit: each may split a block and double a directory."""
    used = pool[_USED].key
    return used + used // 32 + 40 * BLOCK <= len(pool)


@leaf
def _free_list(capacity: int) -> int:
    free = _FREE
    while capacity > 1:
        capacity >>= 1
        free += 1
    return free


@leaf
def _allocate(pool: Rows, capacity: int) -> int:
    free = pool[_free_list(capacity)]
    run = free.key
    if run == EMPTY:
        run = pool[_USED].key
        pool[_USED].key += capacity + 1
    else:
        free.key = pool[run].key
    pool[run].key, pool[run].other, pool[run].value = capacity, 0, 0
    return run


@leaf
def _release(pool: Rows, run: int) -> None:
    if run != EMPTY:
        free = pool[_free_list(pool[run].key)]
        pool[run].key, free.key = free.key, run


@leaf
def _rank(pool: Rows, id_bytes: IdBytes, run: int, key: int, other: int) -> int:
    """How many entries of a run are no greater than this one. A directory's first bound counts as lowest."""
    low, high = int64(pool[run].value), int64(pool[run].other)
    if pool[run + high].key < key:
        return high
    while low < high:
        middle = (low + high) >> 1
        found = pool[run + 1 + middle]
        if found.key < key or (found.key == key and not precedes(id_bytes, int64(found.other), other)):
            low = middle + 1
        else:
            high = middle
    return low


@leaf
def _move_tail(pool: Rows, run: int, kept: int, target: int) -> None:
    moved = pool[run].other - kept
    for step in range(1, moved + 1):
        pool[target + step] = pool[run + kept + step]
    pool[target].other, pool[target].value, pool[run].other = moved, pool[run].value, kept


@leaf
def _insert_at(pool: Rows, run: int, rank: int, key: int, other: int, value: int) -> int:
    """Insert after `rank` entries. Returns the run, which moves when it is full."""
    size = pool[run].other
    if size == pool[run].key:
        larger = _allocate(pool, 2 * size + 1)
        if run != EMPTY:
            _move_tail(pool, run, int64(0), larger)
        _release(pool, run)
        run = larger
    for place in range(run + size, run + rank, -1):
        pool[np.uint64(place + 1)] = pool[np.uint64(place)]
    added = pool[run + rank + 1]
    added.key, added.other, added.value = key, other, value
    pool[run].other = size + 1
    return run


@leaf
def _remove_at(pool: Rows, run: int, rank: int) -> int:
    """Remove the entry at `rank`, counted from 1. Returns the run, or `EMPTY` if nothing is left of it."""
    for place in range(run + rank, run + pool[run].other):
        pool[np.uint64(place)] = pool[np.uint64(place + 1)]
    pool[run].other -= 1
    if pool[run].other:
        return run
    _release(pool, run)
    return EMPTY


@leaf
def _locate(pool: Rows, id_bytes: IdBytes, root: int, key: int, other: int) -> tuple[int, int, int]:
    """Where an entry belongs: its block's rank in the directory (0 without one), the block, its rank there."""
    branch, run = 0, root
    if pool[root].value:
        branch = _rank(pool, id_bytes, root, key, other)
        run = int64(pool[root + branch].value)
    return branch, run, _rank(pool, id_bytes, run, key, other)


@leaf
def insert(pool: Rows, id_bytes: IdBytes, root: int, key: int, other: int, value: int) -> int:
    """Add an entry, given `has_room`. Returns the new root."""
    branch, run, rank = _locate(pool, id_bytes, root, key, other)
    if pool[run].other < BLOCK:
        run = _insert_at(pool, run, rank, key, other, value)
        return root if branch else run
    if not branch:
        root, branch = _insert_at(pool, int64(EMPTY), branch, key, other, run), 1
        pool[root].value = 1
    # Entries that arrive in order leave full blocks behind them.
    kept = BLOCK if rank == BLOCK and branch == pool[root].other else BLOCK // 2
    upper = _allocate(pool, int64(BLOCK))
    _move_tail(pool, run, kept, upper)
    if rank < kept:
        _insert_at(pool, run, rank, key, other, value)
    else:
        _insert_at(pool, upper, rank - kept, key, other, value)
    return _insert_at(pool, root, branch, pool[upper + 1].key, int64(pool[upper + 1].other), upper)


@leaf
def remove(pool: Rows, id_bytes: IdBytes, root: int, key: int, other: int) -> int:
    """Take out an entry that the list holds. Returns the new root."""
    branch, run, rank = _locate(pool, id_bytes, root, key, other)
    run = _remove_at(pool, run, rank)
    if not branch:
        return run
    return _remove_at(pool, root, branch) if run == EMPTY else root


@leaf
def move(pool: Rows, id_bytes: IdBytes, root: int, item: int, old: int, new: int) -> int:
    """Change an item's key in a list, where 0 means that it is not listed. Returns the new root."""
    if old != new and old:
        root = remove(pool, id_bytes, root, old, item)
    if old != new and new:
        root = insert(pool, id_bytes, root, new, item, int64(0))
    return root


@leaf
def contains(pool: Rows, id_bytes: IdBytes, root: int, key: int, other: int) -> bool:
    _, run, rank = _locate(pool, id_bytes, root, key, other)
    return rank > 0 and pool[run + rank].other == other


@hot
def count_blocks(pool: Rows, root: int) -> int:
    return pool[root].other if pool[root].value else 1


@hot
def block_places(pool: Rows, root: int, block: int) -> range:
    """The places of one block's entries, greatest first. Block 0 holds the greatest of all."""
    run = int64(pool[root + pool[root].other - block].value) if pool[root].value else root
    return range(run + pool[run].other, run, -1)


@leaf
def top_key(pool: Rows, root: int) -> int:
    for place in block_places(pool, root, int64(0)):
        return pool[place].key
    return 0


@leaf
def least_key(pool: Rows, root: int) -> int:
    """Of a list that is not empty."""
    return pool[(int64(pool[root + 1].value) if pool[root].value else root) + 1].key


@hot
def prefetch_newest(pool: Rows, owner: Row, limit: int) -> None:
    """Start loading a user's or an item's first list: its header, and if it is one run its greatest `limit`."""
    root, size = int64(owner.root), int64(owner.size - owner.browsed)
    prefetch(pool, root)
    if size <= BLOCK:
        for place in range(root + size, root + max(size - limit, 0), -4):
            prefetch(pool, place)


@hot
def copy_greatest(pool: Rows, root: int, out: Rows) -> int:
    """Fill `out` from its start with as many entries as fit, greatest first. Returns how many."""
    count = 0
    for block in range(count_blocks(pool, root)):
        for place in block_places(pool, root, block):
            if count == len(out):
                return count
            out[np.uint64(count)] = pool[np.uint64(place)]
            count += 1
    return count


@inner
def greatest(pool: Rows, root: int, limit: int) -> Rows:
    """Up to `limit` entries, greatest first."""
    out = np.empty(limit, ENTRY)
    return out[: copy_greatest(pool, root, out)]


@hot
def count_newest(owner: Row, depth: int) -> int:
    """How many postings `copy_newest` gives."""
    chosen = min(int64(owner.size - owner.browsed), depth)
    return chosen + min(int64(owner.browsed), max(depth - chosen, depth // 2))


@hot
def copy_newest(pool: Rows, owner: Row, depth: int, out: Rows) -> int:
    """A user's or an item's newest `depth` ratings and visits, then at least half as much browsing."""
    count = copy_greatest(pool, int64(owner.root), out[:depth])
    if owner.browsed:
        count += copy_greatest(pool, int64(owner.browsed_root), out[count : count_newest(owner, depth)])
    return count


@leaf
def sort_newest_first(entries: Rows) -> None:
    """Quick for what `copy_newest` gives, which is nearly in order."""
    for end in range(1, len(entries)):
        place, key, other, value = end, entries[end].key, entries[end].other, entries[end].value
        while place and entries[place - 1].key < key:
            entries[place] = entries[place - 1]
            place -= 1
        entries[place].key, entries[place].other, entries[place].value = key, other, value


@hot
def _count_up_to(pool: Rows, run: int, key: int) -> int:
    """A directory's first bound counts as lowest."""
    low, size = run + pool[run].value, int64(pool[run].other - pool[run].value)
    while size > 1:
        half = size >> 1
        low += half * (pool[np.uint64(low + half)].key <= key)
        size -= half
    return low - run + (size > 0 and pool[np.uint64(low + 1)].key <= key)


@hot
def copy_around(pool: Rows, root: int, key: int, reach: int, out: Rows) -> tuple[int, int]:
    """The `reach` + 1 entries from `key` downwards, then the `reach` above it. Returns where each part ends."""
    blocks = int64(pool[root].other) if pool[root].value else 0
    middle = _count_up_to(pool, root, key) if blocks else 0
    start = int64(pool[root + middle].value) if blocks else root
    rank, count, below = _count_up_to(pool, start, key), 0, 0
    for step in -1, 1:
        branch, run, at, end = middle, start, rank + (step > 0), count + reach + (step < 0)
        below = count
        while count < end:
            if 0 < at <= pool[run].other:
                out[np.uint64(count)] = pool[np.uint64(run + at)]
                count, at = count + 1, at + step
            elif 0 < branch + step <= blocks:
                branch += step
                run = int64(pool[root + branch].value)
                at = 1 if step > 0 else int64(pool[run].other)
            else:
                break
    return below, count
