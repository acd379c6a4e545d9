"""Posts that came with no item become one fact for each item that their text names.

The linker is made, from the stored catalogue, only when the first such post arrives.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from streamer.engine.items.records import audience_sizes, fields_of
from streamer.engine.state import State
from streamer.errors import RefusedError
from streamer.events import Event
from streamer.events.answers import Mention, TextScore
from streamer.events.fields import MAX_TEXT_CHARS
from streamer.events.models import lacks_item
from streamer.ingest.decode import in_entry
from streamer.store.facts import DeletionFact, Fact, ItemFact, PostFact
from streamer.store.store import Change
from streamer.text.lexical.characters import unescape

if TYPE_CHECKING:
    from streamer.text.linking import Linker

NAMES_NOTHING = "the record has no item, and its text names no known one"

_NAMING = ("title", "aliases", "url")
_STEP_FACTS = 500
_MOST_UNAPPLIED = 20_000

Unapplied = OrderedDict[tuple[str, str, str], list[PostFact]]
"""Linked posts by user, kind and id. An edit can arrive before the post that it replaces is stored."""


class Linked(NamedTuple):
    """`unnamed` counts among the posts that had no item, from 0: those whose text names none either."""

    facts: list[Fact]
    unnamed: list[int]


def all_named(linked: Linked, events: Sequence[Event], first: int = 0) -> list[Fact]:
    """The facts, unless one of these events names nothing. `first` is how many came before them in the request."""
    if linked.unnamed:
        at = [at for at, event in enumerate(events) if lacks_item(event)][linked.unnamed[0]]
        error = RefusedError(NAMES_NOTHING)
        raise in_entry(first + at + 1, error) if first or len(events) > 1 else error
    return linked.facts


def _names(facts: Iterable[ItemFact]) -> list[tuple[str, str, Sequence[str]]]:
    return [
        (fact.item, fact.title, (fact.url,) if fact.url else fact.aliases)
        for fact in facts
        if fact.field in _NAMING
    ]


class Links:
    """Follows `state`, and like it belongs to one thread at a time."""

    def __init__(self, state: State) -> None:
        self._state, self._store = state, state.store
        self._linker: Linker | None = None
        self._next: bytes | None = b""
        self._unstored: dict[str, dict[str, Any]] = {}
        self._unapplied: Unapplied = OrderedDict()
        state.listeners.append(self._follow)

    @property
    def in_use(self) -> bool:
        return self._linker is not None or self._store.counts["linked"] > 0

    @property
    def loaded(self) -> bool:
        return self._next is None

    def new_linker(self) -> "Linker":
        """The first compiles the kernels, or loads them. Safe on another thread."""
        from streamer.text.linking import Linker

        (linker := Linker(self)).add([])
        linker.find(["@a"])
        return linker

    def load_in_steps(self) -> Iterator[None]:
        """Short steps that make the first `link` quick."""
        self._linker = linker = self._linker or self.new_linker()
        while self._next is not None:
            facts, self._next = self._store.page("items", self._next, _STEP_FACTS)
            linker.add(_names(facts))
            yield

    def _loaded(self) -> "Linker":
        for _ in self.load_in_steps():
            pass
        assert self._linker
        return self._linker

    def _follow(self, change: Change) -> None:
        if self._linker and (change.added["items"] or change.removed["items"]):
            self._forget(self._linker, list(change.removed["items"].values()))
            self._linker.add(_names(change.added["items"].values()))
        if self._unapplied:
            for post in [*change.added["posts"].values(), *change.outdated]:
                if type(post) is PostFact and (posts := self._unapplied.get(key := _key(post))):
                    posts[:] = [
                        each for each in posts if each.item != post.item or each.edition() > post.edition()
                    ]
                    if not posts:
                        del self._unapplied[key]

    def _forget(self, linker: "Linker", facts: Sequence[ItemFact]) -> None:
        """An item keeps a name that another of its stored fields gives it too."""
        linker.remove(names := _names(facts))
        items = {item for item, _, _ in names}
        linker.add(_names(fact for item in items for fact in self._store.facts("items", item)))

    # The linker's Catalogue

    def fields(self, items: Sequence[str]) -> list[dict[str, Any]]:
        stored = fields_of(self._store, items, "title", "aliases", "categories", "description")
        return [fields | self._unstored.get(item, {}) for item, fields in zip(items, stored, strict=True)]

    def audiences(self, items: Sequence[str]) -> list[int]:
        return audience_sizes(self._state.index, items)

    def _about(self, texts: Sequence[str], described: Sequence[ItemFact] = ()) -> list[dict[str, str | None]]:
        """For each text, the words about each item that it names. `described` are not stored yet."""
        from streamer.text.linking import words_about

        linker = self._loaded()
        texts = [unescape(text) if "&" in text else text for text in texts]
        if described:
            linker.add(_names(described))
        for fact in described:
            self._unstored.setdefault(fact.item, {})[fact.field] = getattr(fact, fact.field)
        try:
            found = linker.find(texts)
        finally:
            if described:
                self._unstored = {}
                self._forget(linker, described)
        return [words_about(text, some) if some else {} for text, some in zip(texts, found, strict=True)]

    def mentions(
        self, texts: Sequence[str], describe: Callable[[list[str]], list[TextScore]]
    ) -> list[list[Mention]]:
        found = self._about(texts)
        scores = iter(describe(_words(found)))
        return [
            [
                Mention(item=item, stars=score["stars"], confidence=score["confidence"], read=score["read"])
                for item, score in zip(each, scores, strict=False)
            ]
            for each in found
        ]

    def link(self, facts: list[Fact], *, from_topic: bool = False) -> Linked:
        """New facts, with every post on its items. A post may name an item that these very facts describe."""
        texts = [fact.text for fact in facts if type(fact) is PostFact and not fact.item]
        if not texts and not self.in_use:
            return Linked(facts, [])
        found = self._about(texts, [fact for fact in facts if type(fact) is ItemFact]) if texts else []
        abouts, are_read = enumerate(found), iter(self._state.scorers.may_be_opinions(_words(found)))
        linked, unapplied = Linked([], []), self._unapplied if from_topic else OrderedDict()
        for fact in facts:
            if type(fact) is not PostFact:
                linked.facts.append(fact)
            elif fact.item:
                linked.facts.extend([*self._unlinking(fact, unapplied), fact])
            else:
                number, about = next(abouts)
                posts = [_on(fact, item, words, next(are_read), len(about)) for item, words in about.items()]
                if posts:
                    _remember(posts, unapplied)
                if not (becomes := posts or self._unlinking(fact, unapplied)):
                    linked.unnamed.append(number)
                linked.facts.extend(becomes)
        return linked

    def _unlinking(self, edit: PostFact, unapplied: Unapplied) -> list[DeletionFact]:
        """For an edit that gives its item, or names none: a deletion of each earlier link."""
        if edit.source:  # a database's changes bring their own
            return []
        earlier = unapplied.get(_key(edit), []) + self._store.links_of(edit)
        return [
            DeletionFact(post.time, 0, edit.arrived, post.user, post.item, post.id)
            for post in earlier
            if post.item != edit.item and _replaces(edit, post)
        ]


def _key(post: PostFact) -> tuple[str, str, str]:
    return post.user, post.kind, post.id


def _remember(posts: list[PostFact], unapplied: Unapplied) -> None:
    key = _key(posts[0])
    unapplied[key] = [*unapplied.pop(key, ()), *posts]
    if len(unapplied) > _MOST_UNAPPLIED:
        unapplied.popitem(last=False)


def _words(found: Iterable[dict[str, str | None]]) -> list[str]:
    return [words or "" for each in found for words in each.values()]


def _replaces(edit: PostFact, post: PostFact) -> bool:
    if edit.item:
        return (edit.time, edit.order) >= (post.time, post.order)
    # The same words name nothing if the catalogue has changed, which is no edit.
    return edit.text != post.written and replace(edit, written=edit.text).edition() > post.edition()


def _on(post: PostFact, item: str, words: str | None, is_read: bool, items: int) -> PostFact:
    """Stars go with a post's only item. With neither stars nor an opinion, a post counts as a view, as does a guess."""
    linked = replace(post, item=item, text=(words or "")[:MAX_TEXT_CHARS], written=post.text)
    if items > 1 or words is None:
        linked.stars = linked.confidence = 0
    if words is None or (post.kind == "post" and not linked.stars and not is_read):
        linked.text, linked.action, linked.visits = "", "view", 1
    return linked
