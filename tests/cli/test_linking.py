"""`--link`."""

import json
from pathlib import Path

import pytest

from tests.support.basics import ROOT

CASES = ROOT / "tests/cases/faults"


@pytest.fixture
def run(run):
    run("import", str(CASES / "social-catalogue.csv"), "--data", "state")
    return run


@pytest.fixture
def long(request):
    if not request.config.getoption("--long"):
        pytest.skip("runs with --long")


def rated(run, *items):
    return [run(f"item {item} --data state --json").rows[0]["ratings"] for item in items]


@pytest.mark.parametrize("network", ["mastodon", "bluesky", "x"])
def test_a_networks_posts_are_linked_by_name_handle_and_address(run, network):
    (summary,) = run("import --link --data state --json", str(CASES / f"social-{network}.jsonl")).rows
    assert summary["accepted"] == 3 and rated(run, "cafe", "diner", "bakery") == [1, 1, 1]


def test_an_import_needs_the_flag_and_counts_the_rows_that_name_nothing(run):
    Path("posts.csv").write_text("user,text\nann,Loved Quillmoss Cafe\nbob,Good morning\n")
    assert "--link" in run("import posts.csv --data state", status=1).err
    for _ in range(2):
        (summary,) = run("import posts.csv --link --data state --json").rows
        assert (summary["accepted"], summary["passed_over"]) == (1, 1)
    assert run("status --data state --json").rows[0]["posts"] == 1


def test_a_tables_row_follows_the_items_in_its_text(long, run):
    def change(op, text, at):
        row = {"id": 1, "user": "ann", "text": text, "created_at": "2024-03-01"}
        rows = {"before": row, "after": None} if op == "d" else {"before": None, "after": row}
        Path("rows.jsonl").write_text(
            json.dumps({"op": op, **rows, "source": {"table": "t"}, "ts_ms": 17 * 10**11 + at})
        )
        run("import rows.jsonl --link --kind post --data state")
        return rated(run, "cafe", "diner")

    assert change("c", "Loved Quillmoss Cafe", 1) == [1, 0]
    assert change("u", "Loved Fennelwick Diner", 2) == [0, 1]
    assert change("u", "__debezium_unavailable_value", 3) == [0, 1]
    assert change("u", "Hated Quillmoss Cafe and Fennelwick Diner", 4) == [1, 1]
    assert change("d", "Hated Quillmoss Cafe and Fennelwick Diner", 5) == [0, 0]


def test_mastodons_edit_and_delete_reach_every_link(long, run):
    def send(event, payload):
        Path("feed.jsonl").write_text(json.dumps({"stream": ["public"], "event": event, "payload": payload}))
        run("import feed.jsonl --link --kind post --data state")
        return [
            run(f"item {item} --data state --json").rows[0]["users"] for item in ("cafe", "diner", "bakery")
        ]

    status = json.loads((CASES / "social-mastodon.jsonl").read_text().splitlines()[0])
    edit = {"content": "Hated @fennelwick. Is @tarnbrook good?", "edited_at": "2024-03-02T10:00:00Z"}
    assert send("update", json.dumps(status)) == [1, 0, 0]
    assert send("status.update", json.dumps(status | edit)) == [0, 1, 1]
    assert send("delete", status["id"]) == [0, 0, 0]


def test_score_lists_each_texts_mentions(run):
    Path("texts.csv").write_text('text\n"Loved Quillmoss Cafe, but @fennelwick was awful"\nHello\n')
    both, none = run("score texts.csv --link --data state --json").rows
    assert [(each["item"], round(each["stars"])) for each in both["mentions"]] == [("cafe", 5), ("diner", 1)]
    assert none["mentions"] == []
    assert "cafe 4." in run("score texts.csv --link --data state").out
    assert "--link needs --data" in run("score texts.csv --link", status=1).err
