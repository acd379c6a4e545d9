"""Debezium's change events: the envelope, and the flattened row that its ExtractNewRecordState leaves."""

from typing import Any

from msgspec import Struct

from streamer.errors import RefusedError
from streamer.units import DAY, now

MARKS = frozenset({"__deleted", "__op"})
"""Either makes a row a flattened change."""

_ADDED = MARKS | {"__ts_ms", "__source_ts_ms", "__table", "__db", "__lsn"}
_EARLIEST_MILLISECONDS = 10**11  # some snapshots say 0
_LOADED = now() // 1000


class Envelope(Struct, gc=False):
    before: dict[str, Any] | None
    after: dict[str, Any] | None
    op: str | None = None
    """`c` for an insert, `r` for a snapshot's row, `u` or `d`. A flattened row may not say."""
    made: int | None = None
    """When the database made the change, in milliseconds."""
    reported: int | None = None
    """When the connector read it, which unlike `made` also grows from a snapshot to the changes after it."""
    source: Any = None

    def table(self) -> str:
        """Its name in full, which is that of its topic unless the connector routes it elsewhere."""
        told = self.source if type(self.source) is dict else {}
        parts = told.get("name"), told.get("schema") or told.get("db"), told.get("table")
        return ".".join(map(str, filter(None, parts)))


def is_envelope(record: dict[str, Any]) -> bool:
    return "op" in record and ("after" in record or "before" in record or type(record.get("source")) is dict)


def open_envelope(record: dict[str, Any]) -> Envelope:
    op, before, after, source = record["op"], record.get("before"), record.get("after"), record.get("source")
    if op == "t":
        raise RefusedError("the table was truncated, which does not say what to erase: send deletions")
    if op != "d" and (op not in ("c", "u", "r") or type(after) is not dict):
        raise RefusedError("the change has no row", f"its op is {op!r:.20}")
    return Envelope(
        before if type(before) is dict else None,
        None if op == "d" else after,
        op,
        _milliseconds(source.get("ts_ms")) if type(source) is dict else None,
        _milliseconds(record.get("ts_ms")),
        source,
    )


def open_flattened(record: dict[str, Any]) -> Envelope:
    row, op = {name: value for name, value in record.items() if name not in _ADDED}, record.get("__op")
    times = _milliseconds(record.get("__source_ts_ms")), _milliseconds(record.get("__ts_ms"))
    source = {"table": record.get("__table")}
    if op == "d" or str(record.get("__deleted")).lower() == "true":
        return Envelope(row, None, "d", *times, source)
    return Envelope(None, row, op, *times, source)


def _milliseconds(value: Any) -> int | None:
    if type(value) is not int or value < _EARLIEST_MILLISECONDS:
        return None
    if value > _LOADED and value * 1000 > now() + DAY:
        raise RefusedError("the change is dated more than a day in the future")
    return value
