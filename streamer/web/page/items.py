"""An item with its reviews, votes on them, and search."""

from collections.abc import Iterable
from functools import partial
from math import ceil
from typing import Any

from fastapi import Request, Response

from streamer.events import ReviewMethod, Vote
from streamer.events.answers import ItemRecord, Review
from streamer.events.fields import MAX_ID_BYTES, Id
from streamer.events.queries import MAX_FOUND, SearchText
from streamer.ingest.validate import validate
from streamer.service import Service
from streamer.web.api.errors import HttpError
from streamer.web.page.routing import PageNumber, PageQuery, ready_service

_PAGE_SIZE = 20


class ItemQuery(PageQuery):
    id: Id
    method: ReviewMethod = "default"
    page: PageNumber = 1


class SearchQuery(PageQuery):
    q: SearchText = ""
    page: PageNumber = 1


async def _record(service: Service, item: str) -> ItemRecord | None:
    await service.give_way()
    return await service.read(partial(service.engine.item, item))


async def described(service: Service, entries: Iterable[Any]) -> list[Any]:
    """An id says nothing, so an item with no title gets a `quote` from its best review."""
    for entry in (entries := list(entries)):
        if "title" not in entry:
            best: list[Review] = await service.finish(service.engine.best_review(entry["item"]))
            entry["quote"] = "".join(each["text"] for each in best)
            await service.give_way()
    return entries


async def records(service: Service, items: Iterable[str]) -> list[Any]:
    found = []
    for item in items:
        found.append(service.engine.item_summary(item))
        await service.give_way()
    return await described(service, filter(None, found))


async def item(service: Service, query: ItemQuery) -> dict[str, Any]:
    engine = service.engine
    if not (record := await _record(service, query.id) or await _record(service, query.id.strip())):
        raise HttpError(404, "Nothing is stored of this item.")
    name, pages = record["item"], max(ceil(record["reviews"] / _PAGE_SIZE), 1)
    page = min(query.page, pages)
    offset = (page - 1) * _PAGE_SIZE

    async def reviews_for(reader: str | None) -> list[Any]:
        await service.give_way()
        return (await service.read(partial(engine.reviews, name, reader, _PAGE_SIZE, query.method, offset)))[
            "reviews"
        ]

    def order(reviews: list[Any]) -> list[tuple[str, str]]:
        return [(review["user"], review["id"]) for review in reviews]

    reviews = await reviews_for(query.reader)
    similar = await service.read(partial(engine.similar, name, query.reader, 6))
    return {
        "item": record,
        "reviews": reviews,
        "is_personal": query.reader and order(reviews) != order(await reviews_for(None)),
        "offset": offset,
        "page": page,
        "pages": pages,
        "similar": await described(service, similar["items"]),
    }


async def search(service: Service, query: SearchQuery) -> dict[str, Any]:
    """Items by their words, and a user or an item, even a hidden one, by its whole id."""
    engine, q = service.engine, query.q.strip()
    ids = [each for each in dict.fromkeys((query.q, q)) if q and len(each.encode()) <= MAX_ID_BYTES]
    k = min(query.page * _PAGE_SIZE, MAX_FOUND)
    await service.finish(engine.item_search.prepare(q, k, limited=True))
    found = engine.item_search.find(q, k)
    names = dict.fromkeys([*ids, *(entry["item"] for entry in found["items"])])
    return {
        "users": [engine.profile(user, limit=0) for user in ids if engine.has_user(user)],
        "items": await records(service, names),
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
