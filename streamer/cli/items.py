"""The commands that ask about items: `search`, `item` and `reviews`. They work while a server holds the folder."""

from typing import Annotated, Any

import typer

from streamer.choices import ReviewMethod
from streamer.cli.options import DEFAULT_DATA, Data, Json, K
from streamer.cli.queries import Encoder, Reader
from streamer.errors import StreamerError


def search(
    words: Annotated[list[str], typer.Argument(help="Words, or their beginnings.")],
    k: K = 10,
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Find items by title, alias or id, or with no title by the words of their reviews."""
    from streamer.cli.output import print_json, print_table, say
    from streamer.engine import Engine

    with Engine(data, read_only=True) as engine:
        answer = engine.search(" ".join(words), k)
    if not answer["items"]:
        say("No item matches.")
    if as_json:
        print_json([answer])
    elif found := answer["items"]:
        rows = [
            [each["item"], each.get("title", ""), ", ".join(each.get("categories", ()))] for each in found
        ]
        print_table(["item", "title", "categories"], rows)


def item(item: str, data: Data = DEFAULT_DATA, as_json: Json = False) -> None:
    """Print an item's description, counts and stars."""
    from streamer.cli.output import print_fields, print_json
    from streamer.engine import Engine

    with Engine(data, read_only=True) as engine:
        record: Any = engine.item(item)
    if record is None:
        raise StreamerError(f"Nothing is stored of the item {item!r}.")
    print_json([record]) if as_json else print_fields(record)


def reviews(
    item: str,
    reader: Reader = None,
    k: K = 10,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    method: Annotated[ReviewMethod, typer.Option(help="How to rank.")] = "default",
    encoder: Encoder = "stream",
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Print an item's reviews, best for the reader first."""
    from streamer.cli.output import print_json, print_rows, say
    from streamer.engine import Engine

    with Engine(data, read_only=True, encoder=encoder) as engine:
        answer = engine.reviews(item, reader, k, method, offset)
    if not answer["total"]:
        say(f"No review of {item} is stored.")
    elif not as_json:
        say(f"{len(answer['reviews']):,} of {answer['total']:,} reviews.")
    if as_json:
        print_json([answer])
    elif answer["reviews"]:
        print_rows(answer["reviews"], ["score", "stars", "user", "id", "text"], as_json=False)
