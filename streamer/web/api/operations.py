"""Routes for operators: the state's summary, the learned models, probes and metrics."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from streamer.engine.models.learned import LearnedModel
from streamer.engine.status import RankerStatus, ScorerStatus, Status
from streamer.ingest import Layout
from streamer.service.trainer import Trainer
from streamer.web.api.answers import json_response
from streamer.web.api.bodies import JsonBody
from streamer.web.api.document import failures, with_body
from streamer.web.api.parameters import StrictRoute
from streamer.web.api.routing import ReadyService, api_router

router = api_router("Operations")
probes = APIRouter(tags=["Operations"], route_class=StrictRoute, responses=failures(422))


class ConverterChange(BaseModel):
    """Going to a `version` also turns training off, unless `training` says otherwise."""

    training: bool | None = None
    version: int | None = Field(default=None, ge=0, description="0 is the untrained converter.")


class RankerChange(ConverterChange):
    """Going to a `version` also turns training off, unless `training` says otherwise."""

    version: int | None = Field(default=None, ge=0, description="0 is the starting weights.")


class TrainedRanker(TypedDict):
    """nDCG@10 on held-out examples, of the new weights and of those they challenged."""

    adopted: bool
    version: int
    examples: int
    ndcg: float
    previous_ndcg: float


class Trained(TypedDict):
    """Balanced MAEs in stars on held-out authors, of the new weights and of those they challenged."""

    adopted: bool
    version: int
    posts: int
    error: float
    previous_error: float


class Probe(TypedDict):
    """`ok`, or what is wrong."""

    status: str


_changes, _ranker_changes = Layout(ConverterChange), Layout(RankerChange)
_PROBE: dict[str, Any] = {
    "response_model": Probe,
    "responses": {503: {"model": Probe, "description": "The check fails."}},
    "openapi_extra": {"security": []},
}


@router.get("/status", response_model=Status, summary="What is stored, and the models in use")
async def status(service: ReadyService) -> Response:
    return json_response(service.engine.status())


async def _train(trainer: Trainer[Any], model: LearnedModel[Any]) -> Any:
    result = await trainer.train()
    return {"adopted": result.adopted, "version": model.versions.chosen, **model.about(result)}


@router.post("/converter/train", summary="Train the converter now")
async def train(service: ReadyService) -> Trained:
    """Answers when it is done. The new weights are adopted only if they are better."""
    return await _train(service.converter_trainer, service.engine.converter)


@router.post(
    "/converter", response_model=ScorerStatus, summary="Change the converter", **with_body(ConverterChange)
)
async def change_converter(service: ReadyService, body: JsonBody) -> Response:
    """Turn training on or off, or go to another version of the converter."""
    change = _changes.read(body)
    versions = service.engine.converter.versions
    await service.configure(versions.choosing(training=change.training, version=change.version))
    return json_response(service.engine.status()["scorer"])


@router.post("/ranker/train", summary="Train the ranker now")
async def train_ranker(service: ReadyService) -> TrainedRanker:
    """Answers when it is done. The new weights are adopted only if they are better."""
    return await _train(service.ranker_trainer, service.engine.ranker)


@router.post("/ranker", response_model=RankerStatus, summary="Change the ranker", **with_body(RankerChange))
async def change_ranker(service: ReadyService, body: JsonBody) -> Response:
    """Turn training on or off, or go to another version of the ranker."""
    change = _ranker_changes.read(body)
    versions = service.engine.ranker.versions
    await service.configure(versions.choosing(training=change.training, version=change.version))
    return json_response(service.engine.status()["ranker"])


def _probe(problem: str | None) -> Response:
    return json_response({"status": problem or "ok"}, 503 if problem else 200)


@probes.get("/healthz", summary="Liveness", **_PROBE)
async def healthz(request: Request) -> Response:
    """Fails when records wait and the worker makes no progress. Restart it then."""
    return _probe(request.app.state.service.stalled())


@probes.get("/readyz", summary="Readiness", **_PROBE)
async def readyz(request: Request) -> Response:
    """Fails until the worker has caught up on the facts topic, and again while it stops."""
    return _probe(None if request.app.state.service.ready else "starting or stopping")


@probes.get("/metrics", response_class=PlainTextResponse, responses=failures(401, 403))
async def metrics(request: Request) -> Response:
    """Metrics for Prometheus."""
    return Response(
        generate_latest(request.app.state.service.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4
    )
