"""Review ranking and related items over one library, kept current as posts and votes change."""

from collections.abc import Collection, Mapping

import numpy as np

from streamer.events import ReviewMethod
from streamer.events.answers import RelatedItem
from streamer.reviews.authors import Authors
from streamer.reviews.ballots import Ballot
from streamer.reviews.blend import Signals, blend
from streamer.reviews.cache import Cache
from streamer.reviews.crowd import Peers, lean
from streamer.reviews.empathy import empathy
from streamer.reviews.encoder import Encoder, cosines
from streamer.reviews.library import Key, Library, Written
from streamer.reviews.readers import Readers
from streamer.reviews.related import related_items
from streamer.reviews.shelves import Shelf, Shelves, by_id
from streamer.reviews.stream import StreamEncoder
from streamer.reviews.votes import Votes

CACHE_BYTES = 128 << 20
DECIMALS = 6


class Ranker:
    """Told of each change, it gives answers that depend only on the current posts and ballots."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.votes = Votes(library)
        self.cache = Cache(CACHE_BYTES)
        self.use(StreamEncoder())

    def use(self, encoder: Encoder) -> None:
        library, votes, cache = self._library, self.votes, self.cache
        cache.clear()
        self.authors = Authors(library, encoder, cache)
        self.shelves = Shelves(library, votes, encoder, self.authors, cache)
        self.readers = Readers(library, votes, encoder, self.authors, self.shelves, cache)

    def posts_changed(self, removed: Collection[Written], added: Collection[Written]) -> None:
        """Call it once the library shows the change, and before `votes_changed` if both came at once."""
        self.cache.changed("id", self.votes.follow(removed, added))
        for posts in (removed, added) if self.cache else ():
            self.cache.changed("author", [post.user for post in posts])
            self.cache.changed("item", [post.item for post in posts])

    def votes_changed(self, removed: Collection[Ballot], added: Collection[Ballot]) -> None:
        self.cache.changed("votes on item", self.votes.update(removed, added))
        for ballots in (removed, added):
            self.cache.changed("voter", [ballot.user for ballot in ballots])
            self.cache.changed("votes on id", [ballot.post for ballot in ballots])

    def rank(
        self, item: str, reader: str | None, k: int, method: ReviewMethod, neighbors: Mapping[str, float]
    ) -> list[tuple[Key, float]]:
        """The `k` best reviews and their scores. `neighbors` weighs those who rate as the reader does."""
        shelves = [self.shelves.of(item)]
        if not shelves[0].whole and method != "votes" and (favourites := self._favourites(reader, neighbors)):
            shelves.append(self.shelves.beside(shelves[0], favourites))
        best = []
        for shelf in shelves:
            if shelf.reviews:
                scores = self._scores(shelf, reader, method, neighbors).round(DECIMALS) + 0.0  # never -0.0
                rows = np.argsort(-scores, kind="stable")[:k]
                best += [(shelf.reviews[row].identity(), float(scores[row])) for row in rows.tolist()]
        return sorted(best, key=lambda pair: (-pair[1], by_id(pair[0])))[:k]

    def related(self, item: str, reader: str | None, k: int) -> list[RelatedItem]:
        return related_items(self._library, item, reader, self.trust(reader), k, DECIMALS)

    def trust(self, reader: str | None) -> dict[str, float]:
        """Eq. 3 and 4, for each reviewer of eq. 6."""
        if reader is None or not self.readers.has_voted(reader):
            return {}
        trust = self.readers.trust(reader)
        return dict(zip(trust.reviewers, trust.values.tolist(), strict=True))

    def _favourites(self, reader: str | None, neighbors: Mapping[str, float]) -> list[str]:
        trusted = [author for author, value in self.trust(reader).items() if value > 0]
        return list(dict.fromkeys([*trusted, *neighbors]))

    def _scores(
        self, shelf: Shelf, reader: str | None, method: ReviewMethod, neighbors: Mapping[str, float]
    ) -> np.ndarray:
        if method == "votes":
            return self.shelves.totals(shelf)[0].astype(float)
        if method == "default":
            return blend(self.signals(shelf, reader, neighbors))
        if reader is None or not self.readers.has_voted(reader):
            return np.zeros(len(shelf.reviews))
        return self.shelves.derived(("empathy", reader), shelf, lambda: self._empathy(shelf, reader))

    def _empathy(self, shelf: Shelf, reader: str, *, relative: bool = False) -> np.ndarray:
        trust = self.readers.trust(reader)
        values = trust.values
        if relative:
            values = (values - values.mean()) / max(np.abs(values).mean(), 1.0)
        return empathy(values, trust.portraits, self.shelves.portraits(shelf))

    def signals(self, shelf: Shelf, reader: str | None, neighbors: Mapping[str, float]) -> Signals:
        """What the default ranking blends."""
        box, crowd = self.votes.box, self.shelves.crowd(shelf)
        heaviest = max(neighbors.values(), default=0) or 1
        closeness = {user: weight / heaviest for user, weight in neighbors.items()}
        signals = Signals(crowd.shares, neighbor=_by_author(shelf, closeness))
        if reader is None or not self.readers.has_voted(reader):
            voters = {box.numbers[user]: value for user, value in closeness.items() if user in box.numbers}
            peers = Peers.of(list(voters), list(voters.values()))
            return signals._replace(peers=lean(crowd, peers, box.places)) if voters else signals

        personal = self.shelves.derived(("personal", reader), shelf, lambda: self._personal(shelf, reader))
        sympathy, likeness, author, own = personal
        alike = lean(crowd, self.readers.peers(reader), box.places) if len(crowd.voters) else 0.0
        return signals._replace(peers=alike, empathy=sympathy, likeness=likeness, author=author, own=own)

    def _personal(self, shelf: Shelf, reader: str) -> np.ndarray:
        """The signals that other people's votes do not move."""
        trust = self.readers.trust(reader)
        direct = zip(trust.reviewers, np.tanh(trust.values[: trust.rated] / 2).tolist(), strict=False)
        return np.array(
            [
                self._empathy(shelf, reader, relative=True),
                cosines(self.shelves.vectors(shelf), trust.taste)[:, 0],
                _by_author(shelf, dict(direct)),
                self.readers.opinions(reader).values(shelf.reviews),
            ]
        )


def _by_author(shelf: Shelf, values: Mapping[str, float]) -> np.ndarray:
    spread = np.zeros(len(shelf.reviews))
    for author in filter(shelf.rows_by.__contains__, values):
        spread[shelf.rows_by[author]] = values[author]
    return spread
