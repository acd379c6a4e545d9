"""An example of every request, for the OpenAPI document. The ids are those of `streamer demo --serve`."""

from typing import Any

PARAMETERS = {"user": "user-1", "item": "cafe-1", "id": "review-1", "q": "blue ket"}
"""Of the required ones, by name."""

BODIES: dict[str, Any] = {
    "/v1/posts": {"user": "user-1", "item": "cafe-1", "text": "Lovely coffee", "stars": 5, "id": "review-1"},
    "/v1/checkins": {"user": "user-1", "item": "cafe-1", "action": "purchase"},
    "/v1/interactions": {"user": "user-1", "to": "user-2", "kind": "friend"},
    "/v1/votes": {"user": "user-2", "post": "review-1", "value": 1},
    "/v1/items": {"item": "cafe-1", "title": "Blue Kettle", "categories": ["cafe"], "url": "/places/cafe-1"},
    "/v1/deletions": {"user": "user-1", "post": "review-1"},
    "/v1/recommendations": {"history": ["cafe-1", "bakery-3"], "k": 3},
    "/v1/score": {"text": "The crust was not good"},
    "/v1/converter": {"training": False},
    "/v1/ranker": {"version": 0},
}
