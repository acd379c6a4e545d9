"""Ranks an item's reviews for a reader, and finds related items, from the current state."""

from collections.abc import Iterable
from functools import partial
from typing import Any, get_args

from streamer.choices import EncoderName, SimilarMethod
from streamer.engine.reviews.doc2vec import load_doc2vec
from streamer.engine.reviews.remainder import Remainder
from streamer.engine.reviews.source import StoredReviews
from streamer.engine.state import State
from streamer.errors import StreamerError
from streamer.events import ReviewMethod
from streamer.events.answers import AnswerLimit, RelatedItem, Review
from streamer.events.queries import ListOptions
from streamer.rank.answers import run_prediction
from streamer.rank.context import NO_ITEMS, context_of
from streamer.rank.sentences import Labeller
from streamer.rank.similar import by_paper, similar
from streamer.reviews import EXCERPT, Key, Ranker, StoredPost, StoredVote, StreamEncoder
from streamer.reviews.related import trust_by_item
from streamer.steps import Steps, complete, resumable
from streamer.store.facts import PostFact, VoteFact
from streamer.store.store import Change
from streamer.units import SCALE, iso_or_none

_UNRANKED = "After the most helpful reviews, the rest follow from the newest"
_STEP_REVIEWS = 20

_Place = tuple[Key, float, str, StoredPost | None]
"""A review, its score, the reason for that, and the post if ranking read it."""


