"""Finds the items that a text names, and the words that are about each."""

from streamer.text.linking.clauses import words_about
from streamer.text.linking.linker import Linker, Mention
from streamer.text.linking.namesakes import Catalogue

__all__ = ["Catalogue", "Linker", "Mention", "words_about"]
