"""The events that producers send. These models are the only definition of the input formats."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_serializer, model_validator

from streamer.choices import Action, Kind
from streamer.events.actions import ACTION_FIELDS, action_named, is_about_an_action
from streamer.events.fields import (
    Confidence,
    Count,
    Description,
    Helpful,
    Id,
    Latitude,
    Link,
    Longitude,
    Names,
    Stars,
    Text,
    Time,
    Word,
    read_number,
)
from streamer.events.values import plain

NO_ITEM = "the record has no item"

if TYPE_CHECKING:  # as typeshed's MaybeNone: a post that was made from a stored one always has its item
    ItemOrNone = str | Any
else:
    ItemOrNone = Id | None


class _FromPython(BaseModel):
    """In a call, NaN, NaT and pandas' NA count as left out. Not so in a deletion, which would then erase more."""

    def __init__(self, /, **values: Any) -> None:
        super().__init__(
            **{
                name: value
                for name, value in values.items()
                if value is None or type(value) in (str, int) or plain(value) is not None
            }
        )

    # As on pydantic's RootModel: records are then validated without a call of `__init__`.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]


class Post(_FromPython):
    """A review or social post. It needs text or stars. A newer one with the same id is an edit.

    With no `item`, it is about the items that its text names.
    """

    user: Id
    item: ItemOrNone = None
    text: Text | None = None
    stars: Stars | None = None
    confidence: Confidence | None = None
    helpful: Helpful = 0
    id: Id | None = None
    time: Time | None = None

    @model_validator(mode="after")
    def _has_an_opinion(self) -> Self:
        if self.item is None and self.text is None:
            raise ValueError(NO_ITEM)
        if self.stars is None:
            if self.text is None:
                raise ValueError("the post has neither text nor stars")
            if self.confidence is not None:
                raise ValueError("confidence goes with stars, and the post has none")
        return self


class Checkin(_FromPython):
    """A visit, or another action on an item. With text it is rated like a post, and may leave out `item`."""

    user: Id
    item: ItemOrNone = None
    action: Annotated[Action, BeforeValidator(lambda word: action_named(word) or word)] = "visit"
    text: Text | None = None
    count: Count = 1
    id: Id | None = None
    time: Time | None = None

    @model_validator(mode="before")
    @classmethod
    def _finds_its_action(cls, values: Any) -> Any:
        if type(values) is dict and "action" not in values:
            for name in ACTION_FIELDS:
                if name in values and is_about_an_action(values[name]):
                    return values | {"action": values[name]}
        return values

    @model_validator(mode="after")
    def _has_an_item(self) -> Self:
        if self.item is None and self.text is None:
            raise ValueError(NO_ITEM)
        return self


class Interaction(_FromPython):
    """Something `user` did towards `to`: a comment, like or message; friend, unfriend, block or unblock."""

    user: Id
    to: Id
    kind: Word = "interaction"
    count: Count = 1
    id: Id | None = None
    time: Time | None = None


class Vote(_FromPython):
    """A reader's vote on a post: 1 sympathetic, -1 not, 0 withdrawn. `item` and `post_author` tell equal ids apart."""

    user: Id
    post: Id
    item: Id | None = None
    value: Annotated[int, Field(ge=-1, le=1), BeforeValidator(read_number)]
    post_author: Id | None = None
    time: Time | None = None

    @model_validator(mode="after")
    def _author_has_an_item(self) -> Self:
        if self.post_author and not self.item:
            raise ValueError("post_author goes with item")
        return self


class Item(_FromPython):
    """What is known of an item. A field that is left out keeps its value."""

    item: Id
    title: Text | None = None
    categories: Names | None = None
    lat: Latitude | None = None
    lon: Longitude | None = None
    hidden: bool | None = None
    description: Description | None = None
    url: Link | None = None
    image: Link | None = None
    aliases: Names | None = None
    time: Time | None = None

    @model_validator(mode="after")
    def _has_a_whole_place(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("lat and lon go together")
        return self


class Deletion(BaseModel):
    """Erases a user, an item, or one post of a user: all that is no newer, even if it arrives later."""

    # A field that was dropped, or is empty, could turn the deletion of one post into that of its user.
    model_config = ConfigDict(extra="forbid")

    user: Id | None = None
    item: Id | None = None
    post: Id | None = None
    time: Time | None = None

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        for field in ("post", "user", "item"):
            if self.post is None and field in self.model_fields_set and getattr(self, field) is None:
                raise ValueError(f"{field} is empty: leave it out if the deletion is meant to erase more")
        if self.user is None if self.post is not None else (self.user is None) == (self.item is None):
            raise ValueError("a deletion names a user, or an item, or a user and a post")
        return self

    @model_serializer(mode="wrap")
    def _without_nulls(self, serialize: Any) -> Any:
        return {field: value for field, value in serialize(self).items() if value is not None}


Event = Post | Checkin | Interaction | Vote | Item | Deletion


def lacks_item(event: object) -> bool:
    """Whether it is a post or check-in whose items have to be found in its text."""
    return (type(event) is Post or type(event) is Checkin) and event.item is None


MODELS: dict[Kind, type[Event]] = {
    "post": Post,
    "checkin": Checkin,
    "interaction": Interaction,
    "vote": Vote,
    "item": Item,
    "deletion": Deletion,
}
