"""Routes that answer from the current state."""

from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, field_validator

from streamer import events
from streamer.choices import SimilarMethod
from streamer.events import Method
from streamer.events.answers import (
    AnswerLimit,
    Neighbors,
    Prediction,
    Profile,
    Recommendations,
    Related,
    RequestedList,
    TextScore,
    Trending,
)
from streamer.events.fields import MAX_ID_BYTES, MAX_K, MAX_TEXT_CHARS, Id
from streamer.events.queries import ListOptions, ListRequest, UserOptions
from streamer.folding import fold
from streamer.ingest import Layout
from streamer.ingest.decode import in_entry
from streamer.ingest.names import names_of
from streamer.text import Term
from streamer.web.api.answers import json_response
from streamer.web.api.bodies import JsonBody
from streamer.web.api.document import with_body
from streamer.web.api.errors import HttpError
from streamer.web.api.parameters import Parameters, PathId, unknown_name
from streamer.web.api.routing import ReadyService, ShownItem, api_router

MAX_REQUESTS = 1_000

router = api_router("Answers")


class ListParameters(Parameters, ListOptions):
    @field_validator("exclude", "category", "exclude_category", mode="before")
    @classmethod
    def _split(cls, values: list[str]) -> list[str]:
        """Commas separate ids, and an id may hold one."""
        whole = [value for value in values if len(value.encode()) <= MAX_ID_BYTES]
        return list({*whole, *filter(str.strip, ",".join(values).split(","))})


class ListQuery(ListParameters, UserOptions):
    pass


class SimilarQuery(ListParameters):
    reader: Id | None = Field(default=None, description="The user who will read the answer.")
    method: SimilarMethod = "default"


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


_texts, _requests = Layout(Text), Layout(ListRequest)
_REQUEST_FIELDS = {name for field in ListRequest.model_fields for name in names_of("", field)}


@router.get("/users/{user}/recommendations", response_model=Recommendations, summary="A user's top items")
async def recommend(
    service: ReadyService, user: PathId, query: Annotated[ListQuery, Query()], call: Request
) -> Response:
    """Computed from the current state. A user with no neighbours, or an unknown one, gets a labelled fallback."""
    asked = events.Query.model_construct(**vars(query))
    return json_response(
        await service.finish(service.engine.recommend_in_steps(user, asked, public=call.state.only_reads))
    )


@router.post(
    "/recommendations",
    response_model=RequestedList | list[RequestedList],
    summary="Lists for users and visitors",
    **with_body(ListRequest | list[ListRequest]),
)
async def recommend_each(service: ReadyService, body: JsonBody, call: Request) -> Response:
    """For a request, or an array of up to 1,000. A request may bring a `history` and `candidates`. Stores nothing."""
    is_array = type(body) is list
    if is_array and len(body) > MAX_REQUESTS:
        raise HttpError(413, f"the array is too long: the limit is {MAX_REQUESTS:,} requests")
    limit = AnswerLimit("send fewer requests at a time, or ask for fewer items")
    answers: list[Any] = []
    for record, request in zip(body if is_array else [body], _requests.read_each(body), strict=True):
        if unknown := [name for name in record if fold(name) not in _REQUEST_FIELDS]:
            error = unknown_name(
                "field", unknown[0], f"a request takes {', '.join(ListRequest.model_fields)}"
            )
            refused = in_entry(len(answers) + 1, error) if is_array else error
            refused.__context__ = error if is_array else None  # which is how its cause is counted
            raise refused
        if call.state.only_reads:  # a reason would give a hidden item's title away
            shown = tuple(item for item in request.history if not service.engine.is_hidden(item))
            request = request.model_copy(update={"history": shown})
        if answers:
            await service.give_way()
        steps = service.engine.recommend_in_steps(request.user, request, public=call.state.only_reads)
        answer: Recommendations = await service.finish(steps)
        answers.append(limit.count({"id": request.id, **answer} if request.id else answer))
    return json_response(answers if is_array else answers[0])


@router.get("/trending", response_model=Trending, summary="Trending items")
async def trending(service: ReadyService, query: Annotated[ListParameters, Query()]) -> Response:
    """By category and place. Popular items follow, and `source` tells them apart."""
    return json_response(service.engine.trending(**vars(query)))


@router.get("/users/{user}", response_model=Profile, summary="A user's mean and ratings")
async def profile(service: ReadyService, user: PathId) -> Response:
    """The mean is weighted, and the ratings are the newest 1,000."""
    if not service.engine.has_user(user):
        raise HttpError(404, "nothing is stored of this user")
    return json_response(service.engine.profile(user))


@router.get("/users/{user}/neighbors", response_model=Neighbors, summary="A user's neighbours")
async def neighbors(service: ReadyService, user: PathId, query: Annotated[Weighting, Query()]) -> Response:
    """This names other users, with their statistics, so it is for operators."""
    return json_response(await service.read(lambda: service.engine.neighbors(user, **vars(query))))


@router.get("/users/{user}/predictions", response_model=Prediction, summary="Predicted stars")
async def predict(
    service: ReadyService, user: PathId, query: Annotated[PredictionQuery, Query()]
) -> Response:
    """The stars that a user is expected to give an item."""
    pairs = [(user, query.item)]
    return json_response(
        (await service.read(lambda: service.engine.predict(pairs, query.method, query.tie_weight)))[0]
    )


@router.get("/items/{item}/similar", response_model=Related, summary="Items like this one")
async def similar(
    service: ReadyService, item: ShownItem, query: Annotated[SimilarQuery, Query()]
) -> Response:
    """By their descriptions, and by what people take together. A reader's trust in reviewers weighs in."""
    return json_response(await service.read(lambda: service.engine.similar(item, **vars(query))))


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
            await service.give_way()
        scores.append(limit.count({**scorer.describe([entry.text])[0], "terms": scorer.terms(entry.text)}))
    return json_response(scores if type(body) is list else scores[0])
