"""Step 1: from JSON to a parsed value, for a Kafka record, an HTTP body and a record of a file."""

import ast
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from pydantic_core import from_json

from streamer.errors import RefusedError
from streamer.files.rows import MAX_RECORD_BYTES, Broken, Row, check_size
from streamer.steps import Steps

Decoder = Callable[[bytes | None], Any]
"""Gives what JSON would hold: dicts, lists, strings and numbers. Raises RefusedError."""

MAX_BODY_EVENTS = 10_000

_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")


class BinaryError(RefusedError):
    """A record in some binary encoding."""


class TooManyEntriesError(RefusedError):
    """A body's array is past the limit."""


def parse_json(data: bytes | str | None) -> Any:
    """The JSON value in one record."""
    if not data:
        raise RefusedError("the record is empty")
    check_size(data)
    try:
        return from_json(data, cache_strings="keys")
    except ValueError as error:
        raise RefusedError("the record is not JSON", str(error).replace("line 1 column", "column")) from None


def decode_json(data: bytes | None) -> Any:
    """A Kafka record."""
    try:
        return parse_json(data)
    except RefusedError:
        if data and _CONTROL_BYTE.search(data, 0, 200) and not data.lstrip().startswith((b"{", b"[")):
            raise BinaryError("the record is not JSON", "it is binary, such as Avro or Protobuf") from None
        raise


def _parse_body(body: bytes) -> Steps[Any]:
    if len(body) > MAX_RECORD_BYTES:
        with suppress(
            ValueError, RecursionError, msgspec.DecodeError
        ):  # parsing it whole says where it is wrong
            entries = []
            for entry in msgspec.json.decode(body, type=list[msgspec.Raw])[: MAX_BODY_EVENTS + 1]:
                yield
                entries.append(from_json(bytes(entry), cache_strings="keys"))
            return entries
    return from_json(body, cache_strings="keys")


def decode_body(body: bytes) -> Steps[Any]:
    """An HTTP body: one record, or an array of them that are each within a record's limit."""
    if body.lstrip()[:1] != b"[":
        check_size(body)
    try:
        parsed = yield from _parse_body(body)
    except ValueError as error:
        raise RefusedError("the body is not JSON", str(error)) from None
    if type(parsed) is list and len(parsed) > MAX_BODY_EVENTS:
        raise TooManyEntriesError(f"the array is too long: the limit is {MAX_BODY_EVENTS:,} entries")
    if len(body) > MAX_RECORD_BYTES:
        for number, record in enumerate(parsed, 1):
            yield
            try:
                check_size(msgspec.json.encode(record))
            except RefusedError as error:
                raise in_entry(number, error) from None
    return parsed


def decode_row(text: str, parse: Callable[[str], Any] = parse_json) -> Row:
    """A record of a JSON file."""
    try:
        record = parse(text)
    except RefusedError as error:
        record = python_literal(text) if text.startswith("{'") else None
        if type(record) is not dict or not all(type(name) is str for name in record):
            return Broken(text, error)
    return record if type(record) is dict else Broken(text, RefusedError("the record is not an object"))


def python_literal(text: str) -> Any:
    """A value as Python prints it, which is how Amazon's 2014 metadata and pandas' list cells are written."""
    if len(text) > MAX_RECORD_BYTES // 4:  # its syntax tree would take hundreds of times that
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def in_entry(number: int, error: RefusedError) -> RefusedError:
    """The same refusal, saying which entry of an array it is about."""
    return RefusedError(f"entry {number}: {error}")
