"""Finds the phrases of phrases.toml among a text's tokens.

The phrases are a trie in a hash table: a node's key is a hash of the words that lead to it. Most words
start no phrase, and a small bit set of the phrases' openings tells that sooner than the table can.
"""

from typing import NamedTuple

import numpy as np

from streamer.text.lexical.compiled import kernel, unsigned
from streamer.text.lexical.tokens import COMPOUND, MARK, NOTHING, WORD
from streamer.text.lexical.vocabulary import CONJUNCTION, CONTRAST, NODE, PHRASE, add, look_up, mix, role_of

_ROOT = 1
_GAP = 2
_LONGEST_GAP = 6
_OPENING_BITS = 18
OPENING_BYTES = 1 << _OPENING_BITS - 3


class Phrases(NamedTuple):
    """`openings` has a bit for each phrase's first two words, or for the first alone if no word must follow it."""

    trie: np.ndarray
    openings: np.ndarray


@kernel
def _child(node: int, key: int) -> int:
    return mix(node) ^ key


@kernel
def _bit(node: int) -> tuple[int, int]:
    place = mix(node) >> 64 - _OPENING_BITS
    return unsigned(place >> 3 & OPENING_BYTES - 1), 1 << (place & 7)


@kernel
def _opens(openings: np.ndarray, node: int) -> int:
    byte, bit = _bit(node)
    return openings[byte] & bit


@kernel
def add_phrase(phrases: Phrases, tokens: np.ndarray, meaning: int) -> None:
    """A punctuation mark among the tokens stands for a gap."""
    trie, node, opening = phrases.trie, _ROOT, _ROOT
    for place, token in enumerate(tokens):
        node = _child(node, _GAP if token.kind == MARK else token.key)
        add(trie, node, NODE)
        if place < 2 and token.kind != MARK:
            opening = node
    byte, bit = _bit(opening)
    phrases.openings[byte] |= bit
    if not look_up(trie, node) & PHRASE:
        add(trie, node, PHRASE | meaning)


@kernel
def _step(tokens: np.ndarray, at: int, node: int, trie: np.ndarray) -> tuple[int, int, int]:
    """Follow the word at `at`. Gives the next token's place, the node, and its meaning or 0."""
    at += at < len(tokens) and tokens[at].kind == COMPOUND
    if at >= len(tokens) or tokens[at].kind != WORD:
        return at, node, 0
    node = _child(node, tokens[at].key)
    return at + 1, node, look_up(trie, node)


@kernel
def _longest(tokens: np.ndarray, first: int, trie: np.ndarray) -> tuple[int, int, int, int]:
    """The phrase of most words at `first`: its node, the start and end of its gap, and its end, or 0."""
    best, most = (0, 0, 0, 0), 0
    at, node, meaning = _step(tokens, first, _ROOT, trie)
    while meaning:
        if meaning & PHRASE and at - first >= most:
            best, most = (node, at, at, at), at - first
        if look_up(trie, _child(node, _GAP)):
            for resume in range(at, min(at + _LONGEST_GAP + 1, len(tokens))):
                stop, tail, found = _step(tokens, resume, _child(node, _GAP), trie)
                while found:
                    if found & PHRASE and at - first + stop - resume > most:
                        best, most = (tail, at, resume, stop), at - first + stop - resume
                    stop, tail, found = _step(tokens, stop, tail, trie)
                token = tokens[resume]
                if token.kind >= MARK or role_of(token.meaning) in (CONTRAST, CONJUNCTION):
                    break
        at, node, meaning = _step(tokens, at, node, trie)
    return best


@kernel
def join_phrases(tokens: np.ndarray, phrases: Phrases) -> None:
    """Each phrase becomes its first token, with the phrase's key and meaning. Its other tokens become nothing."""
    trie, openings = phrases
    for first, token in enumerate(tokens):
        word, following = _child(_ROOT, token.key), tokens[unsigned(min(first + 1, len(tokens) - 1))]
        may_start = _opens(openings, word) | _opens(openings, _child(word, following.key))
        if not (may_start | (following.kind == COMPOUND)) or token.kind != WORD:
            continue
        node, gap_start, gap_stop, stop = _longest(tokens, first, trie)
        if stop:
            token.key, token.meaning = node, look_up(trie, node)
            for at in range(first + 1, stop):
                if not gap_start <= at < gap_stop:
                    tokens[at].kind = NOTHING
            if first and tokens[first - 1].kind == COMPOUND and stop > first + 1:
                tokens[first - 1].kind = NOTHING
