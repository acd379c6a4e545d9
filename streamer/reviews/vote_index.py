"""The votes as they were cast: by voter and by post id, in order of time, with running totals."""

from bisect import bisect_left, insort
from dataclasses import dataclass, field

from msgspec import Struct


class StoredVote(Struct, frozen=True, order=True, gc=False):
    """One stored vote. An empty `item` or `author` stands for all. Of two that both apply, the greater wins."""

    time: int
    order: int
    user: str
    post: str
    item: str
    value: int
    author: str = ""


@dataclass(slots=True)
class _Tally:
    """The votes that name one id, item and author. The totals are what they add to the votes that name less."""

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
        self._cast: dict[tuple[str, str, str, str], StoredVote] = {}
        self._by_voter: dict[str, list[StoredVote]] = {}
        self._tallies: dict[str, dict[str, dict[str, _Tally]]] = {}
        """By post id, item and author."""
        self.numbers: dict[str, int] = {}
        """Each voter's place in an array of `places`. No answer may depend on which place that is."""
        self._free: list[int] = []

    @property
    def places(self) -> int:
        return len(self.numbers) + len(self._free)

    def names(self, post: str) -> bool:
        return post in self._tallies

    def add(self, vote: StoredVote) -> None:
        """The voter must have no other vote with this post, item and author."""
        user, post, item, author = vote.user, vote.post, vote.item, vote.author
        if user not in self.numbers:
            self.numbers[user] = self._free.pop() if self._free else len(self.numbers)
            self._by_voter[user] = []
        tallies = self._tallies.setdefault(post, {}).setdefault(item, {})
        if author not in tallies:
            tallies[author] = _Tally()
        insort(self._by_voter[user], vote)
        insort(tallies[author].votes, vote)
        self._count(vote, -1)
        self._cast[user, post, item, author] = vote
        self._count(vote, 1)

    def remove(self, vote: StoredVote) -> None:
        user, post, item, author = vote.user, vote.post, vote.item, vote.author
        self._count(vote, -1)
        del self._cast[user, post, item, author]
        self._count(vote, 1)
        tallies = self._tallies[post][item]
        for votes in (self._by_voter[user], tallies[author].votes):
            del votes[bisect_left(votes, vote)]
        if not self._by_voter[user]:
            del self._by_voter[user]
            self._free.append(self.numbers.pop(user))
        if not tallies[author].votes:
            del tallies[author]
        if not tallies:
            del self._tallies[post][item]
        if not self._tallies[post]:
            del self._tallies[post]

    def _count(self, vote: StoredVote, times: int) -> None:
        """Enter into the totals, or with -1 take out, the voter's votes that this one could override."""
        user, post, by_item = vote.user, vote.post, self._tallies[vote.post]
        for item in (vote.item,) if vote.item else by_item:
            for author in (vote.author,) if vote.author else by_item[item]:
                if named := self._cast.get((user, post, item, author)):
                    wider = self.deciding(user, post, item if author else "", "") if item else None
                    if wider is None or wider < named:
                        by_item[item][author].count(named, times)
                        by_item[item][author].count(wider, -times)

    def deciding(self, user: str, post: str, item: str, author: str) -> StoredVote | None:
        """The vote that speaks for a voter on this author's post with this id on this item."""
        get = self._cast.get
        votes = get((user, post, "", "")), get((user, post, item, "")), get((user, post, item, author))
        return max(filter(None, votes), default=None)

    def totals(self, post: str, item: str, author: str) -> tuple[int, int]:
        """How many are for and against a post, leaving out its author."""
        total = _Tally()
        for tally in self._tallies_on(post, item, author):
            total.up += tally.up
            total.down += tally.down
        total.count(self.deciding(author, post, item, author), -1)
        return total.up, total.down

    def newest_on(self, post: str, item: str, author: str, count: int) -> list[StoredVote]:
        """Of the newest `count` votes that apply to a post, each voter's deciding one."""
        tallies = self._tallies_on(post, item, author)
        if len(tallies) < 2:
            return tallies[0].votes[-count:] if tallies else []
        both = sorted(vote for tally in tallies for vote in tally.votes[-count:])
        return list({vote.user: vote for vote in both[-count:]}.values())

    def newest_by(self, user: str, count: int) -> list[StoredVote]:
        """Newest first."""
        return self._by_voter.get(user, [])[: -count - 1 : -1]

    def _tallies_on(self, post: str, item: str, author: str) -> list[_Tally]:
        if not (by_item := self._tallies.get(post)):
            return []
        named = ("", ""), (item, ""), (item, author)
        return [by_item[on][by] for on, by in named if by in by_item.get(on, ())]
