"""Routes that take events."""

from functools import partial
from typing import Annotated, Any, NotRequired

from fastapi import Depends, Query, Request, Response
from pydantic import Field
from typing_extensions import TypedDict

from streamer.errors import RefusedError
from streamer.events import MODELS, Deletion, Kind
from streamer.events.fields import Id
from streamer.ingest import Layout
from streamer.service import Service
from streamer.store.facts import PostFact
from streamer.web.api.answers import json_response
from streamer.web.api.bodies import JsonBody
from streamer.web.api.document import with_body
from streamer.web.api.parameters import Parameters, PathId
from streamer.web.api.routing import ReadyService, api_router

router = api_router("Events")


class Accepted(TypedDict):
    """The events are durable, and this worker's reads see them. `ids` are those of posts and check-ins."""

    accepted: int
    ids: NotRequired[list[str]]


async def _accept(service: Service, events: list[Any]) -> Response:
    facts = await service.submit(events)
    ids = list(
        {fact.arrived: fact.id for fact in facts if type(fact) is PostFact}.values()
    )  # one for all its links
    return json_response(Accepted(accepted=len(events), ids=ids) if ids else Accepted(accepted=len(events)))


def _add_event_route(kind: Kind) -> None:
    model: Any = MODELS[kind]
    layout = Layout(model)

    async def send(service: ReadyService, body: JsonBody) -> Response:
        events = []
        try:
            for event in layout.read_each(body):
                events.append(event)
                if len(events) % 500 == 0:
                    await service.give_way()
        except RefusedError:
            service.metrics.events.labels(kind, "refused").inc()
            raise
        accepted = await _accept(service, events)
        service.engine.note_ignored(layout.ignored)
        return accepted

    router.post(
        f"/{kind}s",
        name=f"send_{kind}s",
        response_model=Accepted,
        summary=f"Send one {kind}, or an array of them",
        description=" ".join(f"{model.__doc__} If one is refused, none is stored.".split()),
        **with_body(model | list[model]),
    )(send)


for _kind in MODELS:
    _add_event_route(_kind)


async def _no_body(request: Request) -> None:
    """A body may be meant to narrow the deletion, so ignoring it would erase too much."""
    async for chunk in request.stream():
        if chunk.strip() not in (b"", b"{}", b"[]", b"null"):
            raise RefusedError("a DELETE takes no body: name the post in the path, or POST to /v1/deletions")


_erase = partial(router.delete, response_model=Accepted, dependencies=[Depends(_no_body)])


class _OnItem(Parameters):
    item: Id | None = Field(default=None, description="Erase it only on this item.")


@_erase("/users/{user}", summary="Erase a user")
async def erase_user(service: ReadyService, user: PathId) -> Response:
    """Their posts, check-ins, votes, and interactions in both directions all go."""
    return await _accept(service, [Deletion(user=user)])


@_erase("/items/{item}", summary="Erase an item")
async def erase_item(service: ReadyService, item: PathId) -> Response:
    """Every post on it goes too."""
    return await _accept(service, [Deletion(item=item)])


@_erase("/users/{user}/posts/{id}", summary="Erase one post or check-in")
async def erase_post(
    service: ReadyService, user: PathId, id: PathId, query: Annotated[_OnItem, Query()]
) -> Response:
    return await _accept(service, [Deletion(user=user, item=query.item, post=id)])
