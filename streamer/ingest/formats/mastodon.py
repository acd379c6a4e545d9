"""Mastodon's statuses, bare or in the events of its streaming API."""

import re
from collections.abc import Iterable
from html import unescape
from typing import Any
from urllib.parse import urlsplit

from streamer.events import Deletion
from streamer.events.changes import RowChange
from streamer.events.fields import read_id
from streamer.ingest.decode import parse_json
from streamer.ingest.formats.social import Part, interactions
from streamer.ingest.validate import validate

MARKS = frozenset({"visibility", "payload"})

# Servers sanitise a status to a few tags, and escape each `<` and `>` of its text.
_BREAK = re.compile(r"<br\b[^<>]*>|</(p|li|blockquote)>")
_TAG = re.compile(r"<[^<>]*>")
_HANDLE = re.compile(r"(?<![\w/])@(\w+(?:[-.@]\w+)*)")


def matches(record: dict[str, Any]) -> bool:
    if "payload" in record:
        return record.keys() - {"stream"} == {"event", "payload"} and type(record["payload"]) is str
    return "visibility" in record and "content" in record and type(record.get("account")) is dict


def parts(record: dict[str, Any]) -> list[Part]:
    if "payload" not in record:
        return _status(record)
    event, payload = record["event"], record["payload"]
    if event == "delete":  # it names no author
        return [RowChange("post", "", read_id(payload))]
    if event not in ("update", "status.update"):
        return []
    return _status(parse_json(payload) if type(payload) is str else payload)


def _status(status: dict[str, Any]) -> list[Part]:
    if status["visibility"] != "public":
        return []
    user, id_, created = _address(status["account"]), status["id"], status["created_at"]
    if reposted := status.get("reblog"):
        return interactions(user, {_address(reposted["account"]): "repost"}, id_, created)
    parent = status.get("in_reply_to_account_id")
    contacts = {
        _address(each): "reply" if each["id"] == parent else "mention"
        for each in status.get("mentions") or ()
    }
    content = _with_servers(_text(status["content"]), contacts)
    text = f"{status.get('spoiler_text') or ''}\n{content}".strip()
    time, helpful = status.get("edited_at") or created, status.get("favourites_count")
    if not text and status.get("edited_at"):  # only a picture is left
        return [validate(Deletion, {"user": user, "post": id_, "time": time})]
    post = {"user": user, "id": id_, "text": text, "time": time, "helpful": helpful}
    return [post, *interactions(user, contacts, id_, created)]


def _address(account: dict[str, Any]) -> str:
    """`name@server`. A server leaves its own name out of `acct`."""
    name, server = account["acct"], urlsplit(account.get("url") or "").hostname
    return name if "@" in name or not server else f"{name}@{server}"


def _with_servers(text: str, mentioned: Iterable[str]) -> str:
    """A status shows a mention by its name alone, which an account on another server may have too."""
    addresses = {address.partition("@")[0].casefold(): address for address in mentioned}
    return _HANDLE.sub(lambda handle: "@" + addresses.get(handle[1].casefold(), handle[1]), text)


def _text(html: str) -> str:
    """
    >>> _text('<p>Tea &amp; cake<br>at <a href="/@cafe">@<span>cafe</span></a></p>')
    'Tea & cake\\nat @cafe\\n'
    """
    return unescape(_TAG.sub("", _BREAK.sub("\n", html)))
