"""The envelope of a stored lexicon or model: a version byte, then a zlib stream with its checksum."""

import zlib

from streamer.errors import StreamerError

MAX_BYTES = 900_000
"""What fits in one Kafka record."""


def deflate(content: bytes, version: bytes) -> bytes:
    return version + zlib.compress(content)


def inflate(stored: bytes, version: bytes, limit: int, name: str) -> bytes:
    """The content, which may be no longer than `limit`."""
    if stored[:1] != version:
        raise StreamerError(f"The stored {name} is damaged, or was written by a newer version of streamer.")
    stream = zlib.decompressobj()
    try:
        content = stream.decompress(stored[1:], limit + 1)
    except zlib.error as error:
        raise StreamerError(f"The stored {name} is damaged: {error}.") from None
    if len(content) > limit or not stream.eof or stream.unused_data:
        raise StreamerError(f"The stored {name} is damaged: it has the wrong size.")
    return content
