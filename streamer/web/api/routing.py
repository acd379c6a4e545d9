"""What the routes under /v1 share."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from streamer.service import Service, UnavailableError
from streamer.web.api.document import failures
from streamer.web.api.errors import HttpError
from streamer.web.api.parameters import PathId, StrictRoute


async def _ready_service(request: Request) -> Service:
    service: Service = request.app.state.service
    if not service.ready:
        raise UnavailableError("The worker is starting or stopping; /readyz says when it is ready.")
    return service


ReadyService = Annotated[Service, Depends(_ready_service)]


async def _shown_item(service: ReadyService, item: PathId, request: Request) -> str:
    if request.state.only_reads and service.engine.is_hidden(item):
        raise HttpError(404, "nothing is stored of this item")
    return item


ShownItem = Annotated[str, Depends(_shown_item)]
"""The item in a path. To the read key, a hidden one is not there."""


def api_router(tag: str) -> APIRouter:
    responses = failures(401, 403, 404, 409, 422, 503)
    return APIRouter(prefix="/v1", tags=[tag], route_class=StrictRoute, responses=responses)
