"""Ways to hold data out. All of a user's posts on one item fall on the same side of a random split."""

import dataclasses
from collections.abc import Sequence
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from streamer.engine.writes.feedback import fold_all
from streamer.evaluate.data import Data, sample_users
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import scored
from streamer.index import STARS, TEXT
from streamer.store.facts import InteractionFact, PostFact
from streamer.text import Scorer
from streamer.units import SCALE, UNDATED

FOLDS = 5
HELD_OUT = 1 / FOLDS


class Split(NamedTuple):
    train: list[PostFact]
    test: list[PostFact]


class Case(NamedTuple):
    """One list to ask for: the held-out items that the user liked, and those that they did not."""

    user: str
    liked: frozenset[str]
    unliked: frozenset[str] = frozenset()


class Moment(NamedTuple):
    """All that happened at one time. Its cases are asked before any of it is applied."""

    time: int
    cases: list[Case]
    posts: list[PostFact]
    interactions: list[InteractionFact]


class Replay(NamedTuple):
    past: Data
    moments: list[Moment]


def _draws(posts: Sequence[PostFact], random: np.random.Generator) -> np.ndarray:
    """A number in [0, 1) for each post, drawn once for each (user, item) in the order of their first posts."""
    pairs: dict[tuple[str, str], int] = {}
    numbers = [pairs.setdefault((post.user, post.item), len(pairs)) for post in posts]
    return random.random(len(pairs))[numbers]


def _cut(posts: Sequence[PostFact], held: np.ndarray) -> Split:
    return Split(list(compress(posts, (~held).tolist())), list(compress(posts, held.tolist())))


def random_split(posts: Sequence[PostFact], plan: Plan, purpose: str = "") -> Split:
    """Holds out a fifth. To split a training part again, name another `purpose`."""
    return _cut(posts, _draws(posts, plan.random(purpose)) < HELD_OUT)


def without_dates(data: Data) -> Data:
    """For lists on a random split. What is held out is then not what comes next, so recency would only mislead."""
    return dataclasses.replace(data, posts=[replace(post, time=UNDATED) for post in data.posts])


def folds(posts: Sequence[PostFact], plan: Plan) -> list[Split]:
    fold = (_draws(posts, plan.random()) * FOLDS).astype(int)
    return [_cut(posts, fold == number) for number in range(FOLDS)]


def author_folds(posts: Sequence[PostFact], plan: Plan) -> list[Split]:
    authors = sorted({post.user for post in posts})
    places = dict(zip(authors, plan.random("authors").permutation(len(authors)).tolist(), strict=True))
    fold = np.array([places[post.user] % FOLDS for post in posts])
    return [_cut(posts, fold == number) for number in range(FOLDS)]


def leave_last_out(posts: Sequence[PostFact], plan: Plan) -> Split:
    """Holds out the last item that each user came to, if it is dated and not their only one.

    Chance orders equal times: the order of ids or rows can give the answer away. What the user did later with
    earlier items is on neither side.
    """
    met: dict[str, dict[str, tuple[int, float]]] = {}
    for post, draw in zip(posts, _draws(posts, plan.random("equal times")).tolist(), strict=True):
        own = met.setdefault(post.user, {})
        own[post.item] = min(own.get(post.item, (post.time, draw)), (post.time, draw))
    last = {user: max(own, key=own.__getitem__) for user, own in met.items() if len(own) > 1}
    until = {user: time for user, item in last.items() if (time := met[user][item][0]) != UNDATED}
    train, test = _cut(posts, np.array([p.user in until and p.item == last[p.user] for p in posts], bool))
    return Split([post for post in train if post.time <= until.get(post.user, post.time)], test)


def from_text(posts: Sequence[PostFact], share: float, plan: Plan) -> list[PostFact]:
    """The posts, with the stars taken from this share of those that also have text."""
    hidden = (_draws(posts, plan.random("from text")) < share).tolist()
    return [
        replace(post, stars=0, confidence=0) if hide and post.text else post
        for post, hide in zip(posts, hidden, strict=True)
    ]


def true_stars(test: Sequence[PostFact], plan: Plan) -> dict[tuple[str, str], float]:
    """The held-out stars of the sampled users."""
    starred = [post for post in test if post.stars]
    users = sample_users((post.user for post in starred), plan)
    feedbacks = fold_all(post for post in starred if post.user in users)
    return {pair: stars / SCALE for pair, (stars, *_) in feedbacks.items()}


def likes(posts: Sequence[PostFact], plan: Plan) -> dict[tuple[str, str], bool]:
    """Whether each user liked each item. Any visit counts; the untrained converter judges text with no stars."""
    if any(post.text and not post.stars for post in posts):
        posts = scored(posts, Scorer(lexicon=plan.lexicon).score)
    return {
        pair: stars >= round(plan.threshold * SCALE) if grade in (TEXT, STARS) else visits > 0
        for pair, (stars, _, grade, _, visits, *_) in fold_all(posts).items()
    }


def cases_of(test: Sequence[PostFact], plan: Plan) -> list[Case]:
    """A case for each sampled user who liked a held-out item."""
    liked: dict[str, set[str]] = {}
    unliked: dict[str, set[str]] = {}
    for (user, item), verdict in likes(test, plan).items():
        (liked if verdict else unliked).setdefault(user, set()).add(item)
    users = sorted(sample_users(liked, plan))
    return [Case(user, frozenset(liked[user]), frozenset(unliked.get(user, ()))) for user in users]


def replay(data: Data, plan: Plan) -> Replay:
    """The last fifth of the dated posts, in time order, with a case for each liked item that is new to its user."""
    times = sorted(post.time for post in data.posts if post.time != UNDATED)
    if not times:
        return Replay(data, [])
    start = times[int(len(times) * (1 - HELD_OUT))]
    past = Data(
        [post for post in data.posts if post.time < start],
        [fact for fact in data.interactions if fact.time < start],
        data.items,
    )
    later: list[PostFact | InteractionFact] = [*data.posts, *data.interactions]
    later = sorted((fact for fact in later if fact.time >= start), key=lambda fact: fact.time)

    # An item is judged by the user's first posts on it: later ones were not written yet.
    met = {(post.user, post.item): post.time for post in past.posts}
    first = [
        fact
        for fact in later
        if isinstance(fact, PostFact) and met.setdefault((fact.user, fact.item), fact.time) == fact.time
    ]
    liked = [pair for pair, verdict in likes(first, plan).items() if verdict]
    users = sample_users((user for user, _ in liked), plan)

    moments = {}
    for time, group in groupby(later, key=lambda fact: fact.time):
        facts = list(group)
        posts = [fact for fact in facts if isinstance(fact, PostFact)]
        moments[time] = Moment(time, [], posts, [fact for fact in facts if isinstance(fact, InteractionFact)])
    for user, item in liked:
        if user in users:
            moments[met[user, item]].cases.append(Case(user, frozenset([item])))
    return Replay(past, list(moments.values()))
