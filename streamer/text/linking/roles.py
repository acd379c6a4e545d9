"""What a word says about the name that it is in, or next to. The lists are English, and model-labelled."""

from pathlib import Path

import numpy as np

from streamer.text.lexical.compiled import kernel, unsigned
from streamer.text.linking.words import BASE, hash_of

KNOWN, COMMON, FUNCTION, CALENDAR, CUE_BEFORE, CUE_AFTER, ARTICLE, SEQUEL, COUNTED = (
    1 << bit for bit in range(9)
)
_SAME_AS = 9  # from this bit on, the number of the spelling that stands for the word

COMMON_WORDS = Path(__file__).with_name("common.weights")
"""The slots of the words that reviews mostly write in lower case, the commonest first: benchmarks/common_words.py."""
_COMMONEST = 3_000

_SLOT_BITS = 20
_LISTS = {
    ARTICLE: "the a an",
    FUNCTION: "the a an i im ive id ill me my you your he his him she her it its we us our they them their this that "
    "these those there here s and & or but so if as of to in on at by for from with about into out up down over off "
    "is are was were be been am do does did dont have has had can will would not no yes yeah ok okay oh what who "
    "why how when where which all any some one too very just then than now well hi hello hey thanks lol",
    CALENDAR: "monday tuesday wednesday thursday friday saturday sunday january february march april may june july "
    "august september october november december christmas easter thanksgiving",
    CUE_BEFORE: "saw seen see seeing watch watched watching rewatched read reading played playing tried try visited "
    "visit bought ordered called titled named recommend recommended suggest loved love liked enjoyed hated hate "
    "finished movie film book at",
    CUE_AFTER: "movie movies film films trailer series sequel book novel album was",
    SEQUEL: "2 3 4 5 6 7 8 9 ii iii iv",
    COUNTED: "times stars star out 5 10 days weeks months years hours minutes nights pm",
}
_SPELLINGS = {
    "and": "&",
    "vs": "versus",
    **{"2": "two ii", "3": "three iii", "4": "four iv", "5": "five", "6": "six vi", "7": "seven vii"},
    "8": "eight viii",
    "9": "nine ix",
    "10": "ten",
    "12": "twelve",
}


def slot_of(word: str) -> int:
    return hash_of(word) >> 64 - _SLOT_BITS


def role_table() -> tuple[np.ndarray, np.ndarray]:
    """Each slot's roles; and the hash and power of each spelling that stands for others."""
    roles = np.zeros(1 << _SLOT_BITS, np.uint16)
    known = np.fromfile(COMMON_WORDS, "<u4")
    roles[known], roles[known[:_COMMONEST]] = KNOWN, COMMON
    for role, words in _LISTS.items():
        roles[list(map(slot_of, words.split()))] |= role
    for number, others in enumerate(_SPELLINGS.values(), 1):
        roles[list(map(slot_of, others.split()))] |= number << _SAME_AS
    spellings = [(hash_of(usual), pow(BASE, len(usual), 2**64)) for usual in ("", *_SPELLINGS)]
    return roles, np.array(spellings, np.uint64)


@kernel
def assign_roles(words: np.ndarray, count: int, roles: np.ndarray, spellings: np.ndarray) -> None:
    """Also gives `II` and `two` the hash of `2`, and `&` that of `and`."""
    for at in range(count):
        word = words[at]
        word["role"] = roles[word["hash"] >> unsigned(64 - _SLOT_BITS)]
        number = word["role"] >> _SAME_AS
        if number:
            word["hash"], word["power"] = spellings[number, 0], spellings[number, 1]
