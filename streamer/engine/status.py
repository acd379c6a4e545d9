"""A summary of what a state folder holds."""

from typing import Any

from typing_extensions import TypedDict

from streamer.engine.models.versions import Versions
from streamer.engine.state import State
from streamer.store.facts import FACT_TYPES
from streamer.text import MIN_POSTS

_MUCH_UNREAD = 0.2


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


def _advice(versions: Versions, unread_share: float) -> str | None:
    if versions.outdated:
        return (
            f"Version {versions.chosen} was fitted by an earlier release, so the starting weights stand in. "
            "`streamer train` fits it again."
        )
    if unread_share <= _MUCH_UNREAD:
        return None
    then = "" if versions.training else ", then run `streamer train`"
    return (
        f"{unread_share:.0%} of the texts were not read, and count as no opinion. If they are in a language that the "
        f"converter does not know, send {MIN_POSTS} or more such posts with stars, complaints among them{then}."
    )


class Sizes(TypedDict):
    """How many rows of each kind, and how many bytes where."""

    rows: dict[str, int]
    bytes: dict[str, int]


def sizes_of(state: State) -> Sizes:
    held = state.index.counts()
    return {
        "rows": held | {table: state.store.counts[table] for table in FACT_TYPES if table not in held},
        "bytes": {"disk": state.store.tables.size(), "index": state.index.nbytes},
    }


def _listed(versions: Versions) -> list[dict[str, Any]]:
    return [{"version": version, **about} for version, about in versions.history().items()]


def status_of(state: State) -> Status:
    store, scorers, held = state.store, state.scorers, state.index.counts()
    versions, ranker = scorers.versions, scorers.ranker_versions
    read, unread = state.index.text_counts()
    unread_share = unread / max(read + unread, 1)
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
            "unread_share": unread_share,
            "advice": _advice(versions, unread_share),
        },
        "ranker": {
            "training": ranker.training,
            "version": ranker.chosen,
            "versions": _listed(ranker),
            "outdated": ranker.outdated,
        },
        "ignored_fields": sorted(state.ignored),
    }
