"""Makes aiokafka survive two things that a broker accepts: a header name that is not UTF-8, and a batch that
inflates to gigabytes. Either would otherwise stop every worker that fetched it, again on each restart.
It also gives a record both its times: under LogAppendTime a batch still holds the producer's, which aiokafka drops.

aiokafka has no hook for this, so `patch_fetcher` replaces names inside it.
"""

import dataclasses
import mmap
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import cramjam
import msgspec
from aiokafka import structs
from aiokafka.consumer import fetcher
from aiokafka.record import memory_records
from aiokafka.record._crecords import default_records
from aiokafka.record.default_records import _DefaultRecordBatchPy

MAX_BATCH_BYTES = 32_000_000

_FIELDS = [field.name for field in dataclasses.fields(structs.ConsumerRecord)]
ConsumerRecord: Any = msgspec.defstruct(
    "ConsumerRecord", [*_FIELDS, ("arrived", Any, None), ("created", Any, None)], module=__name__, gc=False
)
"""aiokafka's class, but built in C: every post is fetched twice, as input and as a fact.

Under LogAppendTime, `arrived` is the broker's time in microseconds, and `created` the producer's in milliseconds.
"""

# Places in the header of a batch.
_LENGTH, _MAGIC, _FLAGS, _MAX_TIMESTAMP = slice(8, 12), 16, 22, slice(35, 43)
_LOG_APPEND_TIME = 0x08


class Unreadable(bytes):
    """The value of the one record that stands for a batch that could not be inflated."""


class _LenientBuffer(bytearray):
    def __getitem__(self, span: Any) -> Any:
        found = super().__getitem__(span)
        return _LenientBuffer(found) if isinstance(span, slice) else found

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


class _Batch:
    def __init__(self, batch: Any, data: memoryview) -> None:
        self._batch, self._data = batch, data
        self.appended = None
        if data[_MAGIC] >= 2 and data[_FLAGS] & _LOG_APPEND_TIME:
            self.appended = int.from_bytes(data[_MAX_TIMESTAMP], "big")

    def _as_produced(self) -> bytes:
        data = self._data
        return b"".join([data[:_FLAGS], bytes([data[_FLAGS] & ~_LOG_APPEND_TIME]), data[_FLAGS + 1 :]])

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def __next__(self) -> Any:
        return next(self._batch)

    def __iter__(self) -> Iterator[Any]:
        try:
            batch = default_records.DefaultRecordBatch(self._as_produced()) if self.appended else self._batch
            return iter(list(batch))
        except UnicodeDecodeError:
            return self._read_leniently()
        except cramjam.DecompressionError:
            last = self._batch.next_offset - 1
            blank = {"timestamp": 0, "timestamp_type": 0, "key": None, "checksum": None, "headers": ()}
            return iter([SimpleNamespace(offset=last, value=Unreadable(), **blank)])

    def _read_leniently(self) -> Iterator[Any]:
        """With aiokafka's slow reader, which unlike the compiled one takes its bytes from a Python object."""
        batch: Any = _DefaultRecordBatchPy(self._as_produced())
        batch._maybe_uncompress()
        batch._buffer = _LenientBuffer(batch._buffer)
        return iter(batch)


class _Batches:
    def __init__(self, fetched: bytes) -> None:
        self._rest = memoryview(fetched)
        self._batches = batches = memory_records.MemoryRecords(fetched)
        self.has_next, self.size_in_bytes = batches.has_next, batches.size_in_bytes

    def next_batch(self) -> _Batch:
        size = _LENGTH.stop + int.from_bytes(self._rest[_LENGTH], "big")
        self.current, self._rest = _Batch(self._batches.next_batch(), self._rest[:size]), self._rest[size:]
        return self.current


def _consumer_record(self: Any, partition: Any, record: Any) -> Any:
    key, value, time, appended = record.key, record.value, record.timestamp, self._records.current.appended
    return ConsumerRecord(
        *partition,
        record.offset,
        appended or time,
        1 if appended else 0,
        self._key_deserializer(key) if self._key_deserializer else key,
        self._value_deserializer(value) if self._value_deserializer else value,
        record.checksum,
        -1 if key is None else len(key),
        -1 if value is None else len(value),
        tuple(record.headers),
        appended and appended * 1000,
        time if appended and time > 0 else None,
    )


def _capped(codec: Any) -> Callable[[Any], bytes]:
    def inflate(payload: Any) -> bytes:
        with mmap.mmap(-1, MAX_BATCH_BYTES) as room:  # pages cost nothing until they are written
            return room[: codec.decompress_into(payload, room)]

    return inflate


def patch_fetcher() -> None:
    """Snappy needs no cap: it inflates about twenty times at most."""
    fetcher.MemoryRecords = _Batches
    fetcher.PartitionRecords._consumer_record = _consumer_record
    for name in ("gzip", "lz4", "zstd"):
        setattr(default_records, f"{name}_decode", _capped(getattr(cramjam, name)))
