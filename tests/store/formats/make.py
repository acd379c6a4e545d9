"""Writes the sample of the current format: python -m tests.store.formats.make

Run it for each new format. Until that is released, delete the sample and run it again when a field is added.
The sample of a released format is never made again.
"""

import json
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np

from streamer import Checkin, Deletion, Engine, Interaction, Item, Post, Vote
from streamer.engine.models.scorers import setting_facts
from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import FileStamps
from streamer.events.changes import RowChange
from streamer.rank import model as ranker
from streamer.rank.training.fitting import RankerTraining
from streamer.sample import Community
from streamer.store.codec import FORMAT, encode, log_key
from streamer.store.dump import dump
from streamer.text import Verdict
from streamer.text.lexical.model import BUCKETS, KNOTS, SUMMARY, WORD_SLOTS, Fit, pack_model
from streamer.units import SECOND, now
from tests.support.facts import facts_for

T = 1_700_000_000
DATED = [
    Post(user="a/b ü\0", item="0042", text="Très good", stars=4.5, confidence=0.5, helpful=3, time=T),
    Post(user="u", item="0042", id="edited", stars=1, time=T),
    Post(user="u", item="0042", id="edited", stars=5, text="Better now", time=T + 1),
    Post(user="u", item="old", stars=2, time=-86_400),
    Post(user="gone", item="0042", text="Erased", time=T),
    Checkin(user="u", item="pizza-1", count=2, time=T),
    Interaction(user="u", to="user-1", kind="friend", time=T),
    Vote(user="user-1", post="edited", item="0042", value=-1, time=T),
    Item(item="0042", title="A title", categories=["x", "y"], lat=1.5, lon=2.5, hidden=False, time=T),
    Deletion(user="gone", time=T),
]
SINCE_FORMAT_2 = [
    Checkin(user="u", item="pizza-2", action="dismiss", time=T),
    Item(
        item="inn",
        title="Quillmoss Inn",
        description="By the river",
        url="https://example.com/inn",
        image="https://example.com/inn.png",
        aliases=["@quillmoss", "The Quill"],
        time=T,
    ),
    Item(item="diner", title="Fennelwick Diner", time=T),
    Item(item="closed", hidden=True, time=T),
    Post(user="raw", text="Loved Quillmoss Inn, but Fennelwick Diner was awful", time=T),
    Post(user="raw", item="0042", id="read", text="O produto é ótimo", time=T),
    Post(user="raw", item="old", id="unreadable", text="???", time=T),
    Vote(user="u", post="read", item="0042", post_author="raw", value=1, time=T),
    Deletion(item="demolished", time=T),
    Deletion(user="u", post="withdrawn", time=T),
]
UNDATED = [Checkin(user="u", item="cafe-1")] * 2
"""Sent again to an old sample, these lists must change nothing: derived ids are part of the format."""

MODEL = "example/model"
VERDICTS = {"O produto é ótimo": Verdict(47_500, 9_000), "???": Verdict(0, 0)}
ROWS = [Post(user="row", item=item, id="7", stars=4, time=T) for item in ("diner", "inn")]
"""A database's row, before and after an update."""


def anonymous(member):
    member.uname = member.gname = ""
    return None if Path(member.name).name.startswith(("LOG", "OPTIONS")) else member


def main():
    target = Path(__file__).parent / str(FORMAT)
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        folder, log = Path(scratch) / "state", []
        for name, word in (("positive", "good"), ("negative", "awful")):
            (Path(scratch) / f"{name}-words.txt").write_text(word)
        with Engine(folder) as engine:
            state = engine._state

            def apply(facts):
                state.apply(facts)
                log.extend(facts)

            events = DATED + SINCE_FORMAT_2 + Community(users=60, items=12).history(800, starred=0.95)
            apply(engine.prepare(events, FileStamps()(events)))
            apply(facts_for(state, UNDATED, FileStamps()(UNDATED)))
            for revision, row in enumerate(ROWS, 2):
                change = RowChange("post", "shop.reviews", row.id, row, revision=revision)
                apply(engine.facts_of_changes([change], FileStamps()([row])))
            late = [Deletion(user="late")]  # from Kafka, long after it was sent, so it gets a receipt
            apply(engine.resolve_deletions(facts_of(late, [(T * SECOND, 0, now(), 0)]), from_topic=True))
            neural = {"converter": "neural", "model": MODEL, "budget": 0.5}
            apply(setting_facts(confidence="learned", lexicon=scratch, training=True, **neural))
            for model in ("example/earlier", MODEL):
                apply(engine.readings.facts(model, list(state.store.facts("posts", "raw")), VERDICTS))
            # The fits of the ranker are made up, as a real one needs thousands of posts. One loses, one wins.
            for weights, ndcg in ((None, 0.125), (ranker.to_bytes(np.zeros(ranker.SHAPE)), 0.5)):
                about = engine.ranker.about(RankerTraining(weights, 100, ndcg, 0.25))
                apply(engine.ranker.versions.after_training(2000, weights, about))
            # From blank weights, so that the sample holds no copy of the shipped ones.
            blank = pack_model(Fit(np.zeros(BUCKETS + SUMMARY), KNOTS, 0), np.zeros(WORD_SLOTS))
            with patch("streamer.text.learning.training.starting_model", return_value=blank):
                result, facts = engine.converter.fit_here()
            assert result.adopted
            apply(facts)
            state.finish_rescoring()
            (Path(scratch) / "dump.jsonl").write_bytes(b"".join(dump(state.store)))
            profiles = [engine.profile(user) for user in engine.users()]
        (Path(scratch) / "profiles.json").write_text(json.dumps(profiles))
        lines = (f"{log_key(fact).hex()} {encode(fact).hex()}\n" for fact in log)
        (Path(scratch) / "facts.hex").write_text("".join(lines))
        with tarfile.open(target / "generated.tar.xz", "w:xz") as archive:
            for name in ("state", "dump.jsonl", "facts.hex", "profiles.json"):
                archive.add(Path(scratch) / name, name, filter=anonymous)


if __name__ == "__main__":
    main()
