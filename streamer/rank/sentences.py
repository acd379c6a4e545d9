"""A listed item's reason in words. Each is true, and none names or points to another person."""

from collections.abc import Callable, Collection, Sequence

from streamer.rank.context import NONE
from streamer.rank.reasons import (
    BROWSING,
    DEEDS,
    FRIENDS_LIKING,
    FRIENDS_VISITING,
    NEW,
    OTHERS_LIKING,
    POPULAR,
    TRENDING,
)

Label = tuple[str | None, tuple[str, ...]]
"""An item's title and categories."""
Labeller = Callable[[Sequence[str]], list[Label]]

_DID = {
    "view": "of your interest in {}",  # a mention in a post is stored as a view too
    "click": "you clicked on {}",
    "save": "you saved {}",
    "cart": "you put {} in your cart",
    "purchase": "you bought {}",
    "visit": "you visited {}",
    "like": "you liked {}",
    "dislike": "you tried {}",
    "rating": "you reviewed {}",
    "history": "of your interest in {}",
}
_BECAUSE = [f"Because {_DID[deed]}".partition("{}")[::2] for deed in DEEDS]
_STANDINGS = {
    TRENDING: ("Trending in ", "Trending now"),
    POPULAR: ("Popular in ", "Popular"),
    NEW: ("New in ", "New"),
    NONE: ("More in ", "More to discover"),
}


def no_labels(items: Sequence[str]) -> list[Label]:
    return [(None, ())] * len(items)


def titles_of(labeller: Labeller, items: Sequence[str]) -> dict[str, str]:
    return {item: title or item for item, (title, _) in zip(items, labeller(items), strict=True)}


def by_evidence(reason: int, detail: int, own_title: str) -> str:
    """Any kind of reason but an item's standing."""
    if reason in (FRIENDS_LIKING, FRIENDS_VISITING):
        friends = f"{detail} friends" if detail else "Friends of yours"
        return f"{friends} {'liked' if reason == FRIENDS_LIKING else 'chose'} it"
    if reason == OTHERS_LIKING:
        return f"People who liked {own_title} also liked this"
    before, after = _BECAUSE[detail]
    return before + ("it" if reason == BROWSING else own_title) + after


def by_standing(standing: int, categories: tuple[str, ...], asked: Collection[str]) -> str:
    """It names the item's first category, or the first of those asked for, which are given case-folded."""
    within, anywhere = _STANDINGS[standing]
    for name in categories:
        if not asked or name.casefold() in asked:
            return within + name
    return anywhere
