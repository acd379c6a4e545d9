"""A user's list, history and neighbours, and why one item stands where it does."""

from math import ceil
from typing import Any

from pydantic import Field

from streamer.events import Method, Query
from streamer.events.fields import Id
from streamer.events.queries import MAX_OFFSET
from streamer.service import Service
from streamer.web.api.errors import HttpError
from streamer.web.page.items import described
from streamer.web.page.routing import PageNumber, PageQuery

_PAGE_SIZE = 10


class UserQuery(PageQuery):
    """`page` is of the list, and `past` of the history."""

    id: Id
    method: Method = "default"
    page: int = Field(default=1, ge=1, le=MAX_OFFSET // _PAGE_SIZE)
    past: PageNumber = 1


class WhyQuery(PageQuery):
    user: Id
    item: Id
    method: Method = "default"


async def user(service: Service, query: UserQuery) -> dict[str, Any]:
    engine = service.engine
    name = query.id if engine.has_user(query.id) else query.id.strip()
    if not engine.has_user(name):
        raise HttpError(404, "Nothing is stored of this user.")
    offset = (query.page - 1) * _PAGE_SIZE
    asked = Query(k=_PAGE_SIZE, offset=offset, method=query.method)
    listed: list[Any] = (await service.finish(engine.recommend_in_steps(name, asked)))["items"]
    total, past = engine.history(name, _PAGE_SIZE, (query.past - 1) * _PAGE_SIZE)
    labels = engine.labels(entry["item"] for entry in past)
    return {
        "user": engine.profile(name, limit=0),
        "behind": {entry["item"]: engine.labels(entry["because"]["items"]) for entry in listed},
        "neighbors": engine.neighbors(name, query.method)["neighbors"],
        "offset": offset,
        "has_more": len(listed) == _PAGE_SIZE and offset + _PAGE_SIZE < MAX_OFFSET,
        "past_pages": ceil(total / _PAGE_SIZE),
        "listed": await described(service, listed),
        "past": await described(service, (entry | label for entry, label in zip(past, labels, strict=True))),
    }


async def why(service: Service, query: WhyQuery) -> dict[str, Any]:
    engine = service.engine
    account = await service.read(lambda: engine.explain(query.user, query.item, Query(method=query.method)))
    behind = account["because"]["items"] if account["because"] else []
    item, *others = await described(service, engine.labels([query.item, *behind]))
    return {"why": account, "item": item, "behind": others}
