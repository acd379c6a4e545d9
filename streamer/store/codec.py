"""Facts and their keys as bytes. MessagePack prefixes each string with its length, so ids may hold anything."""

from hashlib import blake2b
from typing import Any

import msgspec

from streamer.errors import StreamerError
from streamer.store.facts import AnyFact, Fact

FORMAT = 2
"""The version of the state folder, the facts topic and dumps. Each only adds fields to the one before."""

_VERSION = bytes([FORMAT])
_READABLE = {bytes([version]) for version in range(1, FORMAT + 1)}
_KEY_VERSION = b"\x01"  # in every format, or a tombstone would miss the record that an earlier one wrote
_LAST_VERSION_BYTE = 8  # text starts above this, so it is never taken for a later format
_ARRAY = 0x90  # MessagePack's header of a short array, less its length

pack = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder().decode
_decode = msgspec.msgpack.Decoder(AnyFact).decode


class NotAFactError(StreamerError):
    """Bytes that no version of this program wrote."""


def check_format(version: int, what: str) -> None:
    if version > FORMAT:
        raise StreamerError(
            f"{what} has format {version}, and this version of streamer reads up to {FORMAT}. Upgrade streamer."
        )


def encode(fact: Fact) -> bytes:
    return _VERSION + pack(fact)


def decode(data: bytes) -> Any:
    """The fact in `data`, with every number checked against its range."""
    if data[:1] not in _READABLE:
        if data and data[0] <= _LAST_VERSION_BYTE:
            check_format(data[0], "A stored fact")
        raise NotAFactError("A stored record is not a fact: it has no version byte.")
    try:
        return _decode(data[1:])
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise NotAFactError(f"A stored record is not a fact: {error}.") from None


def digest(fields: tuple[Any, ...]) -> bytes:
    """A 128-bit hash of a list of normalised fields."""
    return blake2b(pack(fields), digest_size=16).digest()


def log_key(fact: Fact) -> bytes:
    """The Kafka key. It names one version, so compaction can only ever remove duplicates."""
    return _KEY_VERSION + pack((fact.table, fact.identity(), fact.time, fact.order, digest(fact.content())))


def log_key_prefix(*parts: str) -> bytes:
    return _KEY_VERSION + key_prefix(5, *parts)


def is_log_key(key: bytes) -> bool:
    return key.startswith(log_key_prefix())


def key_prefix(width: int, *parts: str) -> bytes:
    """What the keys of `width` fields that begin with `parts` start with.

    >>> pack(("ann", "cafe", "post", "7")).startswith(key_prefix(4, "ann"))
    True
    >>> pack(("anna", "cafe", "post", "7")).startswith(key_prefix(4, "ann"))
    False
    """
    return bytes([_ARRAY + width]) + pack(parts)[1:]
