"""The topics: creating those that are missing, and refusing settings that would lose data."""

import asyncio
import logging
from collections.abc import Collection, Iterable
from typing import Any

from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import InvalidConfigurationError, PolicyViolationError, TopicAlreadyExistsError, for_code

from streamer.errors import StreamerError
from streamer.events import MODELS, Kind
from streamer.kafka.clients import UnreachableError, admin
from streamer.settings import Broker

log = logging.getLogger("streamer")

INPUTS: dict[str, Kind] = {f"{kind}s": kind for kind in MODELS}
DEAD_LETTER_BYTES = 4_000_000
"""A dead letter is a whole refused record and more, so its topic must take larger records than the others."""

_HOUR = 3_600_000
_DAY = 24 * _HOUR
# Kafka deletes whole segments, so a record stays for its retention plus the life of its segment.
_WEEK = {"retention.ms": 7 * _DAY, "segment.ms": _DAY}
_ONE_DAY = {"retention.ms": _DAY, "segment.ms": _DAY}
TIMESTAMPS, BY_BROKER = "message.timestamp.type", "LogAppendTime"
"""So that retention counts from a record's arrival, however old or far ahead its producer dates it."""
_CONFIGS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(INPUTS, _WEEK | {TIMESTAMPS: BY_BROKER}),
    "requests": _ONE_DAY | {TIMESTAMPS: BY_BROKER},
    "facts": {"cleanup.policy": "compact", "max.compaction.lag.ms": _DAY},
    "ratings": _WEEK,
    # Kafka never compacts the segment that it is writing to, which by default grows to a gigabyte.
    "recommendations": {"cleanup.policy": "compact", "max.compaction.lag.ms": _DAY, "segment.bytes": 1 << 26},
    "responses": _ONE_DAY,
    "dead-letters": _WEEK | {"max.message.bytes": DEAD_LETTER_BYTES + 100_000},
}
NAMES = tuple(_CONFIGS)
_SINGLE = ("facts", "dead-letters", "items", "deletions")  # each partition adds to the cost of every fetch
_SET_ON_TOPIC = 1
"""The source of a setting that is the topic's own."""
_NO_LAG_LIMIT = 2**63 // 1_000_000
"""Redpanda's value for none. Kafka's is greater still."""
_UNCLEAN = "unclean.leader.election.enable"
_REFUSED_SETTINGS = (
    "You can create the topics yourself, with settings that this service takes. But one that takes no "
    "max.compaction.lag.ms, such as MSK Serverless or Event Hubs, cannot be used: erased text could stay for ever."
)


async def prepare_topics(broker: Broker) -> dict[str, int]:
    """Make sure that every topic is there and safe to use. Returns each one's number of partitions."""
    async with admin(broker) as client:
        existing = await _partitions(client)
        if missing := [name for name in _CONFIGS if broker.topic(name) not in existing]:
            await _create(client, broker, missing, existing)
        for _ in range(100):  # a new topic takes a moment to reach every broker
            if all(broker.topic(name) in existing for name in _CONFIGS):
                break
            await asyncio.sleep(0.1)
            existing = await _partitions(client)
        else:
            raise UnreachableError(
                "The new topics did not appear within ten seconds; check the broker's log."
            )
        await _check(client, broker, existing)
        for name in (*INPUTS, "requests"):
            await _date_by_broker(client, broker, broker.topic(name))
    return existing


async def existing_topics(broker: Broker) -> dict[str, int]:
    """Each topic's number of partitions. Creates nothing."""
    async with admin(broker) as client:
        return await _partitions(client)


async def _partitions(client: AIOKafkaAdminClient) -> dict[str, int]:
    return {
        topic["topic"]: len(topic["partitions"])
        for topic in await client.describe_topics()
        if topic["partitions"]
    }


async def partitions_of(client: AIOKafkaAdminClient, topics: Collection[str]) -> list[TopicPartition]:
    counts = await _partitions(client)
    return [TopicPartition(topic, number) for topic in topics for number in range(counts.get(topic, 0))]


def _failure(code: int) -> type[StreamerError]:
    return UnreachableError if for_code(code).retriable else StreamerError


