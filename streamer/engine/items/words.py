"""Text as the words that search compares: in any script, without letter case or accents."""

import re
import unicodedata

_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]")
"""Accents, the vowel points of Hebrew and Arabic, and variation selectors."""
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]+"
)
"""Scripts in which spaces do not show where a word begins."""


class _Letters(dict[int, str]):
    """For `str.translate`: letters, marks and digits stay, and all else separates words."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        kept = char if unicodedata.category(char)[0] in "LMN" else " "
        if code <= 0xFFFF:  # which bounds the memory
            self[code] = kept
        return kept


_LETTERS = _Letters(zip(map(ord, "ıøłđæœ"), ("i", "o", "l", "d", "ae", "oe"), strict=True))


def _pairs(run: re.Match[str]) -> str:
    return f" {' '.join(run[0][at : at + 2] for at in range(len(run[0])))} "


def words(text: str) -> list[str]:
    """Where a script has no spaces, a word of two characters starts at each one.

    >>> words("Crème BRÛLÉE, Straße №7"), words("青いケトル")
    (['creme', 'brulee', 'strasse', 'no7'], ['青い', 'いケ', 'ケト', 'トル', 'ル'])
    """
    if text.isascii():
        return text.lower().translate(_LETTERS).split()
    text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text.replace("™", " ")).casefold())
    return _UNSPACED.sub(_pairs, unicodedata.normalize("NFC", text).translate(_LETTERS)).split()


def name_words(name: str) -> list[str]:
    """Also the words as they are typed without apostrophes and hyphens.

    >>> name_words("Joe's Wi-Fi")
    ['joe', 's', 'wi', 'fi', 'joes', 'wifi']
    """
    joined = name.replace("'", "").replace("’", "").replace("-", "")
    return words(name) if joined == name else words(name) + words(joined)
