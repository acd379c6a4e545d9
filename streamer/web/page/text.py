"""Trying a text: its stars, and how far each word moved them."""

import re
from typing import Any, NamedTuple

from streamer.events.fields import MAX_TEXT_CHARS
from streamer.service import Service
from streamer.text import STARS, Scorer
from streamer.text.lexical.characters import unescape
from streamer.units import SCALE
from streamer.web.page.routing import PageQuery

MAX_CHARACTERS = 5_000
_WORD = re.compile(r"""([\u3040-\u30ff\u3400-\u9fff]|\w+(?:['’]\w+)*|[:;]-?[()]|[^\w\s.,;:'"()-]+)""")
"""A character of a script that has no spaces, a word, or marks that may carry feeling."""
_LEAST_EFFECT = 0.02
_LEAST_SHARE = 0.2


class TextQuery(PageQuery):
    text: str = ""


class Piece(NamedTuple):
    """`effect` is the text's stars, less what it would get without this piece. It is 0 if that is slight."""

    text: str
    effect: float


async def _measured(service: Service, scorer: Scorer, parts: list[str]) -> list[Piece]:
    """Every second part is left out in turn and the rest is scored, which works with any converter."""
    stars = int(scorer.score(["".join(parts)])[0, STARS])
    effects, measured = [0.0] * len(parts), range(1, len(parts), 2)
    async for batch in service.slices(len(measured)):
        rows = scorer.score(["".join(parts[:at] + parts[at + 1 :]) for at in measured[batch]])
        for at, without in zip(measured[batch], rows[:, STARS].tolist(), strict=True):
            effects[at] = (stars - without) / SCALE
    least = max(_LEAST_EFFECT, _LEAST_SHARE * max(map(abs, effects)))
    return [Piece(part, effect * (abs(effect) >= least)) for part, effect in zip(parts, effects, strict=True)]


def _phrases(pieces: list[Piece]) -> list[str]:
    """The text in parts, of which every second is a run of words that pull the same way.

    >>> _phrases([Piece(*each) for each in [("So ", 0), ("not", -2), (" ", 0), ("good", -1), (".", 0)]])
    ['So ', 'not good', '.']
    """
    parts, last = [""], 0.0
    for text, effect in pieces:
        if not effect:
            parts[-1] += text
        elif effect * last > 0 and not parts[-1].strip():
            parts[-2:] = ["".join(parts[-2:]) + text, ""]
        else:
            parts += [text, ""]
        last = effect or last
    return parts


async def text(service: Service, query: TextQuery) -> dict[str, Any]:
    scorer, whole = service.engine.scorers.current, unescape(query.text[:MAX_TEXT_CHARS])
    words = await _measured(service, scorer, _WORD.split(whole) if len(whole) <= MAX_CHARACTERS else [whole])
    pieces = await _measured(service, scorer, _phrases(words))
    return {
        "score": scorer.describe([whole])[0],
        "scorer": service.engine.status()["scorer"],
        "pieces": pieces,
        "strongest": sorted((each for each in pieces if each.effect), key=lambda each: -abs(each.effect))[:8],
        "longest_text": MAX_CHARACTERS,
        "longest_post": MAX_TEXT_CHARS,
    }
