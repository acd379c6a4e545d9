"""The events that producers send. These models are the only definition of the input formats."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from streamer.choices import Action, Kind
from streamer.events.fields import (
    Categories,
    Confidence,
    Count,
    Helpful,
    Id,
    Latitude,
    Longitude,
    Stars,
    Text,
    Time,
    Word,
    read_number,
)


class Post(BaseModel):
    """A review or social post. It needs text or stars. A newer one with the same id is an edit."""

    user: Id
    item: Id
    text: Text | None = None
    stars: Stars | None = None
    confidence: Confidence | None = None
    helpful: Helpful = 0
    id: Id | None = None
    time: Time | None = None

    @model_validator(mode="after")
    def _has_an_opinion(self) -> Self:
        if self.stars is None:
            if self.text is None:
                raise ValueError("the post has neither text nor stars")
            if self.confidence is not None:
                raise ValueError("confidence goes with stars, and the post has none")
        return self


class Checkin(BaseModel):
    """A visit, or another action on an item. With text it is rated like a post."""

    user: Id
    item: Id
    action: Action = "visit"
    text: Text | None = None
    count: Count = 1
    id: Id | None = None
    time: Time | None = None


class Interaction(BaseModel):
    """Something `user` did towards `to`: a comment, like or message; friend, unfriend, block or unblock."""

    user: Id
    to: Id
    kind: Word = "interaction"
    count: Count = 1
    id: Id | None = None
    time: Time | None = None


class Vote(BaseModel):
    """A reader's vote on a post: 1 sympathetic, -1 not, 0 withdrawn. `item` tells equal post ids apart."""

    user: Id
    post: Id
    item: Id | None = None
    value: Annotated[int, Field(ge=-1, le=1), BeforeValidator(read_number)]
    time: Time | None = None


class Item(BaseModel):
    """What is known of an item. A field that is left out keeps its value."""

    item: Id
    title: Text | None = None
    categories: Categories | None = None
    lat: Latitude | None = None
    lon: Longitude | None = None
    hidden: bool | None = None
    time: Time | None = None

    @model_validator(mode="after")
    def _has_a_whole_place(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("lat and lon go together")
        return self


class Deletion(BaseModel):
    """Erases a user, an item, or one post of a user: all that is no newer, even if it arrives later."""

    user: Id | None = None
    item: Id | None = None
    post: Id | None = None
    time: Time | None = None

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if self.user is None if self.post is not None else (self.user is None) == (self.item is None):
            raise ValueError("a deletion names a user, or an item, or a user and a post")
        return self


Event = Post | Checkin | Interaction | Vote | Item | Deletion

MODELS: dict[Kind, type[Event]] = {
    "post": Post,
    "checkin": Checkin,
    "interaction": Interaction,
    "vote": Vote,
    "item": Item,
    "deletion": Deletion,
}
