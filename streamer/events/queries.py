"""What a consumer can ask of a recommendation, over HTTP, Kafka and Python alike."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

from streamer.choices import Method
from streamer.events.fields import MAX_ID_BYTES, MAX_K, Id, Latitude, Longitude, Text
from streamer.events.values import plain

MAX_OFFSET = 10_000
MAX_FOUND = 100
MAX_SEARCH_CHARS = 256
MAX_BOOSTS = 100
MAX_FACTOR = 100


def _several(value: Any) -> Any:
    return [value] if isinstance(value := plain(value), str | int) else value


def _few_ids(value: Any, validate: Callable[[Any], tuple[str, ...]]) -> tuple[str, ...]:
    """Short ASCII strings are checked all at once, which is several times quicker."""
    is_plain = (
        type(value) is list
        and len(value) <= MAX_K
        and set(map(type, value)) == {str}
        and max(map(len, value)) <= MAX_ID_BYTES
        and "".join(value).isascii()
        and all(map(str.strip, value))
    )
    return tuple(value) if is_plain else validate(_several(value))


def _pair(value: Any) -> Any:
    if type(value) is str and len(value := value.split(",")) != 2:
        raise ValueError("is not a latitude and a longitude, as in 40.73,-73.99")
    return value


def _factors(value: Any) -> Any:
    """From a mapping, from pairs, or from texts such as `Kitchen:2`."""
    if isinstance(value, dict):
        return list(value.items())
    if not isinstance(value := _several(value), list | tuple):
        return value
    if any(isinstance(each, str) and ":" not in each for each in value):
        raise ValueError("is not a category and a factor, as in Kitchen:2")
    return [each.rsplit(":", 1) if isinstance(each, str) else each for each in value]


SearchText = Annotated[str, Field(max_length=MAX_SEARCH_CHARS, description="What was typed so far.")]
Ids = Annotated[tuple[Id, ...], Field(max_length=10_000), BeforeValidator(_several)]
FewIds = Annotated[tuple[Id, ...], Field(max_length=MAX_K), WrapValidator(_few_ids)]
Boosts = Annotated[
    tuple[tuple[Id, Annotated[float, Field(ge=1 / MAX_FACTOR, le=MAX_FACTOR)]], ...],
    Field(max_length=MAX_BOOSTS),
    BeforeValidator(_factors),
    WithJsonSchema(
        {"type": "array", "items": {"type": "string", "examples": ["Kitchen:2"]}, "maxItems": MAX_BOOSTS}
    ),
]
Place = Annotated[
    tuple[Latitude, Longitude],
    BeforeValidator(_pair),
    WithJsonSchema({"type": "string", "examples": ["40.73,-73.99"]}),
]


class ListOptions(BaseModel):
    """The options of any list of items. Filters apply before the cut, so a list is still full."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    k: int = Field(default=10, ge=1, le=MAX_K, description="How many items.")
    offset: int = Field(default=0, ge=0, le=MAX_OFFSET, description="How many items to skip, for paging.")
    exclude: Ids = Field(default=(), description="Items to leave out.")
    category: Ids = Field(default=(), description="Keep only items in any of these categories.")
    exclude_category: Ids = Field(default=(), description="Leave out the items in any of these categories.")
    near: Place | None = Field(default=None, description="Keep only items near this `lat,lon`.")
    within_km: float | None = Field(default=None, gt=0, description="How near; 10 km if left out.")
    max_per_category: int | None = Field(
        default=None, ge=1, le=MAX_K, description="At most so many items of any one category, over all pages."
    )
    boost: Boosts = Field(
        default=(), description="As `category:factor`. A factor of 3 moves an item from place 30 to place 10."
    )

    @model_validator(mode="after")
    def _distance_has_a_centre(self) -> Self:
        if self.within_km is not None and self.near is None:
            raise ValueError("within_km needs near")
        return self


class UserOptions(ListOptions):
    """The options of a list for one person."""

    method: Method = "default"
    tie_weight: float | None = Field(
        default=None, ge=0, le=100, description="The weight of social ties; 0 turns them off."
    )
    include_seen: bool = Field(
        default=False, description="Also list what the user has rated, visited or returned."
    )
    reviews: int = Field(
        default=0, ge=0, le=10, description="Attach this many of each item's best reviews for the user."
    )


class Query(UserOptions):
    """The options of a recommendation, with the items that a request may bring."""

    history: FewIds = Field(
        default=(), description="Items that count as the newest likes, oldest first. Nothing is stored."
    )
    candidates: FewIds | None = Field(
        default=None,
        description="Order only these. All are listed, seen ones too, unless `k` or `include_seen` says otherwise.",
    )

    @model_validator(mode="before")
    @classmethod
    def _candidates_are_all_listed(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("candidates") is not None:
            return {"k": MAX_K, "include_seen": True} | values
        return values

    @model_validator(mode="after")
    def _history_has_no_stars(self) -> Self:
        if self.history and self.method != "default":
            raise ValueError("history needs the default method, as the others compare stars")
        return self


class ListRequest(Query):
    """A request for a list. With no `user` it is for a visitor. The answer repeats `id`."""

    id: Id | None = None
    user: Id | None = None


class Request(ListRequest):
    """A record on the requests topic. The answer goes to the responses topic under `id`."""

    id: Id


class TextRow(BaseModel):
    """A row for `streamer score`. The text's column must be there, but may be blank. The ids label the output."""

    text: Text | None = None
    user: Id | None = None
    item: Id | None = None
    id: Id | None = None


class PairRow(BaseModel):
    """A row for `streamer predict`."""

    user: Id
    item: Id
