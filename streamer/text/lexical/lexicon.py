"""Opinion lexicons: reading a user's own, and building the scanner's table."""

import codecs
import re
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from vaderSentiment.vaderSentiment import BOOSTER_DICT, SentimentIntensityAnalyzer

from streamer.errors import StreamerError
from streamer.text.lexical.characters import encode
from streamer.text.lexical.scanner import fill
from streamer.text.lexical.stored import MAX_BYTES, deflate, inflate
from streamer.text.lexical.vocabulary import (
    ALTERNATIVE,
    BOOSTER,
    CONJUNCTION,
    CONTRAST,
    CUE,
    DAMPENER,
    EMOTICON,
    pack,
)

_VERSION = b"\x01"
_MAX_INFLATED = 8_000_000
_FILES = ("positive-words.txt", "negative-words.txt")
# VADER also lists such emoticons as "(8" and "d:", which in a review are nearly always something else.
_EMOTICON = re.compile(r"</?3|[^\w\s][^\d\s]+", re.ASCII)

# What VADER's data lacks. The valences are model-labelled, from -4 to 4.
_AUXILIARIES = (
    "ai are ca could dare did do does had has have is might must need ought sha should was were wo would"
)
_NEGATIONS = "never no not nothing nowhere noone none nobody neither nor without cannot hardly"

CUES = [*_NEGATIONS.split(), *(verb + ending for verb in _AUXILIARIES.split() for ending in ("n't", "nt"))]

_LINKS = {"but": CONTRAST, "or": ALTERNATIVE} | dict.fromkeys(("and", "because", "plus"), CONJUNCTION)

_EMOJI = {
    3.0: "❤♥😍🥰🤩💕💖💗💓💞💘💙💚💛💜🧡🤍💯",
    2.2: "👍👌👏🙌🔥🎉🥳😋🤤😀😃😄😁😊☺😘😻🏆🌟",
    1.5: "🙂😎😆😂🤣😉⭐✨💪✅🙏",
    0.0: "😐😶🤔🤷😅💀",
    -1.5: "😕🙁☹😒🙄😑😬🤦😔😟😓🥱❌🚫",
    -2.2: "👎😞😢😭😩😫😖😣😤💔💩😠",
    -3.0: "😡🤬🤮🤢🖕👿",
}
EMOJI_VALENCES = {emoji: valence for valence, group in _EMOJI.items() for emoji in group}
"""Common emoji. Any other takes the valence of the words in its name, which would make "fire" negative."""


def read_lexicon(directory: Path) -> bytes:
    """The stored form of a lexicon in Hu and Liu's two files. A word in both lists is in neither."""
    positive, negative = (_read_words(directory / name) for name in _FILES)
    if positive == negative:
        raise StreamerError(f"The two lexicon files in {directory} list the same words.")
    content = "\0".join("\n".join(sorted(words)) for words in (positive - negative, negative - positive))
    stored = deflate(content.encode(), _VERSION)
    if len(stored) >= MAX_BYTES or len(content.encode()) > _MAX_INFLATED:
        raise StreamerError(
            f"The lexicon in {directory} is too large: it must be under {_MAX_INFLATED // 10**6} MB, "
            f"and under {MAX_BYTES // 1000} KB when compressed."
        )
    return stored


def _read_words(path: Path) -> set[str]:
    try:
        text = _decode(path.read_bytes())
    except OSError as error:
        raise StreamerError(
            f"Cannot read {path}: {error.strerror}. A lexicon is a folder with {' and '.join(_FILES)}."
        ) from None
    except UnicodeDecodeError as error:
        raise StreamerError(f"{path} is not valid {error.encoding}. Save it as UTF-8.") from None
    if "\0" in text:
        raise StreamerError(f"{path} is not text in Latin-1, UTF-8 or marked UTF-16. Save it as UTF-8.")
    lines = (line.strip().lower() for line in re.split(r"[\r\n]", text))
    words = {line for line in lines if line and not line.startswith(";")}
    if not words:
        raise StreamerError(f"{path} lists no words.")
    if crowded := [word for word in words if "\t" in word or "," in word]:
        raise StreamerError(f"{path} must have one word on each line, but has {min(crowded)[:60]!r}.")
    return words


def _decode(content: bytes) -> str:
    """The published files are Latin-1, whose accents are never valid UTF-8 in practice."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.removeprefix(codecs.BOM_UTF8).decode("latin-1")


def _polarities(stored: bytes) -> dict[str, int]:
    """Inside its envelope a lexicon is UTF-8: positive words on lines, a NUL, then negative words."""
    try:
        positive, negative = inflate(stored, _VERSION, _MAX_INFLATED, "lexicon").decode().split("\0")
    except ValueError:
        raise StreamerError("The stored lexicon is damaged: it does not hold two lists of words.") from None
    return dict.fromkeys(positive.split("\n"), 1) | dict.fromkeys(negative.split("\n"), -1)


@cache
def analyzer() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


@cache
def valences() -> dict[str, float]:
    """VADER's valence for each word and emoticon, and one for each emoji."""
    listed = analyzer().lexicon
    words = {word.lower(): listed.get(word.lower(), valence) for word, valence in listed.items()}
    named = {
        emoji: max(-4, min(4, sum(words.get(word, 0) for word in name.split())))
        for emoji, name in analyzer().emojis.items()
        if len(emoji) == 1
    }
    return words | named | EMOJI_VALENCES


def _roles() -> dict[str, int]:
    roles = {word: EMOTICON for word in valences() if _EMOTICON.fullmatch(word)}
    roles |= {word: BOOSTER if boost > 0 else DAMPENER for word, boost in BOOSTER_DICT.items()}
    return roles | _LINKS | dict.fromkeys(CUES, CUE)


@lru_cache(maxsize=4)
def word_table(lexicon: bytes | None) -> np.ndarray:
    """The scanner's table. Polarities come from the lexicon, or else are the signs of the valences."""
    polarities = valences() if lexicon is None else _polarities(lexicon)
    entries = [(word, pack(valence=valence)) for word, valence in valences().items()]
    entries += [(word, pack(polarity=polarity)) for word, polarity in polarities.items()]
    entries += [(word, pack(role=role)) for word, role in _roles().items()]
    words, meanings = zip(*entries, strict=True)
    table = np.zeros(2 << len(set(words)).bit_length(), np.int64)
    fill(table, encode(words), np.array(meanings, np.int64))
    return table
