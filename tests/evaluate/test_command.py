import json

import pytest
from typer.testing import CliRunner

from streamer.cli import app
from streamer.engine import Engine
from streamer.errors import StreamerError
from streamer.events import Deletion, Interaction, Item, Post
from tests.support.server import streamer


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, events):
    monkeypatch.chdir(tmp_path)
    posts = [event for event in events if type(event) is Post]
    ties = [event for event in events if type(event) is Interaction]
    (tmp_path / "ratings.txt").write_text("".join(f"{p.user} {p.item} {p.stars * 2}\n" for p in posts))
    (tmp_path / "trust.txt").write_text("".join(f"{tie.user} {tie.to} 1\n" for tie in ties))
    (tmp_path / "posts.jsonl").write_text("".join(post.model_dump_json() + "\n" for post in posts[:250]))
    (tmp_path / "ties.csv").write_text("user,to\n" + "".join(f"{tie.user},{tie.to}\n" for tie in ties))
    (tmp_path / "cut.jsonl").write_text('{"streamer_dump": 2}\n')
    (tmp_path / "tiny.csv").write_text("user,item,stars\nann,cafe,5\n")


def evaluate(line, status=0):
    done = CliRunner().invoke(app, ["evaluate", *line.split()], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_bare_ratings_and_trust_run_what_they_allow_and_say_what_they_do_not(tmp_path):
    flags = "--columns user,item,stars --scale 2:10 --interaction-columns user,to,_ --interaction-kind friend"
    done = streamer("evaluate", "ratings.txt", "--interactions", "trust.txt", *flags.split())
    assert "Skipped features. It needs 20 posts with text, and the data has 0." in done.stdout
    assert "ratings: Predicted stars" in done.stdout
    assert "paper, with ties" in done.stdout
    assert (tmp_path / "streamer-report.html").read_text().count("<svg") == 2


def test_each_files_kind_is_told_from_its_columns_and_the_seed_repeats_a_run():
    first, again, other = (
        lines(evaluate(f"ranking posts.jsonl ties.csv --json --seed {seed}")) for seed in "001"
    )
    assert first[0]["with text"] == 250
    assert first[0]["interactions"] > 100
    assert first == again
    assert first[1]["rows"] != other[1]["rows"]


def test_ratings_with_text_report_every_share():
    *_, gains = lines(evaluate("ratings posts.jsonl --json"))
    assert [row[0] for row in gains["rows"]] == ["10%", "30%", "50%", "70%", "90%"]


def test_headerless_votes_reach_the_reviews_experiment(tmp_path, monkeypatch):
    monkeypatch.setattr("streamer.evaluate.running.find_spec", lambda name: None)
    reviews = "".join(f"r{n},u{n % 6},cafe,Review number {n}\n" for n in range(80))
    (tmp_path / "reviews.csv").write_text("id,user,item,text\n" + reviews)
    (tmp_path / "votes.txt").write_text(
        "".join(f"v{v} r{n} {n % 2 * 2 - 1}\n" for v in range(4) for n in range(80))
    )
    about, held_out, *_ = lines(
        evaluate("reviews reviews.csv --votes votes.txt --vote-columns user,post,value --json")
    )
    assert about["votes"] == 320
    assert "default" in [row[0] for row in held_out["rows"]]


def test_items_are_read_from_their_flag_or_among_the_files_and_deletions_from_theirs(tmp_path, events):
    user = next(event.user for event in events if type(event) is Post)
    (tmp_path / "items.txt").write_text("a Tuner\nb Capo\n")
    (tmp_path / "more.csv").write_text("item,title\nc,Strings\n")
    (tmp_path / "erased.csv").write_text(f"user\n{user}\n")
    line = "ranking posts.jsonl more.csv --items items.txt --item-columns item,title --json"
    whole, less = (lines(evaluate(line + flag))[0] for flag in ("", " --deletions erased.csv"))
    assert whole["items described"] == 3
    assert less["users"] == whole["users"] - 1


def test_a_folder_in_use_and_its_dump_give_the_same_tables(tmp_path, events):
    with Engine(tmp_path / "state") as engine:
        engine.add(events)
        engine.add([Item(item="new", title="Tuner"), Deletion(user=engine.users()[0])])
        CliRunner().invoke(app, ["export", "dump", "dump.jsonl.gz", "--data", "state"])
        folder, dump = (
            lines(evaluate(f"ranking {source} --max-users 20 --json"))
            for source in ("--data state", "dump.jsonl.gz")
        )
        assert folder[0]["users"] == len(engine.users())
    assert folder[0]["items described"] >= 1
    assert folder[1:] == dump[1:]
    assert [bool(table["rows"]) for table in folder if "last item" in table.get("title", "")] == [True]


def test_generated_results_are_labelled(tmp_path):
    about, *tables = lines(evaluate("ranking --generated --max-users 20 --no-train --json --report out.html"))
    assert "generated" in about["data"]
    assert [table["title"].endswith("(generated data)") for table in tables] == [True] * 4
    assert "(generated data)" in (tmp_path / "out.html").read_text()


def test_refused_rows_are_reported_after_the_work_is_done(tmp_path):
    with (tmp_path / "ratings.txt").open("a") as file:
        file.write("ann cafe 0\n")
    done = evaluate("ratings ratings.txt --columns user,item,stars --scale 2:10", status=3)
    assert "Refused 1 row" in done.stderr
    assert (tmp_path / "streamer-report.html").exists()


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("", "or else --generated"),
        ("tiny.csv --generated", "or else --generated"),
        ("rankings tiny.csv", "rankings does not exist, and the experiments are features"),
        ("tiny.csv", "too little for every experiment"),
        ("confidence tiny.csv", "It needs 200 posts with both text and stars, and the data has 0"),
        ("posts.jsonl --min-item-ratings 1000", "too little for every experiment"),
        ("tiny.csv --report tiny.csv", "a file of its own"),
        ("tiny.csv --report absent/report.html", "cannot be written"),
        ("tiny.csv --vote-columns user,post,value", "goes with --votes"),
        ("tiny.csv --item-columns item,title", "goes with --items"),
        ("--data absent", "absent does not exist"),
        ("--data . --generated", "or else --generated"),
        ("cut.jsonl", "The dump is incomplete"),
    ],
)
def test_a_run_that_cannot_be_done_says_why_and_leaves_no_report(tmp_path, line, sentence):
    with pytest.raises(StreamerError, match=sentence):
        evaluate(line)
    assert not list(tmp_path.glob("*.html*"))
