"""Parquet, in and out. Imported only when it is needed, since pyarrow is slow to load."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import islice
from typing import IO, Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from streamer.errors import StreamerError
from streamer.files.rows import MAX_RECORD_BYTES, Rows
from streamer.files.source import BOMB_BYTES, BOMB_RATIO, CHUNK, Source
from streamer.folding import fold

READ_ROWS = 256
WRITE_ROWS = 20_000
_EXACT_IN_FLOAT32 = 2**24
_BYTES_A_VALUE = 8
_STRINGS = (pa.string(), pa.binary(), pa.large_string(), pa.large_binary())
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class ParquetRows:
    """The records of a Parquet file, or of a folder of them. `position` is how many bytes have been read.

    A column that is nested or in `ignore` is read only if `known` holds its folded name.
    """

    def __init__(self, source: Source, known: Set[str], ignore: Iterable[str]) -> None:
        self._source = source
        self._known = known
        self._ignore = set(map(fold, ignore))
        self._most = BOMB_BYTES
        self._unpacked = 0
        self.position = 0
        self.names: list[str] = []

    def rows(self, unused: Set[str] = frozenset()) -> Rows:
        """The rows from the first, with None in the `unused` columns."""
        self.position = self._unpacked = 0
        try:
            yield from enumerate(self._records(unused), 1)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise self._source.fault(f"cannot be read as Parquet: {str(error).rstrip('.')}.") from None

    def _records(self, unused: Set[str]) -> Iterator[dict[str, Any]]:
        source = self._source
        for part in source.parts:
            # Spark and Hive keep a column in the names of folders, as in item=kettle/part-0.parquet.
            steps = (step.partition("=") for step in part.relative_to(source.name).parent.parts)
            shared = {name: None if to == _HIVE_NULL else unquote(to) for name, equals, to in steps if equals}
            with part.open("rb") as file:
                yield from self._read(file, shared, unused)
        if not source.parts:
            yield from self._read(source.seekable(), {}, unused)  # the index of a Parquet file is at its end

    def _read(self, data: IO[bytes], shared: dict[str, Any], unused: Set[str]) -> Iterator[dict[str, Any]]:
        size, start, done = data.seek(0, os.SEEK_END), self.position, 0
        # What was gzipped counts at its packed size, or the two ratios would multiply.
        packed = self._source.size or min(size, self._source.position)
        self._most = max(BOMB_BYTES, BOMB_RATIO * packed)
        whole = pq.ParquetFile(data)
        metadata, schema = whole.metadata, whole.schema_arrow
        self.names += [name for name in (*schema.names, *shared) if name not in self.names]
        unread = {
            each.name
            for each in schema
            if each.name in unused
            or (
                (pa.types.is_nested(each.type) or fold(each.name) in self._ignore)
                and fold(each.name) not in self._known
            )
        }
        leaves = {
            at: leaf
            for at, leaf in enumerate(whole.schema)
            if (leaf.path if leaf.path in schema.names else leaf.path.partition(".")[0]) not in unread
        }
        groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
        self._check(sum(self._declared_size(group, leaves) for group in groups))

        # One row of a list could repeat a long string a million times, so those stay in their dictionary.
        # Arrow cannot make one of strings that share their beginnings.
        listed = [
            at
            for at, leaf in leaves.items()
            if leaf.max_repetition_level
            and not any(name.startswith("DELTA") for group in groups for name in group.column(at).encodings)
        ]
        file = pq.ParquetFile(
            data, metadata=metadata, read_dictionary=listed, buffer_size=CHUNK, pre_buffer=False
        )
        wanted, others = [name for name in schema.names if name not in unread], dict.fromkeys(unread) | shared
        for at, group in enumerate(groups):
            # No value is longer than its column, so no batch of this many rows can pass the limit.
            longest = sum(group.column(leaf).total_uncompressed_size for leaf in leaves)
            count = max(1, min(READ_ROWS, self._most // 2 // max(1, longest)))
            for batch in file.iter_batches(count, [at], wanted if unread else None, use_threads=False):
                self._count(sum(map(_size, batch.columns)), batch.num_rows)
                done += batch.num_rows
                self.position = start + min(size, packed) * done // metadata.num_rows
                names = batch.schema.names
                for values in zip(*map(_values, batch.columns), strict=True):
                    yield dict(zip(names, values, strict=True)) | others

    def _declared_size(self, group: pq.RowGroupMetaData, leaves: Mapping[int, pq.ColumnSchema]) -> int:
        size = 0
        for at, leaf in leaves.items():
            chunk = group.column(at)
            size += max(chunk.total_uncompressed_size, max(_BYTES_A_VALUE, leaf.length) * chunk.num_values)
        self._check_records(size, group.num_rows + 1)
        return size

    def _count(self, size: int, rows: int) -> None:
        self._source.count_unpacked(size)
        self._unpacked += size
        self._check(self._unpacked)
        self._check_records(size, rows + 1)

    def _check_records(self, size: int, rows: int) -> None:
        if size > MAX_RECORD_BYTES * rows:
            raise self._source.fault("has records that are too large: the limit is 1 MB.")

    def _check(self, size: int) -> None:
        if size > self._most:
            raise self._source.fault(
                f"unpacks to over {BOMB_RATIO} times its size and over {BOMB_BYTES // 1_000_000} MB, which is the "
                "limit for Parquet: if you trust it, save it as CSV or JSON Lines."
            )


def _size(column: pa.Array) -> int:
    """How many bytes a column comes to once each use of a dictionary's entry is a copy."""
    kind = column.type
    if pa.types.is_dictionary(kind) and kind.value_type in _STRINGS:
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py()
    if pa.types.is_struct(kind):
        return sum(map(_size, column.flatten()))
    if pa.types.is_nested(kind):
        return _size(column.values) + _BYTES_A_VALUE * len(column.values)
    return column.nbytes


