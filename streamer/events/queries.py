"""What a consumer can ask of a recommendation, over HTTP, Kafka and Python alike."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from streamer.choices import Method
from streamer.events.fields import MAX_K, Id, Latitude, Longitude, Text
from streamer.events.values import plain

MAX_OFFSET = 10_000
MAX_FOUND = 100
MAX_SEARCH_CHARS = 256


def _several(value: Any) -> Any:
    return [value] if isinstance(value := plain(value), str | int) else value


def _pair(value: Any) -> Any:
    if type(value) is str and len(value := value.split(",")) != 2:
        raise ValueError("is not a latitude and a longitude, as in 40.73,-73.99")
    return value


SearchText = Annotated[str, Field(max_length=MAX_SEARCH_CHARS, description="What was typed so far.")]
Ids = Annotated[tuple[Id, ...], Field(max_length=10_000), BeforeValidator(_several)]
Place = Annotated[
    tuple[Latitude, Longitude],
    BeforeValidator(_pair),
    WithJsonSchema({"type": "string", "examples": ["40.73,-73.99"]}),
]


class Query(BaseModel):
    """The options of a recommendation. Filters apply before the cut, so a list is still full."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    k: int = Field(default=10, ge=1, le=MAX_K, description="How many items.")
    offset: int = Field(default=0, ge=0, le=MAX_OFFSET, description="How many items to skip, for paging.")
    method: Method = "default"
    tie_weight: float | None = Field(
        default=None, ge=0, le=100, description="The weight of social ties; 0 turns them off."
    )
    exclude: Ids = Field(default=(), description="Items to leave out.")
    category: Ids = Field(default=(), description="Keep only items in any of these categories.")
    near: Place | None = Field(default=None, description="Keep only items near this `lat,lon`.")
    within_km: float | None = Field(default=None, gt=0, description="How near; 10 km if left out.")
    include_seen: bool = Field(
        default=False, description="Also list what the user has rated, visited or returned."
    )
    reviews: int = Field(
        default=0, ge=0, le=10, description="Attach this many of each item's best reviews for the user."
    )

    @model_validator(mode="after")
    def _distance_has_a_centre(self) -> Self:
        if self.within_km is not None and self.near is None:
            raise ValueError("within_km needs near")
        return self


class Request(Query):
    """A record on the requests topic. The answer goes to the responses topic under `id`."""

    id: Id
    user: Id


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
