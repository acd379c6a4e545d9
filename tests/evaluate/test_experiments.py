import json
from dataclasses import replace
from functools import partial

import pytest

from streamer.engine import Engine
from streamer.engine.writes.descriptions import describe
from streamer.evaluate import product
from streamer.evaluate.data import gather
from streamer.evaluate.experiments.confidence import candidates, under_confidence
from streamer.evaluate.experiments.ranking import evaluate_ranking, lister
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import LiveIndex, converter_for, deploy, remembered
from streamer.evaluate.report import render
from streamer.evaluate.running import EXPERIMENTS, run
from streamer.events import Checkin, Item, Post
from streamer.rank import model
from streamer.sample import Community
from streamer.text import Scorer

PLAN = Plan()


@pytest.fixture(autouse=True)
def without_doc2vec(monkeypatch):
    monkeypatch.setattr("streamer.evaluate.running.find_spec", lambda name: None)


def test_the_experiments_index_gives_the_lists_of_a_trained_engine():
    events = Community(users=60, items=60, seed=2).history(1_800, starred=0.6)
    data = gather([[events]])
    assert not data.repeats
    score = converter_for(data.posts, PLAN)
    live = LiveIndex(score, model.from_bytes(None))
    for start in range(0, len(data.posts), 100):
        live.add(data.posts[start : start + 100], data.interactions[start : start + 100])
    describe(live.index, data.items)
    indexes = deploy(data, PLAN), live
    with Engine() as engine:
        engine.add(events)
        assert engine.train().adopted
        for method in "default", "paper":
            for user in engine.users():
                served = [entry["item"] for entry in engine.recommend(user, method=method)["items"]]
                assert [lister(method)(index, user) for index in indexes] == [served, served]


def test_each_searched_table_scores_as_a_server_given_it_would(town):
    texts = [post.text for post in town.posts if post.text]
    under = partial(
        under_confidence, scorer=Scorer(), score=remembered(Scorer(), town.posts, PLAN), texts=texts
    )
    for table in candidates():
        assert (under(table) == Scorer(confidence=table).score(texts)).all()


def test_confidence_changes_the_lists_only_where_ratings_come_from_text(town):
    stars, text, _, replayed = (
        {row[0]: row[1:] for row in table.rows} for table in run("ranking", town, PLAN).tables
    )
    assert stars["plain, with ties"] == stars["paper, with ties"] != stars["paper, no ties"]
    assert text["plain, with ties"] != text["paper, with ties"]
    assert list(replayed)[-3:] == ["default, with ties", "most popular", "trending"]


def test_every_table_of_lists_is_asked_of_a_product_that_knows_the_items(town, monkeypatch):
    items, given = gather([[[Item(item="new", description="Clips on", categories=["gear"])]]]).items, []

    def deploy(data, plan):
        given.append(data.items)
        return product.deploy(data, plan)

    monkeypatch.setattr("streamer.evaluate.experiments.ranking.deploy", deploy)
    tables = evaluate_ranking(replace(town, items=items), Plan(max_users=20))
    assert len(items) == 2
    assert given == [items] * len(tables) == [items] * 4


def test_a_trained_converter_beats_vader_on_generated_reviews(town):
    errors = {name: error for name, error, *_ in run("features", town, PLAN).tables[0].rows}
    assert errors["auto"] < errors["vader"] < errors["always the mean"]


def test_a_density_on_an_edge_falls_in_the_range_that_starts_there():
    posts = [Post(user=f"u{n}", item="a", text="good " * 7 + "table " * 33) for n in range(20)]
    skipped, spread = run("features", gather([[posts]]), PLAN).tables
    assert "both text and stars" in skipped.note
    assert [row for row in spread.rows if row[1]] == [["17.5% to 20%", 20, 100]]


def test_undated_visits_allow_only_the_random_split_of_ranking():
    data = gather([[[Checkin(user=f"u{n % 40}", item=f"i{n % 23}") for n in range(400)]]])
    sections = {name: run(name, data, PLAN) for name in EXPERIMENTS}
    assert [name for name, section in sections.items() if not section.skipped] == ["ranking"]
    assert sections["ratings"].skipped == "It needs 50 ratings with stars, and the data has 0."
    assert [bool(table.rows) for table in sections["ranking"].tables] == [True, False, False]


ODD = {
    "nothing": [],
    "one post": [Post(user="ann", item="a", text="Good", stars=5)],
    "one author": [Post(user="ann", item=f"i{n}", text=f"Good {n}", stars=n % 5 + 1) for n in range(60)],
    "one item": [Post(user=f"u{n}", item="a", text=f"Good {n}", stars=n % 5 + 1) for n in range(80)],
    "one pair": [Post(user="ann", item="a", text=f"Good {n}", stars=5) for n in range(210)],
    "one time, one rating, no words": [
        Post(user=f"u{n % 30}", item=f"i{n % 11}", text="." * (n + 1), stars=5, time=1_700_000_000)
        for n in range(90)
    ],
}


@pytest.mark.parametrize("posts", ODD.values(), ids=ODD)
def test_odd_data_gives_finite_figures_or_a_sentence(posts):
    sections = [run(name, gather([[posts]]), PLAN) for name in EXPERIMENTS]
    for section in sections:
        assert section.tables or section.skipped.endswith(".")
        json.dumps([table.rows for table in section.tables], allow_nan=False)
    assert "nan" not in render({}, sections)
