"""Keeps the index's feedbacks equal to the stored posts: on a change, on a restart, and under a new scorer.

The `users` table holds each user's weighted sums and feedbacks, and is written in bulk. The `stale` table lists
who has changed since, in the same write as the change. A restart loads the first and redoes the second.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import numpy as np

from streamer.engine.models.scorers import Scorers
from streamer.engine.writes.feedback import fold_all, put_feedbacks, update_feedbacks
from streamer.index import FEEDBACK, Index
from streamer.store.codec import pack, unpack
from streamer.store.facts import PostFact
from streamer.store.store import Change, Store, post_id_keys
from streamer.store.tables import DERIVED, Batch

LAYOUT = 4
"""Raise this when FEEDBACK, the rule that folds posts, or a derived table changes: they are then rebuilt."""

_LOAD_USERS, _LOAD_POSTS = 2_000, 5_000
_SLICE_POSTS = 200
_SLICE_USERS, _SLICE_FEEDBACKS = 200, 2_000


def _serial(number: int) -> bytes:
    return number.to_bytes(8, "big")


class Ratings:
    def __init__(self, store: Store, index: Index, scorers: Scorers) -> None:
        self._store = store
        self._index = index
        self._scorers = scorers
        self.unsaved: set[str] = set()
        """Users whose row in `users` is out of date."""
        self.rescored = 0
        """How many slices have been scored again. Each moves feedbacks without a change to the facts."""
        self._entries = 0
        self._rescore_from: bytes | None = None
        self._saved_basis = store.tables.noted("derived")

    @property
    def needs_saving(self) -> bool:
        return bool(self.unsaved) or (self._saved_basis is None and not self.rescoring)

    @property
    def rescoring(self) -> bool:
        return self._rescore_from is not None

    def _basis(self) -> list[object]:
        """What the derived tables were computed under."""
        return [LAYOUT, self._scorers.current.fingerprint]

    def _note_basis(self, batch: Batch, basis: list[object] | None) -> None:
        batch.note("derived", basis)
        self._saved_basis = basis

    def posts(self, *leading: str) -> list[PostFact]:
        """The stored posts of a user, or of a user on an item, with current scores."""
        posts = list(self._store.facts("posts", *leading))
        self._scorers.score(posts)
        return posts

    def load(self) -> None:
        tables = self._store.tables
        if self._saved_basis != self._basis():
            self._rebuild()
            return
        for key, users in tables.scan("stale"):
            self._entries = int.from_bytes(key, "big")
            self.unsaved.update(unpack(users))
        self._load_rows((key.decode(), row) for key, row in tables.scan("users"))
        stale = iter(self.unsaved)
        while some := list(islice(stale, 1000)):
            put_feedbacks(self._index, fold_all(post for user in some for post in self.posts(user)))

    def _load_rows(self, rows: Iterable[tuple[str, bytes]]) -> None:
        index = self._index
        current = ((user, *unpack(row)[-2:]) for user, row in rows if user not in self.unsaved)
        while some := list(islice(current, _LOAD_USERS)):
            users, items, feedbacks = zip(*some, strict=True)
            index.put_numbered(
                index.user_map.add(users).repeat(list(map(len, items))),
                index.item_map.add(list(chain.from_iterable(items))),
                np.frombuffer(bytearray().join(feedbacks), FEEDBACK),
            )

    def _rebuild(self) -> None:
        store = self._store
        if not store.read_only:
            with store.tables.batch() as batch:
                self._note_basis(batch, None)
                for table in DERIVED:
                    if next(store.tables.scan(table), None):
                        batch.delete_below(table)
        start: bytes | None = b""
        while start is not None:
            posts, start = self._store.whole_pairs(start, _LOAD_POSTS)
            self._refold(posts)
            if not store.read_only:
                with store.tables.batch() as batch:
                    batch.put("post_ids", [(key, b"") for key in post_id_keys(posts)])

    def _refold(self, posts: list[PostFact]) -> None:
        self._scorers.score(posts)
        put_feedbacks(self._index, fold_all(posts))
        self.unsaved.update(post.user for post in posts)

    def stage(self, batch: Batch, change: Change) -> None:
        """Note whose rows a change outdates, in the change's own write."""
        if users := {post.user for post in change.touched("posts")} - self.unsaved:
            self._entries += 1
            batch.put("stale", [(_serial(self._entries), pack(list(users)))])
            self.unsaved |= users

    def apply(self, change: Change) -> None:
        update_feedbacks(self._index, change, self.posts)

    def start_rescoring(self, batch: Batch, change: Change) -> None:
        """The scorer has changed. Until `save` has run after the last `rescore`, a restart rebuilds."""
        self._note_basis(batch, None)
        self._rescore_from = b"" if self._store.counts["posts"] > len(change.added["posts"]) else None

    def rescore(self, slices: int = 1) -> Iterator[None]:
        """Steps that bring all feedback under the current scorer. The posts' own cached scores stay as they are."""
        while self._rescore_from is not None:
            size = self._scorers.per_slice(_SLICE_POSTS) * slices
            posts, self._rescore_from = self._store.whole_pairs(self._rescore_from, size)
            self.rescored += 1
            from_text = {(post.user, post.item) for post in posts if post.text and not post.stars}
            self._refold([post for post in posts if (post.user, post.item) in from_text])
            yield

    def save(self) -> Iterator[None]:
        """Write the rows of the users who have changed, a slice for each step. Only one may be under way."""
        basis = None if self.rescoring else self._basis()
        rescored, entries, users = self.rescored, self._entries, list(self.unsaved)
        self.unsaved = set()
        try:
            while users:
                self._save_slice(users)
                yield
        finally:
            self.unsaved.update(users)
        with self._store.tables.batch() as batch:
            batch.delete_below("stale", _serial(entries + 1))
            if basis and not self.rescoring and basis == self._basis() and rescored == self.rescored:
                self._note_basis(batch, basis)

    def _save_slice(self, users: list[str]) -> None:
        """Of the last of `users`, which are then taken off."""
        index, some = self._index, users[: -_SLICE_USERS - 1 : -1]
        numbers = index.user_map.find(some)
        ends = (index.tables.users["size"][numbers] + index.tables.users["rejected"][numbers]).cumsum()
        numbers = numbers[: ends.searchsorted(_SLICE_FEEDBACKS) + 1]
        items, feedbacks = index.feedback_of_each(numbers)
        data, width = feedbacks.tobytes(), FEEDBACK.itemsize
        rows: list[tuple[bytes, bytes]] = []
        gone: list[bytes] = []
        spans = pairwise([0, *ends.tolist()])
        for user, sums, (start, end) in zip(some, index.sums_of_each(numbers), spans, strict=False):
            if end > start:
                rows.append(
                    (user.encode(), pack((*sums, items[start:end], data[start * width : end * width])))
                )
            else:
                gone.append(user.encode())
        with self._store.tables.batch() as batch:
            batch.put("users", rows)
            batch.delete("users", gone)
            batch.delete("neighbors", gone)
        del users[-len(rows) - len(gone) :]  # only now, in case the write fails
