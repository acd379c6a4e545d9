"""A user's posts and check-ins on one item, folded into the one row of feedback that the index keeps.

The rating that counts is the newest with stars; else the newest whose text was read; else the newest.
"""

from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np

from streamer.index import ABSENT, FEEDBACK, NEUTRAL, STARS, TEXT, VISIT, Contact, Index
from streamer.index.feedback import (
    BROWSED,
    CARTED,
    CLICKED,
    DISMISSED,
    KEYWORDS,
    PURCHASED,
    REJECTED,
    RETURNED,
    SAVED,
    UNREAD_STARS,
    VIEWED,
)
from streamer.store.facts import InteractionFact, PostFact
from streamer.store.store import Change
from streamer.text.terms import terms_of
from streamer.units import SCALE, TERM_BITS

Pair = tuple[str, str]
Feedback = tuple[int, ...]
"""The fields of FEEDBACK, in order."""

_GRADE, _ACTIONS, _VISITS, _HELPFUL, _TIME, _LAST, _BROWSES, _KEYWORDS, _LENGTH = range(2, 11)
_EMPTY: Feedback = (0, 0, ABSENT, 0, 0, 0, 0, 0, 0, 0, 0)
_MOST_VISITS = _LONGEST = 65_535
_FLAGS = {
    "visit": 0,
    "purchase": PURCHASED,
    "view": VIEWED,
    "click": CLICKED,
    "save": SAVED,
    "cart": CARTED,
    "return": REJECTED | RETURNED,
    "dismiss": REJECTED | DISMISSED,
}
_NO_VISIT = BROWSED | REJECTED
_KEYWORD_PLACES = 1 << TERM_BITS * np.arange(KEYWORDS)


def keywords_of(posts: Collection[PostFact]) -> list[int]:
    """Each post's keywords as one number. A note on browsing or on a rejection has none."""
    texts = [post.text if post.action in ("visit", "purchase") else "" for post in posts]
    return (terms_of(texts, KEYWORDS) @ _KEYWORD_PLACES).tolist() if any(texts) else [0] * len(texts)


def feedback_of(post: PostFact, keywords: int = 0) -> Feedback:
    """The feedback of one post, whose score must be current."""
    time, flags = post.time, _FLAGS[post.action]
    count, no_visit = post.visits and min(post.visits, _MOST_VISITS), flags & _NO_VISIT
    helpful = -1 if not post.text else post.helpful if post.helpful > 0 else 0
    stars, confidence, grade = post.stars, post.confidence, STARS if post.stars else VISIT
    if not stars and post.score is not None:
        read_stars, read_confidence, _, _, _, read = post.score
        # A note on a view is no rating, and "lovely, but too small" on a return is no praise.
        if read and (not no_visit or (flags & REJECTED and read_stars < 3 * SCALE)):
            stars, confidence, grade = read_stars, read_confidence, TEXT
        elif not no_visit:
            stars, confidence, grade = UNREAD_STARS, read_confidence, NEUTRAL
    visits, browses = 0 if no_visit else count, count if flags & BROWSED else 0
    length = len(post.text) if len(post.text) < _LONGEST else _LONGEST
    return stars, confidence, grade, flags, visits, helpful, time, time, browses, keywords, length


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
    browses, keywords = min(old[_BROWSES] + new[_BROWSES], _MOST_VISITS), max(old[_KEYWORDS], new[_KEYWORDS])
    actions, length = old[_ACTIONS] | new[_ACTIONS], max(old[_LENGTH], new[_LENGTH])
    return *best[:_ACTIONS], actions, visits, helpful, best[_TIME], last, browses, keywords, length


def _when(post: PostFact) -> tuple[int, int, int]:
    """A dismissal wins a draw, and then a return."""
    return post.time, post.order, _FLAGS[post.action]


def _fold_steps(posts: Iterable[PostFact]) -> Iterator[tuple[int, Feedback]]:
    """The time of each of a pair's posts, oldest first, and the pair's feedback as it then stood.

    A return undoes the check-ins before it, and holds through browsing. A dismissal holds while it is the newest.
    """
    posts = sorted(posts, key=lambda post: (*_when(post), post.id, post.kind))
    feedback, held = _EMPTY, 0
    for post, keywords in zip(posts, keywords_of(posts), strict=True):
        old, new = list(feedback), feedback_of(post, keywords)
        if new[_ACTIONS] & RETURNED:
            old[_ACTIONS] = old[_VISITS] = old[_BROWSES] = 0
            held = REJECTED
        elif not new[_ACTIONS] & _NO_VISIT:
            held = 0
        old[_ACTIONS] = old[_ACTIONS] & ~(REJECTED | DISMISSED) | held
        yield post.time, (feedback := _join(tuple(old), new))


def _fold(posts: Iterable[PostFact]) -> Feedback:
    return [_EMPTY, *(feedback for _, feedback in _fold_steps(posts))][-1]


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
    again -= change.unfinished
    by_pair: dict[Pair, Feedback] = {}
    if pairs := [(added[key].user, added[key].item) for key in change.known & added.keys()]:
        users, items = zip(*pairs, strict=True)
        by_pair.update(zip(pairs, index.get(users, items).tolist(), strict=True))
    by_pair.update(dict.fromkeys(change.emptied, _EMPTY))
    for post, keywords in zip(added.values(), keywords_of(added.values()), strict=True):
        pair, new = (post.user, post.item), feedback_of(post, keywords)
        if (old := by_pair.setdefault(pair, new)) is not new:
            if old[_GRADE] == new[_GRADE] != VISIT and old[_TIME] == new[_TIME]:
                again.add(pair)  # a draw: only the posts themselves can settle it
            if (old[_ACTIONS] | new[_ACTIONS]) & (REJECTED | RETURNED):
                again.add(pair)
            by_pair[pair] = _join(old, new)
    for pair in again:
        by_pair[pair] = _fold(posts_on(*pair))
    put_feedbacks(index, by_pair)


def _by_pair(posts: Iterable[PostFact]) -> dict[Pair, list[PostFact]]:
    groups: dict[Pair, list[PostFact]] = {}
    for post in posts:
        groups.setdefault((post.user, post.item), []).append(post)
    return groups


def fold_all(posts: Iterable[PostFact]) -> dict[Pair, Feedback]:
    """The feedback of each pair, given all of its posts."""
    groups = _by_pair(posts)
    keywords = keywords_of([group[0] for group in groups.values()])
    return {
        pair: feedback_of(group[0], first) if len(group) == 1 else _fold(group)
        for (pair, group), first in zip(groups.items(), keywords, strict=True)
    }


def fold_over_time(posts: Iterable[PostFact]) -> Iterator[tuple[Pair, int, Feedback]]:
    """Each pair's feedback as it stood after each of its posts, with that post's time."""
    groups = _by_pair(posts)
    keywords = keywords_of([group[0] for group in groups.values()])
    for (pair, group), first in zip(groups.items(), keywords, strict=True):
        if len(group) == 1:
            yield pair, group[0].time, feedback_of(group[0], first)
        else:
            yield from ((pair, *step) for step in _fold_steps(group))


def contacts(facts: Iterable[InteractionFact]) -> list[Contact]:
    return [Contact(fact.user, fact.to, fact.kind, fact.time, fact.order, fact.count) for fact in facts]
