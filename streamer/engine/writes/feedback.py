"""A user's posts and check-ins on one item, folded into the one row of feedback that the index keeps.

The rating that counts is the newest with stars; else the newest whose text was read; else the newest.
"""

from collections.abc import Callable, Iterable

import numpy as np

from streamer.index import ABSENT, FEEDBACK, NEUTRAL, STARS, TEXT, VISIT, Contact, Index
from streamer.index.feedback import BROWSED, DISMISSED, REJECTED, RETURNED, UNREAD_STARS
from streamer.store.facts import InteractionFact, PostFact
from streamer.store.store import Change
from streamer.units import SCALE

Pair = tuple[str, str]
Feedback = tuple[int, ...]
"""The fields of FEEDBACK: stars, confidence, grade, actions, visits, helpful, time, last."""

_GRADE, _ACTIONS, _VISITS, _HELPFUL, _TIME, _LAST = range(2, 8)
_EMPTY: Feedback = (0, 0, ABSENT, 0, 0, 0, 0, 0)
_MOST_VISITS = 65_535
_FLAGS = {
    **dict.fromkeys(("visit", "purchase"), 0),
    **dict.fromkeys(("view", "click", "save", "cart"), BROWSED),
    "return": REJECTED | RETURNED,
    "dismiss": REJECTED | DISMISSED,
}


def feedback_of(post: PostFact) -> Feedback:
    """The feedback of one post, whose score must be current."""
    time, flags = post.time, _FLAGS[post.action]
    visits = 0 if flags else post.visits and min(post.visits, _MOST_VISITS)
    helpful = -1 if not post.text else post.helpful if post.helpful > 0 else 0
    if post.stars:
        return post.stars, post.confidence, STARS, flags, visits, helpful, time, time
    if post.score is not None:
        stars, confidence, _, _, _, read = post.score
        # A note on a view is no rating, and "lovely, but too small" on a return is no praise.
        if read and (not flags or (flags & REJECTED and stars < 3 * SCALE)):
            return stars, confidence, TEXT, flags, visits, helpful, time, time
        if not flags:
            return UNREAD_STARS, confidence, NEUTRAL, flags, visits, helpful, time, time
    return 0, 0, VISIT, flags, visits, helpful, time, time


def is_rating(post: PostFact) -> bool:
    return feedback_of(post)[_GRADE] != VISIT


def _last(feedback: Feedback) -> tuple[bool, int]:
    """Only a verdict or a visit renews an earlier one."""
    return feedback[_GRADE] >= TEXT or feedback[_VISITS] > 0, feedback[_LAST]


def _join(old: Feedback, new: Feedback) -> Feedback:
    """`new` wins a draw. What a return or a dismissal does depends on its time, and is left to `_fold`."""
    if old[_GRADE] == ABSENT:
        return new
    best = new if (new[_GRADE], new[_TIME]) >= (old[_GRADE], old[_TIME]) else old
    visits, helpful = min(old[_VISITS] + new[_VISITS], _MOST_VISITS), max(old[_HELPFUL], new[_HELPFUL])
    _, last = max(_last(old), _last(new))
    return *best[:_ACTIONS], old[_ACTIONS] | new[_ACTIONS], visits, helpful, best[_TIME], last


def _when(post: PostFact) -> tuple[int, int, int]:
    """A dismissal wins a draw, and then a return."""
    return post.time, post.order, _FLAGS[post.action]


def _fold(posts: Iterable[PostFact]) -> Feedback:
    """A return undoes the check-ins before it, and holds through browsing. A dismissal holds while it is the newest."""
    posts = sorted(posts, key=lambda post: (post.order, post.id, post.kind))
    returned = max((_when(post) for post in posts if post.action == "return"), default=())
    newest = max(map(_when, posts), default=())
    chosen = max((_when(post) for post in posts if not _FLAGS[post.action]), default=())
    feedback = _EMPTY
    for post in posts:
        stars, confidence, grade, flags, visits, *rest = feedback_of(post)
        if _when(post) < returned:
            flags = visits = 0
        elif _when(post) < (chosen if flags & RETURNED else newest):
            flags &= ~(REJECTED | DISMISSED)
        feedback = _join(feedback, (stars, confidence, grade, flags, visits, *rest))
    return feedback


def put_feedbacks(index: Index, by_pair: dict[Pair, Feedback]) -> None:
    if by_pair:
        users, items = zip(*by_pair, strict=True)
        index.put(users, items, np.array(list(by_pair.values()), FEEDBACK))


def update_feedbacks(
    index: Index, change: Change, posts_on: Callable[[str, str], Iterable[PostFact]]
) -> None:
    """Join new posts to their pairs. A pair that lost a post is folded afresh from `posts_on(user, item)`."""
    added = change.added["posts"]
    again = {(post.user, post.item) for post in change.removed["posts"].values()} - change.emptied
    by_pair: dict[Pair, Feedback] = {}
    if pairs := [(added[key].user, added[key].item) for key in change.known & added.keys()]:
        users, items = zip(*pairs, strict=True)
        by_pair.update(zip(pairs, index.get(users, items).tolist(), strict=True))
    by_pair.update(dict.fromkeys(change.emptied, _EMPTY))
    for post in added.values():
        pair, new = (post.user, post.item), feedback_of(post)
        if (old := by_pair.setdefault(pair, new)) is not new:
            if old[_GRADE] == new[_GRADE] != VISIT and old[_TIME] == new[_TIME]:
                again.add(pair)  # a draw: only the posts themselves can settle it
            if (old[_ACTIONS] | new[_ACTIONS]) & (REJECTED | RETURNED):
                again.add(pair)
            by_pair[pair] = _join(old, new)
    for pair in again:
        by_pair[pair] = _fold(posts_on(*pair))
    put_feedbacks(index, by_pair)


def fold_all(posts: Iterable[PostFact]) -> dict[Pair, Feedback]:
    """The feedback of each pair, given all of its posts."""
    groups: dict[Pair, list[PostFact]] = {}
    for post in posts:
        groups.setdefault((post.user, post.item), []).append(post)
    return {
        pair: feedback_of(group[0]) if len(group) == 1 else _fold(group) for pair, group in groups.items()
    }


def contacts(facts: Iterable[InteractionFact]) -> list[Contact]:
    return [Contact(fact.user, fact.to, fact.kind, fact.time, fact.order, fact.count) for fact in facts]
