"""The words of a text that are about each item that it names. The rules are for English."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

from streamer.text.linking.linker import Mention

_NAME = "\ufffc"
"""Stands for a name, or for a list of them, whose own words are no opinion: "Horrible Bosses"."""

_SENTENCE_END = re.compile(r"[.!?…。！？\n](?:(?<=[。！？\n])|(?<![A-Z]\.)(?<!\b[DM][rs]\.)(?=[\s\ufffc]))")
_CLAUSES = re.compile(
    r" (?:(?<=[,;] )|(?=(?i:but|and|however|whereas|while|although|though|yet|than|unlike|instead|compared"
    r"|[-–—]|(?:over|not|after|as) \ufffc)(?!\w)))"
)
_JOINS = r"(?i:at|in|on|of|by|to|for|from|with|near|via|an?|the|or|vs\.?)\b"
_NAME_FIRST = re.compile(rf"\W*(?:but )?\ufffc(?!.*\b{_JOINS} \ufffc)(?!.*\ufffc[ .!?,]*$)")
_NAME_LAST = re.compile(rf"(?!.*\ufffc {_JOINS})[^\w\ufffc]*\w.*\ufffc\W*$")
_COMPARED = re.compile(r"(?:than|unlike|instead of|compared (?:to|with)|\bas \w+ as) \ufffc", re.IGNORECASE)
_REPOST = re.compile(r"\bRT @\w")
_LISTED = re.compile(r"[\"”']?(?: ?\(\d{4}\))?[\s,/\"“”']*(?:(?:and|or|nor|&)\s+[\"“']?)?", re.IGNORECASE)
_VERB = re.compile(r"\W*(?:\(\d{4}\) )?(?:was|is|has|had|felt|sucks|sucked|not)(?:n['’]t)?\b", re.IGNORECASE)
_UNKNOWN = re.compile(
    r" but (?:(?:I )?(?:hated|loved|liked|disliked) )?((?:[A-Z]\w{1,30} ){0,5}[A-Z]\w{1,30})(?![\w'’])"
)
"""In "Loved X, but Y was awful", Y takes its words even if it is not in the catalogue."""
_ASKS = re.compile(
    r"[\W]*(?:(?:but|and|so|hey|hi)\W+)?(?:(?:have|did|do|would|can|could|are) (?:you|u|y'?all)\b"
    r"|(?:(?:has|did|does|can) )?any(?:one|body)\b|(?:should|shall) (?:i|we)\b|(?:what|how) about\b)"
    r"|\W*(?:is|are|was) \ufffc (?:any|worth|as|really|still|good)\b",
    re.IGNORECASE,
)
_WISHES = re.compile(
    r"\b(?:(?:want|wants|hope|hoping|planning|going|excited|like|love|need|wait) to|wanna|gonna|forward to)"
    r" (?:see|watch|try|visit|read|play|check|eat)(?:ing)?\b(?!.{0,80}\b(?:again|back)\b)"
    r"|\b(?:wait for|excited for|forward to|heard(?: that)?|hear|wonder(?:ing)? (?:if|whether)) \ufffc"
    r"|\bha(?:ve|s)(?:n['’]?t| not| never) (?:yet )?(?:seen|watched|tried|read|been to) \ufffc",
    re.IGNORECASE,
)
_MAY_ASK = re.compile(
    r"[?？]|[edon] (?:you|u|y'?all)\b|any[ob]|ll? (?:i|we) |d (?:i|we) |[tw] about|[se] \ufffc "
)
_MAY_WISH = frozenset(
    f"{verb}{ending}"
    for verb in ("see", "watch", "try", "visit", "read", "play", "check", "eat", "hear", "wonder", "wait")
    for ending in ("", "ing")
) | {"excited", "forward", "heard", "seen", "watched", "tried", "been"}
"""These two are quick, and hold for every text that the slow patterns match."""


def _with_unknown(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    unknown = [
        Mention(None, *name.span(1))
        for name in _UNKNOWN.finditer(text)
        if not name[1].isupper()
        and not any(each.start < name.end() and name.start(1) < each.stop for each in mentions)
    ]
    return sorted([*mentions, *unknown], key=lambda mention: mention.start)


def _masked(text: str, mentions: Sequence[Mention]) -> tuple[str, list[list[str]]]:
    """The text with a sign for each list of names, and the items of each list."""
    parts: list[str] = []
    lists: list[list[str]] = []
    end = 0
    for item, start, stop, is_guess in mentions:
        gap = text[end:start]
        # "Loved X and Y" is a list, and "Loved X and Y was awful" is not.
        if not lists or not _LISTED.fullmatch(gap) or (gap.strip() and _VERB.match(text, stop)):
            parts.append(gap.replace(_NAME, " "))
            lists.append([])
        lists[-1] += [item] if item and not is_guess else []
        end = stop
    return _NAME.join([*parts, text[end:].replace(_NAME, " ")]), lists


def _sentences(text: str) -> list[str]:
    cuts = [0, *[end.end() for end in _SENTENCE_END.finditer(text)], len(text)]
    return [sentence for start, stop in pairwise(cuts) if (sentence := text[start:stop].strip())]


def _clauses(sentence: str) -> list[str]:
    """Where no mark parts two names, the order of the words does: "X good Y bad", "Loved X hated Y"."""
    clauses = []
    for clause in _CLAUSES.split(sentence):
        if clause.count(_NAME) > 1 and _NAME_FIRST.match(clause):
            clauses += re.split(" (?=\ufffc)", clause)
        elif clause.count(_NAME) > 1 and _NAME_LAST.match(clause):
            clauses += re.split("(?<=\ufffc) ", clause)
        else:
            clauses.append(clause)
    return clauses


def _question_start(sentence: str, clauses: list[str]) -> int:
    """A question runs to the end of its sentence. In "Great, right?" it is only the last clause."""
    for at, clause in enumerate(clauses):
        if _ASKS.match(clause):
            return at
    if "?" not in sentence[-4:] and "？" not in sentence:
        return len(clauses)
    is_tag = (
        len(clauses) > 1 and clauses[-2].endswith(",") and " " not in clauses[-1] and _NAME not in clauses[-1]
    )
    return len(clauses) - 1 if is_tag else 0


def _is_compared(text: str) -> bool:
    """Whether its first name is only what something else is compared with: "Worse than X"."""
    end = text.find(_NAME) + 1
    return bool(_COMPARED.search(text, max(end - 30, 0), end))


def _wished(sentence: str, clauses: list[str]) -> range:
    """A wish, or hearsay, runs to the next "but"."""
    if not (wish := _WISHES.search(sentence)):
        return range(0)
    first = bisect_right(list(accumulate(len(clause) + 1 for clause in clauses)), wish.start())
    contrasts = (at for at in range(first + 1, len(clauses)) if clauses[at].lower().startswith("but "))
    return range(first, next(contrasts, len(clauses)))


def words_about(text: str, mentions: Sequence[Mention]) -> dict[str, str | None]:
    """For each item, the statements that are about it, with "it" for its name. A guess or a repost gets None.

    A clause with no name goes with the last name in its sentence, or else the next, or else the last before that.

    >>> words_about("Loved Up, but Cars was awful. Seen it?", [Mention("up", 6, 8), Mention("cars", 14, 18)])
    {'up': 'Loved it,', 'cars': 'but it was awful.'}
    """
    about: dict[str, str | None] = {mention.item: None for mention in mentions if mention.item}
    if "RT @" in text and (repost := _REPOST.search(text)):  # what follows is someone else's
        text, mentions = text[: repost.start()], [each for each in mentions if each.stop <= repost.start()]
    masked, lists = _masked(text, _with_unknown(text, mentions) if " but " in text else mentions)
    may_ask, may_wish = _MAY_ASK.search(lower := masked.lower()), not _MAY_WISH.isdisjoint(lower.split())
    if not any(lists):
        return about
    if len(lists) == 1 and not (may_ask or may_wish or _is_compared(masked)):  # as in most posts
        return about | dict.fromkeys(lists[0], masked.replace(_NAME, "it").strip())
    stated: dict[str, list[str]] = {item: [] for items in lists for item in items}
    passed = 0
    for sentence in _sentences(masked):
        clauses = _clauses(sentence)
        asked = _question_start(sentence, clauses)
        wished = _wished(sentence, clauses) if may_wish else ()
        if _is_compared(sentence):
            current = lists[passed - 1] if passed else []
        else:
            current = lists[passed] if _NAME in sentence or not passed else lists[passed - 1]
        for at, clause in enumerate(clauses):
            if names := clause.count(_NAME):
                current, passed = list(chain(*lists[passed : passed + names])), passed + names
            for item in dict.fromkeys(current) if at < asked and at not in wished else ():
                stated[item].append(clause)
            current = lists[passed - 1] if names else current
    return about | {item: " ".join(clauses).replace(_NAME, "it") for item, clauses in stated.items()}
