"""Texts as vectors, and the probability that an author wrote a text."""
