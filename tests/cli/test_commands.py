import csv
import json
from importlib.metadata import version
from pathlib import Path
from unittest.mock import ANY

import pytest

from streamer import Post
from streamer.sample import Community
from tests.support.basics import ROOT, cases
from tests.support.topics import as_bytes

PAPER = ROOT / "tests/cases/paper-cf"


@pytest.fixture
def six_users(run):
    run("import", str(PAPER / "posts.jsonl"), str(PAPER / "interactions.jsonl"))


@pytest.fixture
def town(run):
    posts = [event for event in Community(60, 40).history(2000, starred=0.6) if isinstance(event, Post)]
    Path("town.jsonl").write_bytes(b"\n".join(map(as_bytes, posts)))


def test_the_demo_needs_nothing_and_leaves_nothing(run, tmp_path):
    assert "neighbors" in run("demo").out
    assert [len(answer["items"]) for answer in run("demo --json").rows] == [10, 10, 10]
    assert not list(tmp_path.iterdir())


def test_score_gives_the_worked_features_without_any_state(run, tmp_path):
    rows = run("score --json", str(ROOT / "tests/cases/polarity.jsonl")).rows
    for row, case in zip(rows, cases("polarity.jsonl"), strict=True):
        assert {name: row[name] for name in case if name != "text"} == pytest.approx(
            {name: value for name, value in case.items() if name != "text"}, abs=1e-6
        )
    assert not list(tmp_path.iterdir())


def test_score_skips_rows_with_no_text_and_uses_the_stored_scorer_unless_a_flag_says_otherwise(run):
    Path("posts.csv").write_text("user,item,stars,text\nu,a,5,\nu,b,,we went there\n")
    run("import posts.csv --confidence none")
    for flags, confidence in (
        ("", 0.2),
        ("--data streamer-data", 1),
        ("--data streamer-data --confidence 0:0.5", 0.5),
    ):
        assert [row["confidence"] for row in run(f"score posts.csv --json {flags}").rows] == [confidence]


@pytest.mark.parametrize("variant", ["paper", "paper_no_ties", "plain", "plain_no_ties"])
def test_predict_gives_the_worked_predictions(run, six_users, variant):
    flags = f"--method {variant[:5]}" + " --tie-weight 0" * variant.endswith("no_ties")
    rows = run(f"predict --json {flags}", str(PAPER / "predictions.jsonl")).rows
    expected = [case[variant] for case in cases("paper-cf/predictions.jsonl")]
    assert [row["stars"] for row in rows] == pytest.approx(expected, abs=1e-5)


def test_recommend_answers_for_each_user_and_explain_names_the_neighbours(run, six_users):
    everyone = run("recommend --all -k 2 --method paper --json").rows
    assert [answer["user"] for answer in everyone] == [f"u{number}" for number in range(1, 7)]
    assert [entry["item"] for entry in everyone[0]["items"]] == ["f", "h"]
    assert "For u1" in run("recommend u1").out
    assert "fallback" in run("recommend stranger").err
    assert "u5" in run("explain u1 f --method paper").out
    assert "u5" in json.dumps(run("explain u1 f --method paper --json").rows)


def test_reviews_follow_a_readers_imported_votes(run):
    Path("posts.csv").write_text("id,user,item,text\n1,a,x,Quiet rooms\n2,b,x,Loud parties\n")
    Path("votes.csv").write_text("user,post,value\nr,1,-1\nr,2,1\n")
    run("import votes.csv posts.csv")
    (answer,) = run("reviews x --reader r --json").rows
    assert [review["id"] for review in answer["reviews"]] == ["2", "1"]


def test_refused_rows_are_counted_by_cause_saved_and_show_in_the_exit_status(run):
    Path("posts.csv").write_text("user,item,stars,note\nu,a,4,x\nu,b,x9,x\nu,c,x0,x\n,d,3,x\n")
    done = run("import posts.csv --refused bad.jsonl --json", status=3)
    (row,) = done.rows
    assert (row["kind"], row["accepted"], row["refused"], row["ignored_fields"]) == ("post", 1, 3, ["note"])
    assert "Refused 2 rows: stars is not a number" in done.err and "line 3 of posts.csv" in done.err
    Path("fixed.jsonl").write_text(Path("bad.jsonl").read_text().replace('"x9"', '"5"'))
    run("import fixed.jsonl", status=3)
    (status,) = run("status --json").rows
    assert (status["posts"], status["ignored_fields"]) == (2, ["note"])


def test_import_trains_the_converter_and_train_goes_back_and_forth(run, town):
    assert ": adopted" in run("import town.jsonl").err
    assert run("train --use 0 --json").rows == [{"version": 0, "training": False, "ranker": ANY}]
    assert run("train --use-ranker 0 --json").rows[0]["ranker"] == {"version": 0, "training": False}
    both = {"version": 0, "training": True}
    assert run("train --auto on --json").rows == [{**both, "ranker": both}]
    (result,) = run("train --json").rows
    assert result["adopted"] and result["version"] == 2 and result["error"] < result["previous_error"]
    assert "no converter version 7" in run("train --use 7", status=1).err


