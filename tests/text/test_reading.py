"""What the converter makes of valence shifters and of other languages, with the starting weights and trained."""

import pytest

from streamer.sample import Community
from streamer.text import Scorer, train
from streamer.text.lexical.model import starting_model
from tests.text.samples import CASES

PRAISE = [
    "couldn't be happier",
    "Could not be happier with this pillow",
    "I have never slept better",
    "I can't recommend it enough",
    "cant recommend this place highly enough",
    "I have nothing but great things to say",
    "The cheesecake is to die for",
    "not only good, it is cheap",
    "without a doubt the best",
    "It never stopped working",
    "None of the dishes were bland",
    "There wasn't one dish we didn't love",
    "I wish I had bought it sooner",
]
COMPLAINTS = [
    "I hate it",
    "never again",
    "It stopped working",
    "couldn't be more disappointed",
    "It would be great if it worked",
    "It never got better",
    "The crew were anything but friendly",
    "I don't think I will buy it again",
    "cockroach in the soup",
]
FOREIGN = [
    "Die Pizza war fantastisch",
    "Das Bad war super",
    "Le pain était délicieux",
    "Het hotel was geweldig",
    "No hay nada mejor",
    "Det var en bra film",
    "最悪でした。二度と行きません",
    "Ужасное обслуживание",
]


@pytest.fixture(scope="module", params=["untrained", "trained"])
def scorer(request):
    if request.param == "untrained":
        return Scorer()
    posts = [post for post in Community().history(3000) if getattr(post, "stars", None) and post.text]
    result = train(*zip(*((post.text, post.stars, post.user) for post in posts), strict=True))
    assert result.adopted
    return Scorer(model=result.model)


@pytest.mark.parametrize("text", PRAISE)
def test_praise_in_shifting_words_is_above_three(scorer, text):
    assert scorer.describe([text])[0]["stars"] > 3.3


@pytest.mark.parametrize("text", COMPLAINTS)
def test_a_complaint_in_shifting_words_is_below_three(scorer, text):
    assert scorer.describe([text])[0]["stars"] < 2.7


@pytest.mark.parametrize("text", FOREIGN)
def test_a_language_that_it_does_not_know_is_unread(scorer, text):
    [score] = scorer.describe([text])
    assert (score["read"], score["stars"], score["confidence"]) == (False, 3, 0.2)


def test_most_model_labelled_shifters_are_on_the_right_side(scorer):
    stars, texts = zip(
        *(line.split("\t") for line in (CASES / "shifters.tsv").read_text().splitlines()), strict=True
    )
    right = [
        (score["stars"] - 3) * (int(given) - 3) > 0
        for given, score in zip(stars, scorer.describe(texts), strict=True)
    ]
    assert sum(right) / len(right) > 0.85


def test_a_phrase_changes_the_stars_and_not_the_papers_features():
    [score] = Scorer().describe(["to die for"])
    assert score["stars"] > 4
    assert Scorer().terms("to die for") == [{"term": "die", "polarity": -1, "negated": False}]


def test_a_phrase_does_not_reach_into_the_next_clause():
    joined, apart = Scorer().describe(
        ["I could not find anything better", "I could not find it. Others are better"]
    )
    assert joined["stars"] > 4 > apart["stars"]


def test_the_starting_weights_are_under_a_megabyte():
    assert len(starting_model()) < 1_000_000
