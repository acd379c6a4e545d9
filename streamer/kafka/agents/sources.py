"""A look at a user's own topics, before anything is read from them for good."""

import asyncio
from collections.abc import Sequence
from time import monotonic
from typing import Any

from streamer.errors import RefusedError, StreamerError
from streamer.events.changes import RowChange, kind_of, shown
from streamer.ingest import Layout
from streamer.ingest.decode import BinaryError, decode_json
from streamer.ingest.sources import source_layouts
from streamer.kafka.agents.inputs import read_record
from streamer.kafka.clients import admin, reader, started
from streamer.kafka.topics import partitions_of
from streamer.settings import Broker, Sources
from streamer.units import now


async def check_source(broker: Broker, topic: str, has_registry: bool = False) -> list[Any]:
    """Refuse a binary topic with no registry as a whole, and not record by record. Returns its newest records."""
    records = await _newest_records(broker, topic, 20)
    values = [record for record in records if record.value and not has_registry]
    # A short binary record can pass for text, so it takes a topic with no JSON in it.
    if any(map(_is_binary, values)) and not any(record.value.lstrip().startswith(b"{") for record in values):
        raise StreamerError(
            f"The source topic {topic} holds binary records, such as Avro or Protobuf. "
            "Give the address of their schema registry as --registry."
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
        decode_json(record.value)
    except RefusedError as error:
        return isinstance(error, BinaryError)
    return False


async def load_schemas(layout: Layout[Any], records: Sequence[Any]) -> None:
    """Those that these records need. Raises RegistryAwayError."""
    if registry := layout.registry:
        parts = [part for record in records for part in (record.key, record.value)]
        if missing := registry.missing(parts):
            await asyncio.to_thread(registry.load, missing)


async def preview(broker: Broker, sources: Sources, count: int = 5) -> list[dict[str, Any]]:
    """How the newest records of each source would be read: a row for each event, or for a record with none."""
    rows = []
    for topic, (kind, layout) in source_layouts(sources).items():
        records = await check_source(broker, topic, bool(layout.registry))
        await load_schemas(layout, records)
        read = [(record, _outcomes(record, layout), sorted(layout.ignored)) for record in records]
        newest = read[-count:]
        if not any("event" in outcomes[0] for _, outcomes, _ in newest):
            newest = [each for each in read if "event" in each[1][0]][-1:] + newest
        for record, outcomes, ignored in newest:
            row = {"topic": topic, "partition": record.partition, "offset": record.offset, "kind": kind}
            rows += [row | outcome | {"ignored": ignored} for outcome in outcomes]
    return rows


def _outcomes(record: Any, layout: Layout[Any]) -> list[dict[str, Any]]:
    try:
        events, _ = read_record(record, layout, now())
    except RefusedError as error:
        return [{"refused": str(error)}]
    taken = [event for event in events if not (type(event) is RowChange and event.is_left_out)]
    return [{"kind": kind_of(event), "event": shown(event)} for event in taken] or [{"passed_over": True}]
