"""All users, the recently active first."""

import numpy as np

from streamer.index import Index, postings
from streamer.index.compiling import Rows, entry, int64
from streamer.index.feedback import day_of, stamp_of
from streamer.index.tables import Tables
from streamer.steps import Steps
from streamer.units import now

_USERS_PER_STEP = 10_000


@entry
def _last_days(tables: Tables, users: np.ndarray, days: np.ndarray) -> None:
    """The day of each one's newest rating, visit or browsing."""
    newest: Rows = np.empty(1, postings.ENTRY)
    for at, user in enumerate(users):
        for root in tables.users[user].root, tables.users[user].browsed_root:
            if postings.copy_greatest(tables.pool, int64(root), newest):
                days[at] = max(days[at], day_of(newest[0].key))


def are_stored(index: Index) -> np.ndarray:
    """`has_user` for each number."""
    rows = index.tables.users[: len(index.user_ids)]
    return (rows["size"] | rows["rejected"] | rows["contacts"]) != 0


def by_activity(index: Index) -> Steps[np.ndarray]:
    """Short steps that return the users' numbers. It goes by whole days, so the order is much the same each time."""
    users = np.flatnonzero(are_stored(index))
    days = np.zeros(len(users))
    for start in range(0, len(users), _USERS_PER_STEP):
        yield
        some = slice(start, start + _USERS_PER_STEP)
        _last_days(index.tables, users[some], days[some])
    yield
    today = np.ceil(day_of.py_func(stamp_of.py_func(now(), 0)))
    days_ago = (today - days).clip(0, 2**16 - 1).astype(np.uint16)  # 16 bits are sorted in linear time
    return users[days_ago.argsort(kind="stable")]
