"""Kafka clients, all connected the same way."""

import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from time import monotonic
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaConnectionError, KafkaError, KafkaTimeoutError

from streamer.errors import StreamerError
from streamer.kafka.compat.aiokafka_client import closed, last_error
from streamer.kafka.compat.aiokafka_fetcher import patch_fetcher
from streamer.kafka.tokens import token_provider
from streamer.settings import Broker

Client = TypeVar("Client", bound=Any)

_REQUEST_SECONDS = 20
_STALL_SECONDS = 120

patch_fetcher()


def _tls(broker: Broker) -> ssl.SSLContext | None:
    if not (broker.tls or broker.tls_ca or broker.tls_cert or broker.sasl_mechanism == "AWS_MSK_IAM"):
        return None
    try:
        context = ssl.create_default_context(cafile=broker.tls_ca)
        if broker.tls_cert:
            context.load_cert_chain(broker.tls_cert, broker.tls_key)
    except OSError as error:
        raise StreamerError(f"Cannot load the TLS certificates: {error}.") from None
    return context


def connection(broker: Broker) -> dict[str, Any]:
    """The arguments that every aiokafka client takes."""
    context = _tls(broker)
    protocol = "SSL" if context else "PLAINTEXT"
    arguments: dict[str, Any] = {
        "bootstrap_servers": [host.strip().removeprefix("kafka://") for host in broker.hosts.split(",")],
        "client_id": "streamer",
        "request_timeout_ms": _REQUEST_SECONDS * 1000,
        "ssl_context": context,
        "security_protocol": f"SASL_{protocol}" if broker.sasl_user else protocol,
    }
    if broker.sasl_mechanism in ("OAUTHBEARER", "AWS_MSK_IAM"):
        arguments["security_protocol"] = f"SASL_{protocol}"
        arguments["sasl_mechanism"] = "OAUTHBEARER"
        arguments["sasl_oauth_token_provider"] = token_provider(broker)
    elif broker.sasl_user:
        if not broker.sasl_password:
            raise StreamerError("--sasl-user needs a password in STREAMER_SASL_PASSWORD.")
        arguments["sasl_mechanism"] = broker.sasl_mechanism
        arguments["sasl_plain_username"] = broker.sasl_user
        arguments["sasl_plain_password"] = broker.sasl_password
    return arguments


def reader(broker: Broker, **options: Any) -> AIOKafkaConsumer:
    """A consumer with no group, to be assigned partitions by hand."""
    defaults = {
        "auto_offset_reset": "earliest",
        "isolation_level": "read_committed",
        "enable_auto_commit": False,
    }
    return AIOKafkaConsumer(**connection(broker), **defaults | options)


def admin(broker: Broker) -> AbstractAsyncContextManager[AIOKafkaAdminClient]:
    return started(AIOKafkaAdminClient(**connection(broker)))


class UnreachableError(StreamerError):
    """The broker that was needed is away or slow. Trying again may work."""


class NoConnectionError(UnreachableError):
    """No broker accepted a connection."""


@contextmanager
def explained() -> Iterator[None]:
    """Kafka's errors inside the block become errors for the user."""
    try:
        yield
    except KafkaConnectionError as error:
        raise NoConnectionError(
            f"Cannot connect to Kafka ({last_error.message or error}). "
            "Check that it is running, and the --broker, --tls and --sasl options."
        ) from error
    except KafkaError as error:
        failure = (
            UnreachableError if error.retriable or isinstance(error, KafkaTimeoutError) else StreamerError
        )
        raise failure(f"Kafka answered with an error: {str(error).rstrip('.')}.") from error


@asynccontextmanager
async def started(client: Client) -> AsyncIterator[Client]:
    """A running client, whose errors are `explained`."""
    try:
        with explained():
            await client.start()
            yield client
    finally:
        await closed(client.close() if isinstance(client, AIOKafkaAdminClient) else client.stop())


async def read_to_end(
    broker: Broker, partition: TopicPartition, start: int | None = None
) -> AsyncIterator[Any]:
    """The records that a partition holds now, from the offset `start` or else from its first."""
    async with started(reader(broker, fetch_max_wait_ms=50)) as consumer:
        consumer.assign([partition])
        if start is not None:
            consumer.seek(partition, start)
        end, moved = (await consumer.end_offsets([partition]))[partition], monotonic()
        while await consumer.position(partition) < end:
            for record in (await consumer.getmany(timeout_ms=1000)).get(partition, ()):
                yield record
                moved = monotonic()
            if monotonic() - moved > _STALL_SECONDS:
                raise UnreachableError(f"Nothing came from {partition.topic} for {_STALL_SECONDS} seconds.")
