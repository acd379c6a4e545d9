"""Reviews as `streamer.reviews` reads them: found through the index, read from the store, within bounds."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np

from streamer.index import ABSENT, Index
from streamer.index.feedback import DISMISSED
from streamer.reviews import EXCERPT, Key
from streamer.reviews.cache import Cache, cached
from streamer.reviews.source import Reviewers
from streamer.store.codec import pack
from streamer.store.facts import PostFact
from streamer.store.store import Store
from streamer.units import SCALE

MOST_POSTS, MOST_CHARS = 3_000, 10_000_000
"""What one call may read of an item."""

_PAGE = 50
_CACHE_BYTES, _POST_BYTES = 32 << 20, 500
_FEW_POSTS, _FEW_CHARS = 20, 200_000  # so much of what an author wrote on an item is cached

_Read = tuple[list[PostFact], int, int, bool]
_FAIR_POSTS, _FAIR_CHARS = 2, 2_000  # what is kept in reserve for each author who is still to be read
_SLACK = 4  # how much more than was asked for may be read to find an author's newest
_PAIRS_PER_REVIEW = 20  # how far to look past ratings and visits that have no text


class StoredReviews:
    """Implements `streamer.reviews.ReviewSource`."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store = store
        self._index = index
        self.cache = Cache(_CACHE_BYTES)
        """Apart from the ranker's, whose values would otherwise leave with any post by any of an item's reviewers."""

    def get(self, keys: Sequence[Key]) -> list[PostFact]:
        return _read(self.whole(keys), len(keys), MOST_CHARS)[0]

    def whole(self, keys: Sequence[Key]) -> Iterator[PostFact]:
        """The posts with these identities, uncut."""
        for start in range(0, len(keys), _PAGE):
            yield from self._store.get("posts", [pack(key) for key in keys[start : start + _PAGE]])

    def with_id(self, post_id: str) -> list[PostFact]:
        return [post for post in self._store.posts_with_id(post_id) if post.text]

    def by(self, author: str, count: int, chars: int) -> list[PostFact]:
        """One scan reads all of a light author. A prolific one is read item by item, from the newest."""
        reviews: list[PostFact] = []
        whole = False
        if self._index.size_of(author) <= count * _SLACK:
            reviews, _, _, whole = _read(self._store.facts("posts", author), count * _SLACK, chars * _SLACK)
        if not whole:
            reviews = self._by_item(author, count, chars)
        reviews.sort(key=lambda post: (post.time, post.order), reverse=True)  # a draw stays in key order
        for taken, review in enumerate(reviews[:count], 1):
            if (chars := chars - len(review.text)) <= 0:
                return reviews[:taken]
        return reviews[:count]

    def _by_item(self, author: str, count: int, chars: int) -> list[PostFact]:
        items = self.history(author, count * _PAIRS_PER_REVIEW)
        reviews: list[PostFact] = []
        posts_left, chars_left = count * _SLACK, chars
        for item in compress(items, self._have_text([author] * len(items), items)):
            some, posts, size, _ = _read(self._store.facts("posts", author, item), posts_left, chars_left)
            reviews += some
            posts_left, chars_left = posts_left - posts, chars_left - size
            if len(reviews) >= count or min(posts_left, chars_left) <= 0:
                break
        return reviews

    def on(self, item: str, authors: Sequence[str]) -> tuple[list[PostFact], bool]:
        reviews: list[PostFact] = []
        posts_left, chars_left, whole = MOST_POSTS, MOST_CHARS, True
        for done, author in enumerate(authors, 1):
            if min(posts_left, chars_left) <= 0:
                return reviews, False
            waiting = len(authors) - done
            some, posts, size, all_read = self._on(
                item,
                author,
                max(posts_left - waiting * _FAIR_POSTS, _FAIR_POSTS),
                max(chars_left - waiting * _FAIR_CHARS, _FAIR_CHARS),
            )
            reviews += some
            posts_left, chars_left, whole = posts_left - posts, chars_left - size, whole and all_read
        return reviews, whole

    def of(self, item: str, author: str, count: int) -> tuple[list[PostFact], bool]:
        reviews, _, _, whole = _read(self._store.facts("posts", author, item), count, MOST_CHARS)
        return reviews, whole

    def _on(self, item: str, author: str, most_posts: int, most_chars: int) -> _Read:
        _, posts, chars, whole = read = self._few_on(item, author)
        if whole and posts <= most_posts and chars < most_chars:
            return read
        return _read(self._store.facts("posts", author, item), most_posts, most_chars)

    @cached
    def _few_on(self, item: str, author: str) -> tuple[_Read, int]:
        self.cache.reads("author", author)
        read = _read(self._store.facts("posts", author, item), _FEW_POSTS, _FEW_CHARS)
        return read, sum([_POST_BYTES + post.text.__sizeof__() + len(post.written) for post in read[0]])

    def most_helpful(self, item: str, count: int) -> list[str]:
        numbers, feedback = self._index.feedback_on(item)
        with_text = np.flatnonzero(feedback["helpful"] >= 0)
        places = with_text[np.argsort(-feedback["helpful"][with_text], kind="stable")[:count]]
        return [self._index.user_ids[number] for number in numbers[places].tolist()]

    def newest(self, item: str, count: int) -> list[str]:
        users = self.audience(item, count * _PAIRS_PER_REVIEW)
        return list(compress(users, self.has_reviewed(item, users)))[:count]

    def has_reviewed(self, item: str, users: Sequence[str]) -> list[bool]:
        return self._have_text(users, [item] * len(users))

    def reviewers(self, item: str, among: Sequence[str] | None = None) -> Reviewers:
        numbers, feedback = self._index.feedback_on(item, among)
        rows = feedback["length"].nonzero()[0]
        numbers, feedback = numbers.take(rows), feedback.take(rows)
        return Reviewers(
            lambda some: self._index.user_map.ids_of(numbers[some]),
            feedback["helpful"],
            feedback["length"],
            feedback["confidence"] / SCALE,
            feedback["time"],
            feedback["last"],
        )

    def _have_text(self, users: Sequence[str], items: Sequence[str]) -> list[bool]:
        feedback = self._index.get(users, items)
        return ((feedback["grade"] != ABSENT) & (feedback["helpful"] >= 0)).tolist()

    def audience(self, item: str, count: int) -> list[str]:
        return self._index.newest_on(item, count)

    def history(self, user: str, count: int) -> list[str]:
        return self._index.newest_of(user, count)

    def is_hidden(self, item: str, reader: str | None) -> bool:
        dismissed = reader is not None and self._index.get([reader], [item])["actions"][0] & DISMISSED
        return bool(dismissed) or self._index.is_hidden(item)


def _read(posts: Iterable[PostFact], most_posts: int, most_chars: int) -> _Read:
    """The reviews among `posts`, up to a limit; the posts and characters that took; whether it is all."""
    reviews: list[PostFact] = []
    count = chars = 0
    for post in posts:
        if count >= most_posts or chars >= most_chars:
            return reviews, count, chars, False
        count += 1
        if post.text:
            chars += len(post.text)
            post.text = post.text[:EXCERPT]  # it was decoded just now, so nothing else holds it
            reviews.append(post)
    return reviews, count, chars, True
