"""Generated review texts."""

import random

DISHES = {
    "pizza": ["the crust", "the margherita", "the calzone", "the marinara", "the tiramisu", "the burrata"],
    "ramen": ["the broth", "the gyoza", "the noodle bowl", "the miso ramen", "the chashu", "the karaage"],
    "cafe": [
        "the espresso",
        "the cheesecake",
        "the flat white",
        "the chai",
        "the toastie",
        "the carrot cake",
    ],
    "tacos": ["the salsa", "the al pastor", "the guacamole", "the fish taco", "the horchata", "the birria"],
    "bakery": [
        "the sourdough",
        "the croissant",
        "the cinnamon bun",
        "the rye",
        "the apple pie",
        "the focaccia",
    ],
    "grill": ["the brisket", "the burger", "the corn", "the pulled pork", "the slaw", "the flank steak"],
}
_ASPECTS = ["the service", "the room", "the welcome", "the menu", "the music"]
_VERDICTS = {
    1: ["was awful", "was dreadful", "was a disaster", "was terrible", "was the worst I have had this year"],
    2: ["was disappointing", "was not good", "was poor", "was boring", "was a letdown at that price"],
    3: ["was okay", "was about average", "was not bad", "was what you would expect", "was fine"],
    4: ["was good", "was nice", "was pleasant", "was enjoyable", "beats the place next door"],
    5: ["was excellent", "was wonderful", "was amazing", "was perfect", "is worth crossing town for"],
}
_OPENINGS = [
    "We came on a {day}, a little after noon.",
    "Stopped in with {company} after the market.",
    "I had walked past it many times before going in.",
    "Third visit since the spring.",
    "Took {company} here on {day}.",
    "Ordered at the counter on my way to the station.",
    "We ducked in out of the rain.",
]
_ASIDES = [
    "There are six tables and a counter by the window.",
    "They take cards, and close at ten.",
    "We waited about {minutes} minutes for a table.",
    "You can leave a bike in the yard.",
    "It fills up on a {day}.",
]
_ENDINGS = {
    1: ["Never again.", "Avoid.", "A waste of money.", "We left hungry and angry."],
    2: ["I doubt we will be back.", "Overpriced, sadly.", "I had hoped for more.", "Not worth the walk."],
    3: ["It will do if you are nearby.", "No strong feelings.", "I might try it again."],
    4: ["I would happily go back.", "Good value, too.", "A solid choice.", "Worth a visit."],
    5: ["Highly recommended!", "My new favourite.", "We loved it.", "Best in town, no contest."],
}
_DAYS = ["Monday", "Tuesday", "Thursday", "Friday", "Saturday", "Sunday"]
_COMPANY = ["my sister", "two colleagues", "the kids", "my parents", "a neighbour"]


def review(rng: random.Random, cuisine: str, stars: int) -> str:
    """One to four verdicts that scatter around `stars`, often among remarks that say nothing."""
    subjects = rng.sample(DISHES[cuisine] + _ASPECTS, rng.randint(1, 4))
    sentences: list[str] = []
    before = None
    for subject in subjects:
        level = min(5, max(1, round(rng.gauss(stars, 0.7))))
        clause = f"{subject} {rng.choice(_VERDICTS[level])}"
        if before and rng.random() < 0.5:
            joint = "and" if (level > 3, level < 3) == (before > 3, before < 3) else "but"
            sentences[-1], before = f"{sentences[-1][:-1]}, {joint} {clause}.", None
        else:
            sentences.append(f"T{clause[1:]}.")
            before = level
    opening, aside, ending = (
        [rng.choice(options)] if rng.random() < share else []
        for options, share in ((_OPENINGS, 0.6), (_ASIDES, 0.4), (_ENDINGS[stars], 0.5))
    )
    details = {"day": rng.choice(_DAYS), "company": rng.choice(_COMPANY), "minutes": 5 * rng.randint(1, 6)}
    return " ".join(opening + sentences + aside + ending).format(**details)


def raw_post(rng: random.Random, places: list[tuple[str, int]]) -> str:
    """A short post about one or two places, each given as a name and stars. Some only ask."""
    if rng.random() < 0.15:
        return f"Is {places[0][0]} any good?"
    joint = ", and " if len({stars >= 3 for _, stars in places}) == 1 else ", but "
    return joint.join(f"{name} {rng.choice(_VERDICTS[stars])}" for name, stars in places) + "."
