"""Tie strength from interactions: how often a user dealt with someone lately, against their closest contact."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from streamer.index.compiling import Row, leaf
from streamer.index.ids import IdMap
from streamer.steps import checkpoint
from streamer.units import DAY, UNDATED

WINDOW = 90 * DAY
FOLLOWERS = 60
SENDERS = 300
"""A user with more senders than this has no followers: so many say little."""
FRIENDSHIP = ("friend", "unfriend")
BLOCKING = ("block", "unblock")
_SWITCHES = frozenset(FRIENDSHIP + BLOCKING)
_WINS_A_DRAW = ("unfriend", "block")
_STEP_CONTACTS = 1_000
_ALWAYS, _NEVER = 2**63 - 1, -(2**63)

TIE = np.dtype([("user", "i8"), ("strength", "f8"), ("reply", "i8")], align=True)
"""`reply` is when that user last did something that ties them back. A mere follower has no `strength`."""

BLOCKED = -1.0
"""The strength that stands for a block, in either direction."""

NO_TIES = np.zeros(0, TIE)


class Contact(NamedTuple):
    """One interaction. `order` decides between equal times."""

    user: str
    to: str
    kind: str
    time: int
    order: int
    count: int  # type: ignore[assignment]


class _Interaction(NamedTuple):
    time: int
    order: int
    wins_a_draw: bool
    kind: str
    times: int


@leaf
def is_tied_back(tie: Row, other: Row) -> bool:
    return tie.reply >= other.last_contact - WINDOW


def _is_on(acts: Iterable[_Interaction], switch: tuple[str, str]) -> bool:
    """Whether the later of `friend` and `unfriend`, or of `block` and `unblock`, is the first of the two."""
    switches = [act for act in acts if act.kind in switch]
    return bool(switches) and max(switches).kind == switch[0]


def _newest(acts: Iterable[_Interaction], default: int) -> int:
    return max([act.time for act in acts if act.kind not in _SWITCHES] or [default])


class Ties:
    """Every interaction, by pair. A user's ties are worked out when asked for, and kept until they change."""

    def __init__(self, users: IdMap, totals: np.ndarray) -> None:
        self._users = users
        self._totals = totals
        self._sent: dict[int, dict[int, list[_Interaction]]] = {}
        self._senders: dict[int, set[int]] = {}
        self._blocks: dict[int, set[int]] = {}
        self._derived: dict[int, np.ndarray] = {}
        self._deriving: dict[int, Iterator[int]] = {}

    def add(self, rows: Iterable[Contact]) -> None:
        rows = list(rows)
        self._users.add([name for row in rows for name in row[:2]])
        last_contact = self._users.rows["last_contact"]
        for (user, to), acts in self._by_pair(rows).items():
            newest = int(last_contact[user]) if user in self._sent else UNDATED
            self._sent.setdefault(user, {}).setdefault(to, []).extend(acts)
            self._senders.setdefault(to, set()).add(user)
            last_contact[user] = max(newest, _newest(acts, UNDATED)) if to != user else newest
            self._changed(user, to, acts)

    def remove(self, rows: Iterable[Contact]) -> None:
        moved = set()
        for (user, to), acts in self._by_pair(list(rows)).items():
            sent = self._sent.get(user, {})
            if to not in sent:
                continue
            sent[to] = list((Counter(sent[to]) - Counter(acts)).elements())
            if not sent[to]:
                del sent[to]
                self._senders[to].remove(user)
            if not sent:
                del self._sent[user]
            if _newest(acts, _NEVER) == self._users.rows["last_contact"][user]:
                moved.add(user)
            self._changed(user, to, acts)
        for user in moved:
            acts = [act for to, some in self._sent.get(user, {}).items() if to != user for act in some]
            self._users.rows["last_contact"][user] = _newest(acts, UNDATED)

    def senders(self, user: int) -> set[int]:
        return self._senders.get(user, set())

    def of(self, user: int) -> np.ndarray:
        """A user's blocks, then their ties from the strongest down, then their followers, as `TIE` rows."""
        if user not in self._sent and not self._blocks.get(user):
            return NO_TIES
        if user not in self._derived:
            for done in self._deriving.setdefault(user, self._derive(user)):
                checkpoint(("ties", user, done))
            del self._deriving[user]
        return self._derived[user]

    def _by_pair(self, rows: list[Contact]) -> dict[tuple[int, int], list[_Interaction]]:
        numbers = self._users.find([name for row in rows for name in row[:2]]).reshape(-1, 2).tolist()
        pairs: dict[tuple[int, int], list[_Interaction]] = {}
        for (user, to), (_, _, kind, time, order, count) in zip(numbers, rows, strict=True):
            pairs.setdefault((user, to), []).append(
                _Interaction(time, order, kind in _WINS_A_DRAW, kind, count)
            )
        return pairs

    def _between(self, user: int, to: int) -> list[_Interaction]:
        return self._sent.get(user, {}).get(to, [])

    def _changed(self, user: int, to: int, acts: list[_Interaction]) -> None:
        for known in self._derived, self._deriving:
            known.pop(user, None)
            known.pop(to, None)
        rows, contacts = self._users.rows, len(self._sent.get(user, ()))
        if bool(contacts) != bool(rows["contacts"][user]) and not rows["size"][user] + rows["rejected"][user]:
            self._totals["users"] += 1 if contacts else -1
        rows["contacts"][user] = contacts
        if user != to and any(act.kind in BLOCKING for act in acts):
            blocked = _is_on(self._between(user, to), BLOCKING) or _is_on(self._between(to, user), BLOCKING)
            change = set.add if blocked else set.discard
            change(self._blocks.setdefault(user, set()), to)
            change(self._blocks.setdefault(to, set()), user)

    def _derive(self, user: int) -> Iterator[int]:
        """Steps that fill in `_derived`. Each gives how many contacts are done."""
        start = int(self._users.rows["last_contact"][user]) - WINDOW
        blocks, ids = self._blocks.get(user, set()), self._users.ids
        tied, highest = [], 0
        for done, (to, acts) in enumerate(self._sent.get(user, {}).items(), 1):
            count = sum([act.times for act in acts if act.time >= start and act.kind not in _SWITCHES])
            if to != user and (count := count + _is_on(acts, FRIENDSHIP)):
                highest = max(highest, count)
                if to not in blocks:
                    tied.append((-count, ids[to], to, self._reply(to, user)))
            if done % _STEP_CONTACTS == 0:
                yield done
        rows = [(to, BLOCKED, _NEVER) for to in blocks]
        rows += [(to, -count / highest, reply) for count, _, to, reply in sorted(tied)]
        if tied:
            rows += self._followers(user, {user, *(row[0] for row in rows)})
        self._derived[user] = np.array(rows, TIE)

    def _reply(self, sender: int, user: int) -> int:
        acts = self._between(sender, user)
        return _ALWAYS if _is_on(acts, FRIENDSHIP) else _newest(acts, _NEVER)

    def _followers(self, user: int, known: set[int]) -> list[tuple[int, float, int]]:
        """The latest others to tie themselves to the user."""
        senders, ids = self.senders(user), self._users.ids
        if len(senders) - (user in senders) > SENDERS:
            return []
        rows = [(sender, 0.0, self._reply(sender, user)) for sender in senders - known]
        rows.sort(key=lambda row: (-row[2], ids[row[0]]))
        return [row for row in rows[:FOLLOWERS] if row[2] != _NEVER]
