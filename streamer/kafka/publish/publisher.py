"""Keeps the recommendations topic current for the users of this worker's partitions."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from time import perf_counter
from typing import Any

import msgspec

from streamer.engine import Change
from streamer.events import Query
from streamer.events.answers import dated_list
from streamer.kafka.partitioning import partition_of
from streamer.kafka.publish.published import Partition, follow, summary_of
from streamer.kafka.publish.schedule import Schedule
from streamer.kafka.publish.throttle import Throttle
from streamer.kafka.sender import Record, Sender, TooLargeError
from streamer.service import Service
from streamer.service.metrics import seconds_since
from streamer.settings import Broker, Work

_SLICE_SECONDS = 0.0003
_LINGER_SECONDS = 0.015
_MOST_UNSENT = 300
_CHECKED_AT_ONCE = 500
_STORED_NEIGHBORS = 50
_MOST_TIMED_POSTS = 200_000


@dataclass
class _PendingLists:
    """What one send carries, by partition, and when the posts behind it arrived."""

    records: dict[int, list[Record]] = field(default_factory=dict)
    arrivals: list[int] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)
    opened: asyncio.Event = field(default_factory=asyncio.Event)
    complete: asyncio.Event = field(default_factory=asyncio.Event)
    sent: asyncio.Event = field(default_factory=asyncio.Event)


async def _wait(event: asyncio.Event, seconds: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _shorter(record: Record, _: TooLargeError) -> Record | None:
    """The list less its last tenth. Left out, it would leave an older one in force, with what was erased since."""
    key, value, headers = record
    if not value or not (items := (answer := msgspec.json.decode(value))["items"]):
        return None
    return key, msgspec.json.encode(answer | {"items": items[: len(items) * 9 // 10]}), headers


class Publisher:
    """A user belongs to the worker that has partition murmur2(user) mod N of the requests topic."""

    def __init__(self, service: Service, broker: Broker, sender: Sender, work: Work) -> None:
        self._service = service
        self._engine = service.engine
        self._broker = broker
        self._sender = sender
        self._count = sender.partitions("recommendations")
        self._query = Query(k=work.k, method=work.method, tie_weight=work.tie_weight)
        partition_of(b"", 1)  # compiled now, and not under the first record
        self._throttle = Throttle(work.refresh_share)
        self._lists = _PendingLists()
        self.owned: dict[int, Partition] = {}
        self._followers: dict[int, asyncio.Task[None]] = {}
        self._schedule = Schedule(self._everyone)
        self._wake = asyncio.Event()
        self._arrivals: dict[str, list[int]] = {}
        """When the posts arrived that each author's list does not reflect yet."""
        self._timed_posts = 0
        self._withdrawn: set[str] = set()
        self._engine.subscribe(self._on_change)
        for outcome in ("published", "unchanged", "erased"):
            service.metrics.lists.labels(outcome)
        service.metrics.oldest_list.set_function(self._schedule.age)

    def assign(self, numbers: set[int]) -> None:
        for number in self.owned.keys() - numbers:
            del self.owned[number]
            self._followers.pop(number).cancel()
        for number in numbers - self.owned.keys():
            self.owned[number] = partition = Partition()
            following = follow(
                self._broker, number, partition, self._refresh_all, lambda user: self._prioritize([user])
            )
            self._followers[number] = self._service.spawn(following)
        self._refresh_all()

    def _everyone(self) -> Iterator[str]:
        """Every user, then the erased who still have a list. An empty name is a pause in looking for those."""
        yield from self._engine.each_user() if self.owned else ()
        for partition in list(self.owned.values()):
            for count, user in enumerate(list(partition.last), 1):
                if not self._engine.has_user(user):
                    yield user
                elif count % _CHECKED_AT_ONCE == 0:
                    yield ""

    def _refresh_all(self) -> None:
        self._schedule.changed()
        self._wake.set()

    def _prioritize(self, users: Iterable[str]) -> None:
        self._schedule.prioritize(users)
        self._wake.set()

    def _on_change(self, change: Change) -> None:
        if not change or not self.owned:
            return
        self._refresh_all()
        interactions = change.touched("interactions")
        self._prioritize(fact.user for fact in chain(change.touched("posts"), interactions))
        self._prioritize(fact.to for fact in interactions if fact.kind == "block")
        self._withdrawn.update(fact.item for fact in change.added["items"].values() if fact.hidden)
        self._withdrawn.update(fact.item for fact in change.added["deletions"].values() if fact.item)
        if self._timed_posts < _MOST_TIMED_POSTS:  # a backfill must not pile up in memory
            self._timed_posts += len(change.added["posts"])
            for post in change.added["posts"].values():
                self._arrivals.setdefault(post.user, []).append(post.arrived)

    async def run(self) -> None:
        """Authors are served at once. The rest, and everyone under a backlog, get a share of the time."""
        schedule, upkeep = self._schedule, self._engine.upkeep
        self._service.spawn(self._keep_sending())
        while True:
            if self._withdrawn:
                items, self._withdrawn = self._withdrawn, set()
                for partition in self.owned.values():
                    schedule.prioritize(partition.users_with(items))
            backlog, delay = self._service.backlog, self._throttle.delay()
            # A pass that ended before the re-scoring did would leave old lists.
            routine = delay <= 0 and not schedule.idle and not upkeep.rescoring
            if not all(partition.read for partition in self.owned.values()):
                await self._sleep(None)
            elif backlog and delay > 0:
                await asyncio.sleep(min(delay, 0.1))
            elif schedule.urgent or routine:
                await self._step(backlog=backlog, routine=routine)
            else:
                await self._sleep(None if schedule.idle else delay if delay > 0 else 0.05)

    async def _sleep(self, seconds: float | None) -> None:
        self._wake.clear()
        await _wait(self._wake, seconds)

    async def _step(self, *, backlog: bool, routine: bool) -> None:
        """Refresh a slice of lists. They are sent once no author waits, or after a short while."""
        schedule, lists = self._schedule, self._lists
        if schedule.urgent:
            spent = self._refresh(schedule.next_urgent, authors=True)
            if backlog:
                self._throttle.record(spent)
            elif not schedule.urgent:
                lists.complete.set()
        if routine:
            self._throttle.record(self._refresh(schedule.next_routine, authors=False))
        lists.opened.set()
        if schedule.scan_ended or lists.outcomes.total() >= _MOST_UNSENT:
            lists.complete.set()
            await lists.sent.wait()
            schedule.delivered()
        await asyncio.sleep(0)

    def _refresh(self, take: Callable[[], str | None], *, authors: bool) -> float:
        """One slice of users. Returns the time that it took."""
        started, lists = perf_counter(), self._lists
        neighbors: dict[str, Any] = {}
        while perf_counter() - started < _SLICE_SECONDS and (user := take()):
            number = partition_of(user.encode(), self._count)
            waited = self._arrivals.pop(user, ())
            self._timed_posts -= len(waited)
            if authors and self._schedule.wants_neighbors:
                self._schedule.add_neighbors(self._engine.log.saved_neighbors(user))
            if partition := self.owned.get(number):
                lists.arrivals += waited
                if record := self._record_for(user, partition, neighbors, author=authors):
                    lists.records.setdefault(number, []).append(record)
                lists.outcomes["unchanged" if not record else "published" if record[1] else "erased"] += 1
        if neighbors:
            self._engine.log.save_neighbors(neighbors)
        return perf_counter() - started

    async def _keep_sending(self) -> None:
        """One send at a time, which keeps each user's lists in order."""
        metrics = self._service.metrics
        while True:
            lists = self._lists
            await lists.opened.wait()
            await _wait(lists.complete, _LINGER_SECONDS)
            self._lists = _PendingLists()
            await self._sender.send_groups("recommendations", lists.records, _shorter)
            for outcome, count in lists.outcomes.items():
                metrics.lists.labels(outcome).inc(count)
            if lists.arrivals:
                metrics.published.observe(seconds_since(lists.arrivals))
            lists.sent.set()

    def _record_for(
        self, user: str, partition: Partition, neighbors: dict[str, Any], *, author: bool
    ) -> Record | None:
        """A new list, or a tombstone, unless the topic already says the same."""
        method, key = self._query.method, user.encode()
        if not self._engine.has_user(user):
            return (key, None, partition.headers) if partition.last.pop(user, None) else None
        items, names, statistics = self._engine.list_with_neighbors(user, self._query, _STORED_NEIGHBORS)
        if author:
            self._schedule.add_neighbors(names)
        summary = summary_of(method, items)
        if partition.last.get(user) == summary:
            return None
        partition.last[user] = summary
        neighbors[user] = names, statistics
        return key, msgspec.json.encode(dated_list(user, method, items)), partition.headers
