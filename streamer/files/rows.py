"""The rows that every format gives, and the limit on their size."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from streamer.errors import RefusedError

MAX_RECORD_BYTES = 1_000_000


class Broken(NamedTuple):
    """Stands in for a row that its format could not parse."""

    text: str
    error: RefusedError


Row = list[str] | dict[str, Any] | Broken
"""The cells of a delimited line, or a record of JSON or Parquet."""

Rows = Iterator[tuple[int, Row]]
"""Each row with the line on which it starts. Parquet counts rows instead."""


def check_size(data: bytes | str) -> None:
    """Refuses a record that is past the limit, which is counted in bytes of UTF-8."""
    if len(data) > MAX_RECORD_BYTES // 4:
        size = len(data.encode(errors="replace") if isinstance(data, str) else data)
        if size > MAX_RECORD_BYTES:
            raise RefusedError("the record is too large: the limit is 1 MB", f"{size:,} bytes")
