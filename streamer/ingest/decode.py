"""Step 1: from the bytes of one record to a parsed value. A file's records are decoded by its format."""

import re
from collections.abc import Callable
from typing import Any

from streamer.errors import RefusedError
from streamer.files.records import parse_json

Decoder = Callable[[bytes | None], Any]
"""Gives what JSON would hold: dicts, lists, strings and numbers. Raises RefusedError."""

_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")


class BinaryError(RefusedError):
    """A record in some binary encoding."""


def decode_json(data: bytes | None) -> Any:
    try:
        return parse_json(data)
    except RefusedError:
        if data and _CONTROL_BYTE.search(data, 0, 200) and not data.lstrip().startswith((b"{", b"[")):
            raise BinaryError("the record is not JSON", "it is binary, such as Avro or Protobuf") from None
        raise
