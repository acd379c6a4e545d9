"""Feedback is all that one user did with one item. An opinion is the short form of it that a posting holds."""

import numpy as np

from streamer.index.compiling import Row, int64, leaf
from streamer.units import SCALE, SECOND, TERM_BITS, UNDATED

FEEDBACK = np.dtype(
    [
        ("stars", "u2"),  # ten-thousandths; 0 without a rating
        ("confidence", "u2"),  # likewise
        ("grade", "u1"),
        ("actions", "u1"),  # the flags below
        ("visits", "u2"),  # and purchases, since the last return
        ("helpful", "i4"),  # -1 if the user has no text on the item
        ("time", "i8"),  # of the post that counts
        ("last", "i8"),  # of the newest verdict or visit, or without one of the newest event
        ("browses", "u2"),  # views, clicks, saves and carts, since the last return
        ("keywords", "i8"),  # KEYWORDS terms of the user's text
        ("length", "u2"),  # of their longest text, so that reviews can be ordered before they are read
    ]
)

ABSENT = 0
VISIT = 1
"""Check-ins only, with no rating."""
NEUTRAL = 2
"""Unread text: 3 stars for `paper` and `plain`, and no opinion for `default`."""
TEXT = 3
STARS = 4

UNREAD_STARS = 3 * SCALE

KEYWORDS = 3

VIEWED, CLICKED, SAVED, CARTED, PURCHASED = 1, 2, 4, 8, 16
"""Since the last return."""
BROWSED = VIEWED | CLICKED | SAVED | CARTED
RETURNED = 32
"""At any time."""
REJECTED = 64
"""The user's newest event on the item is a dismissal, or they returned it and have only browsed it since."""
DISMISSED = 128
"""It is a dismissal."""

# An opinion is 32 bits: two flags, the confidence (14), and a verdict's stars or else the visits (11) and actions (5).
_VERDICT, _REJECTED = 1 << 31, 1 << 30

# A stamp is 63 bits: whole seconds since before the year 1, or 0 if undated, then the salt of an id.
SALT_BITS = 24
_ORIGIN = -(2**36)


@leaf
def is_seen(feedback: Row) -> bool:
    return feedback.grade > VISIT or feedback.visits > 0 or feedback.actions & RETURNED != 0


@leaf
def is_only_rejected(feedback: Row) -> bool:
    """Whether it says nothing but that the user does not want the item."""
    return feedback.grade == VISIT and feedback.actions & REJECTED != 0


@leaf
def is_only_browsed(feedback: Row) -> bool:
    return feedback.grade == VISIT and feedback.visits == 0 and feedback.actions & REJECTED == 0


@leaf
def keyword(keywords: int, number: int) -> int:
    return keywords >> TERM_BITS * number & (1 << TERM_BITS) - 1


@leaf
def opinion_of(feedback: Row) -> int:
    opinion = min(int64(feedback.confidence), SCALE) << 16 | (_REJECTED if feedback.actions & REJECTED else 0)
    if feedback.grade >= TEXT:
        return opinion | _VERDICT | int64(feedback.stars)
    if feedback.actions & REJECTED:
        return opinion
    return opinion | min(int64(feedback.visits), 0x7FF) << 5 | int64(feedback.actions) & (BROWSED | PURCHASED)


@leaf
def is_rating(opinion: int) -> bool:
    return confidence_of(opinion) > 0


@leaf
def is_verdict(opinion: int) -> bool:
    """Whether it has stars that the user gave, or that the converter read."""
    return opinion & _VERDICT != 0


@leaf
def is_rejected(opinion: int) -> bool:
    return opinion & _REJECTED != 0


@leaf
def stars_of(opinion: int) -> float:
    return (opinion & 0xFFFF if is_verdict(opinion) else UNREAD_STARS) * (1 / SCALE)


@leaf
def confidence_of(opinion: int) -> float:
    return (opinion >> 16 & 0x3FFF) * (1 / SCALE)


@leaf
def visits_of(opinion: int) -> int:
    """For an opinion that is no verdict."""
    return opinion >> 5 & 0x7FF


@leaf
def is_browsed(opinion: int) -> bool:
    """Likewise."""
    return opinion & BROWSED != 0


@leaf
def is_silent(opinion: int) -> bool:
    """Whether it is unread text and no more."""
    return not (is_verdict(opinion) or visits_of(opinion) or is_browsed(opinion))


@leaf
def stamp_of(time: int, salt: int) -> int:
    """The sort key of a posting. The salt makes the newest of many equal times a fair sample of them."""
    seconds = 0 if time == UNDATED else min(max(time // SECOND - _ORIGIN, 1), 2**39 - 1)
    return seconds << SALT_BITS | salt


@leaf
def is_dated(stamp: int) -> bool:
    return stamp >> SALT_BITS != 0


@leaf
def short_day(day: float) -> float:
    """A day as counted from about 2020, which 32 bits hold to the minute."""
    return day - 813_600


@leaf
def day_of(stamp: int) -> float:
    """Days since an origin. An undated stamp lies two thousand years before today."""
    return (stamp >> SALT_BITS) * (1 / 86_400)
