"""Feedback and contacts for tests: written out, or generated from a seed."""

import random
from typing import NamedTuple

import numpy as np

from streamer.events.queries import Query
from streamer.index import ABSENT, FEEDBACK, NEUTRAL, STARS, TEXT, VISIT, Contact, Index
from streamer.index.feedback import VIEWED
from streamer.rank import neighbors, popular, predict, recommend, trending
from streamer.units import DAY, SCALE, SECOND, UNDATED

METHODS = ["default", "paper", "plain"]
NOW = 1_700_000_000 * SECOND
KINDS = ["like", "comment", "message", "friend", "friend", "unfriend", "block", "unblock"]


class Feedback(NamedTuple):
    stars: int = 0
    confidence: int = 0
    grade: int = ABSENT
    actions: int = 0
    visits: int = 0
    helpful: int = -1
    time: int = NOW
    last: int = NOW
    browses: int = 0
    keywords: int = 0
    length: int = 0


def rating(stars, confidence=1.0, *, time=NOW, grade=STARS):
    return Feedback(round(stars * SCALE), round(confidence * SCALE), grade, time=time, last=time)


def visit(count=1, *, time=NOW):
    return Feedback(grade=VISIT, visits=count, time=time, last=time)


def view(count=1, *, time=NOW):
    return Feedback(grade=VISIT, actions=VIEWED, time=time, last=time, browses=count)


def contact(user, to, kind="like", *, time=NOW, order=0, count=1):
    return Contact(user, to, kind, time, order, count)


def put(index, feedbacks):
    index.put(
        [user for user, _ in feedbacks],
        [item for _, item in feedbacks],
        np.array(list(feedbacks.values()), FEEDBACK),
    )


def index_of(feedbacks, contacts=()):
    index = Index()
    put(index, feedbacks)
    index.add_interactions(contacts)
    return index


def listed(index, user, **options):
    return [row["item"] for row in recommend(index, user, Query(**options))]


def random_time(rng):
    """Few distinct times, so that many are equal, with gaps on both sides of the tie window's edge."""
    return rng.choice([UNDATED, NOW - 90 * DAY - 1, NOW - 90 * DAY, NOW, NOW - rng.randrange(200) * DAY])


def random_feedback(rng):
    grade, time = rng.choice([VISIT, NEUTRAL, TEXT, STARS, STARS]), random_time(rng)
    if grade == VISIT:
        return visit(rng.randint(1, 4), time=time)
    if grade == STARS:
        return rating(rng.randint(1, 5), time=time)
    stars = rng.uniform(1, 5) if grade == TEXT else 3
    keywords = round(stars * 2) << 20 | 11 + round(stars * 1000) % 30
    return rating(stars, rng.choice([0.2, 0.5, 1]), time=time, grade=grade)._replace(keywords=keywords)


def random_world(seed, users=12, items=15, feedbacks=70, contacts=25):
    rng = random.Random(seed)
    people = [f"{rng.choice(['u', 'U', 'é', '用'])}{n}" for n in range(users)]
    things = [f"i{n}" for n in range(items)]

    def skewed(names):
        return names[int(len(names) * rng.random() ** 2)]

    def some_contact():
        when = {"time": random_time(rng), "order": rng.randrange(2), "count": rng.randint(1, 3)}
        return contact(skewed(people), skewed(people), rng.choice(KINDS), **when)

    return (
        people,
        things,
        {(skewed(people), skewed(things)): random_feedback(rng) for _ in range(feedbacks)},
        [some_contact() for _ in range(contacts)],
    )


def all_answers(index, people, things):
    answers = [index.counts(), sorted(index.users())]
    for user in people:
        items, feedbacks = index.feedback_of(user)
        answers += [items, feedbacks.tolist(), index.sums_of(user), index.contacts_of(user)]
        answers += [trending(index, user, 20), popular(index, user, 20)]
        for method in METHODS:
            answers.append(recommend(index, user, Query(method=method, k=30)))
            answers.append(recommend(index, user, Query(method=method, category=("a",), near=(0, 0))))
            answers.append(neighbors(index, user, method))
            answers.append(predict(index, [user] * len(things), things, method))
    return answers