def test_no_train_is_stored(run, town):
    run("import town.jsonl --no-train")
    run("import town.jsonl")
    assert run("status --json").rows[0]["scorer"]["version"] == 0


def test_a_dump_restores_the_same_answers(run, town):
    Path("gone.csv").write_text("user\nuser-1\n")
    run("import town.jsonl")
    run("import gone.csv --kind deletion")
    run("export dump all.jsonl.gz")
    run("import all.jsonl.gz town.jsonl --data copy")
    for what in ("recommendations", "ratings"):
        rows = run(f"export {what}").rows
        assert rows == run(f"export {what} --data copy").rows
        assert len({row["user"] for row in rows}) == 59


def test_users_text_stays_text_in_a_spreadsheet_and_on_a_terminal(run):
    posts = [
        {"user": "=cmd()", "item": "@a\x1b[2J", "text": "[red]good\x1b]0;x\x07"},
        {"user": "v", "item": "b", "stars": 5},
    ]
    Path("posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    run("import posts.jsonl")
    run("export ratings out.csv")
    assert next(csv.DictReader(Path("out.csv").read_text().splitlines()))["user"] == "'=cmd()"
    shown = run("recommend v").out + run("reviews", "@a\x1b[2J").out
    assert "\x1b" not in shown and "[red]good" in shown


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("recommend u", "no state in streamer-data"),
        ("recommend", "--all"),
        ("train", "no state"),
        ("import nothing.csv", "nothing.csv does not exist"),
        ("import posts.csv --scale ten", "--scale takes"),
        ("import posts.csv --map user", "--map takes"),
        ("import posts.csv --time 20140228", "ambiguous"),
        ("import posts.csv --confidence sure", "confidence"),
        ("import posts.csv --lexicon nowhere", "nowhere"),
        ("import posts.csv --data posts.csv", "posts.csv"),
        ("serve --source shop:post", "needs --broker"),
        ("dead-letters", "--broker"),
    ],
)
def test_a_mistake_gets_a_sentence_and_creates_no_state(run, line, said):
    Path("posts.csv").write_text("user,item,stars\nu,a,4\n")
    done = run(line, status=1)
    assert said in done.err and not done.out
    assert not Path("streamer-data").exists()


def test_a_deletion_that_names_a_post_by_id_erases_only_that_post(run):
    Path("posts.csv").write_text("id,user,item,stars\n1,u,a,4\n2,u,b,5\n")
    Path("gone.csv").write_text("user,id\nu,1\n")
    run("import posts.csv")
    run("import gone.csv --kind deletion")
    assert "1 of them had no effect" in run("import posts.csv").err
    assert [row["item"] for row in run("export ratings").rows] == ["b"]


def test_items_are_searched_read_and_shown_by_title(run):
    Path("items.csv").write_text("sku,name,description\na,Blue Kettle,Boils fast\nb,Teapot,\n")
    Path("posts.csv").write_text("user,item,stars,text\nu,a,5,Great\nv,a,4,Good\nv,b,5,Lovely\n")
    run("import items.csv posts.csv")
    assert "Blue Kettle" in run("search blue ket").out
    assert run("item a --json").rows[0].items() >= {"description": "Boils fast", "mean": 4.5}.items()
    assert "Nothing is stored" in run("item c", status=1).err
    assert "1 of 2 reviews" in run("reviews a --offset 1").err
    assert "Teapot" in run("recommend u").out


def test_trending_similar_and_candidate_items_are_listed(run):
    run(
        "import",
        *(str(ROOT / "examples" / f"generated-{name}") for name in ("reviews.csv", "catalogue.jsonl")),
    )
    assert run("trending -k 2 --category CAFE").out.count("Café") == 2
    assert "Similar to Juniper Café" in run("similar cafe-1 --reader user-1 --exclude-category late").out
    assert "No item" in run("similar nothing").err
    assert "within_km needs near" in run("trending --within-km 3", status=1).err
    items = [entry["item"] for entry in run("trending -k 48 --json").rows[0]["items"]]
    [answer] = run("recommend user-1 --json", *(f"--candidate={item}" for item in ["x", *items])).rows
    assert sorted(entry["item"] for entry in answer["items"]) == sorted([*items, "x"])


def test_the_version_is_printed(run):
    assert run("--version").out == f"streamer {version('streamer')}\n"


def test_refused_rows_never_replace_the_input(run):
    Path("posts.csv").write_text(text := "user,item,stars\nu,a,9\n")
    assert "overwrite" in run("import posts.csv --refused ./posts.csv", status=1).err
    assert Path("posts.csv").read_text() == text


def test_a_workers_source_settings_do_not_reach_an_import(run, monkeypatch):
    monkeypatch.setenv("STREAMER_SCALE", "0:10")
    Path("posts.csv").write_text("user,item,stars\nu,a,5\n")
    run("import posts.csv")
    assert [row["stars"] for row in run("export ratings").rows] == [5]


def test_the_file_of_refused_rows_is_not_blamed_for_another_files_fault(run):
    Path("posts.csv").write_text("user,item,stars\nu,a,5\n")
    said = run("import posts.csv --data posts.csv --refused bad.jsonl", status=1).err
    assert "posts.csv is a file" in said and not list(Path().glob("*bad.jsonl*"))
