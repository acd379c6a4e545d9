"""Keeps the recommendations topic current for the users of this worker's partitions.

In order: the authors of new facts; lists that must not stay; the users whose neighbour posted; and everyone.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import partial
from itertools import chain, cycle
from math import inf
from time import perf_counter

import msgspec

from streamer.engine import Change
from streamer.engine.warming import warm_up_pushing
from streamer.events import Query
from streamer.events.answers import dated_list
from streamer.kafka.partitioning import partition_of
from streamer.kafka.publish.outbox import Outbox, wait
from streamer.kafka.publish.published import Partition, follow
from streamer.kafka.publish.scan import Scan
from streamer.kafka.publish.summaries import is_small_change, summary_of
from streamer.kafka.publish.throttle import Throttle
from streamer.kafka.sender import Record, Sender
from streamer.service import Service
from streamer.settings import Broker, Work

_SLICE_SECONDS = 0.0005
_LONGEST_YIELD_SECONDS = 0.03
"""Authors who never stop coming hold the others up no longer than this."""
_LOOP_TURNS = 6
"""Between two slices. A post takes dozens on its way through Kafka, and should not wait for a slice at each."""
_TOUCH_SECONDS = 0.25
_MOST_UNSENT, _MOST_UNSENT_POSTS = 300, 20
_CHECKED_AT_ONCE = 500
_MOST_TIMED_POSTS = 200_000


class _Why(Enum):
    AUTHOR = auto()
    WRONG = auto()
    NEIGHBOR = auto()
    SCAN = auto()


def _first(queue: OrderedDict[str, None]) -> str | None:
    return queue.popitem(last=False)[0] if queue else None


class Publisher:
    """A user belongs to the worker that has partition murmur2(user) mod N of the requests topic."""

    def __init__(self, service: Service, broker: Broker, sender: Sender, work: Work) -> None:
        self._service = service
        self._engine = engine = service.engine
        self._broker = broker
        self._count = sender.partitions("recommendations")
        self._query = Query(k=work.k, method=work.method, tie_weight=work.tie_weight)
        partition_of(b"", 1)  # compiled now, and not under the first record
        warm_up_pushing()
        self._throttle = Throttle(work.refresh_share)
        self._outbox = Outbox(sender, service.metrics)
        self.owned: dict[int, Partition] = {}
        self._followers: dict[int, asyncio.Task[None]] = {}
        self._wake = asyncio.Event()

        self._authors: OrderedDict[str, None] = OrderedDict()
        self._arrivals: dict[str, list[int]] = {}
        """When the posts arrived that each author's list does not reflect yet."""
        self._timed_posts = 0
        self._withdrawn: set[str] = set()
        self._has_withdrawn = asyncio.Event()
        self._wrong: OrderedDict[str, None] = OrderedDict()
        """Users whose list holds a withdrawn item, or is another writer's."""
        self._author_turns = cycle((True, False))
        self._posted: set[str] = set()
        """Authors who have yet to be looked for among everyone's neighbours."""
        self._has_touched = False
        self._scan = Scan(engine.users_by_activity, engine.user_id, self._erased)
        self._turns = cycle((True, True, True, False))
        self._routine_at = inf
        engine.subscribe(self._on_change)
        service.metrics.oldest_list.set_function(self._scan.age)

    def assign(self, numbers: set[int]) -> None:
        for number in self.owned.keys() - numbers:
            del self.owned[number]
            self._followers.pop(number).cancel()
        for number in numbers - self.owned.keys():
            self.owned[number] = partition = Partition()
            following = follow(
                self._broker, number, partition, self._wake.set, lambda user: self._correct([user])
            )
            self._followers[number] = self._service.spawn(following)
            self._scan.restart()
        if not self.owned:
            self._scan.stop()
        self._wake.set()

    def _erased(self) -> Iterator[str]:
        """Those who still have a list. An empty name is a pause in looking for them."""
        for partition in list(self.owned.values()):
            for count, user in enumerate(list(partition.last), 1):
                if not self._engine.has_user(user):
                    yield user
                elif count % _CHECKED_AT_ONCE == 0:
                    yield ""

    def _correct(self, users: Iterable[str]) -> None:
        self._wrong.update(dict.fromkeys(users))
        self._wake.set()

    def _on_change(self, change: Change) -> None:
        if not change or not self.owned:
            return
        self._scan.changed(exact=bool(change.touched("items")))  # a new title moves no item
        self._wake.set()
        interactions = change.touched("interactions")
        self._authors.update({fact.user: None for fact in chain(change.touched("posts"), interactions)})
        self._authors.update({fact.to: None for fact in interactions if fact.kind == "block"})
        self._authors.update({fact.user: None for fact in change.added["deletions"].values() if fact.user})
        self._withdrawn.update(fact.item for fact in change.added["items"].values() if fact.hidden)
        self._withdrawn.update(fact.item for fact in change.added["deletions"].values() if fact.item)
        if self._withdrawn:
            self._has_withdrawn.set()
        if self._timed_posts < _MOST_TIMED_POSTS:  # a backfill must not pile up in memory
            self._timed_posts += len(change.added["posts"])
            for post in change.added["posts"].values():
                if not post.reading:
                    self._arrivals.setdefault(post.user, []).append(post.arrived)

    async def _keep_withdrawing(self) -> None:
        while await self._has_withdrawn.wait():
            self._has_withdrawn.clear()
            items, self._withdrawn = self._withdrawn, set()
            for partition in list(self.owned.values()):
                for users in partition.users_with(items):
                    self._correct(users)
                    await asyncio.sleep(0)

    async def _keep_touching(self) -> None:
        table = self._engine.neighbor_table
        await self._service.pace(table.load(), share=0.5)
        while True:
            await asyncio.sleep(_TOUCH_SECONDS)
            table.save()
            if self._posted and not self._service.backlog:
                authors, self._posted = self._posted, set()
                await self._service.pace(table.touch(authors), share=0.05)
                self._has_touched = True
                self._wake.set()

    async def run(self) -> None:
        """Authors and wrong lists are served at once. The rest, and all under a backlog, get a share of the time."""
        for work in (self._outbox.run, self._keep_withdrawing, self._keep_touching):
            self._service.spawn(work())
        while True:
            backlog, delay = self._service.backlog, self._throttle.delay()
            waiting = self._has_touched or not self._scan.idle
            # A pass that ended before the re-scoring did would leave old lists.
            routine = waiting and delay <= 0 and not self._engine.upkeep.rescoring
            if not (self.owned and all(partition.read for partition in self.owned.values())):
                await self._sleep(None)
            elif backlog and delay > 0:
                await asyncio.sleep(min(delay, 0.1))
            elif self._authors or self._wrong or routine:
                await self._step(backlog=backlog, routine=routine)
            else:
                await self._sleep((delay or 0.05) if waiting else None)

    async def _sleep(self, seconds: float | None) -> None:
        self._wake.clear()
        await wait(self._wake, seconds)

    async def _step(self, *, backlog: bool, routine: bool) -> None:
        """Refresh a slice of lists. They are sent once no author waits, or after a short while."""
        batch, started = self._outbox.batch, perf_counter()
        if routine and (not (self._authors or self._wrong) or started > self._routine_at):
            self._routine_at, hurried = inf, self._has_touched or self._scan.behind
            if self._has_touched and not self._is_turn_of_scan():
                self._has_touched = self._refresh(self._engine.neighbor_table.next_touched, _Why.NEIGHBOR)
            else:
                self._refresh(self._scan.take, _Why.SCAN)
            self._throttle.record(perf_counter() - started, hurried=hurried, backlog=backlog)
        else:
            self._routine_at = min(self._routine_at, started + _LONGEST_YIELD_SECONDS)
            if self._authors and (not self._wrong or next(self._author_turns)):
                self._refresh(partial(_first, self._authors), _Why.AUTHOR)
                if not backlog and (not self._authors or len(batch.arrivals) >= _MOST_UNSENT_POSTS):
                    batch.complete.set()
            else:
                self._refresh(partial(_first, self._wrong), _Why.WRONG)
            if backlog:
                self._throttle.record(perf_counter() - started, hurried=True, backlog=True)
        batch.opened.set()
        if self._scan.ended or batch.outcomes.total() >= _MOST_UNSENT:
            batch.complete.set()
            await batch.sent.wait()
            self._scan.delivered()
        for _ in range(1 if self._authors else _LOOP_TURNS):
            await asyncio.sleep(0)

    def _is_turn_of_scan(self) -> bool:
        """A pass that is behind its pace has three turns in four, or one while closest neighbours have posted."""
        return self._scan.behind and next(self._turns) != self._engine.neighbor_table.closest_posted

    def _refresh(self, take: Callable[[], str | None], why: _Why) -> bool:
        """One slice of users. Returns whether more may be waiting."""
        batch, until = self._outbox.batch, perf_counter() + _SLICE_SECONDS
        while user := take():
            number, waited = partition_of(user.encode(), self._count), []
            if why is _Why.AUTHOR:
                self._posted.add(user)
                waited = self._arrivals.pop(user, [])
                self._timed_posts -= len(waited)
            if partition := self.owned.get(number):
                batch.arrivals += waited
                if record := self._record_for(user, partition, why):
                    batch.records.setdefault(number, []).append(record)
                batch.outcomes["unchanged" if not record else "published" if record[1] else "erased"] += 1
            if perf_counter() > until:
                break
        return user is not None

    def _record_for(self, user: str, partition: Partition, why: _Why) -> Record | None:
        """A new list, or a tombstone, unless the user would not notice it."""
        method, key, last = self._query.method, user.encode(), partition.last.get(user)
        if not self._engine.has_user(user):
            return (key, None, partition.headers) if partition.last.pop(user, None) else None
        if self._engine.is_erasing(user):  # not after each step: the stored deletion queues the user again
            return None
        draft = self._engine.draft(user, self._query)
        self._engine.neighbor_table.put(draft, is_author=why is _Why.AUTHOR)
        self._scan.refreshed(draft.number)
        if (
            last
            and why in (_Why.NEIGHBOR, _Why.SCAN)
            and self._scan.may_hold_back
            and is_small_change(last, draft.items, draft.friends, same_items=why is _Why.NEIGHBOR)
        ):
            return None
        entries = draft.entries()
        if (summary := summary_of(method, entries)) == last:
            return None
        partition.last[user] = summary
        return key, msgspec.json.encode(dated_list(user, method, entries)), partition.headers
