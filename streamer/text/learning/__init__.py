"""Fitting the compiled converter's model to posts that have text and stars."""
