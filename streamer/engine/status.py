"""A summary of what a state folder holds."""

from typing import Any

from typing_extensions import TypedDict

from streamer.engine.scorers import Scorers
from streamer.engine.state import State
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
    ignored_fields: list[str]


def _advice(scorers: Scorers, unread_share: float) -> str | None:
    if scorers.outdated:
        return (
            f"Version {scorers.version} was fitted by an earlier release, so the starting weights stand in. "
            "`streamer train` fits it again."
        )
    if unread_share <= _MUCH_UNREAD:
        return None
    then = "" if scorers.training else ", then run `streamer train`"
    return (
        f"{unread_share:.0%} of the texts were not read, and count as no opinion. If they are in a language that the "
        f"converter does not know, send {MIN_POSTS} or more such posts with stars, complaints among them{then}."
    )


def status_of(state: State) -> Status:
    store, scorers, held = state.store, state.scorers, state.index.counts()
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
            "training": scorers.training,
            "version": scorers.version,
            "versions": [{"version": version, **about} for version, about in scorers.versions().items()],
            "rescoring": state.ratings.rescoring,
            "unread_share": unread_share,
            "advice": _advice(scorers, unread_share),
        },
        "ignored_fields": sorted(state.ignored),
    }
