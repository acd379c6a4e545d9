"""Some users and items to try the other routes with."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field
from typing_extensions import TypedDict

from streamer.web.api.answers import json_response
from streamer.web.api.parameters import Parameters
from streamer.web.api.routing import ReadyService, api_router

router = api_router("Answers")


class SampleQuery(Parameters):
    k: int = Field(default=10, ge=1, le=100, description="How many of each.")


class Sample(TypedDict):
    """Users and items that have ratings or visits, the busiest first."""

    users: list[str]
    items: list[str]


@router.get("/sample", response_model=Sample, summary="Some users and items to try")
async def sample(service: ReadyService, query: Annotated[SampleQuery, Query()]) -> Response:
    """It is no listing: of a large state it reads only a part, and two workers may pick differently."""
    users, items = service.engine.busiest(query.k)
    return json_response({"users": users, "items": items})
