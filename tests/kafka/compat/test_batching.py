"""The private parts of Faust and aiokafka that streamer.kafka.compat overrides, and what it makes of them."""

import asyncio
import inspect

import aiokafka.consumer.subscription_state
import faust
import pytest
from faust.transport import consumer
from faust.transport.drivers import aiokafka as driver

from streamer.kafka.clients import connection
from streamer.kafka.compat import faust_app
from streamer.kafka.compat.faust_app import BatchApp
from streamer.settings import Broker
from tests.support.basics import PATIENCE


@pytest.mark.parametrize(
    ("caller", "uses"),
    [
        (driver.AIOKafkaConsumerThread._create_consumer, "self._create_worker_consumer("),
        (driver.AIOKafkaConsumerThread.getmany, "self._fetch_records,"),
        (consumer.ThreadDelegateConsumer.__init__, "self._new_consumer_thread()"),
        (consumer.Consumer.commit, "self.force_commit("),
        (consumer.Consumer.getmany, "self.scheduler.iterate(records)"),
        (consumer.Consumer._drain_messages, "self._read_offset.__getitem__"),
        (consumer.Consumer.ack, "self._acked_index[tp]"),
        (consumer.Consumer.verify_all_partitions_active, "self.verify_event_path("),
        (faust.transport.conductor.ConductorCompiler.build, "consumer.on_buffer_full"),
        (faust.App.transport.fget, "self._new_transport()"),
        (aiokafka.AIOKafkaConsumer.getmany, "self._coordinator.check_errors()"),
        (aiokafka.producer.message_accumulator.MessageAccumulator._append_batch, "self._batch_ttl"),
        (aiokafka.consumer.fetcher.Fetcher._get_actions_per_node, "self._fetch_max_wait_ms"),
        (aiokafka.consumer.fetcher.Fetcher._get_actions_per_node, "self._fetch_min_bytes"),
        (aiokafka.AIOKafkaProducer.__init__, "self._message_accumulator ="),
        (aiokafka.AIOKafkaProducer.__init__, "self._txn_manager ="),
        (aiokafka.producer.message_accumulator.MessageAccumulator._pop_batch, "increment_sequence_number("),
        (aiokafka.consumer.fetcher.PartitionRecords._unpack_records, "self._consumer_record(tp, record)"),
        (aiokafka.AIOKafkaConsumer.__init__, "self._subscription ="),
        (aiokafka.consumer.subscription_state.Assignment, "def state_value("),
    ],
)
def test_what_is_overridden_is_still_there(caller, uses):
    assert uses in inspect.getsource(caller)


def consume(topics, tmp_path, handle, until, failures=None):
    """Runs an app on the `in` topic until `until()`."""

    async def run():
        broker = Broker(topics.hosts, topics.prefix)
        on_failure = [].append if failures is None else failures.append
        app = BatchApp(
            connection(broker),
            broker.topic("group"),
            [broker.topic("in")],
            handle,
            on_failure,
            datadir=str(tmp_path),
            batch_records=10,
        )
        await app.start()
        try:
            async with asyncio.timeout(PATIENCE):
                while not until():
                    await asyncio.sleep(0.05)
        finally:
            await app.stop()

    asyncio.run(run())


def values(batch):
    return [int(record.value) for records in batch.records.values() for record in records]


def test_an_agent_that_raises_commits_nothing_of_its_batch_or_after_it(topics, tmp_path):
    topics.create("in")
    topics.produce("in", range(50))
    failures, seen = [], []

    async def failing(batch):
        if 25 in values(batch):
            raise ValueError("no")

    async def noting(batch):
        seen.extend(values(batch))

    consume(topics, tmp_path, failing, lambda: failures, failures)
    consume(topics, tmp_path, noting, lambda: 49 in seen)
    assert seen == list(range(20, 50))


def test_batches_that_faust_drops_are_fetched_again(topics, tmp_path, monkeypatch):
    topics.create("in")
    topics.produce("in", range(50))
    iterate, to_drop, seen = faust_app._OneEventPerFetch.iterate, {15, 45}, []

    def dropping(self, batch):
        if batch and (hit := to_drop & set(values(batch))) and not batch.follows_dropped_batch():
            to_drop.difference_update(hit)
            return iter(())
        return iterate(self, batch)

    async def noting(batch):
        seen.extend(values(batch))

    monkeypatch.setattr(faust_app._OneEventPerFetch, "iterate", dropping)
    consume(topics, tmp_path, noting, lambda: 49 in seen)
    assert (seen, to_drop) == (list(range(50)), set())
