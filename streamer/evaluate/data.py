"""The data that experiments run on: the facts that an import would store, less repeated texts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import FileStamps
from streamer.evaluate.erasing import Batch, without_erased
from streamer.evaluate.plan import Plan
from streamer.events import Event, Post, Vote
from streamer.sample import Community
from streamer.store.facts import FACT_TYPES, Fact, InteractionFact, ItemFact, PostFact, VoteFact
from streamer.units import SCALE, UNDATED


@dataclass(frozen=True)
class Data:
    posts: list[PostFact]
    """Posts and check-ins, in the order of the files."""
    interactions: list[InteractionFact] = field(default_factory=list)
    items: list[ItemFact] = field(default_factory=list)
    """What describes the items. It is known from the start, in every split and replay."""
    reviews: list[Post] = field(default_factory=list)
    """The posts with text, repeats included, since votes may name any of them."""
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


def gather(files: Iterable[Iterable[Sequence[Event] | Sequence[Fact]]], min_item_ratings: int = 1) -> Data:
    """From each file's batches of events, or of a dump's facts. An item needs `min_item_ratings` users to be kept."""
    batches: list[Batch] = []
    for file in files:
        stamps = FileStamps()
        batches += (_batch(rows, stamps) for rows in file if rows)
    newest: dict[str, dict[tuple[Any, ...], Any]] = {table: {} for table in FACT_TYPES}
    for fact in without_erased(batches):
        _keep_newer(newest[fact.table], fact)
    written = list(newest["posts"].values())
    posts = _without_repeated_texts(written)
    audience = Counter(item for _, item in {(post.user, post.item) for post in posts})
    reviews = [post for post in written if post.kind == "post" and post.text]
    # An item that is hidden today was on offer when its users chose it.
    items = [fact for fact in newest["items"].values() if fact.field != "hidden"]
    return Data(
        [post for post in posts if audience[post.item] >= min_item_ratings],
        list(newest["interactions"].values()),
        [fact for fact in items if max(audience[fact.item], 1) >= min_item_ratings],
        [_review(post) for post in reviews if audience[post.item] >= min_item_ratings],
        [_vote(fact) for fact in newest["votes"].values()],
        len(written) - len(posts),
    )


def _batch(rows: Sequence[Any], stamps: FileStamps) -> Batch:
    restored = isinstance(rows[0], Fact)
    return Batch(rows if restored else facts_of(rows, stamps(rows)), restored)


def _time(fact: Fact) -> int | None:
    return None if fact.time == UNDATED else fact.time


def _review(post: PostFact) -> Post:
    stars: dict[str, Any] = (
        {"stars": post.stars / SCALE, "confidence": post.confidence / SCALE} if post.stars else {}
    )
    given = {name: getattr(post, name) for name in ("user", "item", "id", "text", "helpful")}
    return Post.model_construct(**given, **stars, time=_time(post))


def _vote(vote: VoteFact) -> Vote:
    named: dict[str, Any] = {"item": vote.item or None, "post_author": vote.author or None}
    return Vote.model_construct(user=vote.user, post=vote.post, **named, value=vote.value, time=_time(vote))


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
