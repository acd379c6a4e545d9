"""The `neighbors` table: each user's closest neighbours, and, read in reverse, whose lists a new rating touches."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from streamer.engine.pushing.activity import are_stored
from streamer.engine.pushing.drafts import Draft
from streamer.index import Index
from streamer.index.compiling import Rows, entry
from streamer.index.ids import UNKNOWN, reserve
from streamer.store.codec import pack, unpack
from streamer.store.tables import Tables

KEPT = 32
STATISTICS = np.dtype([("overlap", "<i4"), ("similarity", "<f4"), ("tie", "<f4"), ("closeness", "u1")])
"""`closeness` is the weight as a share of the heaviest neighbour's, or the tie if that is more, from 1 to 255."""

_CLOSEST = 255
_ROW = np.dtype([("users", "i4", KEPT), ("closeness", "u1", KEPT)])
"""What memory holds of a row. The closest come first, and a closeness of 0 ends it."""
_SAVED_AT_ONCE = _LOADED_PER_STEP = 50
_SEARCHED_PER_STEP = 20_000
_DROPPED_PER_STEP = 500


@entry
def _put(rows: Rows, touched: np.ndarray, user: int, others: Rows, is_author: bool, statistics: Rows) -> int:
    """Keep the closest of the `NEIGHBOR` rows. Returns how many, or -1 if the user's row says the same."""
    shares, greatest = np.empty(len(others)), 1e-30
    for at, other in enumerate(others):
        shares[at] = other.weight + other.tie_weight + other.follower_weight
        greatest = max(greatest, shares[at])
    for at, other in enumerate(others):
        shares[at] = max(shares[at] / greatest, other.tie * (other.tie_weight > 0))
    row, count, changed = rows[user], min(len(others), KEPT), False
    for place in range(KEPT):
        number = closeness = 0
        if place < count:
            at = int(shares.argmax())
            other, kept, closeness = others[at], statistics[place], max(int(shares[at] * _CLOSEST), 1)
            number, shares[at] = other.user, -1
            kept.overlap, kept.similarity, kept.tie = other.overlap, other.similarity, other.tie
            kept.closeness = closeness
            if is_author:  # the post may have just made its author a neighbour of theirs
                touched[number] = max(touched[number], closeness * other.overlap // (other.overlap + 1))
        changed |= row.users[place] != number or row.closeness[place] != closeness
        row.users[place], row.closeness[place] = number, closeness
    touched[user] = 0
    return count if changed else -1


@entry
def _find(rows: Rows, wanted: np.ndarray, found: np.ndarray) -> None:
    """Raise `found` to the closeness of each row's closest neighbour among the `wanted`."""
    for at, row in enumerate(rows):
        for place in range(KEPT):
            if wanted[row.users[place]]:
                found[at] = max(found[at], row.closeness[place])
                break


class NeighborTable:
    """A row is written when its user's list is ranked. Memory holds the rows by number, for searching them all."""

    def __init__(self, tables: Tables, index: Index) -> None:
        self._tables, self._index = tables, index
        self._rows = np.zeros(0, _ROW)
        self._touched = np.zeros(0, np.uint8)
        """For each user, the closeness of the closest neighbour who posted since their list was ranked."""
        self._queue = np.zeros(0, np.int64)
        self._statistics = np.zeros(KEPT, STATISTICS)
        self._unsaved: dict[int, bytes] = {}
        self._load_from: bytes | None = b""

    def _reserve(self) -> None:
        if (size := len(self._index.user_ids)) > len(self._rows):
            if not len(self._rows):  # quicker than growing, as the pages are cleared on first use
                self._rows = np.zeros(size, _ROW)
            reserve(self._rows, size)
            reserve(self._touched, len(self._rows))

    def put(self, draft: Draft, *, is_author: bool) -> None:
        """Keep its neighbours. They reach the disk with some others, or at the next `save`."""
        self._reserve()
        count = _put(self._rows, self._touched, draft.number, draft.neighbors, is_author, self._statistics)
        if count >= 0:
            self._unsaved[draft.number] = self._statistics[:count].tobytes()
            if len(self._unsaved) >= _SAVED_AT_ONCE:
                self.save()

    def save(self) -> None:
        if not self._unsaved:
            return
        ids, unsaved, self._unsaved = self._index.user_ids, self._unsaved, {}
        with self._tables.batch() as batch:
            for (number, statistics), users in zip(
                unsaved.items(), self._rows["users"][list(unsaved)].tolist(), strict=True
            ):
                if names := [ids[user] for user in users if user]:
                    batch.put("neighbors", [(ids[number].encode(), pack((names, statistics)))])
                else:
                    batch.delete("neighbors", [ids[number].encode()])

    def load(self) -> Iterator[None]:
        """Steps that read the rows of earlier runs, once."""
        while self._load_from is not None:
            self.save()
            page = list(islice(self._tables.scan("neighbors", start=self._load_from), _LOADED_PER_STEP))
            self._load_from = page[-1][0] + b"\0" if page else None
            for key, row in page:
                self._load_row(key, *unpack(row))
            yield

    def _load_row(self, key: bytes, names: list[str], statistics: bytes) -> None:
        numbers = self._index.user_map.find([key.decode(), *names])
        if numbers[0] == UNKNOWN:
            with self._tables.batch() as batch:
                batch.delete("neighbors", [key])
        else:
            self._reserve()
            row = self._rows[numbers[0]]
            row["users"][: len(names)] = numbers[1:]
            row["closeness"][: len(names)] = np.frombuffer(statistics, STATISTICS)["closeness"]

    def _search(self, wanted: np.ndarray, found: np.ndarray) -> Iterator[None]:
        for start in range(0, min(len(self._rows), len(found)), _SEARCHED_PER_STEP):
            reserve(wanted, len(self._index.user_ids))
            some = slice(start, min(start + _SEARCHED_PER_STEP, len(found)))
            _find(self._rows[some], wanted, found[some])
            yield

    def touch(self, authors: Iterable[str]) -> Iterator[None]:
        """Steps that queue the users who have any of these as a neighbour, among those queued before."""
        yield from self.load()
        posted = np.zeros(len(self._index.user_ids), bool)
        posted[self._index.user_map.find(list(authors))] = True
        posted[UNKNOWN] = False
        yield from self._search(posted, self._touched)
        users = np.flatnonzero(self._touched)
        self._queue = users[(~self._touched[users]).argsort(kind="stable")]

    @property
    def closest_posted(self) -> bool:
        """Whether the next in the queue waits for a post by their closest neighbour."""
        return bool(len(self._queue) and self._touched[self._queue[0]] == _CLOSEST)

    def next_touched(self) -> str | None:
        """Take from the queue the user whose neighbour is the closest."""
        while len(self._queue):
            number, self._queue = self._queue[0], self._queue[1:]
            if self._touched[number]:
                self._touched[number] = 0
                return self._index.user_ids[number]
        return None

    def forget_erased(self) -> Iterator[None]:
        """Steps that drop each row which names someone of whom nothing is stored, and queue its user."""
        yield from self.load()
        self.save()
        if not len(self._rows):
            return
        erased = ~are_stored(self._index)
        found = np.zeros(min(len(erased), len(self._rows)), np.uint8)
        yield from self._search(erased, found)
        users = np.flatnonzero(found | erased[: len(found)] * self._rows["closeness"][: len(found), 0])
        for start in range(0, len(users), _DROPPED_PER_STEP):
            some = users[start : start + _DROPPED_PER_STEP]
            self._rows[some], self._touched[some] = 0, _CLOSEST
            self._unsaved |= dict.fromkeys(some.tolist(), b"")
            self.save()
            yield
