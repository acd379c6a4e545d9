"""The paper's method and tie strength in plain Python, over dictionaries."""

import math

from streamer.index import NEUTRAL
from streamer.units import DAY, SCALE

SWITCHES = {"friend", "unfriend", "block", "unblock"}


def is_on(contacts, user, to, on, off, draw):
    rows = [c for c in contacts if (c.user, c.to) == (user, to) and c.kind in (on, off)]
    return bool(rows) and max(rows, key=lambda c: (c.time, c.order, c.kind == draw)).kind == on


def blocked(contacts, a, b):
    return any(is_on(contacts, *pair, "block", "unblock", "block") for pair in ((a, b), (b, a)))


def ties(contacts, user):
    sent = [c for c in contacts if c.user == user and c.to != user]
    counted = [c for c in sent if c.kind not in SWITCHES]
    counts = {c.to: int(is_on(contacts, user, c.to, "friend", "unfriend", "unfriend")) for c in sent}
    for contact in counted:
        if contact.time >= max(c.time for c in counted) - 90 * DAY:
            counts[contact.to] += contact.count
    return {to: count / max(counts.values()) for to, count in counts.items() if count}


class Paper:
    def __init__(self, feedbacks, contacts, method, tie_weight):
        self.contacts, self.tie_weight = contacts, tie_weight
        self.ratings = {}
        for (user, item), feedback in feedbacks.items():
            if feedback.grade >= NEUTRAL:
                confidence = feedback.confidence if method == "paper" else SCALE
                self.ratings.setdefault(user, {})[item] = (feedback.stars, confidence)

    def mean(self, user):
        everyone = [rating for rated in self.ratings.values() for rating in rated.values()]
        ratings = list(self.ratings.get(user, {}).values()) or everyone or [(3 * SCALE, 1)]
        return sum(r * c for r, c in ratings) / (sum(c for _, c in ratings) * SCALE)

    def deviation(self, user, item):
        stars, confidence = self.ratings[user][item]
        return (stars / SCALE - self.mean(user)) * confidence / SCALE

    def similarity(self, u, v):
        shared = self.ratings.get(u, {}).keys() & self.ratings.get(v, {}).keys()
        mine, theirs = ([self.deviation(who, item) for item in sorted(shared)] for who in (u, v))
        squares = [sum(d * d for d in side) for side in (mine, theirs)]
        if min(squares) < 1e-9:
            return 0.0
        return sum(a * b for a, b in zip(mine, theirs, strict=True)) / math.sqrt(math.prod(squares))

    def neighbors(self, user):
        tie = ties(self.contacts, user)
        weights = {
            other: round(self.similarity(user, other) + self.tie_weight * tie.get(other, 0), 6)
            for other in (self.ratings.keys() | tie.keys()) - {user}
            if not blocked(self.contacts, user, other)
        }
        ranked = sorted((-weight, other) for other, weight in weights.items() if weight > 0)
        return {other: -weight for weight, other in ranked[:50]}

    def predictions(self, user):
        """For the items that a neighbour rated."""
        above, weights = {}, {}
        for other, weight in self.neighbors(user).items():
            for item, (_, confidence) in self.ratings.get(other, {}).items():
                above[item] = above.get(item, 0) + weight * self.deviation(other, item)
                weights[item] = weights.get(item, 0) + weight * confidence / SCALE
        return {item: min(max(self.mean(user) + above[item] / weights[item], 1), 5) for item in above}
