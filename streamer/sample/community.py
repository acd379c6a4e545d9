"""Generated people: each belongs to a circle that shares a taste, and mostly talks within it."""

import random
from collections import deque
from itertools import accumulate

from streamer.events import Checkin, Event, Interaction, Item, Post, Vote
from streamer.sample.phrases import DISHES, raw_post, review
from streamer.sample.places import describe

_START = 1_735_689_600  # 2025-01-01
_YEAR = 365 * 86_400
_CIRCLE_SIZE = 25


class Community:
    """The same arguments give the same events. No person, place or text in it is real."""

    def __init__(self, users: int = 300, items: int = 120, seed: int = 0) -> None:
        self._rng = rng = random.Random(seed)
        cuisines = list(DISHES)
        self.users = [f"user-{number}" for number in range(1, users + 1)]
        kinds = [cuisines[number % len(cuisines)] for number in range(items)]
        self._cuisine = {f"{kind}-{number // len(cuisines) + 1}": kind for number, kind in enumerate(kinds)}
        self.items = list(self._cuisine)
        quality = [rng.gauss(3.5, 0.45) for _ in self.items]
        fame = [rng.lognormvariate(0, 0.8) for _ in self.items]
        circles = max(1, users // _CIRCLE_SIZE)
        self._members = [self.users[circle::circles] for circle in range(circles)]
        self._circle = {user: number % circles for number, user in enumerate(self.users)}
        self._leniency = {user: rng.gauss(0, 0.3) for user in self.users}
        self._liking: list[dict[str, float]] = []
        self._pull: list[list[float]] = []
        for _ in range(circles):
            taste = {cuisine: rng.gauss(0, 0.7) for cuisine in cuisines}
            liking = [
                good + taste[self._cuisine[item]] + rng.gauss(0, 0.6)
                for item, good in zip(self.items, quality, strict=True)
            ]
            self._liking.append(dict(zip(self.items, liking, strict=True)))
            self._pull.append(
                list(accumulate(known * 2**liked for known, liked in zip(fame, liking, strict=True)))
            )
        self._posts: deque[Post] = deque(maxlen=2000)
        self._described: dict[str, Item] = {}

    def catalogue(self) -> list[Item]:
        self._described = {
            item: Item(item=item, time=_START, **describe(self._rng, cuisine, number // len(DISHES)))
            for number, (item, cuisine) in enumerate(self._cuisine.items())
        }
        return list(self._described.values())

    def next_raw_post(self) -> Post:
        """A live post with no item, which names one or two places of the `catalogue` in its text."""
        rng = self._rng
        circle = self._circle[user := rng.choice(self.users)]
        places = []
        for item in dict.fromkeys(
            rng.choices(self.items, cum_weights=self._pull[circle], k=rng.randint(1, 2))
        ):
            names = [str(self._described[item].title), *(self._described[item].aliases or ())]
            places.append((rng.choice(names), self._stars(user, item)))
        return Post(user=user, text=raw_post(rng, places))

    def _stars(self, user: str, item: str) -> int:
        liking = self._liking[self._circle[user]][item] + self._leniency[user]
        return min(5, max(1, round(self._rng.gauss(liking, 0.5))))

    def history(self, events: int, starred: float = 0.3) -> list[Event]:
        """A year of events in time order. Every post has text, and the share `starred` also has stars."""
        return [self.next_event(_START + _YEAR * number // events, starred) for number in range(events)]

    def next_event(self, time: int | None = None, starred: float = 0.3) -> Event:
        """One more event. With no `time`, in epoch seconds, it is live."""
        rng = self._rng
        user = rng.choice(self.users)
        circle = self._circle[user]
        (item,) = rng.choices(self.items, cum_weights=self._pull[circle])
        draw = rng.random()
        if draw < 0.1:
            return Checkin(user=user, item=item, time=time)
        if draw < 0.25:
            other = rng.choice(self._members[circle] if rng.random() < 0.85 else self.users)
            return Interaction(user=user, to=other, kind=rng.choice(["like", "comment", "friend"]), time=time)
        if draw < 0.45 and self._posts:
            post = rng.choice(self._posts)
            agrees = rng.random() < (0.9 if self._circle[post.user] == circle else 0.5)
            return Vote(user=user, post=str(post.id), value=1 if agrees else -1, time=time)
        stars = self._stars(user, item)
        post = Post(
            user=user,
            item=item,
            id=f"post-{rng.getrandbits(40):010x}",
            text=review(rng, self._cuisine[item], stars),
            stars=stars if rng.random() < starred else None,
            time=time,
        )
        self._posts.append(post)
        return post
