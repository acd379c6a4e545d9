"""Keeping the recommendations topic current."""
