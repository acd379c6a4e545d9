"""Tells a file's format from its content, and opens it as rows."""

from collections.abc import Callable, Iterator, Set
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from streamer.files.delimited import Table
from streamer.files.header import find_header
from streamer.files.records import Document, is_document, is_json_lines, json_lines
from streamer.files.rows import MAX_RECORD_BYTES, Rows
from streamer.files.source import Source
from streamer.ingest.decode import decode_row
from streamer.ingest.file.kinds import known_names
from streamer.ingest.file.wrappers import find_wrapper
from streamer.ingest.formats.connect import Schemas
from streamer.settings import ReadOptions

T = TypeVar("T")

HEADER_WITHIN_LINES = 60
SAMPLE_RECORDS = 1_000
SAMPLE_BYTES = 4_000_000


class Opened(NamedTuple):
    """A file's rows, and what is known of them before they are read."""

    rows: Rows
    names: list[str]
    """The columns; for JSON, the names in its first records."""
    sample: list[dict]
    """The first rows, by column name. They are still in `rows`."""
    delimiter: str | None = None
    position: Callable[[], int] | None = None
    """How far the reading is, where the bytes taken from the source do not tell."""
    without: Callable[[Set[str]], Rows] | None = None
    """The rows again from the first, with these columns left unread, where the format allows it."""


def take(source: Source, items: Iterator[T], count: int, size: int = SAMPLE_BYTES) -> list[T]:
    """The next `count` items, or fewer if they take more than `size` bytes of the source."""
    taken, limit = [], source.unpacked + size
    for item in items:
        taken.append(item)
        if len(taken) == count or source.unpacked > limit:
            break
    return taken


def open_rows(source: Source, options: ReadOptions, model: type[BaseModel] | None) -> Opened:
    known = known_names(model, options)
    if source.head.startswith(b"PAR1"):
        return _parquet(source, known, options)
    pieces = source.pieces(options.encoding)
    first = take(source, pieces, HEADER_WITHIN_LINES)
    start = "".join(first)
    if start.lstrip().startswith("{"):
        first += take(source, pieces, SAMPLE_RECORDS, MAX_RECORD_BYTES)
        if wrapper := find_wrapper(source, options, model, "".join(first)):
            return _sampled(source, Document(source, chain(first, pieces), decode_row).rows(wrapper))
    pieces = chain(first, pieces)
    if is_document(start):
        return _sampled(source, Document(source, pieces, decode_row).rows())
    lines = source.whole_lines(pieces)
    if is_json_lines(start):
        return _sampled(source, json_lines(lines, partial(decode_row, parse=Schemas().parse)))
    first = take(source, lines, HEADER_WITHIN_LINES)
    header = find_header(source, first, options, known)
    rows = Table(source, header).rows(first[: header.start], chain(first[header.start :], lines))
    some = take(source, rows, SAMPLE_RECORDS)
    sample = [dict(zip(header.names, row, strict=True)) for _, row in some if isinstance(row, list)]
    return Opened(chain(some, rows), header.names, sample, header.delimiter)


def _sampled(source: Source, rows: Rows) -> Opened:
    first = take(source, rows, SAMPLE_RECORDS)
    sample = [row for _, row in first if isinstance(row, dict)]
    return Opened(chain(first, rows), list(dict.fromkeys(chain.from_iterable(sample))), sample)


def _parquet(source: Source, known: Set[str], options: ReadOptions) -> Opened:
    from streamer.files.parquet import ParquetRows

    file = ParquetRows(source, known, options.ignore)
    opened = _sampled(source, file.rows())
    return opened._replace(names=file.names, position=lambda: file.position, without=file.rows)
