"""The votes as they were cast: by voter and by post id, in order of time, with running totals."""

from bisect import bisect_left, insort
from dataclasses import dataclass, field

from msgspec import Struct


class StoredVote(Struct, frozen=True, order=True, gc=False):
    """One stored vote. An empty `item` stands for every item. Of two that both apply, the greater wins."""

    time: int
    order: int
    user: str
    post: str
    item: str
    value: int


@dataclass(slots=True)
class _Tally:
    """The votes that name one id and item. With an item, the totals are what they add to those without."""

    votes: list[StoredVote] = field(default_factory=list)
    up: int = 0
    down: int = 0

    def count(self, vote: StoredVote | None, times: int) -> None:
        if vote and vote.value > 0:
            self.up += times
        elif vote and vote.value < 0:
            self.down += times


class VoteIndex:
    """Adding a vote and removing it are inverses. It need not know whether the post exists."""

    def __init__(self) -> None:
        self._cast: dict[tuple[str, str, str], StoredVote] = {}
        self._by_voter: dict[str, list[StoredVote]] = {}
        self._tallies: dict[str, dict[str, _Tally]] = {}
        self.numbers: dict[str, int] = {}
        """Each voter's place in an array of `places`. No answer may depend on which place that is."""
        self._free: list[int] = []

    @property
    def places(self) -> int:
        return len(self.numbers) + len(self._free)

    def names(self, post: str) -> bool:
        return post in self._tallies

    def add(self, vote: StoredVote) -> None:
        """The voter must have no other vote with this post and item."""
        user, post, item = vote.user, vote.post, vote.item
        if user not in self.numbers:
            self.numbers[user] = self._free.pop() if self._free else len(self.numbers)
            self._by_voter[user] = []
        tallies = self._tallies.setdefault(post, {})
        if item not in tallies:
            tallies[item] = _Tally()
        insort(self._by_voter[user], vote)
        insort(tallies[item].votes, vote)
        self._cast[user, post, item] = vote
        self._count(vote, 1)

    def remove(self, vote: StoredVote) -> None:
        user, post, item = vote.user, vote.post, vote.item
        self._count(vote, -1)
        del self._cast[user, post, item]
        tallies = self._tallies[post]
        for votes in (self._by_voter[user], tallies[item].votes):
            del votes[bisect_left(votes, vote)]
        if not self._by_voter[user]:
            del self._by_voter[user]
            self._free.append(self.numbers.pop(user))
        if not tallies[item].votes:
            del tallies[item]
            if not tallies:
                del self._tallies[post]

    def _count(self, vote: StoredVote, times: int) -> None:
        """Enter into the totals, or with -1 take out, the difference that this vote makes."""
        user, post, item = vote.user, vote.post, vote.item
        tallies = self._tallies[post]
        if item:
            general = self._cast.get((user, post, ""))
            if general is None or general < vote:
                tallies[item].count(vote, times)
                tallies[item].count(general, -times)
            return
        tallies[""].count(vote, times)
        for other, tally in tallies.items():
            if other and (named := self._cast.get((user, post, other))):
                tally.count(min(named, vote), -times)

    def deciding(self, user: str, post: str, item: str) -> StoredVote | None:
        """The vote that speaks for a voter on the post with this id on this item."""
        general, named = self._cast.get((user, post, "")), self._cast.get((user, post, item))
        return max(general, named) if general and named else general or named

    def totals(self, post: str, item: str, author: str) -> tuple[int, int]:
        """How many are for and against a post, leaving out its author."""
        total = _Tally()
        for tally in self._tallies_on(post, item):
            total.up += tally.up
            total.down += tally.down
        total.count(self.deciding(author, post, item), -1)
        return total.up, total.down

    def newest_on(self, post: str, item: str, count: int) -> list[StoredVote]:
        """Of the newest `count` votes that apply to a post, each voter's deciding one."""
        tallies = self._tallies_on(post, item)
        if len(tallies) < 2:
            return tallies[0].votes[-count:] if tallies else []
        both = sorted(vote for tally in tallies for vote in tally.votes[-count:])
        return list({vote.user: vote for vote in both[-count:]}.values())

    def newest_by(self, user: str, count: int) -> list[StoredVote]:
        """Newest first."""
        return self._by_voter.get(user, [])[: -count - 1 : -1]

    def _tallies_on(self, post: str, item: str) -> list[_Tally]:
        tallies = self._tallies.get(post, {})
        return [tallies[name] for name in ("", item) if name in tallies]
