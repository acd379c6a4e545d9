"""The formula's constants: one set for all data."""

# The bounds on one request's work. Where a list is cut, its newest postings stay.
OWN_ITEMS = 40
RATERS_PER_ITEM = 300
RATERS_IN_ALL = 4000
NEIGHBORS = 200
FRIENDS = 100
ITEMS_PER_NEIGHBOR = 60
BIAS_SAMPLE = 24

# What an opinion says about taste.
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
TIE_CONSENSUS = 14.0
TIE_LIFT = 8.0
TIE_POPULARITY_SHRINK = 0.5

# Recency: the days in which a weight falls half way to its floor, and that floor.
OWN_DAYS, OWN_FLOOR = 50.0, 0.5
TOGETHER_DAYS, TOGETHER_FLOOR = 10.0, 0.6
OPINION_DAYS, OPINION_FLOOR = 10.0, 0.15
AWAY_DAYS = 15.0
TREND_AWAY_DAYS = 200.0

# The blend.
SUPPORT_SHRINK = 0.6
TREND = 0.09
TREND_LIFT = 0.6
POPULARITY = 0.07
USUAL_POPULARITY = 0.3
DAMPING = 2.5
FEW_ITEMS = 3
DAMPING_ITEMS = 18.0

# Predicted stars.
RESIDUAL_SHRINK = 3.0
SATURATION = 0.4
PULL = 1.7
