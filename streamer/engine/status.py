"""A summary of what a state folder holds."""

from typing import Any

from typing_extensions import TypedDict

from streamer.engine.models.scorers import Scorers
from streamer.engine.models.versions import Versions
from streamer.engine.state import State
from streamer.store.facts import FACT_TYPES
from streamer.text import MIN_POSTS

_MUCH_UNREAD = 0.2


class NeuralStatus(TypedDict):
    """`model` is null unless the converter is `neural`. Readings that are stored count all the same.

    `read_share` is of the texts without stars, and `backlog` counts those that the `budget` has yet to be spent on.
    """

    model: str | None
    budget: float
    read_share: float
    backlog: int


class ScorerStatus(TypedDict):
    """The scorer in use. `version` 0 is the untrained converter.

    `unread_share` is of the ratings that come from text. `advice` says what to do, if anything is amiss.
    """

    fingerprint: str
    converter: str
    confidence: str
    lexicon: str
    training: bool
    version: int
    versions: list[dict[str, Any]]
    rescoring: bool
    unread_share: float
    advice: str | None
    neural: NeuralStatus


class RankerStatus(TypedDict):
    """The ranker in use. `version` 0 is the starting weights, which also stand in for an `outdated` version.

    Each of `versions` has its nDCG@10 on held-out examples, and that of the weights that it replaced.
    """

    training: bool
    version: int
    versions: list[dict[str, Any]]
    outdated: bool


class Status(TypedDict):
    """`posts` counts check-ins too; `ratings` and `visits` count pairs of a user and an item."""

    format: int
    log: str | None
    offset: int
    users: int
    items: int
    ratings: int
    visits: int
    posts: int
    posts_with_text_and_stars: int
    interactions: int
    votes: int
    deletions: int
    bytes_on_disk: int
    scorer: ScorerStatus
    ranker: RankerStatus
    ignored_fields: list[str]


def _advice(scorers: Scorers, unread_share: float, backlog: int) -> str | None:
    versions = scorers.versions
    if versions.outdated:
        return (
            f"Version {versions.chosen} was fitted by an earlier release, so the starting weights stand in. "
            "`streamer train` fits it again."
        )
    if unread_share <= _MUCH_UNREAD or backlog:
        return None
    then = "" if versions.training else ", then run `streamer train`"
    other = (
        "another `--model` may read it" if scorers.model else "`--converter neural` reads several languages"
    )
    return (
        f"{unread_share:.0%} of the texts were not read, and count as no opinion. If they are in a language that the "
        f"converter does not know, send {MIN_POSTS} or more such posts with stars, complaints among them{then}. "
        f"Without stars, {other}."
    )


class Sizes(TypedDict):
    """How many rows of each kind, how many bytes where, and what share of the texts each converter read."""

    rows: dict[str, int]
    bytes: dict[str, int]
    texts: dict[str, float]


def _text_shares(state: State) -> dict[str, float]:
    """By the converter that read them."""
    (read, unread), counts = state.index.text_counts(), state.store.counts
    neural = counts["readings"] / max(counts["texts"], 1) * state.scorers.current.takes_verdicts
    total = max(read + unread, 1)
    return {"neural": neural, "fast": max(read / total - neural, 0), "unread": unread / total}


def sizes_of(state: State) -> Sizes:
    held = state.index.counts()
    return {
        "rows": held | {table: state.store.counts[table] for table in FACT_TYPES if table not in held},
        "bytes": {"disk": state.store.tables.size(), "index": state.index.nbytes},
        "texts": _text_shares(state),
    }


def _listed(versions: Versions) -> list[dict[str, Any]]:
    return [{"version": version, **about} for version, about in versions.history().items()]


def status_of(state: State, backlog: int) -> Status:
    store, scorers, held = state.store, state.scorers, state.index.counts()
    versions, ranker = scorers.versions, scorers.ranker_versions
    shares = _text_shares(state)
    return {
        "format": store.folder.format,
        "log": store.folder.log,
        "offset": store.offset,
        "users": held["users"],
        "items": held["items"],
        "ratings": held["ratings"],
        "visits": held["visits"],
        "posts": store.counts["posts"],
        "posts_with_text_and_stars": store.counts["examples"],
        "interactions": store.counts["interactions"],
        "votes": store.counts["votes"],
        "deletions": store.counts["deletions"],
        "bytes_on_disk": store.tables.size(),
        "scorer": {
            "fingerprint": scorers.current.fingerprint,
            "converter": scorers.current.converter,
            "confidence": scorers.current.confidence,
            "lexicon": "own" if scorers.current.lexicon else "vader",
            "training": versions.training,
            "version": versions.chosen,
            "versions": _listed(versions),
            "rescoring": state.ratings.rescoring,
            "unread_share": shares["unread"],
            "advice": _advice(scorers, shares["unread"], backlog),
            "neural": {
                "model": scorers.model,
                "budget": scorers.budget,
                "read_share": shares["neural"],
                "backlog": backlog,
            },
        },
        "ranker": {
            "training": ranker.training,
            "version": ranker.chosen,
            "versions": _listed(ranker),
            "outdated": ranker.outdated,
        },
        "ignored_fields": sorted(state.ignored),
    }