async def _create(
    client: AIOKafkaAdminClient, broker: Broker, names: list[str], existing: dict[str, int]
) -> None:
    replicas = min(3, len((await client.describe_cluster())["brokers"]))
    if replicas < min(3, named := broker.hosts.count(",") + 1):
        raise UnreachableError(
            f"--broker names {named} brokers and the cluster has {replicas} running, "
            "so new topics would get too few replicas."
        )
    safety = {"min.insync.replicas": 2 if replicas == 3 else 1}
    paired = existing.get(broker.topic("requests")) or existing.get(broker.topic("recommendations"))

    def partitions(name: str) -> int:
        if name in _SINGLE:
            return 1
        return paired if paired and name in ("requests", "recommendations") else broker.partitions

    async def create(more: dict[str, Any]) -> list[tuple[str, int, str]]:
        """The topics that were not made, each with the error's code and reason."""
        topics = [
            NewTopic(
                broker.topic(name),
                partitions(name),
                replicas,
                topic_configs={key: str(value) for key, value in (_CONFIGS[name] | safety | more).items()},
            )
            for name in names
        ]
        return [
            (topic, code, (reason and reason[0]) or for_code(code).__name__)
            for topic, code, *reason in (await client.create_topics(topics)).topic_errors
            if code and for_code(code) is not TopicAlreadyExistsError
        ]

    # Managed services keep this one to themselves, and have it off. `_check` makes sure of that.
    for topic, code, why in await create({_UNCLEAN: "false"}) and await create({}):
        if for_code(code) in (InvalidConfigurationError, PolicyViolationError):
            why = f"{why.rstrip('.')}. {_REFUSED_SETTINGS}"
        raise _failure(code)(f"Cannot create the topic {topic}: {why}")


async def topic_configs(broker: Broker, topics: Iterable[str]) -> dict[str, dict[str, str]]:
    async with admin(broker) as client:
        return {topic: await _configs_of(client, topic) for topic in topics}


async def _date_by_broker(client: AIOKafkaAdminClient, broker: Broker, topic: str) -> None:
    """For a topic that its user or an earlier release made. The request replaces all of the topic's own settings."""
    entries = await _settings_of(client, topic)
    if (TIMESTAMPS, BY_BROKER) in [(name, value) for name, value, *_ in entries]:
        return
    own = {name: value for name, value, _, source, *_ in entries if source == _SET_ON_TOPIC}
    resource = ConfigResource(ConfigResourceType.TOPIC, topic, own | {TIMESTAMPS: BY_BROKER})
    (answer,) = await client.alter_configs([resource])
    if code := answer.resources[0][0]:
        log.warning(
            f"Retention can remove unread records with old timestamps from {topic}, whose settings cannot be "
            f"changed ({for_code(code).__name__}). Run: kafka-configs.sh --bootstrap-server {broker.hosts} "
            f"--alter --entity-type topics --entity-name {topic} --add-config {TIMESTAMPS}={BY_BROKER}"
        )


async def _configs_of(client: AIOKafkaAdminClient, topic: str) -> dict[str, str]:
    return {name: value for name, value, *_ in await _settings_of(client, topic)}


async def _settings_of(client: AIOKafkaAdminClient, topic: str) -> list[Any]:
    for _ in range(50):
        (answer,) = await client.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
        code, _, _, _, entries = answer.resources[0]
        if not code:
            return entries
        if not for_code(code).retriable:
            break
        await asyncio.sleep(0.1)
    raise _failure(code)(f"Cannot read the settings of the topic {topic}: {for_code(code).__name__}.")


async def _check(client: AIOKafkaAdminClient, broker: Broker, partitions: dict[str, int]) -> None:
    facts, requests, lists = map(broker.topic, ("facts", "requests", "recommendations"))
    for topic, reason in (
        (facts, "it is the only full copy of the state"),
        (lists, "unchanged lists are not resent"),
    ):
        config = await _configs_of(client, topic)
        if (policy := config.get("cleanup.policy")) != "compact":
            raise StreamerError(
                f"The topic {topic} has cleanup.policy={policy}, which would lose records: "
                f"{reason}. Set cleanup.policy=compact on it."
            )
        if topic == facts and int(config.get("max.compaction.lag.ms") or _NO_LAG_LIMIT) >= _NO_LAG_LIMIT:
            raise StreamerError(
                f"The topic {topic} has no max.compaction.lag.ms, so erased text could stay in it for ever. "
                f"Set max.compaction.lag.ms={_DAY} on it. A service that has no such setting cannot be used."
            )
        if topic == facts and config.get(_UNCLEAN) == "true":
            raise StreamerError(
                f"The topic {topic} has {_UNCLEAN}=true, so a broker's failure could lose facts. Set it to false."
            )
    if partitions[requests] != partitions[lists]:
        raise StreamerError(
            f"The topics {requests} and {lists} must have the same number of partitions, "
            f"but have {partitions[requests]} and {partitions[lists]}."
        )
