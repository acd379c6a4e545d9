"""An item with its reviews, votes on them, and search."""

import asyncio
from collections.abc import Iterable
from math import ceil
from typing import Any

from fastapi import Request, Response

from streamer.engine import Engine
from streamer.events import ReviewMethod, Vote
from streamer.events.answers import ItemRecord
from streamer.events.fields import MAX_ID_BYTES, Id
from streamer.events.queries import MAX_FOUND, SearchText
from streamer.ingest.validate import validate
from streamer.service import Service
from streamer.web.api.errors import HttpError
from streamer.web.api.items import between_requests
from streamer.web.page.routing import PageNumber, PageQuery, ready_service

_PAGE_SIZE = 20


class ItemQuery(PageQuery):
    id: Id
    method: ReviewMethod = "default"
    page: PageNumber = 1


class SearchQuery(PageQuery):
    q: SearchText = ""
    page: PageNumber = 1


async def _record(engine: Engine, item: str) -> ItemRecord | None:
    await between_requests(engine.count_reviews_in_steps(item))
    return engine.item(item)


async def described(engine: Engine, entries: Iterable[Any]) -> list[Any]:
    """An id says nothing, so an item with no title gets a `quote` from its best review."""
    for entry in (entries := list(entries)):
        if "title" not in entry:
            await between_requests(engine.count_reviews_in_steps(entry["item"]))
            entry["quote"] = "".join(each["text"] for each in engine.reviews(entry["item"], k=1)["reviews"])
        await asyncio.sleep(0)
    return entries


async def records(engine: Engine, items: Iterable[str]) -> list[Any]:
    return await described(engine, [record for item in items if (record := await _record(engine, item))])


async def item(service: Service, query: ItemQuery) -> dict[str, Any]:
    engine = service.engine
    if not (record := await _record(engine, query.id) or await _record(engine, query.id.strip())):
        raise HttpError(404, "Nothing is stored of this item.")
    name, pages = record["item"], max(ceil(record["reviews"] / _PAGE_SIZE), 1)
    page = min(query.page, pages)
    offset = (page - 1) * _PAGE_SIZE

    def reviews_for(reader: str | None) -> list[Any]:
        return engine.reviews(name, reader, _PAGE_SIZE, query.method, offset)["reviews"]

    def order(reviews: list[Any]) -> list[tuple[str, str]]:
        return [(review["user"], review["id"]) for review in reviews]

    reviews = reviews_for(query.reader)
    return {
        "item": record,
        "reviews": reviews,
        "is_personal": query.reader and order(reviews) != order(reviews_for(None)),
        "offset": offset,
        "page": page,
        "pages": pages,
        "similar": await described(engine, engine.similar(name, query.reader, 6)["items"]),
    }


async def search(service: Service, query: SearchQuery) -> dict[str, Any]:
    """Items by their words, and a user or an item, even a hidden one, by its whole id."""
    engine, q = service.engine, query.q.strip()
    ids = [each for each in dict.fromkeys((query.q, q)) if q and len(each.encode()) <= MAX_ID_BYTES]
    k = min(query.page * _PAGE_SIZE, MAX_FOUND)
    await between_requests(engine.item_search.prepare(q, k, limited=True))
    found = engine.item_search.find(q, k)
    names = dict.fromkeys([*ids, *(entry["item"] for entry in found["items"])])
    return {
        "users": [engine.profile(user, limit=0) for user in ids if engine.has_user(user)],
        "items": await records(engine, names),
        "complete": found["complete"],
        "has_more": len(found["items"]) == k < MAX_FOUND,
    }


async def vote(request: Request) -> Response:
    """A browser lets no other site send the header, so none can vote with the session's cookie."""
    if not request.state.signed_in:
        raise HttpError(401, "reload the page, and sign in again")
    if "x-requested-with" not in request.headers:
        raise HttpError(403, "only the page votes here: send votes to /v1/votes")
    await ready_service(request).submit([validate(Vote, dict(request.query_params))])
    return Response(status_code=204)
