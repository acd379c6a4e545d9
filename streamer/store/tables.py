"""The RocksDB tables, and the one way to write to them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rocksdict

from streamer.errors import StreamerError
from streamer.store.codec import pack, unpack
from streamer.store.facts import FACT_TYPES

DERIVED = ("users", "stale", "neighbors", "post_ids")
"""These can be dropped and rebuilt from the others, so they need no migration."""
TABLES = (*FACT_TYPES, "garbage", "meta", *DERIVED)

LAST_KEY = b"\xff" * 4  # above every key and key field: no MessagePack array or string, nor UTF-8, starts so
_MEGABYTE = 1 << 20
_OPEN_TRIES = 20


class StorageError(StreamerError):
    """RocksDB could not read or write, most often because the disk is full."""


def _options(table: str, cache: rocksdict.Cache) -> rocksdict.Options:
    blocks = rocksdict.BlockBasedOptions()
    blocks.set_block_cache(cache)
    blocks.set_block_size(8192)
    if table in FACT_TYPES or table == "neighbors":
        blocks.set_bloom_filter(10, False)
    options = rocksdict.Options(raw_mode=True)
    options.create_if_missing(True)
    options.create_missing_column_families(True)
    options.set_block_based_table_factory(blocks)
    options.set_compression_type(rocksdict.DBCompressionType.lz4())
    # Inserting into a small memtable is quicker, as it stays in the processor's cache.
    options.set_write_buffer_size((32 if table == "posts" else 8) * _MEGABYTE)
    options.set_max_write_buffer_number(4)
    options.set_max_total_wal_size(256 * _MEGABYTE)
    options.set_keep_log_file_num(2)
    return options


def _open(path: Path, access: rocksdict.AccessType) -> rocksdict.Rdict:
    cache = rocksdict.Cache(64 * _MEGABYTE)
    families = {table: _options(table, cache) for table in TABLES}
    return rocksdict.Rdict(str(path), _options("default", cache), families, access)


def _open_beside_writer(path: Path) -> rocksdict.Rdict:
    """A writer may delete files under a reader that is opening. For a table file that is an error, but a
    write-ahead log would just be missed, with its rows. So both mean another try. Once open, it is safe.
    """
    for _ in range(_OPEN_TRIES):
        before = set(os.listdir(path))
        try:
            opened = _open(path, rocksdict.AccessType.read_only(False))
        except Exception:
            if before <= set(os.listdir(path)):
                raise
        else:
            if not any(name.endswith(".log") for name in before - set(os.listdir(path))):
                return opened
    raise TimeoutError("its writer is too busy; try again in a moment")


class Batch:
    """Rows that are written together or not at all."""

    def __init__(self, handles: dict[str, Any]) -> None:
        self._handles = handles
        self.rows = rocksdict.WriteBatch(raw_mode=True)

    def put(self, table: str, rows: Iterable[tuple[bytes, bytes]]) -> None:
        put, handle = self.rows.put, self._handles[table]
        for key, value in rows:
            put(key, value, handle)

    def delete(self, table: str, keys: Iterable[bytes]) -> None:
        delete, handle = self.rows.delete, self._handles[table]
        for key in keys:
            delete(key, handle)

    def delete_below(self, table: str, end: bytes = LAST_KEY) -> None:
        self.rows.delete_range(b"", end, self._handles[table])

    def note(self, name: str, value: Any) -> None:
        """Set one entry of the `meta` table."""
        self.rows.put(name.encode(), pack(value), self._handles["meta"])


class Tables:
    """Opened read-only, it shows the folder as it was at that moment, even while a server writes to it."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._path = path
        with self._reporting("open"):
            self._db = (
                _open_beside_writer(path) if read_only else _open(path, rocksdict.AccessType.read_write())
            )
        self._read_only = read_only
        self._hidden: dict[str, set[bytes]] = {}
        self._tables = {table: self._db.get_column_family(table) for table in TABLES}
        self._handles = {table: self._db.get_column_family_handle(table) for table in TABLES}

    @contextmanager
    def _reporting(self, doing: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # rocksdict raises nothing more specific
            raise self._failure(doing, error) from None

    def _failure(self, doing: str, error: Exception) -> StorageError:
        return StorageError(f"Cannot {doing} the state in {self._path.parent}: {error}.")

    def hide(self, table: str, keys: Iterable[bytes]) -> None:
        """Read these rows as absent from now on. It is how a reader deletes."""
        self._hidden.setdefault(table, set()).update(keys)

    def get(self, table: str, keys: Sequence[bytes]) -> list[bytes | None]:
        with self._reporting("read"):
            values: Any = self._tables[table].get(list(keys))
        if hidden := self._hidden.get(table):
            return [None if key in hidden else value for key, value in zip(keys, values, strict=True)]
        return values

    def noted(self, name: str, default: Any = None) -> Any:
        """One entry of the `meta` table."""
        (value,) = self.get("meta", [name.encode()])
        return default if value is None else unpack(value)

    def scan(self, table: str, prefix: bytes = b"", start: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
        """The rows whose key has `prefix`, in key order, from `start` on."""
        bounds = rocksdict.ReadOptions()
        bounds.set_iterate_upper_bound(
            prefix + LAST_KEY
        )  # or it would step over every deleted row that follows
        cursor: Any = self._tables[table].iter(bounds)
        cursor.seek(max(prefix, start))
        hidden = self._hidden.get(table, ())
        while cursor.valid():
            if (key := cursor.key()) not in hidden:
                yield key, cursor.value()
            cursor.next()
        try:
            cursor.status()  # a damaged file only makes the cursor stop early
        except Exception as error:
            raise self._failure("read", error) from None

    @contextmanager
    def batch(self) -> Iterator[Batch]:
        """Write atomically on leaving the block. That survives a crash; a power cut needs `sync`."""
        batch = Batch(self._handles)
        yield batch
        try:
            self._db.write(batch.rows)
        except Exception as error:
            raise self._failure("write", error) from None

    def sync(self) -> None:
        with self._reporting("write"):
            self._db.flush_wal(True)

    def purge(self, first_post: bytes, last_post: bytes) -> None:
        """Rewrite the files, so that deleted rows are gone from the disk. Safe on another thread."""
        options = rocksdict.CompactOptions()
        options.set_bottommost_level_compaction(rocksdict.BottommostLevelCompaction.force_optimized())
        with self._reporting("compact"):
            for rows in self._tables.values():
                rows.flush(True)  # the write-ahead log goes once no table needs it
            for table, rows in self._tables.items():
                first, last = (first_post, last_post) if table == "posts" else (None, None)
                rows.compact_range(first, last, options)
            # RocksDB's C interface drops a compaction's status, so a failed one only shows in this count.
            if self._db.property_int_value("rocksdb.background-errors"):
                raise OSError(
                    "erased text is still in its files. Most often the disk is full; rocksdb/LOG has the cause"
                )

    def size(self) -> int:
        """Bytes in table files and memtables."""
        kinds = ("rocksdb.total-sst-files-size", "rocksdb.cur-size-all-mem-tables")
        return sum(rows.property_int_value(kind) or 0 for rows in self._tables.values() for kind in kinds)

    def close(self) -> None:
        """Flush, so that the next start has no log to replay. RocksDB closes with its last handle."""
        try:
            if not self._read_only:
                with self._reporting("write"):
                    for rows in self._tables.values():
                        rows.flush(True)
        finally:
            self._tables.clear()
            self._handles.clear()
            del self._db
