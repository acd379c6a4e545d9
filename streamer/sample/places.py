"""Generated places to eat: their names, and what they say of themselves."""

import random
from typing import Any

from streamer.sample.phrases import DISHES

_NAMES = [
    *("Blue Kettle", "Copper Pot", "Old Harbour", "Little Fox", "Red Lantern", "Millstone", "Two Magpies"),
    *("Night Owl", "Juniper", "Green Door", "Tram Stop", "Salt & Ember", "Canal House", "Paper Moon"),
    *("Marguerite's", "Lucky Heron", "Brickworks", "Northside", "Fig Tree", "Señor Pepe's", "Bell Tower"),
]
_KINDS = {
    "pizza": ("Pizzeria", "Wood-fired pizza", "dinner"),
    "ramen": ("Ramen Bar", "Noodles and slow-cooked broth", "dinner"),
    "cafe": ("Café", "Coffee, cakes and light lunches", "breakfast"),
    "tacos": ("Taquería", "Tacos on corn tortillas", "lunch"),
    "bakery": ("Bakery", "Bread and pastry, baked at dawn", "breakfast"),
    "grill": ("Smokehouse", "Meat from the smoker and the grill", "dinner"),
}
_STREETS = ["Mill Street", "Station Road", "Market Square", "Weavers' Quay", "Orchard Lane", "Castle Hill"]
_FEATURES = {
    "terrace": "There is a terrace in summer.",
    "takeaway": "Everything can be taken away.",
    "family": "High chairs and small portions are on hand.",
    "late": "It is open until midnight.",
}


def describe(rng: random.Random, cuisine: str, number: int) -> dict[str, Any]:
    """The fields of an Item for a cuisine's place of this number. No two get the same title."""
    kind, offer, meal = _KINDS[cuisine]
    branch, at = divmod(number, len(_NAMES))
    name = _NAMES[(at + 4 * list(_KINDS).index(cuisine)) % len(_NAMES)]
    title = f"{name} {kind}" + f" No. {branch + 1}" * bool(branch)
    feature, (first, second) = rng.choice(list(_FEATURES)), rng.sample(DISHES[cuisine], 2)
    return {
        "title": title,
        "description": f"{offer}, on {rng.choice(_STREETS)} since {rng.randint(1987, 2024)}. "
        f"Known for {first} and {second}. {_FEATURES[feature]} (A generated place.)",
        "aliases": ["@" + "".join(filter(str.isalnum, title.lower()))],
        "categories": [cuisine, meal, feature],
        "lat": 52 + rng.uniform(0, 0.1),
        "lon": 5 + rng.uniform(0, 0.1),
    }
