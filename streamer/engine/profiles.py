"""What the index holds of single users and items, as answers."""

import numpy as np

from streamer.events.answers import Profile, UserRating
from streamer.index import STARS, VISIT, Index
from streamer.index.ids import IdMap
from streamer.units import SCALE, iso_or_none

_ROWS_READ = 2_000


def profile_of(index: Index, user: str, limit: int | None) -> Profile:
    items, feedbacks = index.feedback_of(user)
    count, weight, weighted = index.sums_of(user)
    by_item = np.array(sorted(np.flatnonzero(feedbacks["grade"] > VISIT), key=items.__getitem__), int)
    newest = by_item[np.argsort(-feedbacks["time"][by_item], kind="stable")][:limit]
    shown = feedbacks[newest][["stars", "confidence", "grade", "time"]].tolist()
    ratings: list[UserRating] = [
        {
            "item": items[row],
            "stars": stars / SCALE,
            "confidence": confidence / SCALE,
            "source": "stars" if grade == STARS else "text",
            "time": iso_or_none(time),
        }
        for row, (stars, confidence, grade, time) in zip(newest.tolist(), shown, strict=True)
    ]
    visited = int(np.count_nonzero((feedbacks["grade"] == VISIT) & (feedbacks["visits"] > 0)))
    mean = weighted / weight / SCALE if count else None
    return {"user": user, "mean": mean, "count": count, "visited": visited, "ratings": ratings}


def busiest(names: IdMap, k: int) -> list[str]:
    """The busiest of some evenly spaced ids, so that the cost does not grow with the state."""
    count = len(names.ids)
    step = 1 + count // _ROWS_READ
    sizes = names.rows["size"][1:count:step].tolist()
    found = [(-size, name) for size, name in zip(sizes, names.ids[1:count:step], strict=True) if size]
    return [name for _, name in sorted(found)[:k]]
