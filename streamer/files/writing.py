"""Output files, which appear whole or not at all."""

import codecs
import csv
import gzip
import io
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any, cast

from pydantic_core import to_json

from streamer.errors import StreamerError
from streamer.files.source import CHUNK

FORMULA = re.compile(r"'*(\s*[-=+@＝＋－＠]|[\t\r])")
"""The start of a cell that is written with one more apostrophe, so that no spreadsheet runs it."""

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


@contextmanager
def open_output(path: str | Path) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` if the block ends well.

    It is gzipped if the name ends in `.gz`. `-` is standard output.
    """
    if str(path) == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with reporting_write_errors(path), _replacing(Path(path)) as file:
        if Path(path).suffix.lower() != ".gz":
            yield file
            return
        zipped = gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
        with io.BufferedWriter(cast(io.RawIOBase, zipped), CHUNK) as buffered:
            yield buffered


@contextmanager
def reporting_write_errors(path: str | Path | None) -> Iterator[None]:
    """An OSError in the block is a failure to write this file."""
    try:
        yield
    except OSError as error:
        raise StreamerError(f"{path} cannot be written: {(error.strerror or str(error)).lower()}.") from None


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():  # a pipe or a device must stay what it is
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_table(path: str | Path, rows: Iterable[Mapping[str, Any]], fields: Sequence[str]) -> int:
    """Writes these fields of each row, in the format that the name ends in. Returns the number of rows."""
    suffix = ".jsonl" if str(path) == "-" else Path(str(path).lower().removesuffix(".gz")).suffix
    if suffix not in (*_DELIMITERS, ".jsonl", ".ndjson", ".json", ".parquet"):
        raise StreamerError(f"{path} names no format: end it in .csv, .tsv, .jsonl or .parquet.")
    taken = count()
    records = ({field: row.get(field) for field in fields} for row, _ in zip(rows, taken, strict=False))
    with open_output(path) as file:
        if suffix == ".parquet":
            from streamer.files.parquet import write_parquet

            write_parquet(file, records, fields)
        elif suffix in _DELIMITERS:
            writer = csv.writer(codecs.getwriter("utf-8")(file), delimiter=_DELIMITERS[suffix])
            writer.writerow(fields)
            writer.writerows(map(_cell, record.values()) for record in records)
        else:
            file.writelines(to_json(record, inf_nan_mode="null") + b"\n" for record in records)
    return next(taken)


def _cell(value: Any) -> Any:
    """A value for a spreadsheet: text that it would run gets an apostrophe, which the reader takes off.

    >>> _cell("=1+1"), _cell(-1.5), _cell(["a"])
    ("'=1+1", -1.5, '["a"]')
    """
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) else value
    return to_json(value).decode() if isinstance(value, list | tuple | dict | bool) else value
