"""The wire formats: the events that come in, the queries, and the answers that go out."""

from streamer.choices import Kind, Method, ReviewMethod
from streamer.events.models import MODELS, Checkin, Deletion, Event, Interaction, Item, Post, Vote
from streamer.events.queries import Query, Request

__all__ = [
    "MODELS",
    "Checkin",
    "Deletion",
    "Event",
    "Interaction",
    "Item",
    "Kind",
    "Method",
    "Post",
    "Query",
    "Request",
    "ReviewMethod",
    "Vote",
]
