"""A listed item's reason in words. Each is true, and none names or points to another person."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from streamer.rank.reasons import DEEDS, NEW, POPULAR, TRENDING

Labels = Mapping[str, Mapping[str, Any]]
"""By item, its `title` and `categories` where they are known."""
Labeller = Callable[[Iterable[str]], Labels]

_DID = {
    "view": "you viewed {}",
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
}
_NO_STANDING = "More in ", "More to discover"


def no_labels(items: Iterable[str]) -> Labels:
    return {item: {} for item in items}


def title_of(labels: Labels, item: str) -> str:
    return labels[item].get("title") or item


def by_own_item(deed: int, name: str) -> str:
    before, after = _BECAUSE[deed]
    return before + name + after


def by_friends(liking: int, visiting: int) -> str:
    """Or nothing. A rating is public, but a count of one visit could tell where a certain person has been."""
    if liking:
        return f"{liking} friends liked it" if liking > 1 else "A friend liked it"
    return f"{visiting} friends chose it" if visiting > 1 else ""


def by_standing(standing: int, label: Mapping[str, Any], asked: Collection[str]) -> str:
    """It names the item's first category, or the first of those asked for, which are given case-folded."""
    within, anywhere = _STANDINGS.get(standing, _NO_STANDING)
    for name in label.get("categories") or ():
        if not asked or name.casefold() in asked:
            return within + name
    return anywhere
