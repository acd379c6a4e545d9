"""Dead letters: writing them, listing them as lines of JSON that a person can fix, and sending those again."""

import base64
import json
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from typing import Any

from aiokafka import TopicPartition

from streamer.errors import RefusedError, StreamerError
from streamer.ingest import parse_json
from streamer.kafka.agents.inputs import STAMP_HEADER, stamp_header, times_of
from streamer.kafka.clients import read_to_end, started
from streamer.kafka.sender import Record, Sender, TooLargeError, size_of
from streamer.kafka.topics import INPUTS, existing_topics, topic_configs
from streamer.settings import Broker
from streamer.units import now

log = logging.getLogger("streamer")

ERRORS = "__connect.errors."
_SOURCE = "streamer.source"
"""Marks a fixed letter from a user's own topic. It goes to `posts`, and workers read it as that topic is read."""
_TRUNCATED = ("streamer.truncated", b"true")
_ORIGIN = [ERRORS + name for name in ("topic", "partition", "offset", "exception.message")]
_KEPT_BYTES = 1000


def resent_source(record: Any) -> str | None:
    for name, value in record.headers:
        if name == _SOURCE and value:
            return value.decode(errors="replace")
    return None


async def send_dead_letters(sender: Sender, refused: Iterable[tuple[Any, RefusedError]]) -> None:
    await sender.send("dead-letters", [_dead_letter(*each) for each in refused], shrink=_shorter)


def _dead_letter(record: Any, error: RefusedError) -> Record:
    """The record as it came, with Kafka Connect's error headers."""
    context = {
        "topic": record.topic,
        "partition": record.partition,
        "offset": record.offset,
        "connector.name": "streamer",
        "stage": "VALUE_CONVERTER",
        "exception.class.name": "streamer.errors.RefusedError",
        "exception.message": error,
    }
    headers = [(name, value) for name, value in record.headers if not name.startswith(ERRORS)]
    headers += [(ERRORS + name, str(value).encode()) for name, value in context.items()]
    time, arrived = times_of(record, now())
    headers += [("streamer.timestamp", b"%d" % (time // 1000)), ("streamer.arrived", b"%d" % arrived)]
    return record.key, record.value, headers


def _shorter(letter: Record, error: TooLargeError) -> Record | None:
    """The start of the record, then only where it is and why it was refused, then only a line in the log."""
    _, value, headers = letter
    if _TRUNCATED not in headers:
        ours = [header for header in headers if header[0].startswith((ERRORS, "streamer."))]
        return None, (value or b"")[:_KEPT_BYTES], [*ours, _TRUNCATED]
    if value:
        return None, value[: len(value) // 2], headers
    origin = [header for header in headers if header[0] in _ORIGIN]
    if len(headers) > len(origin) + 1:
        return None, b"", [*origin, _TRUNCATED]
    log.error("%s[%s]@%s is refused: %s. It has no dead letter: %s.", *(v.decode() for _, v in origin), error)
    return None


async def read_dead_letters(broker: Broker) -> AsyncIterator[dict[str, Any]]:
    """Each refused record once, though a replay may have dead-lettered it again."""
    where = TopicPartition(broker.topic("dead-letters"), 0)
    if where.topic not in await existing_topics(broker):
        raise StreamerError(f"There is no topic {where.topic} on this broker. Check --prefix.")
    seen = set()
    async for record in read_to_end(broker, where):
        letter = _letter(record)
        if (origin := (letter["topic"], letter["partition"], letter["offset"])) not in seen:
            seen.add(origin)
            yield letter


def _letter(record: Any) -> dict[str, Any]:
    headers = {name: (value or b"").decode(errors="replace") for name, value in record.headers}
    partition, offset = (int(headers.get(ERRORS + name, 0)) for name in ("partition", "offset"))
    time = int(headers.get("streamer.timestamp", record.timestamp)) * 1000
    # With its first stamp, a fixed record takes its old place in time, and sending it twice changes nothing.
    stamp = stamp_header((time, offset, 0, partition << 48 | offset))[0][1].decode()
    arrived = headers.get("streamer.arrived", str(record.timestamp * 1000))
    letter: dict[str, Any] = {
        "topic": headers.get(ERRORS + "topic"),
        "partition": partition,
        "offset": offset,
        "reason": headers.get(ERRORS + "exception.message"),
        "stamp": " ".join([*headers.get(STAMP_HEADER, stamp).split(), arrived][:4]),
    }
    if source := resent_source(record):
        letter["source"] = source
    if _TRUNCATED in record.headers:
        letter["truncated"] = True
    try:
        return letter | {"record": (record.value or b"").decode()}
    except UnicodeDecodeError:
        return letter | {"base64": base64.b64encode(record.value).decode()}


async def resend(broker: Broker, lines: Iterable[bytes]) -> int:
    """Send each line's `record` to one of the product's own topics. Nothing is sent if a line is unusable."""
    topics = await existing_topics(broker)
    own = {broker.topic(name): name for name in (*INPUTS, "requests")}
    if not own.keys() <= topics.keys():
        raise StreamerError(f"There is no topic {min(own.keys() - topics)} on this broker. Check --prefix.")
    by_name: dict[str, list[Record]] = {}
    async with started(Sender(broker, topics, await topic_configs(broker, own))) as sender:
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    topic, record = _read_letter(line, topics, own)
                    if topic not in own:
                        record[2].append((_SOURCE, topic.encode()))
                    name = own.get(topic, "posts")
                    if too_large := await sender.refusal(name, size_of(record)):
                        raise too_large
                except RefusedError as error:
                    raise StreamerError(
                        f"Line {number} cannot be sent, so none was: {error}. The file is JSON Lines in UTF-8."
                    ) from None
                by_name.setdefault(name, []).append(record)
        for name, records in by_name.items():
            await sender.send(name, records)
    return sum(map(len, by_name.values()))


def _read_letter(line: bytes, topics: dict[str, int], own: dict[str, str]) -> tuple[str, Record]:
    letter = parse_json(line)
    value = _value(letter if isinstance(letter, dict) else {}, own)
    if (topic := str(letter.get("source") or letter.get("topic"))) not in topics:
        raise RefusedError("its `topic` is not on this broker")
    headers = [(STAMP_HEADER, str(letter["stamp"]).encode())] if letter.get("stamp") else []
    return topic, (None, value, headers)


def _value(letter: dict[str, Any], own: dict[str, str]) -> bytes:
    """JSON, or a source's record for a registry, which may have its schema by now."""
    record = letter.get("record")
    if str(letter.get("source") or letter.get("topic")) not in own and not letter.get("truncated"):
        with suppress(KeyError, TypeError, ValueError):
            framed = record.encode() if isinstance(record, str) else base64.b64decode(letter["base64"])
            if framed.startswith(b"\0") and not isinstance(record, dict):
                return framed
    if not isinstance(record, str | dict):
        raise RefusedError("it needs a `record`: the fixed JSON, as an object or in a string")
    parse_json(text := json.dumps(record) if isinstance(record, dict) else record)
    return text.encode()
