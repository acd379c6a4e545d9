"""What a request ranks for: a user with their ties and history, or one item; and the caller's own candidates."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from streamer.index import Index, postings
from streamer.index.compiling import Rows, hot, inner, int64, leaf
from streamer.index.content import CATEGORIES
from streamer.index.feedback import PURCHASED, day_of, is_rejected, is_silent, is_verdict, visits_of
from streamer.index.liking import liking
from streamer.index.tables import TERMS_PER_ITEM, Tables
from streamer.rank import bounds

TIE_WEIGHT = 0.5
"""For every method, unless a query gives its own."""

ACTIONS = ("view", "click", "save", "cart", "purchase", "visit", "like", "dislike")
PURCHASE, VISIT, LIKE, DISLIKE = range(4, 8)

HISTORY = np.dtype(
    [("item", "i8"), ("opinion", "i8"), ("day", "f8"), ("weight", "f8"), ("action", "i8")], align=True
)
"""One of the user's own items. `weight` is 0 if they may not want more like it; `action` is their furthest."""

NONE = -1
NO_ITEMS = np.zeros(0, np.int64)
_ONE_VISIT = 1 << 5
"""The opinion of an item in a request's history. It has no stars to correlate with anyone's."""


class Context(NamedTuple):
    """The marks are scratch space, by which a query numbers the users and items that it meets: see `take_slot`."""

    user: int
    ties: Rows
    tie_weight: float
    history: np.ndarray
    """The request's items, newest first. They count as liked, and as newer than any that are stored."""
    candidates: np.ndarray
    """The only items to list, rising, if there are any. They have passed the filters already."""
    is_item: bool
    """Whether the history is one item, and the list is of those like it. The charts then add nothing."""
    user_marks: np.ndarray
    item_marks: np.ndarray
    first_mark: int


class _Marks(threading.local):
    def __init__(self) -> None:
        self.users, self.items, self.first = np.zeros(0, np.int64), np.zeros(0, np.int64), 0

    def renew(self, users: int, items: int) -> tuple[np.ndarray, np.ndarray, int]:
        if users > len(self.users) or items > len(self.items) or self.first >= 2**62:
            self.users, self.items = (
                np.zeros(users + users // 8, np.int64),
                np.zeros(items + items // 8, np.int64),
            )
            self.first = 0
        self.first += 2**32
        return self.users, self.items, self.first


_marks = _Marks()


def context_of(
    index: Index,
    user: int,
    tie_weight: float | None,
    history: np.ndarray = NO_ITEMS,
    candidates: np.ndarray = NO_ITEMS,
    *,
    is_item: bool = False,
) -> Context:
    """Good for one call of a kernel."""
    weight = TIE_WEIGHT if tie_weight is None else float(tie_weight)
    marks = _marks.renew(len(index.user_ids), len(index.item_ids))
    return Context(user, index.ties.of(user), weight, history, candidates, is_item, *marks)


def given_history(index: Index, items: Sequence[str]) -> np.ndarray:
    """Ids, oldest first, as a context's history: each once, and none of which nothing is known."""
    if not items:
        return NO_ITEMS
    numbers, tables = index.item_map.find(list(dict.fromkeys(reversed(items)))), index.settled()
    has_categories = tables.terms[numbers * TERMS_PER_ITEM + CATEGORIES] != 0
    return numbers[(tables.items["popularity"][numbers] > 0) | has_categories]


@hot
def scores_all(context: Context) -> bool:
    """The caller's candidates, and the items like a given one, all count as the shortlist."""
    return len(context.candidates) > 0 or context.is_item


@leaf
def is_given(context: Context, item: int) -> bool:
    found = False
    for given in context.history:
        found |= given == item
    return found


@hot
def take_slot(marks: np.ndarray, number: int, first: int, count: int) -> tuple[int, int]:
    """A user's or an item's place among the `count` that are gathered, or else the next place; and the new count.

    Its mark is the query's `first` plus that place, so nothing needs clearing between queries.
    """
    mark = marks[np.uint64(number)]
    is_new = mark < first
    marks[np.uint64(number)] = mark = max(mark, (first + count) * is_new)
    return mark - first, count + is_new


@hot
def slot_of(context: Context, item: int) -> int:
    """An item's place among the candidates, or `NONE`."""
    return max(context.item_marks[np.uint64(item)] - context.first_mark, NONE)


@hot
def can_be_reason(opinion: int) -> bool:
    """Whether a user with this opinion of an item may want more like it."""
    return not (is_silent(opinion) or is_rejected(opinion) or liking(opinion) < 0)


@hot
def interest(opinion: int) -> float:
    """How much it says about taste. What was rated or visited was chosen, even if it was then disliked."""
    return (1 + liking(opinion)) / 2 if is_verdict(opinion) or visits_of(opinion) else liking(opinion)


@hot
def action_of(opinion: int) -> int:
    if not can_be_reason(opinion):
        return DISLIKE
    if is_verdict(opinion):
        return LIKE
    if visits_of(opinion):
        return PURCHASE if opinion & PURCHASED else VISIT
    return int(np.log2(opinion & PURCHASED - 1))


@inner
def read_history(tables: Tables, context: Context, now: float) -> Rows:
    """The user's newest ratings, visits and browsing as `HISTORY` rows, newest first. Unread text is left out."""
    count = min(len(context.history), bounds.HISTORY)
    user, depth = tables.users[context.user], int64(bounds.HISTORY - count)
    own: Rows = np.empty(postings.count_newest(user, depth), postings.ENTRY)
    postings.copy_newest(tables.pool, user, depth, own)
    postings.sort_newest_first(own)
    history: Rows = np.empty(count + len(own), HISTORY)
    day = max(now, day_of(own[0].key)) if len(own) else now
    for place in range(count):
        row = history[place]
        row.item, row.opinion, row.day = context.history[place], _ONE_VISIT, day
        row.weight, row.action = 1.0, LIKE
    for posting in own:
        row, opinion = history[count], int64(posting.value)
        row.item, row.opinion, row.day, row.action = (
            posting.other,
            opinion,
            day_of(posting.key),
            action_of(opinion),
        )
        row.weight = interest(opinion) * can_be_reason(opinion)
        count += not (is_silent(opinion) or is_given(context, row.item))
    return history[:count]
