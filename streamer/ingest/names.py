"""The usual other names of each field, best first. Case and separators do not matter."""

from functools import cache

from streamer.folding import fold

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
    "description": "desc product_description | overview",
    "url": "link product_url permalink | website",
    "image": "image_url image_link im_url img_url image_src | thumbnail",
    "aliases": "alias aka other_names",
    "handle": "handles",
    "hashtag": "hashtags",
    "categories": "category genres tags",
    "category": "categories",
    "k": "limit",
    "reader": "user user_id",
    "lat": "latitude",
    "lon": "lng long longitude",
}

ALIAS_FIELDS = ("handle", "hashtag", "twitter", "instagram", "address")
"""Each of these adds to an item's `aliases`."""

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


@cache
def names_of(model: str, field: str, *, last_resorts: bool = True) -> tuple[str, ...]:
    """The folded names that `field` of the named model goes by, its own first."""
    usual, _, last = _INSTEAD.get((model, field), _USUAL.get(field, "")).partition("|")
    plain, _, loose = (last if last_resorts else "").partition("*")
    names = f"{field} {usual} {plain} {_IN_ONE_MODEL.get((model, field), '')} {loose * (model != 'Deletion')}"
    return tuple(map(fold, names.split()))
