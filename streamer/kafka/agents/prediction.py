"""The prediction agent: each record on the requests topic gets one on the responses topic."""

import asyncio
from time import perf_counter
from typing import Any

import msgspec

from streamer.errors import RefusedError
from streamer.events import Request
from streamer.events.fields import read_id
from streamer.ingest import Layout, parse_json
from streamer.kafka.agents.dead_letters import send_dead_letters
from streamer.kafka.compat.faust_offsets import Batch
from streamer.kafka.sender import NO_HEADERS, Record, Sender, TooLargeError
from streamer.service import Service

_SLICE_SECONDS = 0.002


class PredictionAgent:
    def __init__(self, service: Service, sender: Sender) -> None:
        self._service = service
        self._sender = sender
        self._layout = Layout(Request)

    async def __call__(self, batch: Batch) -> None:
        responses: list[Record] = []
        refused: list[tuple[Any, RefusedError]] = []
        asked: dict[bytes | None, Any] = {}
        rested = perf_counter()
        for records in batch.records.values():
            for record in records:
                started, outcome, parsed = perf_counter(), "ok", None
                try:
                    parsed = parse_json(record.value)
                    responses.append(await self._answer(self._layout.read(parsed)))
                    asked[responses[-1][0]] = record
                except RefusedError as error:
                    outcome = "refused"
                    self._service.metrics.refusals.add(record.topic, error)
                    if request_id := _id_in(parsed):
                        responses.append(_failure(request_id, str(error)))
                        asked[responses[-1][0]] = record
                    else:  # there is nobody to answer
                        refused.append((record, error))
                self._service.metrics.count_request("kafka", outcome, perf_counter() - started)
                if perf_counter() - rested > _SLICE_SECONDS:
                    await asyncio.sleep(0)
                    rested = perf_counter()

        def shrink(response: Record, error: TooLargeError) -> Record | None:
            key, value, _ = response
            failure = _failure((key or b"").decode(), f"{error}: ask for fewer items or reviews")
            if len(failure[1] or b"") < len(value or b""):
                return failure
            refused.append((asked[key], error))
            return None

        await self._sender.send_by_key("responses", responses, shrink)
        await send_dead_letters(self._sender, refused)

    async def _answer(self, request: Request) -> Record:
        answer = await self._service.finish(self._service.engine.recommend_in_steps(request.user, request))
        return request.id.encode(), msgspec.json.encode({"id": request.id, **answer}), NO_HEADERS


def _failure(request_id: str, error: str) -> Record:
    return request_id.encode(), msgspec.json.encode({"id": request_id, "error": error}), NO_HEADERS


def _id_in(parsed: Any) -> str | None:
    try:
        return read_id(parsed.get("id")) if isinstance(parsed, dict) else None
    except ValueError:
        return None
