"""The events of Bluesky's Jetstream. All that it carries is public."""

from contextlib import suppress
from typing import Any

from streamer.events import Deletion
from streamer.events.fields import read_time
from streamer.ingest.formats.social import Part, interactions
from streamer.ingest.validate import validate

MARKS = frozenset({"time_us"})

_POST, _REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"


def matches(record: dict[str, Any]) -> bool:
    return "time_us" in record and "did" in record and "kind" in record


def parts(event: dict[str, Any]) -> list[Part]:
    user, seen = event["did"], event["time_us"]
    if event["kind"] == "account" and event["account"].get("status") == "deleted":
        return [validate(Deletion, {"user": user, "time": seen})]
    if event["kind"] != "commit" or (commit := event["commit"])["collection"] not in (_POST, _REPOST):
        return []
    uri, is_post = f"at://{user}/{commit['collection']}/{commit['rkey']}", commit["collection"] == _POST
    if commit["operation"] == "delete":
        return [validate(Deletion, {"user": user, "post": uri, "time": seen})] if is_post else []
    record, time = commit["record"], seen
    if not is_post:
        return interactions(user, {_author(record["subject"]): "repost"}, uri, seen)
    if commit["operation"] == "create":
        with suppress(KeyError, ValueError):  # the author's app sets it, to anything
            time = min(record["createdAt"], seen, key=read_time)
    features = [(facet["index"], each) for facet in record.get("facets") or () for each in facet["features"]]
    contacts = {each["did"]: "mention" for _, each in features if "did" in each}
    if reply := record.get("reply"):
        contacts[_author(reply["parent"])] = "reply"
    post = {"user": user, "id": uri, "text": _with_whole_links(record["text"], features), "time": time}
    return [post, *interactions(user, contacts, uri, time)]


def _author(reference: dict[str, Any]) -> str:
    return reference["uri"].split("/")[2]


def _with_whole_links(text: str, features: list[tuple[Any, Any]]) -> str:
    """Apps shorten a link in the text, and keep its address beside it, with offsets in bytes."""
    links = sorted((at["byteStart"], at["byteEnd"], each["uri"]) for at, each in features if "uri" in each)
    data, pieces, done = text.encode(), [], 0
    for start, end, address in links:
        if done <= start < end:
            pieces += [data[done:start], address.encode()]
            done = end
    return b"".join([*pieces, data[done:]]).decode(errors="ignore")
