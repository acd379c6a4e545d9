"""The words that a check-in's action may be given in."""

import re
from functools import lru_cache

from streamer.folding import fold

ACTION_FIELDS = ("type", "event", "event_type")
"""Each stands for a check-in's `action` when it holds one. Otherwise it is about something else."""

# Where a value has the words of several, the first here is meant: "order returned", "view cart".
_SYNONYMS = {
    "dismiss": "dismissed dismissal dislike disliked thumbs_down thumb_down hide hidden not_interested "
    "downvote downvoted vote_down reject rejected skip skipped",
    "return": "returned refund refunded",
    "view": "viewed pv page_view view_item product_view product_viewed detail_page_view impression",
    "save": "saved like liked thumbs_up upvote upvoted fav favorite favorited favourite favourited bookmark "
    "bookmarked wishlist add_to_wishlist product_added_to_wishlist",
    "click": "clicked tap select_item product_click product_clicked",
    "cart": "add_to_cart added_to_cart add_cart basket add_to_basket add_to_bag product_added",
    "purchase": "purchased buy bought order ordered order_completed transaction purchase_complete",
    "visit": "visited checkin checked_in return_visit",
}

_ACTIONS = {fold(word): action for action, words in _SYNONYMS.items() for word in [action, *words.split()]}
_UNDONE = "undone"
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_UNDOING = re.compile(r"un(do|like|save|fav|bookmark|dismiss|hid)|(product|order)?(remov|cancel)|delet|fail")


@lru_cache(1024)
def _meaning(value: str) -> str | None:
    """The action that a value's words name, singly or run together, or that they take one back."""
    if action := _ACTIONS.get(fold(value)):
        return action
    words = [word.lower() for word in _WORDS.findall(value)]
    runs = {"".join(words[at : at + length]) for at in range(len(words)) for length in (1, 2, 3)}
    action = next((action for name, action in _ACTIONS.items() if name in runs), None)
    is_negated = action and "not" in words and "notinterested" not in runs
    return _UNDONE if is_negated or any(map(_UNDOING.match, words)) else action


def action_named(value: object) -> str | None:
    """The action that a value names, if any.

    >>> action_named("Add to cart"), action_named("item_returned"), action_named("restaurant")
    ('cart', 'return', None)
    """
    meaning = _meaning(value[:100]) if isinstance(value, str) else None
    return None if meaning == _UNDONE else meaning


def is_about_an_action(value: object) -> bool:
    """Whether a value names an action, or takes one back. The latter is refused, as it is no visit."""
    return isinstance(value, str) and bool(_meaning(value[:100]))
