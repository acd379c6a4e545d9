"""Facts at rest: reading them back, and writing a change together with the log offset that it came from."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from streamer.store.codec import FORMAT, decode, encode, key_prefix, log_key, pack, unpack
from streamer.store.deletions import Unfinished
from streamer.store.facts import FACT_TYPES, Fact, PostFact, VoteFact
from streamer.store.folder import Folder
from streamer.store.tables import Batch, Tables
from streamer.units import LATEST, UNDATED

_KEY_WIDTH = {"posts": 4, "interactions": 4, "votes": 3, "items": 2, "post_ids": 4}
_VOTED = b"voted/"

Rows = dict[str, dict[bytes, Any]]
"""Facts by table, then by key."""


def no_rows() -> Rows:
    return {table: {} for table in FACT_TYPES}


@dataclass
class Change:
    """What some facts do to the state. An edit has its key in both `removed` and `added`."""

    added: Rows = field(default_factory=no_rows)
    removed: Rows = field(default_factory=no_rows)
    outdated: list[Fact] = field(default_factory=list)
    """Arrivals that lost to a newer version or to a deletion."""

    known: set[bytes] = field(default_factory=set)
    """The keys of added posts whose user already had something on the item."""
    emptied: set[tuple[str, str]] = field(default_factory=set)
    """The (user, item) pairs that lose every post they had."""
    unfinished: set[tuple[str, str]] = field(default_factory=set)
    """Those that the next part of an erasure also takes posts from, so that only the last folds them again."""

    def __bool__(self) -> bool:
        return any(self.added.values()) or any(self.removed.values())

    def touched(self, table: str) -> list[Any]:
        return [*self.removed[table].values(), *self.added[table].values()]


def post_id_keys(posts: Iterable[PostFact]) -> list[bytes]:
    """Of those that may have to be found by their id."""
    return [
        pack((post.id, post.user, post.item, post.kind))
        for post in posts
        if post.text or post.written or post.source
    ]


def _voted_keys(votes: dict[bytes, VoteFact]) -> list[bytes]:
    """In `meta`, these lead from an author to the votes that name them, which are erased with them."""
    return [_VOTED + pack(vote.author) + key for key, vote in votes.items() if vote.author]


def _keys_to_delete(change: Change) -> Iterator[tuple[str, Iterable[bytes]]]:
    """By table. They go before the change's new rows are put."""
    for table, removed in change.removed.items():
        if removed:
            yield table, removed.keys() - change.added[table].keys()
    if posts := change.removed["posts"].values():
        yield "post_ids", post_id_keys(posts)
    if keys := _voted_keys(change.removed["votes"]):
        yield "meta", keys


