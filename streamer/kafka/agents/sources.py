"""A look at a user's own topics, before anything is read from them for good."""

from time import monotonic
from typing import Any

from streamer.errors import RefusedError, StreamerError
from streamer.events import Post
from streamer.ingest import Layout
from streamer.ingest.decode import BinaryError
from streamer.ingest.sources import source_layouts
from streamer.kafka.agents.inputs import read_value
from streamer.kafka.clients import admin, reader, started
from streamer.kafka.topics import partitions_of
from streamer.settings import Broker, Sources


async def check_source(broker: Broker, topic: str) -> list[Any]:
    """Refuse a topic of Avro or Protobuf as a whole, rather than record by record. Returns its newest records."""
    records = await _newest_records(broker, topic, 20)
    values = [record for record in records if record.value]
    # A short binary record can pass for text, so it takes a topic with no JSON in it.
    if any(map(_is_binary, values)) and not any(record.value.lstrip().startswith(b"{") for record in values):
        raise StreamerError(
            f"The source topic {topic} holds binary records, such as Avro or Protobuf, and streamer reads JSON. "
            "Convert it to a JSON topic, for example with Kafka Connect, and give that as --source."
        )
    return records


async def _newest_records(broker: Broker, topic: str, count: int) -> list[Any]:
    """Up to `count` of the last records of each partition. Joins no group and commits nothing."""
    async with admin(broker) as client:
        partitions = await partitions_of(client, [topic])
    if not partitions:
        raise StreamerError(f"The source topic {topic} does not exist on this broker.")
    records: list[Any] = []
    async with started(reader(broker, fetch_max_wait_ms=50)) as consumer:
        consumer.assign(partitions)
        firsts, ends = await consumer.beginning_offsets(partitions), await consumer.end_offsets(partitions)
        for partition in partitions:
            consumer.seek(partition, max(firsts[partition], ends[partition] - count))
        deadline = monotonic() + 10
        while monotonic() < deadline and any(
            [await consumer.position(each) < ends[each] for each in partitions]
        ):
            for fetched in (await consumer.getmany(timeout_ms=200)).values():
                records += fetched
    return sorted(records, key=lambda record: record.timestamp)


def _is_binary(record: Any) -> bool:
    try:
        read_value(record.value, Layout(Post))
    except RefusedError as error:
        return isinstance(error, BinaryError)
    return False


async def preview(broker: Broker, sources: Sources, count: int = 5) -> list[dict[str, Any]]:
    """How the newest records of each source would be read."""
    rows = []
    for topic, (kind, layout) in source_layouts(sources).items():
        for record in (await check_source(broker, topic))[-count:]:
            row = {"topic": topic, "partition": record.partition, "offset": record.offset, "kind": kind}
            try:
                row["event"] = read_value(record.value, layout).model_dump(mode="json", exclude_defaults=True)
            except RefusedError as error:
                row["refused"] = str(error)
            rows.append(row | {"ignored": sorted(layout.ignored)})
    return rows
