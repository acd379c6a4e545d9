"""What consumers receive. Plain dictionaries, so that building and encoding them is cheap."""

from typing import Any, Literal, NotRequired

import msgspec
from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from streamer.choices import Method
from streamer.errors import RefusedError
from streamer.units import iso, now

MAX_ANSWER_BYTES = 16_000_000


class TextScore(TypedDict):
    """A text as a rating, with the four features behind its confidence.

    `read` is false if the converter found nothing to go on. The stars are then 3, at the lowest confidence.
    """

    stars: float
    confidence: float
    read: bool
    words: int
    ptc: int
    dpl: int
    ptd: float


class Mention(TypedDict):
    """An item that a text names, rated by the words about it. `read` is false for a question or a bare mention."""

    item: str
    stars: float
    confidence: float
    read: bool


class Rating(TextScore):
    """A post as it was scored on arrival, or later by the transformer `model`. An undated file row has no time."""

    id: str
    user: str
    item: str
    time: str | None
    source: Literal["stars", "text"]
    scorer: str
    model: NotRequired[str]


class Review(TypedDict):
    """One review, with the score that ranks it for this reader, and the `reason` in words.

    `helpful` is its own count plus the votes for it, and `vote` is the reader's. `source` says whether the stars
    were given or come from the text; if that could not be `read`, they are 3 and mean nothing.
    """

    id: str
    user: str
    text: str
    stars: float
    score: float
    time: str | None
    source: Literal["stars", "text"]
    read: bool
    helpful: int
    vote: int
    reason: str


class Listed(TypedDict):
    """An item in a list, with its title and categories where they are known."""

    item: str
    title: NotRequired[str]
    categories: NotRequired[list[str]]


class Because(TypedDict):
    """Why an item is listed: the user's own items that weighed most, and two counts. It names nobody else."""

    items: list[str]
    neighbors: int
    friends: int


class Recommendation(Listed):
    """`score` orders the list, and `source` says what put the item forward. `reason` is safe to show to the user.

    `stars` is the predicted rating, or null if nobody has rated the item.
    """

    score: float
    stars: float | None
    source: str
    reason: str
    because: Because
    reviews: NotRequired[list[Review]]


class Recommendations(TypedDict):
    """A user's list, and the time at which it was computed. A visitor's has no `user`."""

    user: str | None
    time: str
    method: Method
    items: list[Recommendation]


class Trending(TypedDict):
    """What is trending, and after that what is popular."""

    items: list[Recommendation]


class RequestedList(Recommendations):
    """The answer to a request over HTTP, with its `id` if it had one."""

    id: NotRequired[str]


class Response(Recommendations):
    """The answer to a record on the requests topic."""

    id: str


class Failure(TypedDict):
    """The answer to a request that cannot be served."""

    id: str
    error: str


class Prediction(TypedDict):
    """Predicted stars. `source` is `neighbors`, or names the mean that stood in."""

    user: str
    item: str
    stars: float
    source: str


class Neighbor(TypedDict):
    """A user who weighs in another's list: items in common, correlation, tie strength, and the result."""

    user: str
    overlap: int
    similarity: float
    tie: float
    weight: float


class Neighbors(TypedDict):
    """A user's neighbours, heaviest first."""

    user: str
    method: Method
    neighbors: list[Neighbor]


class UserRating(TypedDict):
    """The rating that counts for one item."""

    item: str
    stars: float
    confidence: float
    source: Literal["stars", "text"]
    time: str | None


class Profile(TypedDict):
    """A user's weighted mean, how many items they rated or only visited, and their newest ratings."""

    user: str
    mean: float | None
    count: int
    visited: int
    ratings: list[UserRating]


class Reviews(TypedDict):
    """A page of an item's reviews, best for the reader first, and how many it has in all."""

    item: str
    total: int
    reviews: list[Review]


class RelatedItem(Listed):
    """An item that is described like another, or that people take together with it."""

    score: float
    reason: str


class Related(TypedDict):
    """The items related to one item, closest first."""

    item: str
    items: list[RelatedItem]


class Found(TypedDict):
    """The best matches first. `complete` is false while the search index is first being built."""

    items: list[Listed]
    complete: bool


class ItemRecord(Listed):
    """What is stored of an item.

    `users` have done anything with it. Each counts once among the `ratings`, of which `starred` were given as stars
    and the rest read from text. `spread` is their standard deviation, and `histogram` counts them from 1 to 5 stars.
    """

    description: NotRequired[str]
    url: NotRequired[str]
    image: NotRequired[str]
    aliases: NotRequired[list[str]]
    lat: NotRequired[float]
    lon: NotRequired[float]
    hidden: bool
    users: int
    ratings: int
    starred: int
    reviews: int
    visits: int
    mean: float | None
    spread: float | None
    histogram: list[int]


def dated_list(user: str | None, method: Method, items: list[Recommendation]) -> Recommendations:
    """A list as consumers get it, computed just now."""
    return {"user": user, "time": iso(now()), "method": method, "items": items}


class AnswerLimit:
    """Counts the entries of an answer that could be huge, and refuses it as soon as they pass the limit."""

    def __init__(self, advice: str) -> None:
        self._advice = advice
        self._size = 0

    def count(self, entry: Any) -> msgspec.Raw:
        """Returns the entry as JSON."""
        self._size += len(data := msgspec.json.encode(entry))
        if self._size > MAX_ANSWER_BYTES:
            raise RefusedError(f"the answer would be over {MAX_ANSWER_BYTES:,} bytes: {self._advice}")
        return msgspec.Raw(data)
