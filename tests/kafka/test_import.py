import json

import pytest

from streamer.units import DAY, now
from tests.support.basics import ROOT
from tests.support.server import streamer

CASES = ROOT / "tests/cases/faults"


def test_a_file_on_another_scale_publishes_nothing_of_any_file(topics):
    files = CASES / "three-reviews.csv", CASES / "ten-point-scale.csv"
    assert "--scale 1:10" in streamer("import", *files, *topics.flags, status=1).stderr
    assert not topics.records("posts")


@pytest.mark.long
def test_the_flags_win_over_a_setting_from_a_faster_clock(topics, server, tmp_path):
    ahead = {"table": "scorers", "time": now() + DAY // 2, "order": 0, "arrived": now(), "data": ""}
    facts = [ahead | {"name": "confidence", "value": "none"}, ahead | {"name": "training", "value": "on"}]
    lines = [{"streamer_dump": 2}, *facts, {"facts": 2}]
    (tmp_path / "dump.jsonl").write_text("\n".join(map(json.dumps, lines)))
    streamer("import", tmp_path / "dump.jsonl", "--no-train", *topics.flags)
    streamer("import", CASES / "three-reviews.csv", "--confidence", "interpolated", *topics.flags)
    worker = server(*topics.flags)
    worker.start()
    scorer = worker.status()["scorer"]
    assert (scorer["confidence"], scorer["training"]) == ("interpolated", False)
