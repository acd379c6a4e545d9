"""The titles, aliases and ids of described items, kept searchable in a file beside RocksDB.

The file is derived. It records the store's `items_mark`, and one that does not match is built afresh.
"""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from streamer.engine.items import word_index
from streamer.engine.items.records import fields_of
from streamer.engine.items.word_index import Entry, note, noted
from streamer.engine.items.words import name_words
from streamer.store.store import Change, Store
from streamer.store.tables import StorageError

MOST_WORDS = 200
"""Of an item's title and aliases."""

_LAYOUT = 1  # raise it when the words or the tables change
_PREFIXES = 6
_STEP_FACTS = 200
_ADVICE = {
    sqlite3.SQLITE_FULL: "No space left on its device, or on that of TMPDIR.",
    sqlite3.SQLITE_CORRUPT: "Delete it, and it is built again.",
}


def entries_of(store: Store, items: Sequence[str]) -> dict[str, Entry | None]:
    """None for a hidden or undescribed item. Short titles go first, so one typed in full is a candidate."""
    entries: dict[str, Entry | None] = dict.fromkeys(items)
    for item, fields in zip(items, fields_of(store, items, "title", "aliases", "hidden"), strict=True):
        if not fields.get("hidden") and (fields or any(store.facts("items", item))):
            title = name_words(fields.get("title", ""))
            aliases = name_words(" ".join(fields.get("aliases", ())))
            entries[item] = Entry(min(len(title), 31), (title + aliases)[:MOST_WORDS] + name_words(item))
    return entries


class Names:
    """Belongs to the state's thread, except for `purge`. A state with no described item has no file."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.folder.path / "search.sqlite"
        self._db: sqlite3.Connection | None = None
        self._next: bytes | None = None
        self._changed: set[str] = set()
        self._mark = store.items_mark
        self._writing = threading.Lock()

    def open_for_writing(self) -> None:
        """A reader leaves it to the first search."""
        if not self._store.read_only and (self._store.counts["items"] or self._path.exists()):
            self._open()

    @property
    def building(self) -> bool:
        """Whether some stored items have never been entered."""
        return self._next is not None or (self._db is None and self._store.counts["items"] > 0)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
            raise StorageError(f"Cannot use {self._path}: {error}. {advice}".strip()) from None

    def _connect(self) -> sqlite3.Connection:
        mode = "ro" if self._store.read_only else "rwc"
        db = sqlite3.connect(
            f"{self._path.absolute().as_uri()}?mode={mode}", uri=True, check_same_thread=False
        )
        db.execute("PRAGMA synchronous = NORMAL")
        return db

    def _open(self) -> None:
        with suppress(sqlite3.DatabaseError):  # it is missing or damaged
            self._db = db = self._connect()
            self._next = noted(db, "next")
            finished = self._next is None or not self._store.read_only
            if finished and noted(db, "basis") == [_LAYOUT, self._mark]:
                return
        self.close()
        with self._reporting():
            db = word_index.in_memory(_PREFIXES) if self._store.read_only else self._create()
        self._db, self._next = db, b""

    def _create(self) -> sqlite3.Connection:
        for ending in ("-wal", "-shm", ""):
            self._path.with_name(self._path.name + ending).unlink(missing_ok=True)
        db = self._connect()
        db.execute("PRAGMA journal_mode = WAL")  # so that searches go on during a purge
        word_index.create(db, _PREFIXES)
        return db

    def follow(self, change: Change) -> None:
        if not (facts := change.touched("items")):
            return
        if self._db is None:
            self._open()
            self._next = None  # these are the first items
        self._changed.update(fact.item for fact in facts)
        self._mark = self._store.items_mark
        self._write_unless_purging()

    def catch_up(self) -> Iterator[None]:
        """Short steps that enter what is missing. They end early during a purge."""
        if self._db is None and self.building:
            self._open()
        while (self._changed or self._next is not None) and self._write_unless_purging(build=True):
            yield

    def _write_unless_purging(self, *, build: bool = False) -> bool:
        if self._db is None or not self._writing.acquire(blocking=False):
            return False
        try:
            if build and self._next is not None:
                facts, self._next = self._store.page("items", self._next, _STEP_FACTS)
                self._changed.update(fact.item for fact in facts)
            self._write(self._db)
        finally:
            self._writing.release()
        return True

    def _write(self, db: sqlite3.Connection) -> None:
        mark = self._mark  # before the items are taken, as `follow` sets it after adding them
        items = [self._changed.pop() for _ in range(len(self._changed))]
        try:
            with self._reporting(), db:
                if word_index.put(db, entries_of(self._store, items)):
                    note(db, holds_removed=True)
                note(db, basis=[_LAYOUT, mark], next=self._next)
        except BaseException:
            self._changed.update(items)  # or a later write would record the mark without them
            raise

    def matches(self, typed: Sequence[str]) -> dict[str, str]:
        with self._reporting():
            return word_index.matches(self._db, typed, _PREFIXES) if self._db else {}

    def purge(self) -> None:
        """Rewrite the file, as removed words stay in FTS5's segments and in free pages. Safe on another thread."""
        if self._db is None:
            return
        with self._writing, self._reporting(), closing(self._connect()) as db:
            self._write(db)
            if noted(db, "holds_removed"):
                with db:
                    db.execute("INSERT INTO entries (entries) VALUES ('optimize')")
                db.execute("VACUUM")
                if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise sqlite3.OperationalError("a reader keeps erased text in it")
                with db:
                    note(db, holds_removed=False)

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None
