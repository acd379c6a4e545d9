"""Routes that answer about items: search, an item's record, and its reviews."""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import Field

from streamer.events import ReviewMethod
from streamer.events.answers import Found, ItemRecord, Reviews
from streamer.events.fields import MAX_COUNT
from streamer.events.queries import MAX_FOUND, SearchText
from streamer.web.api.answers import json_response
from streamer.web.api.errors import HttpError
from streamer.web.api.parameters import Parameters
from streamer.web.api.reads import ReaderQuery
from streamer.web.api.routing import ReadyService, ShownItem, api_router

router = api_router("Answers")


class SearchQuery(Parameters):
    q: SearchText
    k: int = Field(default=10, ge=1, le=MAX_FOUND, description="How many.")


class ReviewQuery(ReaderQuery):
    method: ReviewMethod = "default"
    offset: int = Field(default=0, ge=0, le=MAX_COUNT, description="How many reviews to skip, for paging.")


@router.get("/items", response_model=Found, summary="Search items")
async def search(service: ReadyService, query: Annotated[SearchQuery, Query()]) -> Response:
    """By words and word beginnings of titles, aliases and ids. An item with no title is found by its reviews."""
    item_search = service.engine.item_search
    await service.finish(item_search.prepare(query.q, query.k, limited=True))
    return json_response(item_search.find(query.q, query.k))


@router.get("/items/{item}", response_model=ItemRecord, summary="An item's record")
async def item_record(service: ReadyService, item: ShownItem) -> Response:
    """The read key does not see a hidden item."""
    record = await service.read(lambda: service.engine.item(item))
    if record is None:
        raise HttpError(404, "nothing is stored of this item")
    return json_response(record)


@router.get("/items/{item}/reviews", response_model=Reviews, summary="An item's reviews")
async def reviews(
    service: ReadyService, item: ShownItem, query: Annotated[ReviewQuery, Query()], call: Request
) -> Response:
    """The best for the reader come first."""
    steps = service.engine.reviews_in_steps(item, **vars(query), public=call.state.only_reads)
    return json_response(await service.finish(steps))
