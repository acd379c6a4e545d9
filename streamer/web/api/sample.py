"""Some users and items to try the other routes with."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field
from typing_extensions import TypedDict

from streamer.index.names import Names
from streamer.web.api.answers import json_response
from streamer.web.api.parameters import Parameters
from streamer.web.api.routing import ReadyService, api_router

router = api_router("Answers")

_ROWS_READ = 2_000


class SampleQuery(Parameters):
    k: int = Field(default=10, ge=1, le=100, description="How many of each.")


class Sample(TypedDict):
    """Users and items that have ratings or visits, the busiest first."""

    users: list[str]
    items: list[str]


def busiest(names: Names, k: int) -> list[str]:
    """The busiest of some evenly spaced ids, so that the cost does not grow with the state."""
    count = len(names.ids)
    step = 1 + count // _ROWS_READ
    sizes = names.rows["size"][1:count:step].tolist()
    found = [(-size, name) for size, name in zip(sizes, names.ids[1:count:step], strict=True) if size]
    return [name for _, name in sorted(found)[:k]]


@router.get("/sample", response_model=Sample, summary="Some users and items to try")
async def sample(service: ReadyService, query: Annotated[SampleQuery, Query()]) -> Response:
    """It is no listing: of a large state it reads only a part, and two workers may pick differently."""
    index = service.state.index
    return json_response(
        {"users": busiest(index.user_names, query.k), "items": busiest(index.item_names, query.k)}
    )
