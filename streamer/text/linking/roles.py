"""What a word says about the name that it is in, or next to. The lists are English, and model-labelled."""

from pathlib import Path

import numpy as np

from streamer.text.lexical.compiled import kernel, signed, unsigned
from streamer.text.linking.words import BASE, hash_of

KNOWN, COMMON, FUNCTION, CALENDAR, CUE_BEFORE, CUE_AFTER, ARTICLE, SEQUEL, COUNTED = (
    1 << bit for bit in range(9)
)
_SAME_AS = 9  # from this bit on, the number of the spelling that stands for the word

COMMON_WORDS = Path(__file__).with_name("common.weights")
"""The hashes of the words that reviews mostly write in lower case, the commonest first: benchmarks/common_words.py."""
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
    "vs": "v versus",
    "2": "two ii",
    "3": "three iii",
    "4": "four iv",
    "5": "five",
    "6": "six vi",
    "7": "seven vii",
    "8": "eight viii",
    "9": "nine ix",
    "10": "ten",
    "12": "twelve",
}


def short_hash(word: str) -> int:
    """Its high bits are the word's slot, and the rest tell it from other words that have that slot."""
    return hash_of(word) >> 32


def role_table() -> tuple[np.ndarray, np.ndarray]:
    """Each slot's word and roles; and the hash and power of each spelling that stands for others."""
    known = np.fromfile(COMMON_WORDS, "<u4").tolist()
    by_word = dict.fromkeys(reversed(known), KNOWN) | dict.fromkeys(known[:_COMMONEST], COMMON)
    same = {number << _SAME_AS: others for number, others in enumerate(_SPELLINGS.values(), 1)}
    for role, words in (_LISTS | same).items():
        for word in map(short_hash, words.split()):
            by_word[word] = by_word.pop(word, 0) | role  # last, so that it wins its slot
    roles = np.zeros((1 << _SLOT_BITS, 2), np.uint16)
    hashes = np.array(list(by_word))
    roles[hashes >> 32 - _SLOT_BITS] = np.column_stack([hashes & 0xFFFF, list(by_word.values())])
    spellings = [(hash_of(usual), pow(BASE, len(usual), 2**64)) for usual in ("", *_SPELLINGS)]
    return roles, np.array(spellings, np.uint64)


@kernel
def assign_roles(words: np.ndarray, count: int, roles: np.ndarray, spellings: np.ndarray) -> None:
    """Also gives `II` and `two` the hash of `2`, and `&` that of `and`."""
    for at in range(count):
        word = words[at]
        short = signed(word["hash"] >> unsigned(32))
        slot = short >> 32 - _SLOT_BITS
        word["role"] = roles[slot, 1] if roles[slot, 0] == short & 0xFFFF else 0
        number = word["role"] >> _SAME_AS
        if number:
            word["hash"], word["power"] = spellings[number, 0], spellings[number, 1]
