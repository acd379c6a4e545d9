"""Review ranking and related items over one source of posts, kept current as posts and votes change."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np

from streamer.events import ReviewMethod
from streamer.reviews import reasons
from streamer.reviews.authors import Authors
from streamer.reviews.blend import DECIMALS, Ranked, first, impersonal, rounded, weighted
from streamer.reviews.cache import Cache
from streamer.reviews.empathy import empathy
from streamer.reviews.encoders.base import Encoder, cosines
from streamer.reviews.encoders.stream import StreamEncoder
from streamer.reviews.items import Candidates, Items
from streamer.reviews.merit import Merits
from streamer.reviews.readers import Readers
from streamer.reviews.related import related_items
from streamer.reviews.source import ReviewSource, StoredPost
from streamer.reviews.unvoted import Unvoted
from streamer.reviews.vote_index import StoredVote
from streamer.reviews.voters import SimilarVoters, predict_residuals
from streamer.reviews.votes import Votes

CACHE_BYTES = 128 << 20
_FEW = 100  # reviews, for which a reader's signals cost less than a cache entry


class Ranker:
    """Told of each change, it gives answers that depend only on the current posts and votes."""

    def __init__(self, source: ReviewSource) -> None:
        self._source = source
        self.votes = Votes(source)
        self.cache = Cache(CACHE_BYTES)
        self.unvoted = Unvoted(source, self.cache, self.votes)
        self.use(StreamEncoder())

    def use(self, encoder: Encoder) -> None:
        self.cache.clear()
        self.authors = Authors(self._source, encoder, self.cache)
        self.items = Items(self._source, encoder, self.cache, self.votes, self.authors, self.unvoted)
        self.readers = Readers(self._source, encoder, self.cache, self.votes, self.authors, self.items)

    def posts_changed(self, removed: Collection[StoredPost], added: Collection[StoredPost]) -> None:
        """Call it once the source shows the change, and before `votes_changed` if both came at once."""
        self.cache.changed("id", self.votes.follow(removed, added))
        for posts in (removed, added) if self.cache else ():
            self.cache.changed("author", [post.user for post in posts])
            self.cache.changed("item", [post.item for post in posts])

    def votes_changed(self, removed: Collection[StoredVote], added: Collection[StoredVote]) -> None:
        self.cache.changed("votes on item", self.votes.update(removed, added))
        for votes in (removed, added):
            self.cache.changed("voter", [vote.user for vote in votes])
            self.cache.changed("votes on id", [vote.post for vote in votes])

    def rank(
        self, item: str, reader: str | None, k: int, method: ReviewMethod, closeness: Mapping[str, float]
    ) -> tuple[list[Ranked], bool]:
        """The `k` best reviews, and if they are fewer whether the item has no others.

        `closeness` weighs those who rate as the reader does, from 0 to 1.
        """
        if not k:
            return [], False
        if method != "default":
            candidates = self.items.candidates(item)
            best, whole = self._best_of(candidates, reader, k, method, {}), candidates.whole
            if not whole and method != "votes" and (trusted := self._trusted(reader, {})):
                best += self._best_of(self.items.left_out([candidates], trusted), reader, k, method, {})
            return first(best, k), whole
        voted = self.votes.on(item)
        best = self._best_of(self.items.voted(item), reader, k, method, closeness) if voted else []
        if reader is not None and self.readers.has_voted(reader):
            others, whole = self._by_taste(item, reader, k, closeness)
        else:
            others, whole = self.unvoted.best(item, k, closeness, best)
        return first(best + others, k), whole and len(best) == len(voted)

    def _by_taste(
        self, item: str, reader: str, k: int, closeness: Mapping[str, float]
    ) -> tuple[list[Ranked], bool]:
        """The leading reviews with no vote, and those of trusted authors. The others gain less than any that leads."""
        leading = self.items.leading(item)
        trusted = self.items.left_out([leading, self.items.voted(item)], self._trusted(reader, closeness))
        best = self._best_of(leading, reader, len(leading.reviews), "default", closeness)
        scores = {ranked.key: ranked.score for ranked in best}
        best += self._best_of(trusted, reader, k, "default", closeness)
        if k <= len(scores):
            return best, False
        plain, whole = self.unvoted.best(item, k + len(trusted.reviews), {}, ())
        gain = (
            min((scores[key] - score for key, score, *_ in plain if key in scores), default=0) - 10**-DECIMALS
        )
        return best + [
            ranked._replace(score=rounded(ranked.score + gain))
            for ranked in plain
            if ranked.key not in scores and ranked.key not in trusted.rows
        ], whole

    def _best_of(
        self, of: Candidates, reader: str | None, k: int, method: ReviewMethod, closeness: Mapping[str, float]
    ) -> list[Ranked]:
        if not of.reviews:
            return []
        parts = self._parts(of, reader, method, closeness)
        scores = np.sum(list(parts.values()), axis=0).round(DECIMALS)
        best = []
        for row in np.argsort(-scores, kind="stable")[:k].tolist():
            post, reason = of.reviews[row], partial(self._reason, of, row, method, parts)
            best.append(Ranked(post.identity(), rounded(scores.item(row)), reason, post))
        return best

    def _reason(self, of: Candidates, row: int, method: ReviewMethod, parts: dict[str, np.ndarray]) -> str:
        own = {name: part.item(row) for name, part in parts.items()}
        if method == "empathy":
            return reasons.by_empathy(round(own["empathy"], DECIMALS))
        up, down = self.items.totals(of)[:, row].tolist()
        if method == "votes":
            return reasons.by_votes(up, down)
        detail, _, recency = self.items.merits(of)[:, row].tolist()
        return reasons.by_default(own, up, down, detail, recency)

    def related(self, item: str, reader: str | None, k: int) -> list[tuple[str, float]]:
        return related_items(self._source, item, reader, self.trust(reader), k)

    def trust(self, reader: str | None) -> dict[str, float]:
        """Eq. 3 and 4, for each reviewer of eq. 6."""
        if reader is None or not self.readers.has_voted(reader):
            return {}
        trust = self.readers.trust(reader)
        return dict(zip(trust.reviewers, trust.values.tolist(), strict=True))

    def _trusted(self, reader: str | None, closeness: Mapping[str, float]) -> list[str]:
        trusted = [author for author, value in self.trust(reader).items() if value > 0]
        return list(dict.fromkeys([*trusted, *closeness]))

    def _parts(
        self, of: Candidates, reader: str | None, method: ReviewMethod, closeness: Mapping[str, float]
    ) -> dict[str, np.ndarray]:
        """What adds up to each review's score."""
        if method == "votes":
            return {"votes": self.items.totals(of)[0].astype(float)}
        if method == "default":
            signals = weighted(self._signals(of, reader, closeness))
            up, down = self.items.totals(of)
            return impersonal(up, down, Merits(*self.items.merits(of))) | signals
        if reader is None or not self.readers.has_voted(reader):
            return {"empathy": np.zeros(len(of.reviews))}
        return {"empathy": self.items.derived(("empathy", reader), of, lambda: self._empathy(of, reader))}

    def _empathy(self, of: Candidates, reader: str, *, relative: bool = False) -> np.ndarray:
        trust = self.readers.trust(reader)
        values = trust.values
        if relative:
            values = (values - values.mean()) / max(np.abs(values).mean(), 1.0)
        return empathy(values, trust.author_vectors, self.items.author_vectors(of))

    def _signals(
        self, of: Candidates, reader: str | None, closeness: Mapping[str, float]
    ) -> dict[str, np.ndarray]:
        """What the default ranking knows of the reader."""
        index, matrix = self.votes.index, self.items.matrix(of)
        signals = {"neighbor": _by_author(of, closeness)}
        if reader is not None and self.readers.has_voted(reader):
            personal = partial(self._personal, of, reader)
            rows = (
                self.items.derived(("personal", reader), of, personal)
                if len(of.reviews) > _FEW
                else personal()
            )
            signals.update(zip(("empathy", "similarity", "author", "own"), rows, strict=True))
            if len(matrix.voters):
                similar = self.readers.similar_voters(reader)
                signals["voters"] = predict_residuals(matrix, similar, index.places)
        elif voters := {index.numbers[user]: closeness[user] for user in closeness if user in index.numbers}:
            similar = SimilarVoters.of(list(voters), list(voters.values()))
            signals["voters"] = predict_residuals(matrix, similar, index.places)
        return signals

    def _personal(self, of: Candidates, reader: str) -> np.ndarray:
        """The signals that other people's votes do not move."""
        trust, empathy = self.readers.trust(reader), self._empathy(of, reader, relative=True)
        direct = zip(trust.reviewers, np.tanh(trust.values[: trust.rated] / 2).tolist(), strict=False)
        return np.array(
            [
                empathy,
                cosines(self.items.vectors(of), trust.taste)[:, 0],
                _by_author(of, dict(direct)),
                self.readers.opinions(reader).values(of.reviews),
            ]
        )


def _by_author(of: Candidates, values: Mapping[str, float]) -> np.ndarray:
    spread = np.zeros(len(of.reviews))
    for author in filter(of.rows_by.__contains__, values):
        spread[of.rows_by[author]] = values[author]
    return spread
