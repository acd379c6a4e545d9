"""Producing from a command: events to their input topics, and ready-made facts to the log."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future
from typing import Any, Self

from streamer.engine.writes.stamps import Stamp
from streamer.errors import StreamerError
from streamer.events import Event
from streamer.kafka.agents.inputs import stamp_header
from streamer.kafka.clients import explained
from streamer.kafka.cluster import Cluster, prepare
from streamer.kafka.log.settings import LoggedSettings
from streamer.kafka.log.writer import fact_records
from streamer.kafka.sender import Record, Sender
from streamer.settings import Broker
from streamer.store.facts import Fact, ScorerFact

_TIMEOUT_SECONDS = 120


def input_records(events: Sequence[Event], stamps: Sequence[Stamp]) -> tuple[str, list[Record]]:
    """The topic for some events of one kind, and their records."""
    to_json = events[0].__pydantic_serializer__.to_json
    return f"{type(events[0]).__name__.lower()}s", [
        (None, to_json(event, exclude_defaults=True), stamp_header(stamp))
        for event, stamp in zip(events, stamps, strict=True)
    ]


class Producer:
    """Sends one batch while the caller prepares the next. Leaving the block waits for the last."""

    cluster: Cluster
    _sender: Sender

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._loop = asyncio.new_event_loop()
        self._sending: Future[None] | None = None
        self._batches = 0
        self._logged = LoggedSettings(broker)

    def __enter__(self) -> Self:
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._submit(self._connect)
        self._wait()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._wait()
        finally:
            asyncio.run_coroutine_threadsafe(self._sender.stop(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)

    async def _connect(self) -> None:
        self.cluster = await prepare(self._broker)
        self._sender = self.cluster.sender()
        with explained():
            await self._sender.start()

    def _wait(self) -> None:
        sending, self._sending = self._sending, None
        try:
            if sending:
                sending.result(_TIMEOUT_SECONDS)
        except TimeoutError:
            raise StreamerError(
                f"Kafka has not answered for {_TIMEOUT_SECONDS} seconds. Run the command again: "
                "what was already sent will not count twice."
            ) from None

    def _submit(self, work: Callable[..., Coroutine[Any, Any, None]], *arguments: Any) -> None:
        self._wait()
        self._sending = asyncio.run_coroutine_threadsafe(work(*arguments), self._loop)

    def send_prepared(self, prepared: tuple[str, list[Record]]) -> None:
        """Their stamps keep the events' order, so any partition will do."""
        name, records = prepared
        self._batches += 1
        self._submit(self._sender.send, name, records, self._batches % self._sender.partitions(name))

    def send_changes(self, *_: object) -> None:
        raise StreamerError(
            "The file holds changes to earlier rows, which only a worker can look up. "
            "Produce its lines to a topic of yours, and give that to `serve` as a --source."
        )

    def configure(self, settings: Sequence[ScorerFact]) -> None:
        if settings:
            self._wait()  # for a dump's own scorer to be in the log
            self.send_facts(asyncio.run(self._logged.superseding(settings)))

    def send_facts(self, facts: Sequence[Fact]) -> None:
        self._submit(self._sender.send, "facts", fact_records(facts))
