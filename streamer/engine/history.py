"""All that one user did, item by item."""

from typing import Literal

from streamer.events.answers import Listed
from streamer.index import NEUTRAL, STARS, TEXT, Index
from streamer.index.feedback import BROWSED, DISMISSED, RETURNED
from streamer.units import SCALE, iso_or_none

_SOURCES: dict[int, Literal["stars", "text", "unread"]] = {STARS: "stars", TEXT: "text", NEUTRAL: "unread"}
_ACTIONS = {"browsed": BROWSED, "returned": RETURNED, "dismissed": DISMISSED}


class PastItem(Listed):
    """`stars` were given, or read from text. A text that is `unread` has none. `visits` count purchases too."""

    stars: float | None
    source: Literal["stars", "text", "unread"] | None
    visits: int
    actions: list[str]
    time: str | None


def history_of(index: Index, user: str, k: int, offset: int) -> tuple[int, list[PastItem]]:
    items, feedbacks = index.feedback_of(user)
    page = slice(offset, offset + k)
    rows = feedbacks[page][["stars", "grade", "visits", "actions", "last"]].tolist()
    return len(items), [
        {
            "item": item,
            "stars": stars / SCALE if grade >= TEXT else None,
            "source": _SOURCES.get(grade),
            "visits": visits,
            "actions": [name for name, flag in _ACTIONS.items() if actions & flag],
            "time": iso_or_none(last),
        }
        for item, (stars, grade, visits, actions, last) in zip(items[page], rows, strict=True)
    ]
