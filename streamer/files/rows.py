"""What passes between the commands, the reader and the file formats."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from streamer.errors import RefusedError


@dataclass(frozen=True)
class ReadOptions:
    """The flags that say how to read a file."""

    columns: Sequence[str] | None = None
    """--columns: the names of a file with no header."""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """--map: a field's column or dotted path."""
    fixed: Mapping[str, str] = field(default_factory=dict)
    """--set: a field's value in every row."""
    ignore: Sequence[str] = ()
    scale: tuple[float, float] | None = None
    unrated: float | None = None
    encoding: str = "utf-8"
    time_format: str | None = None
    """--time-format: a strptime pattern, or `%s` for epoch seconds."""
    delimiter: str | None = None


class Refusal(NamedTuple):
    """A row that was left out. `record` is a string where the row could not be split into named values."""

    line: int
    cause: str
    message: str
    record: dict[str, Any] | str


class Broken(NamedTuple):
    """Stands in for a row that its format could not parse."""

    text: str
    error: RefusedError


Row = list[str] | dict[str, Any] | Broken
"""The cells of a delimited line, or a record of JSON or Parquet."""

Rows = Iterator[tuple[int, Row]]
"""Each row with the line on which it starts. Parquet counts rows instead."""
