"""`streamer demo`."""

from typing import TYPE_CHECKING, Annotated

import typer

from streamer.cli.options import Json
from streamer.cli.queries import print_list
from streamer.cli.serving import Port

if TYPE_CHECKING:
    from streamer.engine import Engine
    from streamer.sample import Community
    from streamer.service import Service

_EVENTS, _RAW_POSTS = 6_000, 200
_TEXTS = [
    "The broth was wonderful, great service!",
    "We came on a weekday, a little after noon. The crust was not good.",
    "It is two streets from the station.",
]


def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Stay up, with live events and the page.")] = False,
    port: Port = 8000,
    as_json: Json = False,
) -> None:
    """Run the whole job on a generated sample, with no broker. Nothing is kept."""
    from streamer.cli.output import print_json, say
    from streamer.engine import Engine
    from streamer.engine.warming import warm_up, warm_up_lists
    from streamer.sample import Community
    from streamer.service.jobs import Job

    compiling = Job("compiles", lambda _: warm_up_lists(), start="fork")
    if serve:
        from streamer.web import listen

        listener = listen("127.0.0.1", port, None)
    say("Generating a town of diners.")
    town = Community()
    with Engine() as engine:
        engine.add([*town.catalogue(), *town.history(_EVENTS)], sync=False)
        engine.add([town.next_raw_post() for _ in range(_RAW_POSTS)], sync=False)
        engine.reviews(engine.busiest(1)[1][0], town.users[0])  # compiles all else that the examples need
        compiling.wait()
        if as_json:
            print_json(engine.recommend(user) for user in town.users[:3])
        else:
            _print_examples(engine, town.users[0])
        if serve:
            from streamer.cli import running
            from streamer.web import Access

            warm_up()
            running.start_logging()
            running.run(lambda: _with_live_events(engine, town), listener, Access())


def _print_examples(engine: "Engine", user: str) -> None:
    from streamer.cli.output import print_rows
    from streamer.events import Post

    held = engine.status()
    print(
        f"Generated: {held['posts']:,} posts and check-ins, {held['interactions']:,} interactions and "
        f"{held['votes']:,} votes, by {held['users']} users on {held['items']} places.\n"
    )
    print("Each text becomes stars, and a confidence from its density of polarity terms (ptd):")
    scores = [{**score, "text": text} for score, text in zip(engine.score(_TEXTS), _TEXTS, strict=True)]
    print_rows(scores, ["stars", "confidence", "ptd", "text"], as_json=False)
    print()
    answer = engine.recommend(user, k=5)
    print_list(answer)

    item, title = answer["items"][0]["item"], answer["items"][0]["title"]
    print(f"The reviews of {title} that suit {user} best:")
    print_rows(engine.reviews(item, user, k=3)["reviews"], ["stars", "user", "text"], as_json=False)
    second, third = (entry["title"] for entry in answer["items"][1:3])
    text = f"Loved {title}, but {second} was awful. Is {third} any good?"
    print(
        f"\n{user} posts, with no item: {text}\nThe places are found in it, and a question is only interest:"
    )
    print_rows(engine.mentions([text])[0], ["item", "stars", "confidence", "read"], as_json=False)
    print()
    engine.add([Post(user=user, text=text)], sync=False)
    print_list(engine.recommend(user, k=5))


def _with_live_events(engine: "Engine", town: "Community") -> "Service":
    import asyncio

    from streamer.service import Service

    service = Service(engine)

    async def feed() -> None:
        while True:
            await asyncio.sleep(0.1)
            await service.submit([town.next_event(), town.next_raw_post()])

    service.spawn(feed())
    return service
