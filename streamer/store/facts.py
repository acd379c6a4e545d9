"""Facts: what accepted events become. State is a function of the set of facts, and of nothing else.

The tags, the fields and their order are the stored format. docs/reference/format.md describes it.
"""

from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from msgspec import Meta, Struct

from streamer.choices import Action
from streamer.events.fields import MAX_COUNT, MAX_TEXT_CHARS
from streamer.units import LATEST, SCALE, UNDATED

Micros = Annotated[int, Meta(ge=UNDATED, le=LATEST)]
Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]


class Score(NamedTuple):
    """What a scorer makes of a text. Format 1 has no `read`, and none of its scores is still current."""

    stars: Annotated[int, Meta(ge=SCALE, le=5 * SCALE)]
    confidence: Annotated[int, Meta(ge=1, le=SCALE)]
    words: Count
    ptc: Count
    dpl: Count
    read: Annotated[int, Meta(ge=0, le=1)] = 0


class Reading(NamedTuple):
    """What a transformer made of a text. `stars` is 0 if it could not read it. Each later model has the next `turn`."""

    turn: Count
    model: str
    stars: Annotated[int, Meta(ge=0, le=5 * SCALE)]
    confidence: Annotated[int, Meta(ge=0, le=SCALE)]


class Fact(Struct, array_like=True, gc=False):
    """One version of one row. Of the versions that share an `identity`, the greatest `version` wins."""

    table: ClassVar[str]

    time: Micros
    order: Annotated[int, Meta(ge=0, lt=-UNDATED)]
    """Breaks a draw between times: a Kafka offset or a file's row if there was no time, or a change's revision."""
    arrived: Micros
    """When the event reached the product. No part of identity or version."""

    def identity(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def content(self) -> tuple[Any, ...]:
        return ()

    def version(self) -> tuple[Any, ...]:
        return self.time, self.order, self.content()


class PostFact(Fact, tag=1):
    """A post or check-in. Absent text is empty and absent stars are 0, so versions always compare."""

    table = "posts"

    user: str
    item: str
    kind: Literal["post", "checkin"]
    id: str
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARS)]
    stars: Annotated[int, Meta(ge=0, le=5 * SCALE)]
    confidence: Annotated[int, Meta(ge=0, le=SCALE)]
    helpful: Annotated[int, Meta(ge=-MAX_COUNT, le=MAX_COUNT)]
    visits: Count
    scorer: str = ""
    score: Score | None = None
    """A cache, good while `scorer` is the current fingerprint. No part of identity or version."""
    action: Action = "visit"
    source: str = ""
    """The database table in which `id` is the key, if the post came as a change to one. No part of the version."""
    written: Annotated[str, Meta(max_length=MAX_TEXT_CHARS)] = ""
    """The whole text of a post whose item was found in it. `text` is then the words about that item."""
    reading: Reading | None = None
    """Last in the version, so a post with one beats only the same post without."""

    def __post_init__(self) -> None:
        if (self.stars or self.confidence) and (self.stars < SCALE or not self.confidence):
            raise ValueError("stars are at least 1, and go with a confidence")
        if (
            self.reading
            and self.reading.stars
            and (self.reading.stars < SCALE or not self.reading.confidence)
        ):
            raise ValueError("a reading's stars are at least 1, and go with a confidence")

    def identity(self) -> tuple[str, str, str, str]:
        return self.user, self.item, self.kind, self.id

    def content(self) -> tuple[Any, ...]:
        # `helpful` leads, so that a later export of the same review brings its newer count.
        content: tuple[Any, ...] = self.helpful, self.stars, self.confidence, self.visits, self.text
        if self.written:  # ordered as `edition` is, and below a post that gave its item
            content = self.helpful, -1, self.written, *content, self.action
        elif self.action != "visit":  # a plain visit's log key is that of format 1
            content = *content, self.action
        elif self.reading:
            content = *content, ""
        return (*content, self.reading) if self.reading else content

    def edition(self) -> tuple[int, int, int, str]:
        """Orders the versions of a linked post. It is the same on each of a version's items."""
        return self.time, self.order, self.helpful, self.written

    def is_example(self) -> bool:
        """Whether the converter can learn from it. Stars with a confidence came from another converter."""
        return self.confidence == SCALE and bool(self.text)


class InteractionFact(Fact, tag=2):
    table = "interactions"

    user: str
    to: str
    kind: str
    id: str
    count: Count

    def identity(self) -> tuple[str, str, str, str]:
        return self.user, self.to, self.kind, self.id

    def content(self) -> tuple[int]:
        return (self.count,)


class VoteFact(Fact, tag=3):
    """`item`, or the post's `author`, is empty where the voter did not name one."""

    table = "votes"

    user: str
    post: str
    item: str
    value: Annotated[int, Meta(ge=-1, le=1)]
    author: str = ""

    def identity(self) -> tuple[str, str, str]:
        return self.user, self.post, f"{self.item}\0{self.author}" if self.author else self.item

    def content(self) -> tuple[int]:
        return (self.value,)


class ItemFact(Fact, tag=4):
    """One field of an item, so that loading a catalogue again does not unhide what was hidden."""

    table = "items"

    item: str
    field: Literal["title", "categories", "place", "hidden", "description", "url", "image", "aliases"]
    title: str = ""
    categories: tuple[str, ...] = ()
    place: tuple[Annotated[float, Meta(ge=-90, le=90)], Annotated[float, Meta(ge=-180, le=180)]] = (0.0, 0.0)
    hidden: bool = False
    description: str = ""
    url: str = ""
    image: str = ""
    aliases: tuple[str, ...] = ()

    def identity(self) -> tuple[str, str]:
        return self.item, self.field

    def content(self) -> tuple[Any, ...]:
        if self.field in ("title", "categories", "place", "hidden"):  # log keys hash this as in format 1
            return self.title, self.categories, self.place, self.hidden
        return (getattr(self, self.field),)


UNTIMED = 1
"""The `order` of a deletion that was sent with no time. Any other has 0, or the revision of a change."""
RECEIPT = "receipt"
"""Starts the `row` of a deletion that only says when another arrived: then come its user, item, post and timestamp."""


class DeletionFact(Fact, tag=5):
    """Erases what is no newer than it: of a user, an item or a post, or else the one row named by `row`."""

    table = "deletions"

    user: str = ""
    item: str = ""
    post: str = ""
    row: tuple[str, ...] = ()
    """A table's name, then an identity in it."""

    def identity(self) -> tuple[str, ...]:
        return self.user, self.item, self.post, *self.row

    def reaches(self, named: Fact) -> bool:
        return named.time <= self.time


class ScorerFact(Fact, tag=6):
    """One part of the scorer, such as its converter, its lexicon or one version of its weights."""

    table = "scorers"

    name: str
    value: str
    data: bytes = b""

    def identity(self) -> tuple[str]:
        return (self.name,)

    def content(self) -> tuple[str, bytes]:
        return self.value, self.data


AnyFact = PostFact | InteractionFact | VoteFact | ItemFact | DeletionFact | ScorerFact
FACT_TYPES: dict[str, type[Fact]] = {
    kind.table: kind for kind in (ScorerFact, DeletionFact, ItemFact, PostFact, InteractionFact, VoteFact)
}
