"""Finds the phrases of phrases.toml among a text's tokens.

The phrases are a trie in a hash table: a node's key is a hash of the words that lead to it.
"""

import numpy as np

from streamer.text.compiled import kernel
from streamer.text.tokens import COMPOUND, MARK, NOTHING, WORD
from streamer.text.vocabulary import CONJUNCTION, CONTRAST, NODE, PHRASE, add, look_up, mix, role_of

_ROOT = 1
_GAP = 2
_LONGEST_GAP = 6


@kernel
def _child(node: int, key: int) -> int:
    return mix(node) ^ key


@kernel
def add_phrase(trie: np.ndarray, tokens: np.ndarray, meaning: int) -> None:
    """A punctuation mark among the tokens stands for a gap."""
    node = _ROOT
    for token in tokens:
        node = _child(node, _GAP if token.kind == MARK else token.key)
        add(trie, node, NODE)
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
def join_phrases(tokens: np.ndarray, trie: np.ndarray) -> None:
    """Each phrase becomes its first token, with the phrase's key and meaning. Its other tokens become nothing."""
    for first, token in enumerate(tokens):
        if look_up(trie, _child(_ROOT, token.key)) == 0 or token.kind != WORD:
            continue
        node, gap_start, gap_stop, stop = _longest(tokens, first, trie)
        if stop:
            token.key, token.meaning = node, look_up(trie, node)
            for at in range(first + 1, stop):
                if not gap_start <= at < gap_stop:
                    tokens[at].kind = NOTHING
            if first and tokens[first - 1].kind == COMPOUND and stop > first + 1:
                tokens[first - 1].kind = NOTHING
