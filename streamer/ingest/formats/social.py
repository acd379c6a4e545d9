"""What the readers of the social networks have in common."""

from collections.abc import Mapping
from typing import Any

from streamer.events import Deletion, Interaction
from streamer.events.changes import RowChange
from streamer.ingest.validate import validate

Part = dict[str, Any] | Interaction | Deletion | RowChange
"""A dict is a post under the fields' own names, to which the source's settings still apply."""

MOST_CONTACTS = 10
"""A post that mentions more accounts is a broadcast, and says nothing of ties."""


def interactions(user: Any, contacts: Mapping[Any, str], post: Any, time: Any) -> list[Part]:
    """`contacts` gives the kind of interaction towards each account."""
    return [
        validate(Interaction, {"user": user, "to": to, "kind": kind, "id": post, "time": time})
        for to, kind in contacts.items()
        if to and to != user and (len(contacts) <= MOST_CONTACTS or kind != "mention")
    ]
