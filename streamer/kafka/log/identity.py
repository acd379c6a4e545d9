"""The UUID in the log's first record, which ties a state folder to one facts topic."""

import uuid

from aiokafka import TopicPartition

from streamer.errors import StreamerError
from streamer.kafka.clients import UnreachableError, reader, started
from streamer.kafka.sender import NO_HEADERS, Sender
from streamer.settings import Broker

IDENTITY_KEY = b"streamer-log/"


async def log_identity(broker: Broker, sender: Sender) -> str:
    """If two writers race to start the log, the first one names it."""
    partition = TopicPartition(broker.topic("facts"), 0)
    async with started(reader(broker, max_partition_fetch_bytes=1024, fetch_max_wait_ms=10)) as consumer:
        consumer.assign([partition])
        if not (await consumer.end_offsets([partition]))[partition]:
            name = str(uuid.uuid4()).encode()
            await sender.send("facts", [(IDENTITY_KEY + name, name, NO_HEADERS)])
        first = (await consumer.getmany(timeout_ms=20_000, max_records=1)).get(partition)
        if not first and not (await consumer.beginning_offsets([partition]))[partition]:
            raise UnreachableError(f"The first record of {partition.topic} did not come within 20 seconds.")
    if not first or not (first[0].key or b"").startswith(IDENTITY_KEY):
        raise StreamerError(
            f"The topic {partition.topic} does not start with a log's identity: something else wrote to it, or "
            "records were deleted from it. Use another --prefix."
        )
    return first[0].value.decode()
