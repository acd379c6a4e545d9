"""Whatever any released format stored opens whole."""

import json
import tarfile
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import fields

from streamer import Deletion, Engine, StreamerError
from streamer.engine.writes.stamps import FileStamps
from streamer.store.codec import FORMAT, decode, encode, log_key, unpack
from streamer.store.dump import read_dump
from streamer.store.facts import FACT_TYPES, RECEIPT, ItemFact, Reading, Score
from tests.store.formats.make import DATED, MODEL, SINCE_FORMAT_2, UNDATED
from tests.support.answers import facts
from tests.support.facts import facts_for


@pytest.fixture(params=range(1, FORMAT + 1))
def sample(request, tmp_path):
    with tarfile.open(Path(__file__).parent / f"formats/{request.param}/generated.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def logged(sample):
    return [map(bytes.fromhex, line.split()) for line in (sample / "facts.hex").read_text().splitlines()]


def starts_with(new, old):
    """A later format may only add fields at the end of a fact, or of a list in it."""
    if type(old) is not list:
        return new == old
    return type(new) is list and len(new) >= len(old) and all(map(starts_with, new, old))


def given(profile):
    """What does not depend on the converter."""
    ratings = [rating if rating["source"] == "stars" else rating["item"] for rating in profile["ratings"]]
    return profile["user"], profile["count"], profile["visited"], sorted(ratings, key=str)


def assert_whole(engine, sample):
    """Weights that were fitted again add to the scorer's facts, and change which version is in use."""
    engine._state.finish_rescoring()
    dumped = [json.loads(line) for line in (sample / "dump.jsonl").read_text().splitlines()[1:-1]]
    held = facts(engine._state.store)
    for row in dumped:
        del row["arrived"]
        if row["table"] == "posts":
            row.setdefault("action", "visit")
    refitted = (
        {"version", "weights/2", "examples_at_last_training"}
        if engine.status()["scorer"]["version"] == 2
        else ()
    )
    assert [row for row in held if row.get("name") not in refitted] == [
        row for row in dumped if row.get("name") not in refitted
    ]
    profiles = json.loads((sample / "profiles.json").read_text())
    assert [given(engine.profile(user)) for user in engine.users()] == list(map(given, profiles))


def test_its_state_folder_opens_and_its_events_sent_again_add_nothing(sample):
    with Engine(sample / "state") as engine:
        assert_whole(engine, sample)
        counts = +engine._state.store.counts
        engine.add(DATED)
        engine._state.apply(facts_for(engine._state, UNDATED, FileStamps()(UNDATED)))
        assert +engine._state.store.counts == counts


def test_its_log_replays_and_each_fact_keeps_its_key(sample):
    records = [(key, decode(value)) for key, value in logged(sample)]
    for (_, fact), (_, value) in zip(records, logged(sample), strict=True):
        assert starts_with(unpack(encode(fact)[1:]), unpack(value[1:])), fact
    assert all(key == log_key(fact) for key, fact in records)  # or a tombstone would miss its record
    with Engine() as engine:
        engine._state.apply(fact for _, fact in records)
        assert_whole(engine, sample)


def test_its_dump_restores(sample):
    with Engine() as engine:
        engine._state.apply(read_dump((sample / "dump.jsonl").read_bytes().splitlines()))
        assert_whole(engine, sample)


@pytest.mark.parametrize("sample", [1], indirect=True)
def test_weights_of_the_first_release_are_set_aside_and_then_fitted_again(sample):
    with Engine(sample / "state", read_only=True) as engine:
        assert engine.score(["I hate it"])[0]["stars"] < 2.5
        assert "streamer train" in engine.status()["scorer"]["advice"]
    with Engine(sample / "state") as engine:
        scorer = engine.status()["scorer"]
        assert (scorer["version"], scorer["advice"]) == (2, None)
        assert engine.score(["I hate it"])[0]["stars"] < 2.5
        with pytest.raises(StreamerError, match="earlier release"):
            engine.configure(version=1)


@pytest.mark.parametrize("sample", [FORMAT], indirect=True)
def test_the_newest_sample_uses_every_field_of_every_fact(sample):
    with Engine(sample / "state", read_only=True) as engine:
        held = {table: list(engine._state.store.facts(table)) for table in FACT_TYPES}
    unused = {
        f"{table}.{field.name}"
        for table, kind in FACT_TYPES.items()
        for field in fields(kind)
        if all(getattr(fact, field.name) in (field.default, 0, "") for fact in held[table])
    }
    assert unused == {f"{table}.order" for table in ("scorers", "items", "interactions", "votes")}
    for name, kind in (("score", Score), ("reading", Reading)):
        values = [value for post in held["posts"] if (value := getattr(post, name))]
        assert [field for field in kind._fields if not any(getattr(each, field) for each in values)] == []
    assert {fact.field for fact in held["items"]} == set(get_args(ItemFact.__annotations__["field"]))
    assert {fact.row[0] for fact in held["deletions"] if fact.row} == {"posts", RECEIPT}


@pytest.mark.parametrize("sample", range(2, FORMAT + 1), indirect=True)
def test_what_format_2_added_keeps_its_meaning(sample):
    with Engine(sample / "state") as engine:
        store, status = engine._state.store, engine.status()
        assert (status["scorer"]["neural"]["model"], status["scorer"]["neural"]["budget"]) == (MODEL, 0.5)
        assert [(each["version"], each["ndcg"]) for each in status["ranker"]["versions"]] == [(1, 0.5)]
        described = SINCE_FORMAT_2[1].model_dump(include={"description", "url", "image", "aliases"})
        assert {name: engine.item("inn")[name] for name in described} == described
        stars = {rating["item"]: round(rating["stars"]) for rating in engine.profile("raw")["ratings"]}
        assert stars["0042"] == 5 and stars["inn"] > stars["diner"]
        assert [(post.item, post.source) for post in store.posts_with_id("7")] == [("inn", "shop.reviews")]

        before = facts(store)
        engine.add(SINCE_FORMAT_2)
        assert facts(store) == before
        engine.add([Deletion(user="raw")])
        assert engine.status()["votes"] == status["votes"] - 1  # the one that names its author