class ReviewRanking:
    """Follows `state`, and like it belongs to one thread at a time."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._source = StoredReviews(state.store, state.index)
        self._remainder = Remainder(state.store, state.index)
        self.ranker = Ranker(self._source)
        self.ranker.votes_changed((), _stored(state.store.facts("votes")))
        self._last_neighbors: dict[str, dict[str, float]] = {}
        self._rescored = state.ratings.rescored
        state.listeners.append(self._follow)

    def _forget_if_rescored(self) -> None:
        """Whether a text is read decides which reviews are an item's newest, and who a reader's neighbours are."""
        if self._rescored != self._state.ratings.rescored:
            self._rescored = self._state.ratings.rescored
            self._last_neighbors.clear()
            self.ranker.cache.clear()

    def _follow(self, change: Change) -> None:
        self._last_neighbors.clear()
        self._remainder.follow(change)
        removed, added = change.removed, change.added
        if self._source.cache:
            self._source.cache.changed("author", [post.user for post in change.touched("posts")])
        self.ranker.posts_changed(removed["posts"].values(), added["posts"].values())
        if removed["votes"] or added["votes"]:
            self.ranker.votes_changed(_stored(removed["votes"].values()), _stored(added["votes"].values()))

    def rank(
        self, item: str, reader: str | None, k: int, method: ReviewMethod, offset: int = 0
    ) -> list[Review]:
        """A page of the item's reviews, the best for this reader, or for anyone, first."""
        return complete(self.rank_in_steps(item, reader, k, method, offset))

    def rank_in_steps(
        self,
        item: str,
        reader: str | None,
        k: int,
        method: ReviewMethod,
        offset: int = 0,
        limit: AnswerLimit | None = None,
        public: bool = False,
    ) -> Steps[list[Review]]:
        """A `public` order owes nothing to the reader's neighbours, as its scores would tell who they are."""
        _check("review method", method, get_args(ReviewMethod))
        page = yield from resumable(partial(self._page, item, reader, k, method, offset, public))
        reviews: list[Review] = []
        for start in range(0, len(page), _STEP_REVIEWS):
            if start:
                yield
            reviews += (some := self._reviews(page[start : start + _STEP_REVIEWS], reader, current=not start))
            if limit:
                limit.count(some)
        return reviews

    def _page(
        self, item: str, reader: str | None, k: int, method: ReviewMethod, offset: int, public: bool
    ) -> list[_Place]:
        self._forget_if_rescored()
        alike = self._neighbors(reader) if reader is not None and method == "default" and not public else {}
        best, whole = self.ranker.rank(item, reader, offset + k, method, alike)
        page: list[_Place] = [(key, score, reason(), post) for key, score, reason, post in best[offset:]]
        if len(best) < offset + k and not whole:
            rest = self._remainder.page(
                item, {each.key for each in best}, max(offset - len(best), 0), k - len(page)
            )
            page += [(key, best[-1].score if best else 0.0, _UNRANKED, None) for key in rest]
        return page

    def _reviews(self, page: list[_Place], reader: str | None, *, current: bool) -> list[Review]:
        """If the page is no longer `current`, its posts are read again, and any that was erased is left out."""
        posts: dict[Key, Any] = {
            key: post for key, _, _, post in page if current and post and len(post.text) < EXCERPT
        }
        if unread := [place[0] for place in page if place[0] not in posts]:
            posts |= {post.identity(): post for post in self._source.whole(unread) if post and post.text}
        self._state.scorers.score(posts.values())
        return [
            {
                "id": post.id,
                "user": post.user,
                "text": post.written or post.text,
                "stars": _stars(post),
                "score": score,
                "time": iso_or_none(post.time),
                "source": "stars" if post.stars else "text",
                "read": bool(post.stars or (post.score and post.score[-1])),
                "helpful": self.ranker.votes.total(post)[0],
                "vote": self._vote(reader, post),
                "reason": reason,
            }
            for key, score, reason, _ in page
            if (post := posts.get(key))
        ]

    def _vote(self, reader: str | None, post: PostFact) -> int:
        vote = self.ranker.votes.index.deciding(reader, post.id, post.item, post.user) if reader else None
        return vote.value if vote else 0

    def total(self, item: str) -> int:
        candidates = self.ranker.items.candidates(item)
        return len(candidates.reviews) if candidates.whole else self._remainder.total(item)

    def _neighbors(self, reader: str) -> dict[str, float]:
        """Their closeness. The last reader's are kept until the next change, for each item of their list."""
        if reader not in self._last_neighbors:
            index = self._state.index
            context = context_of(index, index.user_map.number(reader), None)
            others = run_prediction(index, context, "default", NO_ITEMS)[2]
            weights = (others["weight"] + others["tie_weight"] + others["follower_weight"]).astype(float)
            order = (-weights).argsort(kind="stable")
            closeness = (weights[order] / (weights.max(initial=0) or 1)).tolist()
            names = index.user_map.ids_of(others["user"][order])
            self._last_neighbors = {reader: dict(zip(names, closeness, strict=True))}
        return self._last_neighbors[reader]

    def related(self, item: str, reader: str | None, k: int) -> list[tuple[str, float]]:
        """The `k` items that this one's reviewers also had, weighted by the reader's trust in them."""
        self._forget_if_rescored()
        return self.ranker.related(item, reader, k)

    def similar(
        self, item: str, reader: str | None, method: SimilarMethod, query: ListOptions, labeller: Labeller
    ) -> list[RelatedItem]:
        _check("method", method, get_args(SimilarMethod))
        if method == "paper":
            return by_paper(self._state.index, item, query, partial(self.related, item, reader), labeller)
        self._forget_if_rescored()
        trust = trust_by_item(self._source, item, self.ranker.trust(reader))
        return similar(self._state.index, item, query, reader, trust, labeller)

    def use_encoder(self, name: EncoderName) -> None:
        """Compare texts with this encoder from now on. `doc2vec` is read from the state folder."""
        _check("encoder", name, get_args(EncoderName))
        self.ranker.use(StreamEncoder() if name == "stream" else load_doc2vec(self._state))


def _check(what: str, name: str, known: tuple[str, ...]) -> None:
    if name not in known:
        raise StreamerError(f"There is no {what} {name!r}. Choose from {', '.join(known)}.")


def _stored(votes: Iterable[VoteFact]) -> list[StoredVote]:
    """Votes as the ranker holds them."""
    return [StoredVote(v.time, v.order, v.user, v.post, v.item, v.value, v.author) for v in votes]


def _stars(post: PostFact) -> float:
    return (post.stars or (post.score[0] if post.score else 0)) / SCALE
