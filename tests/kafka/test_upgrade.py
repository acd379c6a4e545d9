"""A worker on a facts topic that the first release wrote."""

import asyncio
import json
import tarfile

from streamer.kafka.clients import started
from streamer.kafka.sender import Sender
from streamer.settings import Broker
from streamer.store.codec import decode
from streamer.store.facts import PostFact
from tests.support.basics import ROOT, eventually


def test_it_serves_the_users_fits_the_converter_again_and_tombstones_under_the_old_keys(topics, server):
    with tarfile.open(ROOT / "tests/store/formats/1/generated.tar.xz") as archive:
        logged = dict(map(bytes.fromhex, line.decode().split()) for line in archive.extractfile("facts.hex"))
        profiles = json.load(archive.extractfile("profiles.json"))

    async def fill():
        async with started(Sender(Broker(topics.hosts, topics.prefix), {})) as sender:
            await sender.send("facts", [(key, value, []) for key, value in logged.items()])

    def posts_of(*users):
        facts = {key: decode(value) for key, value in logged.items()}
        return {key for key, fact in facts.items() if type(fact) is PostFact and fact.user in users}

    def tombstoned():
        return {record.key for record in topics.records("facts") if record.value is None}

    topics.prepare()
    asyncio.run(fill())
    worker = server(*topics.flags).start()

    eventually(lambda: worker.status()["scorer"]["version"] == 2)
    assert worker.status()["scorer"]["advice"] is None
    eventually(lambda: topics.lists().keys() == {profile["user"] for profile in profiles})
    assert worker.items("u")
    ratings = worker.get("/v1/users/u")["ratings"]
    assert [(rating["item"], rating["stars"]) for rating in ratings] == [("0042", 5), ("old", 2)]

    topics.produce("deletions", [{"user": "u"}])
    assert posts_of("u") and posts_of("gone")  # the first release erased the second
    eventually(lambda: tombstoned() >= posts_of("u", "gone"))
    assert not tombstoned() & posts_of("user-1")
