"""The shared cases in tests/cases/records.jsonl, read as the Kafka and HTTP routes read them."""

import json
from pathlib import Path

import pytest

from streamer.errors import RefusedError
from streamer.events import Post
from streamer.ingest import Layout, parse_json
from streamer.units import DAY, SECOND

CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/records.jsonl").read_text().splitlines()
]
INSTANT = 1_700_000_000 * SECOND

# The cases say in words what they expect. These are the same expectations as a cause or as values.
CAUSES = {"ambiguous time": "time is ambiguous", "id too long": "user is too long"}
VALUES = {
    'accept: user "42"': {"user": "42"},
    "accept: zeros kept": {"item": "0000013714"},
    "accept: 4 stars, the same derived id as the number 4": {"stars": 4.0},
    "accept: 1 star, on that date": {"stars": 1.0, "time": INSTANT // DAY * DAY},
    "accept: the mean is 4": {"stars": 4.0, "confidence": 1e-9},
    "accept": {"stars": 4.0, "text": None},
    "accept: rated from text": {"stars": None, "text": "good"},
    "accept: extra fields ignored": {"stars": 4.0},
    "accept: 2023-11-14T22:13:20Z": {"time": INSTANT},
    "accept: the same instant": {"time": INSTANT},
    "accept: 1969-12-31": {"time": -DAY},
    "accept: the id comes back whole": {"user": "a/b ü\0c"},
    "accept: stays text on the page and in exports": {"text": "<script>alert(1)</script> =1+1 good"},
}


def cases(verdict):
    chosen = [case for case in CASES if case["expect"].startswith(verdict)]
    return pytest.mark.parametrize("case", chosen, ids=[case["expect"] for case in chosen])


def read(case):
    return Layout(Post).read(parse_json(case["record"].encode()))


@cases("refuse")
def test_a_bad_record_is_refused_by_its_cause(case):
    cause = case["expect"].removeprefix("refuse: ")
    with pytest.raises(RefusedError) as caught:
        read(case)
    assert CAUSES.get(cause, cause) in caught.value.cause


@cases("accept")
def test_a_good_record_has_the_right_values(case):
    expected, post = VALUES[case["expect"]], read(case)
    assert repr({field: getattr(post, field) for field in expected}) == repr(expected)
