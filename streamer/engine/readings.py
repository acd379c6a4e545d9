"""Which stored texts the transformer reads next, and the facts that its readings become.

A reading makes a newer version of its post, with the same time. So an edit voids it, and erasure removes it.
"""

import heapq
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from streamer.engine.state import State
from streamer.store.codec import pack
from streamer.store.facts import PostFact, Reading
from streamer.store.store import Change
from streamer.text import Verdict
from streamer.text.neural import load_reader
from streamer.units import SCALE

_QUEUED = 4_000
"""Of more texts that wait, only the least sure are kept in memory. A scan of the store finds the others again."""
_REMEMBERED = 200_000
_SLICE_POSTS = 200
_TEXTS_PER_CORE = 32
_NO_CUTOFF = 1 << 63


class Readings:
    """Several readers divide the posts by a hash of their keys. Each says with `start` which hashes are its own."""

    def __init__(self, state: State) -> None:
        self._store, self._scorers, self._apply = state.store, state.scorers, state.apply
        self._owns: Callable[[int], bool] | None = None
        self._queue: list[tuple[int, bytes]] = []
        """A heap of keys: by how far from 3 the fast converter's stars are, times a hash.

        So some sure texts are read too. Taught by the unsure alone, the fast converter would lean to praise.
        """
        self._cutoff = _NO_CUTOFF
        self._scanned_under: object = None
        self._verdicts: OrderedDict[int, Verdict] = OrderedDict()
        """By a hash of the model and the text, for a post that is sent again and for texts that many write."""
        state.listeners.append(self._follow)

    @property
    def backlog(self) -> int:
        """How many texts the chosen model has yet to read, whatever the budget."""
        model, counts = self._scorers.model, self._store.counts
        return counts["texts"] - counts[f"readings/{model}"] if model else 0

    @property
    def due(self) -> int:
        """How many of those the budget allows."""
        spared = round(self._store.counts["texts"] * (1 - self._scorers.budget))
        return max(self.backlog - spared, 0)

    def start(self, owns: Callable[[int], bool] | None) -> None:
        """None stops the queueing."""
        self._owns, self._queue, self._scanned_under = owns, [], None

    def scan(self) -> Iterator[None]:
        """Short steps that fill the queue from the store, if it may lack the least sure texts."""
        basis = self._scorers.model, self._scorers.current.fingerprint
        ran_dry = not self._queue and self._cutoff < _NO_CUTOFF
        if not (owns := self._owns) or not self.due or (basis == self._scanned_under and not ran_dry):
            return
        self._queue, self._cutoff, self._scanned_under = [], _NO_CUTOFF, basis
        start: bytes | None = b""
        while start is not None and owns is self._owns:
            posts, start = self._store.page("posts", start, _SLICE_POSTS, lambda key: owns(zlib.crc32(key)))
            self._scorers.score(posts)
            self._offer((pack(post.identity()), post) for post in posts)
            yield

    def _follow(self, change: Change) -> None:
        for key, post in change.removed["posts"].items():
            if (reading := post.reading) and key in change.added["posts"]:
                self._remember(reading.model, post.text, Verdict(reading.stars, reading.confidence))
        if self._owns:
            self._offer(change.added["posts"].items())

    def _awaits(self, post: PostFact | None, model: str | None) -> bool:
        return bool(
            post and post.text and not post.stars and not (post.reading and post.reading.model == model)
        )

    def _offer(self, posts: Iterable[tuple[bytes, PostFact]]) -> None:
        model, owns, cutoff = self._scorers.model, self._owns, self._cutoff
        for key, post in posts:
            if post.score and owns:
                number = zlib.crc32(key)
                place = (abs(post.score[0] - 3 * SCALE) + 1) * number
                if place < cutoff and owns(number) and self._awaits(post, model):
                    heapq.heappush(self._queue, (place, key))
        if len(self._queue) > 2 * _QUEUED:
            self._queue = heapq.nsmallest(_QUEUED, self._queue)
            self._cutoff = self._queue[-1][0]

    def take(self, most: int) -> list[PostFact]:
        """The posts to read next. It may give none though more wait."""
        keys = {heapq.heappop(self._queue)[-1] for _ in range(min(most, self.due, len(self._queue)))}
        model = self._scorers.model
        return [post for post in self._store.get("posts", sorted(keys)) if self._awaits(post, model)]

    @property
    def waiting(self) -> bool:
        return bool(self._queue and self.due)

    def unknown_texts(self, model: str, posts: Iterable[PostFact]) -> list[str]:
        """The others' verdicts become the last to be forgotten."""
        unknown = []
        for text in {post.text for post in posts}:
            if (key := hash((model, text))) in self._verdicts:
                self._verdicts.move_to_end(key)
            else:
                unknown.append(text)
        return unknown

    def _remember(self, model: str, text: str, verdict: Verdict) -> None:
        self._verdicts[hash((model, text))] = verdict
        if len(self._verdicts) > _REMEMBERED:
            self._verdicts.popitem(last=False)

    def facts(self, model: str, posts: Sequence[PostFact], verdicts: dict[str, Verdict]) -> list[PostFact]:
        """The posts with their readings, less any whose text was changed or erased meanwhile."""
        for text in verdicts:
            self._remember(model, text, verdicts[text])
        facts = []
        for post in filter(None, self._stored(posts)):
            if self._awaits(post, model) and (verdict := self._verdicts.get(hash((model, post.text)))):
                turn = post.reading.turn + 1 if post.reading else 0
                facts.append(replace(post, reading=Reading(turn, model, *verdict), scorer=""))
        return facts

    def read_here(self, cores: int) -> Iterator[int]:
        """Read all that is due, in this process. Each step stores some readings, and tells how many are left."""
        if not (model := self._scorers.model) or not self.due:
            return
        reader = load_reader(model, cores)
        self.start(lambda _: True)
        try:
            while True:
                for _ in self.scan():
                    pass
                if not self.waiting:
                    return
                posts = self.take(_TEXTS_PER_CORE * cores)
                self._apply(self.facts(model, posts, reader.read(self.unknown_texts(model, posts))))
                yield self.due
        finally:
            self.start(None)

    def repeated(self, outdated: Iterable[object]) -> list[PostFact]:
        """The stored posts that these arrivals lost to only for lacking the reading."""
        posts = [post for post in outdated if type(post) is PostFact and not post.reading and not post.stars]
        return [
            stored
            for post, stored in zip(posts, self._stored(posts), strict=True)
            if stored and stored.reading and replace(stored, reading=None).version() == post.version()
        ]

    def unchanged(self, posts: Sequence[PostFact]) -> list[PostFact]:
        pairs = zip(posts, self._stored(posts), strict=True)
        return [post for post, stored in pairs if stored and stored.version() == post.version()]

    def _stored(self, posts: Sequence[PostFact]) -> list[PostFact | None]:
        return self._store.get("posts", [pack(post.identity()) for post in posts]) if posts else []
