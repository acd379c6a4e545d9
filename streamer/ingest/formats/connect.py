"""Kafka Connect's JSON: the schema that may come with each record, and the logical types that it names."""

from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any

from streamer.errors import RefusedError
from streamer.events.fields import MICROSECONDS_FROM, NANOSECONDS_FROM
from streamer.events.values import plain
from streamer.ingest.decode import parse_json
from streamer.units import DAY, iso

Columns = dict[str, Callable[[Any], Any]]
"""What gives the plain value of each column that has a logical type."""

_DECIMAL = "org.apache.kafka.connect.data.Decimal"
_MICROSECONDS = {
    "org.apache.kafka.connect.data.Date": DAY,
    "org.apache.kafka.connect.data.Timestamp": 1000,
    "io.debezium.time.Date": DAY,
    "io.debezium.time.Timestamp": 1000,
    "io.debezium.time.MicroTimestamp": 1,
    "io.debezium.time.NanoTimestamp": Decimal("0.001"),
}
_PAYLOAD = ',"payload":'
_LONGEST_DECIMAL = 64


def decimal(scale: Any, unscaled: Any) -> Any:
    """A number from the bytes of its digits, which JSON holds in base64.

    >>> decimal(2, "AcI="), decimal(1, 4.5)
    (4.5, 4.5)
    """
    if type(unscaled) not in (str, bytes) or len(unscaled) > _LONGEST_DECIMAL:
        return unscaled
    digits = b64decode(unscaled, validate=True) if type(unscaled) is str else unscaled
    return plain(Decimal(int.from_bytes(digits, signed=True)).scaleb(-int(scale)))


def _time(unit: Any, count: Any) -> Any:
    """Microseconds, where their size shows that they are."""
    if type(count) is not int:
        return count
    return micros if MICROSECONDS_FROM <= (micros := int(count * unit)) < NANOSECONDS_FROM else iso(micros)


def logical_columns(schema: Any) -> Columns:
    """From Connect's own schema, or the JSON Schema that its converter writes."""
    return dict(_logical(schema, ""))


def _logical(schema: Any, column: str) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    if type(schema) is not dict:
        return
    name = str(schema.get("name") or schema.get("title"))
    parameters = schema.get("parameters") or schema.get("connect.parameters")
    if name == _DECIMAL and type(parameters) is dict:
        yield column, partial(decimal, parameters.get("scale", 0))
    elif name in _MICROSECONDS:
        yield column, partial(_time, _MICROSECONDS[name])
    for part in ("fields", "oneOf"):
        for inner in schema[part] if type(schema.get(part)) is list else ():
            yield from _logical(inner, str(inner.get("field", column)) if type(inner) is dict else "")
    for field, inner in schema["properties"].items() if type(schema.get("properties")) is dict else ():
        yield from _logical(inner, field)


def plain_row(row: dict[str, Any], columns: Columns) -> dict[str, Any]:
    """The row with plain values. One that does not fit its type stays, and is refused only if it is read."""
    row = row.copy()
    for name, value in row.items():
        if name in columns or (type(value) is dict and "scale" in value and "value" in value):
            with suppress(ValueError, TypeError, ArithmeticError):
                row[name] = (
                    columns[name](value) if name in columns else decimal(value["scale"], value["value"])
                )
    return row


class Schemas:
    """Remembers the last schema: it is most of each record, and rarely changes."""

    def __init__(self) -> None:
        self._start: Any = None
        self._parsed: Any = None
        self._schema: Any = None
        self._columns: Columns = {}

    def parse(self, data: Any, parse: Callable[[Any], Any] = parse_json) -> Any:
        """As `parse`, for records that are all bytes or all strings."""
        if self._start and data.startswith(self._start) and data[-1:] in ("}", b"}"):
            with suppress(RefusedError):
                return {"schema": self._parsed, "payload": parse_json(data[len(self._start) : -1])}
        record = parse(data)
        if has_schema(record):
            mark, end = (_PAYLOAD, "0}") if type(data) is str else (_PAYLOAD.encode(), b"0}")
            start = data[: data.find(mark) + len(mark)]
            with suppress(RefusedError):
                if parse_json(start + end) == {"schema": record["schema"], "payload": 0}:
                    self._start, self._parsed = start, record["schema"]
        return record

    def unwrap(self, record: Any) -> tuple[Any, Columns]:
        """The payload and its logical types, or the record itself if it has no schema."""
        if not has_schema(record):
            return record, {}
        if (schema := record["schema"]) is not self._schema:
            self._schema, self._columns = schema, logical_columns(schema)
        return record["payload"], self._columns


def has_schema(record: Any) -> bool:
    return type(record) is dict and len(record) == 2 and "payload" in record and "schema" in record
