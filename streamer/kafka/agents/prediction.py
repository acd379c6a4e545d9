"""The prediction agent: each record on the requests topic gets one on the responses topic.

A request that outlasts a slice is finished beside the later ones, which so need not wait for it.
"""

import asyncio
from collections.abc import Iterable
from time import perf_counter
from typing import Any

import msgspec
from aiokafka import TopicPartition

from streamer.errors import RefusedError
from streamer.events import Request
from streamer.events.fields import read_id
from streamer.ingest import Layout, parse_json
from streamer.kafka.agents.dead_letters import send_dead_letters
from streamer.kafka.compat.faust_offsets import Batch
from streamer.kafka.sender import NO_HEADERS, Record, Sender, TooLargeError
from streamer.service import Service
from streamer.steps import SLICE_SECONDS, Steps, run_slice

_MOST_LONG = 16
"""With so many long requests under way, the rest wait in the topic."""

_Outcome = tuple[Any, Record | RefusedError]
"""A request's record, with its response, or with its refusal if there is nobody to answer."""


class PredictionAgent:
    def __init__(self, service: Service, sender: Sender) -> None:
        self._service = service
        self._sender = sender
        self._layout = Layout(Request)
        self._room = asyncio.Semaphore(_MOST_LONG)

    async def __call__(self, batch: Batch) -> None:
        outcomes: list[_Outcome] = []
        rested = perf_counter()
        for partition, records in batch.records.items():
            for record in records:
                try:
                    run_slice(steps := self._answer(record))
                except StopIteration as done:
                    outcomes.append(done.value)
                else:
                    await self._room.acquire()
                    batch.tracker.held.add(place := (partition, record.offset))
                    self._service.spawn(self._finish(steps, batch, place))
                if perf_counter() - rested > SLICE_SECONDS:
                    await self._service.give_way()
                    rested = perf_counter()
        await self._send(outcomes)

    async def _finish(self, steps: Steps[_Outcome], batch: Batch, place: tuple[TopicPartition, int]) -> None:
        await self._service.give_way()
        await self._send([await self._service.finish(steps)])
        batch.tracker.held.discard(place)
        self._room.release()

    def _answer(self, record: Any) -> Steps[_Outcome]:
        metrics, started, parsed = self._service.metrics, perf_counter(), None
        try:
            request = self._layout.read(parsed := parse_json(record.value))
            answer = yield from self._service.engine.recommend_in_steps(request.user, request)
        except RefusedError as error:
            metrics.refusals.add(record.topic, error)
            metrics.count_request("kafka", "refused", perf_counter() - started)
            return record, _failure(request_id, str(error)) if (request_id := _id_in(parsed)) else error
        response = msgspec.json.encode({"id": request.id, **answer})
        metrics.count_request("kafka", "ok", perf_counter() - started)
        return record, (request.id.encode(), response, NO_HEADERS)

    async def _send(self, outcomes: Iterable[_Outcome]) -> None:
        responses: list[Record] = []
        refused: list[tuple[Any, RefusedError]] = []
        asked: dict[bytes | None, Any] = {}
        for record, outcome in outcomes:
            if isinstance(outcome, RefusedError):
                refused.append((record, outcome))
            else:
                responses.append(outcome)
                asked[outcome[0]] = record

        def shrink(response: Record, error: TooLargeError) -> Record | None:
            key, value, _ = response
            failure = _failure((key or b"").decode(), f"{error}: ask for fewer items or reviews")
            if len(failure[1] or b"") < len(value or b""):
                return failure
            refused.append((asked[key], error))
            return None

        await self._sender.send_by_key("responses", responses, shrink)
        await send_dead_letters(self._sender, refused)


def _failure(request_id: str, error: str) -> Record:
    return request_id.encode(), msgspec.json.encode({"id": request_id, "error": error}), NO_HEADERS


def _id_in(parsed: Any) -> str | None:
    try:
        return read_id(parsed.get("id")) if isinstance(parsed, dict) else None
    except ValueError:
        return None
