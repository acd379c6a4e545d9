"""A user's view of the topics, through aiokafka alone."""

import asyncio
import json
import uuid
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic, RecordsToDelete
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import CommitFailedError

from streamer.kafka.clients import UnreachableError, started
from streamer.kafka.cluster import prepare
from streamer.settings import Broker
from tests.support.basics import PATIENCE, eventually


def as_bytes(value):
    if hasattr(value, "model_dump_json"):
        return value.model_dump_json(exclude_defaults=True).encode()
    return value if isinstance(value, bytes | None) else json.dumps(value).encode()


class Topics:
    """The topics under one fresh prefix. Methods take a topic's name without it."""

    def __init__(self, hosts, prefix=None):
        self.hosts = hosts
        self.prefix = prefix or f"t{uuid.uuid4().hex[:8]}."
        self.flags = ["--broker", hosts, "--prefix", self.prefix]

    def prepare(self):
        asyncio.run(prepare(Broker(self.hosts, self.prefix), retry_seconds=PATIENCE))
        return self

    def admin(self, work):
        async def run():
            for _ in range(100):  # the client may pick a broker that a test has killed
                with suppress(UnreachableError):
                    async with started(AIOKafkaAdminClient(bootstrap_servers=self.hosts)) as client:
                        return await work(client)
                await asyncio.sleep(0.3)
            raise TimeoutError(self.hosts)

        return asyncio.run(run())

    def create(self, name, partitions=1, **configs):
        configs = {key.replace("_", "."): str(value) for key, value in configs.items()}
        topic = NewTopic(self.prefix + name, partitions, 1, topic_configs=configs)
        assert not self.admin(lambda client: client.create_topics([topic])).topic_errors[0][1]

    def configure(self, name, **configs):
        """Replaces all of the topic's own settings."""
        configs = {key.replace("_", "."): str(value) for key, value in configs.items()}
        resource = ConfigResource(ConfigResourceType.TOPIC, self.prefix + name, configs)
        (answer,) = self.admin(lambda client: client.alter_configs([resource]))
        assert not answer.resources[0][0], answer

    def settings(self, name):
        resource = ConfigResource(ConfigResourceType.TOPIC, self.prefix + name)
        (answer,) = self.admin(lambda client: client.describe_configs([resource]))
        return {key: value for key, value, *_ in answer.resources[0][4]}

    def add_partitions(self, name, total):
        self.admin(lambda client: client.create_partitions({self.prefix + name: NewPartitions(total)}))

    def remove_records(self, name, before):
        """From partition 0, as retention does."""
        where = TopicPartition(self.prefix + name, 0)
        self.admin(lambda client: client.delete_records({where: RecordsToDelete(before)}))

    def rewind(self, group, name, offset=0):
        """Has Kafka deliver partition 0 again to a group that is not running."""

        async def run():
            where = TopicPartition(self.prefix + name, 0)
            options = {"group_id": self.prefix + group, "enable_auto_commit": False}
            async with AIOKafkaConsumer(bootstrap_servers=self.hosts, **options) as consumer:
                consumer.assign([where])
                with suppress(
                    CommitFailedError
                ):  # a worker that stopped while it joined stays a member for a while
                    await consumer.commit({where: offset})
                    return True
            return False

        eventually(lambda: asyncio.run(run()), every=1)

    def produce(self, name, values, compression=None, **options):
        self.produce_each([(name, value) for value in values], compression, **options)

    def produce_events(self, events):
        self.produce_each([(f"{type(event).__name__.lower()}s", event) for event in events])

    def produce_each(self, records, compression=None, **options):
        async def run():
            async with AIOKafkaProducer(
                bootstrap_servers=self.hosts,
                enable_idempotence=True,
                compression_type=compression,
                max_batch_size=200_000,
                max_request_size=60_000_000,
                linger_ms=5,
            ) as producer:
                sent = [
                    await producer.send(self.prefix + name, as_bytes(v), **options) for name, v in records
                ]
                await asyncio.gather(*sent)

        asyncio.run(run())

    def records(self, name):
        """All that the topic holds now."""

        async def run():
            topic, found = self.prefix + name, []
            options = {"auto_offset_reset": "earliest", "fetch_max_wait_ms": 20}
            async with AIOKafkaConsumer(topic, bootstrap_servers=self.hosts, **options) as consumer:
                partitions = [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)]
                ends = await consumer.end_offsets(partitions)
                while any([await consumer.position(each) < ends[each] for each in partitions]):
                    for fetched in (await consumer.getmany(timeout_ms=100)).values():
                        found += fetched
            return found

        return asyncio.run(run())

    def values(self, name):
        return [json.loads(record.value) for record in self.records(name) if record.value]

    def latest(self, name):
        """The last value of each key, as compaction would leave it."""
        last = {record.key.decode(): record.value for record in self.records(name)}
        return {key: json.loads(value) for key, value in last.items() if value}

    def lists(self):
        """The items of each user's last list."""
        return {
            user: [e["item"] for e in answer["items"]]
            for user, answer in self.latest("recommendations").items()
        }
