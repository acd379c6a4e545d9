"""`streamer train`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from streamer.cli.options import DEFAULT_DATA, BrokerFlags, Data, Json, with_groups
from streamer.errors import StreamerError
from streamer.settings import Broker

if TYPE_CHECKING:
    from streamer.engine import Engine
    from streamer.engine.models.learned import LearnedModel
    from streamer.store.facts import ScorerFact


def _publish(engine: "Engine", broker: Broker, data: Path, facts: list["ScorerFact"]) -> None:
    """The folder is read-only, so this process only takes note of what the workers will apply."""
    from streamer.kafka.producing import Producer

    with Producer(broker) as producer:
        if engine.log.id != producer.cluster.log:
            raise StreamerError(f"{data} is not the state folder of a worker on these topics.")
        producer.send_facts(facts := engine.scorers.superseding(facts))
    engine.scorers.update(facts)


def _fit(
    model: "LearnedModel[Any]", adopt: Callable[[list["ScorerFact"]], None], tell: Callable[[Any], str]
) -> tuple[dict[str, Any], str]:
    result, facts = model.fit_here()
    adopt(facts)
    return {"adopted": result.adopted, **model.about(result)}, tell(result) + "\n"


@with_groups
def train(
    kafka: BrokerFlags,
    data: Data = DEFAULT_DATA,
    use: Annotated[
        int | None,
        typer.Option(min=0, metavar="VERSION", help="Go to this converter (0: untrained) and stay on it."),
    ] = None,
    use_ranker: Annotated[
        int | None,
        typer.Option(min=0, metavar="VERSION", help="Go to this ranker (0: untrained) and stay on it."),
    ] = None,
    auto: Annotated[Literal["on", "off"] | None, typer.Option(help="Whether both train themselves.")] = None,
    reviews: Annotated[
        bool, typer.Option("--reviews", help="Fit the Doc2Vec review encoder instead.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Fit the converter and the ranker to what is stored. Each is adopted only if it is better.

    With --broker, it learns from a worker's --data, which may be in use, and every worker gets the result.
    """
    from streamer.cli.importing.destinations import open_for_writing
    from streamer.cli.output import print_json
    from streamer.cli.summaries import converter_summary, ranker_summary
    from streamer.engine import Engine
    from streamer.store.folder import Folder

    broker = kafka.settings()
    if broker and not Folder(data).holds_state():
        raise StreamerError(f"There is no state in {data}. With --broker, give a worker's folder as --data.")
    Folder(data).check_holds_state()
    if reviews:
        with Engine(data, read_only=True) as engine:
            report = engine.train_encoder()
        print_json([report]) if as_json else print("Fitted Doc2Vec. Serve it with --encoder doc2vec.")
        return

    changing = (use, use_ranker, auto) != (None, None, None)
    routes = (
        "POST /v1/converter or /v1/ranker" if changing else "POST /v1/converter/train or /v1/ranker/train"
    )
    with (
        Engine(data, read_only=True) if broker else open_for_writing(data, f"ask it with {routes}") as engine
    ):
        adopt = partial(_publish, engine, broker, data) if broker else engine.change_scorer
        converter, ranker = engine.converter, engine.ranker
        fits: dict[str, tuple[dict[str, Any], str]] = dict.fromkeys(("converter", "ranker"), ({}, ""))
        if changing:
            training = None if auto is None else auto == "on"
            facts = converter.versions.choosing(version=use, training=training)
            adopt(facts + ranker.versions.choosing(version=use_ranker, training=training))
        else:
            if converter.can_fit() or not ranker.can_fit():
                fits["converter"] = _fit(converter, adopt, converter_summary)
            if ranker.can_fit():
                fits["ranker"] = _fit(ranker, adopt, ranker_summary)
        summaries = []
        for versions in converter.versions, ranker.versions:
            summary, said = fits[versions.model]
            summaries.append(summary | {"version": versions.chosen, "training": versions.training})
            if not as_json:
                state = "on" if versions.training else "off"
                print(
                    f"{said}Version {versions.chosen} of the {versions.model} is in use, and self-training is {state}."
                )
    if as_json:
        print_json([summaries[0] | {"ranker": summaries[1]}])
