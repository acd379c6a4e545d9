"""Comparing names whatever their case and separators."""

import re

_SEPARATORS = re.compile(
    r"[\s_-]+|(?<=\w)[./](?=\w)"
    r"|(?<=^review)s(?=[./])"  # reviews.rating
    r"|:(token|float)(_seq)?$|\((utc|gmt)\)"  # RecBole's types, and a zone that is the default
)


def fold(name: str) -> str:
    """A name without what varies between exports.

    >>> fold("reviewerID") == fold(" Reviewer id") == fold("reviewer_id:token")
    True
    """
    return _SEPARATORS.sub("", name.lower())
