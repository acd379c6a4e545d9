"""Events become facts: numbers turn into integers, and a missing time or id is filled in."""

from collections.abc import Callable, Iterable
from typing import Any

from streamer.engine.writes.stamps import Stamp
from streamer.events import Checkin, Deletion, Event, Interaction, Item, Post, Vote
from streamer.store.codec import digest
from streamer.store.facts import UNTIMED, DeletionFact, Fact, InteractionFact, ItemFact, PostFact, VoteFact
from streamer.units import SCALE


def _when(time: int | None, stamp: Stamp) -> tuple[int, int, int]:
    return stamp[:3] if time is None else (time, 0, stamp[2])


def _occasion(time: int | None, stamp: Stamp) -> Any:
    """A dated event is told from its repeats by its time; an undated one by its stamp."""
    return (stamp[0], stamp[3]) if time is None else time


def _post(event: Post, stamp: Stamp) -> Iterable[Fact]:
    user, item, text, time = event.user, event.item or "", event.text or "", event.time
    stars = confidence = 0
    if event.stars is not None:
        stars = round(event.stars * SCALE)
        confidence = SCALE if event.confidence is None else max(1, round(event.confidence * SCALE))
    id_ = event.id or digest(("post", user, item, text, stars, confidence, time)).hex()
    return (
        PostFact(*_when(time, stamp), user, item, "post", id_, text, stars, confidence, event.helpful, 0),
    )


def _checkin(event: Checkin, stamp: Stamp) -> Iterable[Fact]:
    user, item, text, time = event.user, event.item or "", event.text or "", event.time
    count, action = event.count, event.action
    name = "checkin" if action == "visit" else action
    id_ = event.id or digest((name, user, item, text, count, _occasion(time, stamp))).hex()
    return (PostFact(*_when(time, stamp), user, item, "checkin", id_, text, 0, 0, 0, count, action=action),)


def _interaction(event: Interaction, stamp: Stamp) -> Iterable[Fact]:
    user, to, kind, time = event.user, event.to, event.kind, event.time
    id_ = event.id or digest(("interaction", user, to, kind, event.count, _occasion(time, stamp))).hex()
    return (InteractionFact(*_when(time, stamp), user, to, kind, id_, event.count),)


def _vote(event: Vote, stamp: Stamp) -> Iterable[Fact]:
    item, author = event.item or "", event.post_author or ""
    return (VoteFact(*_when(event.time, stamp), event.user, event.post, item, event.value, author),)


def _item(event: Item, stamp: Stamp) -> Iterable[Fact]:
    fields: dict[Any, Any] = {
        "title": event.title,
        "categories": None if event.categories is None else tuple(event.categories),
        "place": None if event.lat is None else (event.lat, event.lon),
        "hidden": event.hidden,
        "description": event.description,
        "url": event.url,
        "image": event.image,
        "aliases": None if event.aliases is None else tuple(event.aliases),
    }
    when = _when(event.time, stamp)
    return [
        ItemFact(*when, event.item, name, **{name: value})
        for name, value in fields.items()
        if value is not None
    ]


def _deletion(event: Deletion, stamp: Stamp) -> Iterable[Fact]:
    time, _, arrived = _when(event.time, stamp)
    order = UNTIMED if event.time is None else 0
    return (DeletionFact(time, order, arrived, event.user or "", event.item or "", event.post or ""),)


_CONVERT: dict[type, Callable[[Any, Stamp], Iterable[Fact]]] = {
    Post: _post,
    Checkin: _checkin,
    Interaction: _interaction,
    Vote: _vote,
    Item: _item,
    Deletion: _deletion,
}


def facts_of(events: Iterable[Event], stamps: Iterable[Stamp]) -> list[Fact]:
    """The same events with the same stamps always give the same facts. A post with no item has yet to be linked."""
    facts: list[Fact] = []
    for event, stamp in zip(events, stamps, strict=True):
        facts += _CONVERT[type(event)](event, stamp)
    return facts