class Store:
    """A state folder, open. `log` is the UUID of the facts topic to follow, or None to keep local state."""

    def __init__(self, path: Path, *, log: str | None = None, read_only: bool = False) -> None:
        self.folder = Folder(path)
        self.read_only = read_only
        try:
            if read_only:
                self.folder.check_holds_state()
            else:
                self._claim(log)
            self.tables = Tables(self.folder.database, read_only=read_only)
        except BaseException:
            self.folder.unlock()
            raise
        self.counts: Counter[str] = Counter(self.tables.noted("counts", {}))
        """Rows per table, and of the posts: `linked` ones, `examples` (text and stars), `texts` (text alone), those of
        them that a transformer has seen (`readings/MODEL`), and those in which one found an opinion (`readings`)."""
        self.offset: int = self.tables.noted("offset", 0)
        """The first offset of the log that is not applied yet."""
        self.ahead: int = self.tables.noted("ahead", LATEST if self.counts else UNDATED)
        """The latest time of any fact that was dated ahead of its arrival."""
        self.items_mark: bytes | None = self.tables.noted("items mark")
        """New with each write to `items`, so that a file derived from them can tell whether it missed one."""
        self.unfinished = Unfinished(self.tables)

    def _claim(self, log: str | None) -> None:
        folder = self.folder
        folder.lock()
        if not folder.holds_state() or (log and not folder.log and self._is_empty()):
            folder.mark(log)
        folder.check_belongs_to(log)
        if folder.format < FORMAT:  # before the first write, so that no earlier release reads one
            folder.mark(log)

    def _is_empty(self) -> bool:
        tables = Tables(self.folder.database, read_only=True)
        try:
            return not any(tables.noted("counts", {}).values())
        finally:
            tables.close()

    def get(self, table: str, keys: Sequence[bytes]) -> list[Any]:
        """The stored fact for each key, or None."""
        return [value and decode(value) for value in self.tables.get(table, keys)]

    def facts(self, table: str, *leading: str) -> Iterator[Any]:
        """The facts whose identity starts with `leading`, such as one user's posts."""
        prefix = key_prefix(_KEY_WIDTH[table], *leading) if leading else b""
        return (decode(value) for _, value in self.tables.scan(table, prefix))

    def posts_named(self, post_id: str, *leading: str) -> list[PostFact]:
        """The posts with this id of a user, or of a user on an item. The others are not decoded."""
        rows, ending = self.tables.scan("posts", key_prefix(_KEY_WIDTH["posts"], *leading)), pack(post_id)
        posts = [decode(value) for key, value in rows if key.endswith(ending)]
        return [post for post in posts if post.id == post_id]

    def page(
        self, table: str, start: bytes, size: int, wanted: Callable[[bytes], bool] = bool
    ) -> tuple[list[Any], bytes | None]:
        """The facts under the `wanted` of `size` keys from `start` on, and where the next page starts.

        It holds no cursor open.
        """
        rows = list(islice(self.tables.scan(table, start=start), size + 1))
        facts = [decode(value) for key, value in rows[:size] if wanted(key)]
        return facts, rows[size][0] if len(rows) > size else None

    def whole_pairs(self, start: bytes, size: int) -> tuple[list[PostFact], bytes | None]:
        """A page of posts that is extended to the end of its last pair, and where the next one starts."""
        posts, following = self.page("posts", start, size)
        if following is not None and unpack(following)[:2] == [posts[-1].user, posts[-1].item]:
            last = list(self.facts("posts", posts[-1].user, posts[-1].item))
            posts = [post for post in posts if post.identity()[:2] != last[0].identity()[:2]] + last
            following = pack(last[-1].identity()) + b"\0"
        return posts, following

    def posts_with_id(self, post_id: str, *user: str) -> list[PostFact]:
        """The posts with text, links or a database table that go by this id."""
        rows = self.tables.scan("post_ids", key_prefix(_KEY_WIDTH["post_ids"], post_id, *user))
        keys = [pack((*unpack(key)[1:], post_id)) for key, _ in rows]
        return self.get("posts", keys) if keys else []

    def votes_naming(self, author: str) -> Iterator[VoteFact]:
        prefix = _VOTED + pack(author)
        for key, _ in self.tables.scan("meta", prefix):
            yield from filter(None, self.get("votes", [key.removeprefix(prefix)]))

    def links_of(self, post: PostFact) -> list[PostFact]:
        """The stored versions of a post that are on the items found in its text."""
        stored = self.posts_with_id(post.id, post.user) if self.counts["linked"] else ()
        return [each for each in stored if each.written and each.kind == post.kind]

    def stage(self, batch: Batch, change: Change, offset: int | None) -> None:
        """Put a change, and the log offset after it, into one atomic write."""
        self._count(change)
        for table, keys in _keys_to_delete(change):
            batch.delete(table, keys)
        for table, added in change.added.items():
            if added:
                batch.put(table, zip(added, map(encode, added.values()), strict=True))
                self.ahead = max(
                    [self.ahead, *[fact.time for fact in added.values() if fact.time > fact.arrived]]
                )
        batch.put("post_ids", zip(post_id_keys(change.added["posts"].values()), repeat(b"")))
        batch.put("meta", zip(_voted_keys(change.added["votes"]), repeat(b"")))
        self.unfinished.stage(batch, change.added["deletions"])
        if erased := change.added["deletions"].values():
            batch.delete("neighbors", [each.user.encode() for each in erased if each.user and not each.post])
        if change.added["items"] or change.removed["items"]:
            self.items_mark = os.urandom(8)
            batch.note("items mark", self.items_mark)
        batch.note("counts", self.counts)
        batch.note("ahead", self.ahead)
        if offset is not None:
            self.offset = offset
            batch.note("offset", offset)
        if self.folder.log:
            lost = [*change.outdated, *(fact for rows in change.removed.values() for fact in rows.values())]
            batch.put("garbage", [(log_key(fact), pack(self.offset)) for fact in lost])

    def hide(self, change: Change) -> None:
        """In place of `stage`, for a reader: what the change removes stays on disk, but is no longer read."""
        self._count(change)
        for table, keys in _keys_to_delete(change):
            self.tables.hide(table, keys)

    def _count(self, change: Change) -> None:
        for sign, rows in ((1, change.added), (-1, change.removed)):
            for table, facts in rows.items():
                if facts:
                    self.counts[table] += sign * len(facts)
            if posts := rows["posts"].values():
                self.counts["examples"] += sign * sum([post.is_example() for post in posts if post.text])
                self._count_texts(posts, sign)
                if linked := [post for post in posts if post.written]:
                    self.counts["linked"] += sign * len(linked)

    def _count_texts(self, posts: Iterable[PostFact], sign: int) -> None:
        readings = [post.reading for post in posts if post.text and not post.stars]
        self.counts["texts"] += sign * len(readings)
        for reading in filter(None, readings):
            self.counts[f"readings/{reading.model}"] += sign
            self.counts["readings"] += sign * bool(reading.stars)

    def complete_counts(self) -> None:
        """A folder of format 1 has no count of its texts."""
        if self.counts["posts"] and "texts" not in self.counts:
            self._count_texts(self.facts("posts"), 1)
            if not self.read_only:
                with self.tables.batch() as batch:
                    batch.note("counts", self.counts)

    def garbage(self, start: bytes, limit: int) -> list[tuple[bytes, bytes]]:
        """Log keys that await a tombstone, each with a mark of when it was last seen."""
        return list(islice(self.tables.scan("garbage", start=start), limit))

    def forget_garbage(self, rows: list[tuple[bytes, bytes]]) -> None:
        """The broker has these tombstones. A key that was seen again meanwhile stays: it needs another."""
        marks = self.tables.get("garbage", [key for key, _ in rows])
        with self.tables.batch() as batch:
            batch.delete(
                "garbage", [key for (key, mark), now in zip(rows, marks, strict=True) if mark == now]
            )

    def close(self) -> None:
        try:
            self.tables.close()
        finally:
            self.folder.unlock()
