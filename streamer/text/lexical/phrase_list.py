"""Reads phrases.toml into the trie that the scanner searches."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import chain, product
from string import Template
from typing import Any

import numpy as np

from streamer.text.lexical.characters import encode
from streamer.text.lexical.phrases import OPENING_BYTES, Phrases
from streamer.text.lexical.scanner import fill_phrases
from streamer.text.lexical.vocabulary import BOOSTER, CONCESSION, CONTRAST, CUE, IF_NEGATED, WISH, pack

_ROLES = {
    "": 0,
    "negation": CUE,
    "wish": WISH,
    "concession": CONCESSION,
    "contrast": CONTRAST,
    "booster": BOOSTER,
}


def spellings(pattern: str) -> list[str]:
    """Every phrase that a pattern stands for, with its apostrophes and without.

    >>> spellings("(can't|cannot) fault")
    ["can't fault", 'cannot fault', 'cant fault']
    """
    choices = [part.split("|") for part in re.split("[()]", pattern)]
    phrases = list(map("".join, product(*choices)))
    return phrases + [phrase.replace("'", "") for phrase in phrases if "'" in phrase]


def _meaning(group: dict[str, Any]) -> int:
    if "negated" in group:
        return pack(valence=group["negated"]) | IF_NEGATED
    return pack(valence=group.get("valence", 0), role=_ROLES[group.get("role", "")])


def listed_phrases() -> dict[str, int]:
    """Each phrase with its meaning. One that is listed twice has the first."""
    listed = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))
    meanings: dict[str, int] = {}
    for group in listed["group"]:
        patterns = re.findall("[^;\n]+", Template(group.get("phrases", "")).substitute(listed["classes"]))
        phrases = chain(group.get("words", "").split(), *map(spellings, patterns))
        meanings |= dict.fromkeys((phrase for phrase in phrases if phrase not in meanings), _meaning(group))
    return meanings


@cache
def phrase_tables() -> Phrases:
    meanings = listed_phrases()
    phrases = Phrases(np.zeros(4 << len(meanings).bit_length(), np.int64), np.zeros(OPENING_BYTES, np.uint8))
    fill_phrases(phrases, encode(list(meanings)), np.array(list(meanings.values()), np.int64))
    return phrases
