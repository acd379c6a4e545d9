"""The usual other names of each field, best first, and of each action. Case and separators do not matter."""

import re
from functools import cache, lru_cache

# A name after `|` is a last resort: beside one from before the bar, nobody would take it for the field.
# The names of one model go at the `*`, or else last. What follows a `*` is too loose to erase by.
_USUAL = {
    "user": "user_id uid reviewer_id author_id customer_id member_id | reviewer author username * "
    "review_user_id review_consumer_user_id consumer_id visitor_id steamid author_steamid "
    "review_username review_author comment_author",
    "item": "item_id parent_asin asin business_id gmap_id product_id movie_id place_id venue_id location_id "
    "book_id hotel_id listing_id | sku product venue place * product_product_id product_sku product_handle "
    "restaurant_id recipe_id game_id anime_id film_id song_id track_id beer_id course_id imdb_id tconst const "
    "isbn isbn13 app_id",
    "text": "review_text review_body review body content comment comments tip message "
    "review_content review_comment | review_comment_message comment_content comment_text comment_body my_review",
    "stars": "review_rating review_stars review_score review_overall reviewer_rating reviewer_score my_rating "
    "your_rating rating overall star_rating score user_rating user_score | overall_rating book_rating",
    "helpful": "helpful_vote helpful_votes useful vote | helpful_count review_num_helpful review_likes "
    "thumbs_up_count votes_up",
    "id": "review_id | post_id checkin_id comment_id",
    "time": "timestamp unix_review_time created_at datetime date review_date created ts review_timestamp "
    "review_datetime review_datetime_utc review_created review_created_at | review_time comment_date_gmt "
    "comment_date event_time timestamp_created created_utc date_created published_at published_at_date "
    "published_date posted_at date_posted submitted_at submission_time reviewed_at rated_at date_rated "
    "date_added at",
    "count": "visits",
    "to": "to_user to_id target target_id friend_id friend trustee",
    "kind": "type",
    "post": "post_id review_id",
    "value": "vote",
    "title": "name",
    "categories": "category genres tags",
    "category": "categories",
    "k": "limit",
    "reader": "user user_id",
    "lat": "latitude",
    "lon": "lng long longitude",
}

_IN_ONE_MODEL = {
    ("Interaction", "user"): "from from_user from_id source source_id truster",
    ("Vote", "user"): "voter voter_id",
    ("Item", "item"): "id",
    ("Deletion", "post"): "id posts review",
    # Were these ignored, distrust would be a tie.
    ("Interaction", "count"): "weight value",
}

# A catalogue's `date` or `created_at` says when the product came out, not when the record was written.
_INSTEAD = {
    ("Item", "time"): "| timestamp updated_at ts",
    ("Deletion", "time"): "timestamp unix_review_time created_at datetime date review_date created ts",
}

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

_SEPARATORS = re.compile(
    r"[\s_-]+|(?<=\w)[./](?=\w)"
    r"|(?<=^review)s(?=[./])"  # reviews.rating
    r"|:(token|float)(_seq)?$|\((utc|gmt)\)"  # RecBole's types, and a zone that is the default
)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_UNDOING = re.compile(r"un(do|like|save|fav|bookmark|dismiss|hid)|(product|order)?(remov|cancel)|delet|fail")


def fold(name: str) -> str:
    """A name without what varies between exports.

    >>> fold("reviewerID") == fold(" Reviewer id") == fold("reviewer_id:token")
    True
    """
    return _SEPARATORS.sub("", name.lower())


@cache
def names_of(model: str, field: str, *, last_resorts: bool = True) -> tuple[str, ...]:
    """The folded names that `field` of the named model goes by, its own first."""
    usual, _, last = _INSTEAD.get((model, field), _USUAL.get(field, "")).partition("|")
    plain, _, loose = (last if last_resorts else "").partition("*")
    names = f"{field} {usual} {plain} {_IN_ONE_MODEL.get((model, field), '')} {loose * (model != 'Deletion')}"
    return tuple(map(fold, names.split()))


_ACTIONS = {fold(word): action for action, words in _SYNONYMS.items() for word in [action, *words.split()]}
_UNDONE = "undone"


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
