"""Posts of the X API v2: from a stream, a page of results, or bare."""

from html import unescape
from typing import Any

from streamer.errors import RefusedError
from streamer.events import Deletion
from streamer.ingest.formats.social import Part, interactions
from streamer.ingest.validate import validate

MARKS = frozenset({"data", "edit_history_tweet_ids", "referenced_tweets", "public_metrics"})

_BESIDE_DATA = frozenset({"data", "includes", "matching_rules", "meta", "errors"})
_OWN_FIELDS = MARKS - {"data"} | {"entities", "conversation_id"}


def matches(record: dict[str, Any]) -> bool:
    if "data" not in record:
        return "text" in record and "id" in record and not MARKS.isdisjoint(record)
    first = data[0] if type(data := record["data"]) is list and data else data
    if type(first) is not dict or not record.keys() <= _BESIDE_DATA:
        return False
    if type(first.get("delete")) is dict:
        return "tweet" in first["delete"]
    is_marked = "matching_rules" in record or not _OWN_FIELDS.isdisjoint(first)
    return "text" in first and (
        is_marked or first.keys() <= {"id", "text", "author_id", "created_at", "lang"}
    )


def parts(record: dict[str, Any]) -> list[Part]:
    data, includes = record.get("data", record), record.get("includes") or {}
    if "delete" in data:  # from the compliance stream
        post, time = data["delete"]["tweet"], data["delete"]["event_at"]
        return [validate(Deletion, {"user": post["author_id"], "post": post["id"], "time": time})]
    protected = {user["id"] for user in includes.get("users", ()) if user.get("protected")}
    authors = {post["id"]: post.get("author_id") for post in includes.get("tweets", ())}
    posts = data if type(data) is list else [data]
    return [part for post in posts if post.get("author_id") not in protected for part in _post(post, authors)]


def _post(post: dict[str, Any], authors: dict[str, Any]) -> list[Part]:
    if "author_id" not in post:
        raise RefusedError("the post has no author_id: ask the API for tweet.fields=author_id,created_at")
    user, time = post["author_id"], post.get("created_at")
    id_ = (post.get("edit_history_tweet_ids") or [post["id"]])[0]  # an edit gets an id of its own
    whole = post.get("note_tweet") or post
    entities = whole.get("entities") or {}
    mentioned = [each.get("id") for each in entities.get("mentions", ())]
    reposted = [each["id"] for each in post.get("referenced_tweets", ()) if each["type"] == "retweeted"]
    if reposted or post["text"].startswith("RT @"):
        author = next(filter(None, [*map(authors.get, reposted), *mentioned[:1]]), None)
        return interactions(user, {author: "repost"}, id_, time)
    text = unescape(whole["text"])
    for link in entities.get("urls", ()):
        text = text.replace(
            link["url"], link.get("unwound_url") or link.get("expanded_url") or link["url"], 1
        )
    contacts = dict.fromkeys(mentioned, "mention") | {post.get("in_reply_to_user_id"): "reply"}
    helpful = (post.get("public_metrics") or {}).get("like_count")
    row = {"user": user, "id": id_, "text": text, "time": time, "helpful": helpful}
    return [row, *interactions(user, contacts, id_, time)]
