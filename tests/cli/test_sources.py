"""Importing files in other systems' formats, and by a configuration."""

import json
from pathlib import Path

import pytest

from tests.support.basics import ROOT

FAULTS = ROOT / "tests/cases/faults"
CONFIG = """
[[source]]
file = "shop.jsonl"
map = {user = "people[?role=='buyer'].id | [0]", stars = "marks.0"}
set = {item = "kettle"}
scale = [0, 10]
filter = "!spam"

[[source]]
file = "app.csv"
kind = "post"
filter = "status == 'approved'"

[[source]]
topic = "reviews"
"""


def ratings(run):
    return {(row["user"], row["item"]): row for row in run("export ratings -").rows}


@pytest.fixture
def config(run):
    Path("in").mkdir()
    Path("in/sources.toml").write_text(CONFIG)
    people = '"people": [{"role": "shop", "id": "s"}, {"role": "buyer", "id": "a"}]'
    Path("in/shop.jsonl").write_text(
        f'{{{people}, "marks": [5]}}\n{{{people}, "marks": [99], "spam": true}}\n'
    )
    Path("in/app.csv").write_text("user,item,stars,status\nb,kettle,5,approved\nc,kettle,1,new\n")
    return Path("in/sources.toml")


@pytest.mark.parametrize(("name", "stars"), [("envelope", 2), ("schema-payload", 2), ("flattened", 5)])
def test_a_file_of_changes_leaves_the_rows_that_its_table_has(run, name, stars):
    for _ in range(2):
        run("import", str(FAULTS / f"debezium-{name}.jsonl"))
        assert {pair: row["stars"] for pair, row in ratings(run).items()} == {("a", "kettle"): stars}


def test_the_placeholder_for_an_unchanged_text_keeps_the_text(run):
    run("import", str(FAULTS / "unchanged-text-placeholder.jsonl"))
    assert ratings(run)["a", "kettle"]["stars"] < 2


def test_days_are_refused_until_the_format_is_given_and_microseconds_are_read(run):
    days, micros = (str(FAULTS / f"debezium-{name}.jsonl") for name in ("date-days", "microseconds"))
    assert "--format debezium" in run("import --dry-run", days, status=3).err
    for arguments in ([days, "--format", "debezium"], [micros]):
        (summary,) = run("import --dry-run --json", *arguments).rows
        assert summary["first_rows"][0]["time"].startswith("2024-03-01")


def test_a_social_file_gives_posts_and_interactions(run):
    (summary,) = run("import --set item=cafe --dry-run --json", str(FAULTS / "social-mastodon.jsonl")).rows
    assert (summary["accepted"], summary["also"]) == (3, {"interaction": 1})


def test_each_file_of_a_configuration_is_read_its_own_way(run, config):
    summaries = run(f"import --config {config} --json").rows
    assert [(each["accepted"], each["passed_over"]) for each in summaries] == [(1, 1), (1, 1)]
    assert {user: row["stars"] for (user, _), row in ratings(run).items()} == {"a": 3, "b": 5}
    assert len(run(f"import --config {config} in/app.csv --json --dry-run").rows) == 1


def test_a_dry_run_that_takes_nothing_fails(run, config):
    assert "Nothing can be read" in run("import in/app.csv --dry-run --filter status=='old'", status=1).err
    Path("rows.jsonl").write_text(
        json.dumps({"op": "r", "after": {"id": 1, "user": "a", "item": "x", "stars": 5}})
    )
    assert "Nothing can be read" in run("import rows.jsonl --dry-run --filter approved", status=1).err


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("scale =", "scales =", "unknown field `scales`"),
        ("!spam", "spam = 1", "not JMESPath"),
        ('topic = "reviews"', 'topic = "reviews"\nmap = {usr = "x"}', "Source 3 of"),
        ('topic = "reviews"', "", "either a `topic` or a `file`"),
        ("[[source]]", "[source]", "not TOML"),
    ],
)
def test_a_slip_in_the_configuration_is_named_before_anything_is_stored(run, config, old, new, said):
    config.write_text(CONFIG.replace(old, new, 1))
    assert said in run(f"import --config {config}", status=1).err
    assert not Path("streamer-data").exists()


def test_flags_are_not_silently_dropped_beside_a_configuration(run, config):
    assert "[[source]]" in run(f"import --config {config} --scale 1:10", status=1).err


def test_mastodons_delete_finds_its_status_by_id_alone(run):
    def delete(id_):
        return json.dumps({"stream": ["public"], "event": "delete", "payload": id_})

    statuses = (FAULTS / "social-mastodon.jsonl").read_text().splitlines()
    Path("feed.jsonl").write_text("\n".join([delete("5"), *statuses, delete("110000000000000001")]))
    run("import feed.jsonl --set item=cafe")
    assert {user for user, _ in ratings(run)} == {"user0@social.example", "user2@social.example"}


def test_flattened_files_of_two_tables_keep_their_equal_ids_apart(run):
    for user in "ab":
        row = {"id": 1, "user": user, "item": "x", "stars": 5, "__deleted": "false"}
        Path(f"{user}.jsonl").write_text(json.dumps(row))
    run("import a.jsonl b.jsonl")
    assert len(ratings(run)) == 2
