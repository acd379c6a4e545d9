"""How much the default method reads for one request. Where a list is cut, its newest postings stay.

Raising any of these costs time and gained nothing on the public sets. A pair is a base, and what each item of the
history adds to it.
"""

HISTORY = 40
"""Ratings, visits and purchases. Browsing is read on top of that."""
RATERS_PER_ITEM = 300
RATERS_FOR_NEIGHBORS = 500, 80
NEIGHBORS = 50, 4
FRIENDS = 100
ITEMS_PER_NEIGHBOR = 50

RATERS_FOR_STEPS = 120, 16
REACH = 5
"""How many items on either side of the shared one, in a rater's own history."""

ITEMS_FOR_CONTENT, BROWSED_FOR_CONTENT = 10, 5
TERMS = 12
ITEMS_PER_TERM = 50

BROWSED = 60
TRENDING = 32
POPULAR = 10

SHORTLIST = 80
"""Besides what is browsed, trending or popular."""
SEEN = 2_000
"""How many of the user's newest items are kept off the shortlist. The filters catch older ones."""
