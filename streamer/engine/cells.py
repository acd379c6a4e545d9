"""A user's posts on one item, folded into the one cell that the index keeps.

The rating that counts is the newest with stars; else the newest with a polarity term; else the newest.
"""

from collections.abc import Callable, Iterable

import numpy as np

from streamer.recommend import ABSENT, CELL, NEUTRAL, STARS, TEXT, VISIT, Index
from streamer.store.facts import PostFact
from streamer.store.store import Change

Pair = tuple[str, str]
Cell = tuple[int, ...]
"""The fields of CELL: stars, confidence, grade, terms, visits, helpful, time, last."""

_GRADE, _TIME = 2, 6
_EMPTY: Cell = (0, 0, ABSENT, 0, 0, 0, 0, 0)
_MOST_TERMS, _MOST_VISITS = 255, 65_535


def cell_of(post: PostFact) -> Cell:
    """The cell of one post, whose score must be current."""
    time, visits = post.time, post.visits and min(post.visits, _MOST_VISITS)
    helpful = -1 if not post.text else post.helpful if post.helpful > 0 else 0
    if post.stars:
        return post.stars, post.confidence, STARS, 0, visits, helpful, time, time
    if post.score is None:
        return 0, 0, VISIT, 0, visits, helpful, time, time
    stars, confidence, _, terms, _, read = post.score
    return stars, confidence, TEXT if read else NEUTRAL, min(terms, _MOST_TERMS), visits, helpful, time, time


def _join(old: Cell, new: Cell) -> Cell:
    """`new` wins a draw."""
    if old[_GRADE] == ABSENT:
        return new
    best = new if (new[_GRADE], new[_TIME]) >= (old[_GRADE], old[_TIME]) else old
    visits = min(old[4] + new[4], _MOST_VISITS)
    return *best[:4], visits, max(old[5], new[5]), best[_TIME], max(old[7], new[7])


def _fold(posts: Iterable[PostFact]) -> Cell:
    cell = _EMPTY
    for post in sorted(posts, key=lambda post: (post.order, post.id, post.kind)):
        cell = _join(cell, cell_of(post))
    return cell


def put_cells(index: Index, cells: dict[Pair, Cell]) -> None:
    if cells:
        users, items = zip(*cells, strict=True)
        index.put(users, items, np.array(list(cells.values()), CELL))


def update_cells(index: Index, change: Change, posts_on: Callable[[str, str], Iterable[PostFact]]) -> None:
    """Join new posts to their cells. A pair that lost a post is folded afresh from `posts_on(user, item)`."""
    added = change.added["posts"]
    again = {(post.user, post.item) for post in change.removed["posts"].values()} - change.emptied
    cells: dict[Pair, Cell] = {}
    if pairs := [(added[key].user, added[key].item) for key in change.known & added.keys()]:
        users, items = zip(*pairs, strict=True)
        cells.update(zip(pairs, index.get(users, items).tolist(), strict=True))
    cells.update(dict.fromkeys(change.emptied, _EMPTY))
    for post in added.values():
        pair, new = (post.user, post.item), cell_of(post)
        if (old := cells.setdefault(pair, new)) is not new:
            if old[_GRADE] == new[_GRADE] != VISIT and old[_TIME] == new[_TIME]:
                again.add(pair)  # a draw: only the posts themselves can settle it
            cells[pair] = _join(old, new)
    for pair in again:
        cells[pair] = _fold(posts_on(*pair))
    put_cells(index, cells)


def fold_all(posts: Iterable[PostFact]) -> dict[Pair, Cell]:
    """The cells of posts that hold every post of each of their pairs."""
    groups: dict[Pair, list[PostFact]] = {}
    for post in posts:
        groups.setdefault((post.user, post.item), []).append(post)
    return {pair: cell_of(group[0]) if len(group) == 1 else _fold(group) for pair, group in groups.items()}
