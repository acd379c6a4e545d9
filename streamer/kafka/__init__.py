"""Everything that speaks to Kafka. `worker` puts the parts together.

A post goes one way, from its record to the index:

1. Fetch   `compat.faust_app` hands a batch of input records to the agent in `agents.scoring`.
2. Read    `agents.inputs` makes each record an event, through `streamer.ingest`, or refuses it.
3. Score   `agents.scoring` makes facts of the events, and has the converter rate their texts.
4. Send    `log.writer` stores the facts in the facts topic. Only then may the batch's offsets be committed.
5. Tail    `log.tail`, in every worker, reads that topic.
6. Apply   `Service.apply` gives the facts to the engine, which updates the store and the index.

`publish` then refreshes the lists that may have changed. `agents.prediction` answers requests.
"""