def _in_microseconds(kind: pa.DataType) -> pa.DataType:
    """The type with no nanoseconds in it, which Python's times cannot hold."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_in_microseconds(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_in_microseconds(kind.value_type))
    if pa.types.is_time64(kind):
        return pa.time64("us")
    return pa.timestamp("us") if pa.types.is_timestamp(kind) or pa.types.is_date(kind) else kind


def _values(column: pa.Array) -> list[Any]:
    """A column as the values that JSON would hold, and times in UTC."""
    if (kind := _in_microseconds(column.type)) != column.type:
        column = column.cast(kind, safe=False)
    if pa.types.is_time(kind):
        return [value and value.isoformat() for value in column.to_pylist()]
    if pa.types.is_decimal(kind):
        return [None if n is None else int(n) if n == int(n) else float(n) for n in column.to_pylist()]
    if pa.types.is_float32(kind):
        # Past this size digits are lost. Written with an exponent, the number is refused as an id or a time.
        exact = _values(column.cast(pa.string()).cast(pa.float64()))
        return [f"{n:E}" if n and abs(n) >= _EXACT_IN_FLOAT32 else n for n in exact]
    if pa.types.is_binary(kind):  # some writers do not mark their strings as such
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.string()).to_pylist()
    if isinstance(kind, pa.UuidType):
        return [value and str(value) for value in column.to_pylist()]
    try:
        return column.to_pylist()
    except (ValueError, OverflowError):
        return list(map(_value_or_type, column))


def _value_or_type(scalar: pa.Scalar) -> Any:
    """What Python cannot hold, such as the year 10000, harms only a row that uses it: no field takes a type."""
    try:
        return scalar.as_py()
    except (ValueError, OverflowError):
        return scalar.type


def write_parquet(file: IO[bytes], rows: Iterator[Mapping[str, Any]], fields: Sequence[str]) -> None:
    """Writes row groups whose types are those of the first."""

    def next_group() -> dict[str, list[Any]]:
        group = list(islice(rows, WRITE_ROWS))
        return {field: [row[field] for row in group] for field in fields}

    try:
        table = pa.table(next_group())
        schema = pa.schema([(field.name, _stored(field.type)) for field in table.schema])
        with pq.ParquetWriter(file, schema) as writer:
            while table.num_rows:
                writer.write_table(table.cast(schema))
                table = pa.table(next_group())
    except pa.ArrowException as error:
        raise StreamerError(f"The rows do not fit Parquet's types ({error}): write JSON Lines.") from None


def _stored(kind: pa.DataType) -> pa.DataType:
    """The type to store. What has held only nulls so far, like the time of undated rows, is text."""
    if pa.types.is_list(kind):
        return pa.list_(_stored(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _stored(field.type)) for field in kind])
    return pa.string() if pa.types.is_null(kind) else kind
