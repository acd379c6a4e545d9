import gzip
import io
import sys
from pathlib import Path

import pytest

from tests.support.basics import ROOT

CASES = ROOT / "tests/cases/faults"


def stars(run):
    return {(row["user"], row["item"]): round(row["stars"], 2) for row in run("export ratings").rows}


def table(ratings):
    return "user,item,rating\n" + "".join(f"u{n},i,{rating}\n" for n, rating in enumerate(ratings))


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_a_file_on_another_scale_stores_nothing_until_its_scale_is_given(run):
    assert "--scale 1:10" in run("import", str(CASES / "ten-point-scale.csv"), status=1).err
    assert stars(run) == {}
    run("import --scale 1:10", str(CASES / "ten-point-scale.csv"))
    assert stars(run)["b", "film-2"] == 2.33
    assert run("status --json").rows[0]["posts"] == 6


@pytest.mark.parametrize(
    ("ratings", "flags", "advice"),
    [
        ([1, 0, 1, 1], "", "--scale 0:1"),
        ([1] * 20, "", "--scale 0:1"),
        ([1, -1, 1], "", "--scale -1:1"),
        ([5, 0, "NaN"], "", "--scale 0:5, or --unrated 0"),
        ([4.5] * 3000 + [0.5], "", "--scale 0.5:5"),
        ([3] * 9000 + [7, 8, 10], "", "--scale 1:10"),
        ([1, 2, 3, 4, 5, 5, 4, 3, 2, 8], "", "--scale 1:10, or --scale 1:5"),
        (["4/10", "5/10"], "", "--scale 1:10"),
        ([8, 80, 95], "--scale 1:10", "--scale 0:100"),
        ([8] * 100 + [0, 0], "--scale 1:10", "--scale 0:10, or --unrated 0"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_advice_fits_the_ratings(run, ratings, flags, advice):
    Path("posts.csv").write_text(table(ratings))
    assert advice in run(f"import posts.csv --dry-run {flags}", status=1).err


@pytest.mark.parametrize("ratings", [[4] * 1000 + [8], [4] * 3000 + [0, 0]], ids=len)
def test_a_stray_rating_is_only_a_refused_row(run, ratings):
    Path("posts.csv").write_text(table(ratings))
    result = run("import posts.csv --dry-run --json", status=3)
    assert result.rows[0]["accepted"] == ratings.count(4)
    assert "--scale" not in result.out + result.err


def test_a_later_file_or_pipe_on_another_scale_keeps_the_first_from_being_stored(run, monkeypatch):
    pipe(monkeypatch, table([3] * 9000 + [7, 8, 10]).encode())
    assert "Standard input has ratings" in run("import", str(CASES / "three-reviews.csv"), "-", status=1).err
    assert stars(run) == {}


@pytest.mark.parametrize("column", ["rating", "count"])
def test_a_pipe_loses_no_row_to_the_check(run, monkeypatch, column):
    pipe(monkeypatch, gzip.compress(table([3] * 30_000).replace("rating", column).encode(), 0))
    assert run("import - --dry-run --json").rows[0]["accepted"] == 30_000


def test_unrated_rows_are_rated_from_their_text(run):
    run("import --unrated 0", str(CASES / "unrated-zero.csv"))
    assert [row["source"] for row in run("export ratings").rows] == ["stars", "text", "text"]


def test_a_dry_run_shows_columns_and_rows_and_makes_no_folder(run):
    (row,) = run("import --dry-run --json", str(CASES / "outscraper.csv")).rows
    assert (row["columns"]["stars"], row["accepted"]) == ("review_rating", 3)
    assert [post["stars"] for post in row["first_rows"]] == [1, 5, 5]
    assert "stars from review_rating" in run("import --dry-run", str(CASES / "outscraper.csv")).out
    assert not list(Path().iterdir())


def test_the_newer_review_of_an_app_wins(run):
    assert "time from at" in run("import --set item=app", str(CASES / "google-play.csv")).out
    assert stars(run)["user-a", "app"] == 1


def test_a_deletion_that_is_not_understood_erases_nothing_until_its_field_is_mapped(run):
    run("import", str(CASES / "three-reviews.csv"))
    deletion = str(CASES / "delete-one-review.jsonl")
    assert "'reviewUuid'" in run("import --kind deletion", deletion, status=3).err
    assert len(stars(run)) == 3
    run("import --kind deletion --map id=reviewUuid", deletion)
    assert set(stars(run)) == {("a", "toaster"), ("a", "blender")}
