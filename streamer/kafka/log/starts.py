"""Where each source was first read from. The facts topic holds that, as a group's offsets expire."""

import uuid
from typing import Any

import msgspec
from aiokafka import TopicPartition

from streamer.engine.log import LogState
from streamer.kafka.clients import admin, reader, started
from streamer.kafka.sender import NO_HEADERS, Record
from streamer.kafka.topics import partitions_of
from streamer.settings import Broker, Sources

START_KEY = b"streamer-start/"

_decode = msgspec.json.Decoder(dict[str, dict[int, int]]).decode


class Starts:
    """A partition with no committed offset is read from here. One that came later has no entry, and starts at 0."""

    def __init__(self, state: LogState) -> None:
        self._state = state
        self._offsets: dict[str, dict[int, int]] = state.noted("starts", {})

    def of(self, partition: TopicPartition) -> int:
        return self._offsets.get(partition.topic, {}).get(partition.partition, 0)

    def note(self, record: Any) -> None:
        """Take in a record of the log. If two workers race to start a source, the first one counts."""
        self._offsets = _decode(record.value) | self._offsets
        self._state.note(starts=self._offsets)

    async def missing(self, broker: Broker, sources: Sources) -> list[Record]:
        """What the log needs for the sources that it does not know yet."""
        if not (topics := {source.topic for source in sources} - self._offsets.keys()):
            return []
        async with admin(broker) as client:
            partitions = await partitions_of(client, topics)
        async with started(reader(broker, group_id=broker.topic("sources"))) as consumer:
            offsets = await consumer.beginning_offsets(partitions)
            if latest := {source.topic for source in sources if source.start == "latest"}:
                latest -= {each.topic for each in partitions if await consumer.committed(each) is not None}
                offsets |= await consumer.end_offsets([each for each in partitions if each.topic in latest])
        starts: dict[str, dict[int, int]] = {}
        for (topic, number), offset in offsets.items():
            starts.setdefault(topic, {})[number] = offset
        return [(START_KEY + str(uuid.uuid4()).encode(), msgspec.json.encode(starts), NO_HEADERS)]
