"""Routes that answer from the current state."""

import asyncio
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import BaseModel, ConfigDict, Field, field_validator

from streamer import events
from streamer.events import Method
from streamer.events.answers import (
    AnswerLimit,
    Neighbors,
    Prediction,
    Profile,
    Recommendations,
    Related,
    TextScore,
)
from streamer.events.fields import MAX_ID_BYTES, MAX_K, MAX_TEXT_CHARS, Id
from streamer.ingest import Layout
from streamer.text import Term
from streamer.web.api.answers import json_response
from streamer.web.api.bodies import JsonBody
from streamer.web.api.document import with_body
from streamer.web.api.errors import HttpError
from streamer.web.api.parameters import Parameters, PathId
from streamer.web.api.routing import ReadyService, api_router

router = api_router("Answers")


class ListQuery(Parameters, events.Query):
    @field_validator("exclude", "category", mode="before")
    @classmethod
    def _split(cls, values: list[str]) -> list[str]:
        """Commas separate ids, and an id may hold one."""
        whole = [value for value in values if len(value.encode()) <= MAX_ID_BYTES]
        return list({*whole, *filter(str.strip, ",".join(values).split(","))})

    @field_validator("near", mode="before")
    @classmethod
    def _one_place(cls, values: list[str]) -> Any:
        """FastAPI takes a pair for a parameter that is repeated."""
        return values[0]


class Weighting(Parameters):
    model_config = ConfigDict(allow_inf_nan=False)

    method: Method = "default"
    tie_weight: float | None = events.Query.model_fields["tie_weight"]  # type: ignore[assignment]


class PredictionQuery(Weighting):
    item: Id


class ReaderQuery(Parameters):
    reader: Id | None = Field(default=None, description="The user who will read the answer.")
    k: int = Field(default=10, ge=1, le=MAX_K, description="How many.")


class Text(BaseModel):
    """A text to score."""

    text: str = Field(max_length=MAX_TEXT_CHARS)


class ScoredText(TextScore):
    """A text as a rating, with the polarity terms that were found in it."""

    terms: list[Term]


_texts = Layout(Text)


@router.get("/users/{user}/recommendations", response_model=Recommendations, summary="A user's top items")
async def recommend(service: ReadyService, user: PathId, query: Annotated[ListQuery, Query()]) -> Response:
    """Computed from the current state. A user with no neighbours, or an unknown one, gets a labelled fallback."""
    return json_response(service.engine.recommend(user, query, limited=True))


@router.get("/users/{user}", response_model=Profile, summary="A user's mean and ratings")
async def profile(service: ReadyService, user: PathId) -> Response:
    """The mean is weighted, and the ratings are the newest 1,000."""
    if not service.engine.has_user(user):
        raise HttpError(404, "nothing is stored of this user")
    return json_response(service.engine.profile(user))


@router.get("/users/{user}/neighbors", response_model=Neighbors, summary="A user's neighbours")
async def neighbors(service: ReadyService, user: PathId, query: Annotated[Weighting, Query()]) -> Response:
    """This names other users, with their statistics, so it is for operators."""
    return json_response(service.engine.neighbors(user, query.method, query.tie_weight))


@router.get("/users/{user}/predictions", response_model=Prediction, summary="Predicted stars")
async def predict(
    service: ReadyService, user: PathId, query: Annotated[PredictionQuery, Query()]
) -> Response:
    """The stars that a user is expected to give an item."""
    return json_response(service.engine.predict([(user, query.item)], query.method, query.tie_weight)[0])


@router.get("/items/{item}/similar", response_model=Related, summary="Items related to this one")
async def similar(service: ReadyService, item: PathId, query: Annotated[ReaderQuery, Query()]) -> Response:
    """With a reader, they are weighted by that reader's trust in reviewers."""
    return json_response(service.engine.similar(item, query.reader, query.k))


@router.post(
    "/score",
    response_model=ScoredText | list[ScoredText],
    summary="Score texts",
    **with_body(Text | list[Text]),
)
async def score(service: ReadyService, body: JsonBody) -> Response:
    """Turn a text, or an array of them, into stars and a confidence. Stores nothing."""
    scorer = service.engine.scorers.current
    limit = AnswerLimit("send fewer texts at a time")
    scores: list[Any] = []
    for entry in _texts.read_each(body):
        if scores:
            await asyncio.sleep(0)
        scores.append(limit.count({**scorer.describe([entry.text])[0], "terms": scorer.terms(entry.text)}))
    return json_response(scores if type(body) is list else scores[0])
