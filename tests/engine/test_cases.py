"""The worked cases, from the record to the answer."""

import json

import pytest

from streamer import Interaction, Post
from streamer.ingest import Layout, parse_json
from tests.support.basics import cases


@pytest.fixture
def six_users(engine):
    engine.add(Post(**row) for row in cases("paper-cf/posts.jsonl"))
    engine.add(Interaction(**row) for row in cases("paper-cf/interactions.jsonl"))
    return engine


def test_the_four_variants_of_the_paper_predict_as_worked_out(six_users):
    for case in cases("paper-cf/predictions.jsonl"):
        for variant in ("paper", "paper_no_ties", "plain", "plain_no_ties"):
            weight = 0 if variant.endswith("no_ties") else None
            (found,) = six_users.predict([(case["user"], case["item"])], variant[:5], weight)
            assert found["stars"] == pytest.approx(case[variant], abs=1e-5), (case, variant)


def test_means_similarities_and_ties_are_as_worked_out(six_users):
    for case in cases("paper-cf/users.jsonl"):
        assert six_users.profile(case["user"])["mean"] == pytest.approx(case["mean"], abs=1e-5)
        weights = {user: alike + 0.5 * case["tie"].get(user, 0) for user, alike in case["similarity"].items()}
        found = six_users.neighbors(case["user"], "paper")["neighbors"]
        assert {each["user"] for each in found} == {user for user, weight in weights.items() if weight > 0}
        for each in found:
            assert each["similarity"] == pytest.approx(case["similarity"][each["user"]], abs=1e-5)
            assert each["tie"] == pytest.approx(case["tie"].get(each["user"], 0))


ACCEPTED = [case for case in cases("records.jsonl") if case["expect"].startswith("accept")]


@pytest.mark.parametrize("case", ACCEPTED, ids=[case["expect"] for case in ACCEPTED])
def test_an_accepted_record_becomes_its_users_one_rating(engine, case):
    sent = json.loads(case["record"])
    engine.add([Layout(Post).read(parse_json(case["record"]))])
    profile = engine.profile(str(sent["user"]))
    (rating,) = profile["ratings"]
    assert engine.users() == [str(sent["user"])]
    assert rating["item"] == sent["item"]
    if stars := sent.get("stars") or sent.get("rating"):
        assert profile["mean"] == float(stars)
    else:
        assert (rating["source"], rating["stars"] > 3) == ("text", True)


def test_stars_as_a_string_or_a_number_derive_one_id(engine):
    engine.add(Post(user="u1", item="a", stars=stars) for stars in ("4.0", 4, 4.0))
    assert engine.status()["posts"] == 1
