from tests.support.basics import ROOT
from tests.support.server import streamer

CASES = ROOT / "tests/cases/faults"


def test_a_file_on_another_scale_publishes_nothing_of_any_file(topics):
    files = CASES / "three-reviews.csv", CASES / "ten-point-scale.csv"
    assert "--scale 1:10" in streamer("import", *files, *topics.flags, status=1).stderr
    assert not topics.records("posts")
