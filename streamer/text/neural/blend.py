"""A transformer's probabilities and the untrained fast converter's stars, joined into one verdict.

The constants were chosen on the half of each public set that benchmarks/neural.py does not report.
"""

from functools import cache

import numpy as np

from streamer.text.confidence import PAPER_TABLE
from streamer.text.converter import Verdict
from streamer.text.lexical.characters import encode
from streamer.text.lexical.lexicon import word_table
from streamer.text.lexical.phrase_list import phrase_tables
from streamer.text.lexical.scanner import READ, STARS, WORDS, model_inputs, tokens_of
from streamer.text.lexical.tokens import SYMBOL
from streamer.text.scorer import Scorer
from streamer.units import SCALE

_FAST_SHARE, _FAST_SHARE_ON_EMOJI_AND_IDIOMS = 0.4, 0.75
_SHORT_WORDS = 15
_PHRASES = 4
"""Where the summary of `model_inputs` has the valence of set phrases."""
_STRETCH = 1.1
"""A mean of probabilities never reaches 1 or 5 stars."""
_SURE_DISTANCE = 1.8
_UNSURE_SPREAD = 1.1
_FAINT, _FAINT_WITH_NO_TERM = 0.5, 0.9

_fast = cache(Scorer)


def _rests_on_emoji_or_idiom(text: str, words: int) -> bool:
    tokens = tokens_of(encode([text]), word_table(None))
    if np.any((tokens["kind"] == SYMBOL) & (tokens["polarity"] != 0)):
        return True
    return words <= _SHORT_WORDS and model_inputs(tokens, *phrase_tables())[2][_PHRASES] != 0


def blend(text: str, probabilities: np.ndarray, stars: np.ndarray) -> Verdict:
    """`stars` are those of the labels. A text that gives neither converter anything to go on stays unread."""
    lean = float(probabilities @ stars) - 3
    (fast,) = _fast().score([text]).tolist()
    if fast[READ]:
        share = (
            _FAST_SHARE_ON_EMOJI_AND_IDIOMS if _rests_on_emoji_or_idiom(text, fast[WORDS]) else _FAST_SHARE
        )
        lean += share * (fast[STARS] / SCALE - 3 - lean)
    elif probabilities @ (stars - 3 - lean) ** 2 > _UNSURE_SPREAD**2 and abs(lean) < (
        _FAINT_WITH_NO_TERM if _fast().knows_language([text])[0] else _FAINT
    ):
        return Verdict(0, 0)
    confidence = np.clip((lean / _SURE_DISTANCE) ** 2 * SCALE, PAPER_TABLE.lowest, SCALE)
    return Verdict(round(np.clip(3 + _STRETCH * lean, 1, 5) * SCALE), round(confidence))
