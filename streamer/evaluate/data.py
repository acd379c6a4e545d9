"""The data that experiments run on: the facts that an import would store, less repeated texts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import FileStamps
from streamer.evaluate.plan import Plan
from streamer.events import Event, Post, Vote
from streamer.sample import Community
from streamer.store.facts import Fact, InteractionFact, ItemFact, PostFact


@dataclass(frozen=True)
class Data:
    posts: list[PostFact]
    """Posts and check-ins, in the order of the files."""
    interactions: list[InteractionFact] = field(default_factory=list)
    items: list[ItemFact] = field(default_factory=list)
    """What describes the items. It is known from the start, in every split and replay."""
    reviews: list[Post] = field(default_factory=list)
    """The posts with text as they were read, since votes may name any of them."""
    votes: list[Vote] = field(default_factory=list)
    repeats: int = 0
    """How many posts were dropped for repeating their author's text."""

    def summary(self) -> dict[str, int]:
        return {
            "users": len({post.user for post in self.posts}),
            "items": len({post.item for post in self.posts}),
            "items described": len({fact.item for fact in self.items}),
            "posts and check-ins": len(self.posts),
            "with stars": sum(bool(post.stars) for post in self.posts),
            "with text": sum(bool(post.text) for post in self.posts),
            "interactions": len(self.interactions),
            "votes": len(self.votes),
            "repeated texts dropped": self.repeats,
        }


def gather(files: Iterable[Iterable[Sequence[Event]]], min_item_ratings: int = 1) -> Data:
    """From each file's batches of events. An item needs `min_item_ratings` users to be kept."""
    newest: dict[str, dict[tuple[Any, ...], Any]] = {"posts": {}, "interactions": {}, "items": {}}
    reviews: list[Post] = []
    votes: list[Vote] = []
    for batches in files:
        stamps = FileStamps()
        for events in batches:
            reviews += [event for event in events if type(event) is Post and event.text]
            votes += [event for event in events if type(event) is Vote]
            for fact in facts_of(events, stamps(events)):
                if fact.table in newest:
                    _keep_newer(newest[fact.table], fact)
    posts = _without_repeated_texts(list(newest["posts"].values()))
    audience = Counter(item for _, item in {(post.user, post.item) for post in posts})
    # An item that is hidden today was on offer when its users chose it.
    items = [fact for fact in newest["items"].values() if fact.field != "hidden"]
    return Data(
        [post for post in posts if audience[post.item] >= min_item_ratings],
        list(newest["interactions"].values()),
        [fact for fact in items if max(audience[fact.item], 1) >= min_item_ratings],
        [post for post in reviews if audience[post.item] >= min_item_ratings],
        votes,
        len(newest["posts"]) - len(posts),
    )


def _keep_newer(rows: dict[tuple[Any, ...], Fact], fact: Fact) -> None:
    rival = rows.setdefault(fact.identity(), fact)
    if rival is not fact and rival.version() < fact.version():
        rows[fact.identity()] = fact


def _without_repeated_texts(posts: list[PostFact]) -> list[PostFact]:
    """A text that its author posted again would sit on both sides of a split. The earliest stays."""
    first: dict[tuple[str, str], PostFact] = {}
    for post in sorted((post for post in posts if post.text), key=lambda post: post.time):
        first.setdefault((post.user, post.text), post)
    return [post for post in posts if not post.text or first[post.user, post.text] is post]


def generated(seed: int = 0, min_item_ratings: int = 1) -> Data:
    """A year of the generated community. Every post has stars, so that there is a truth to measure against."""
    events = Community(users=600, items=300, seed=seed).history(30_000, starred=1)
    return gather([[events]], min_item_ratings)


def sample(sizes: Counter[str], most: int | None, plan: Plan) -> set[str]:
    """Random keys whose sizes add up to at most `most`, but at least one key."""
    if most is None or sizes.total() <= most:
        return set(sizes)
    keys, chosen = sorted(sizes), set[str]()
    for place in plan.random("sample").permutation(len(keys)).tolist():
        if sizes[keys[place]] <= most:
            most -= sizes[keys[place]]
            chosen.add(keys[place])
    return chosen or {min(keys, key=sizes.__getitem__)}


def sample_users(users: Iterable[str], plan: Plan) -> set[str]:
    return sample(Counter(set(users)), plan.max_users, plan)


def within_text_limit(data: Data, plan: Plan) -> tuple[Data, str]:
    """The data of as many authors as `max_texts` allows, and a sentence for a note if that is not all."""
    written = Counter(post.user for post in data.posts if post.text)
    left_out = written.keys() - sample(written, plan.max_texts, plan)
    if not left_out:
        return data, ""
    note = f" Uses {len(written) - len(left_out):,} of the {len(written):,} authors; --max-texts raises that."
    return replace(data, posts=[post for post in data.posts if post.user not in left_out]), note
