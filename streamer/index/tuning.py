"""The constants of the default method: one set for all data. docs/methods.md has the formulas."""

TIE_WEIGHT = 0.5
"""For every method, unless a query gives its own."""

# The bounds on one request's work. Where a list is cut, its newest postings stay.
OWN_ITEMS = 40
RATERS_PER_ITEM = 300
RATERS_IN_ALL = 4000
NEIGHBORS = 200
FRIENDS = 100
FOLLOWERS = 60
SENDERS = 300
ITEMS_PER_NEIGHBOR = 60
BIAS_SAMPLE = 24
LEADERS = 32
CHART_SEEN = 3_000

# What an opinion is worth.
INDIFFERENT_STARS = 3.0
LIKE, DISLIKE = 0.8, 0.2  # for each star above it, and below
VISIT = 0.6
REVISITS = 0.5
BROWSING = 0.2
INTEREST_FLOOR = 0.55

# How alike two users are.
AUDIENCE_POWER = 0.3
SIZE_SHRINK = 2.0
SIZE_POWER = 0.15
SHARPENING = 0.25
USUAL_SIZE = 8

# Ties.
TIE_SCALE = 1.4
TIE_SIZE_SHRINK = 10.0
TIE_HALVING_ITEMS = 6.0
FEW_FRIENDS = 3.0
TIE_ALONE = 0.6
TIE_CHORUS = 14.0
TIE_LIFT = 8.0
TIE_FAME_SHRINK = 0.5

# Recency: the days in which a weight falls half way to its floor, and that floor.
OWN_DAYS, OWN_FLOOR = 50.0, 0.5
TOGETHER_DAYS, TOGETHER_FLOOR = 10.0, 0.6
VOICE_DAYS, VOICE_FLOOR = 10.0, 0.15
AWAY_DAYS = 15.0
TREND_AWAY_DAYS = 200.0
HEAT_DAYS = 14.0

# A wave is how many users it takes to date an item: one more for every `WAVE_FEEDBACKS` feedbacks that are stored.
LEAST_WAVE, MOST_WAVE, WAVE_FEEDBACKS = 3, 6, 250

# The blend.
SUPPORT_SHRINK = 0.6
TREND = 0.09
TREND_LIFT = 0.6
FAME = 0.07
USUAL_FAME = 0.3
DAMPING = 2.5
FEW_ITEMS = 3
DAMPING_ITEMS = 18.0

# Predicted stars.
RESIDUAL_SHRINK = 3.0
CROWDING = 0.4
PULL = 1.7
