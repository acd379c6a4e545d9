"""The overview: how the worker is doing, and somewhere to start."""

from typing import Any

from streamer.service import Service
from streamer.service.recent import MINUTES, samples_of
from streamer.text import MIN_POSTS
from streamer.web.page.items import records
from streamer.web.page.routing import PageQuery

_ROWS = 6


async def overview(service: Service, query: PageQuery) -> dict[str, Any]:
    engine, metrics = service.engine, service.metrics
    users, _ = engine.busiest(_ROWS)
    return {
        "status": engine.status(),
        "beaten": {
            each.versions.model: each.versions.beaten_by_start for each in (engine.converter, engine.ranker)
        },
        "shares": engine.sizes()["texts"],
        "neural_problem": service.neural.problem,
        "ready": service.ready,
        "stalled": service.stalled(),
        "broker_down": any(not sample.value for sample in samples_of(metrics.broker_up)),
        "recent": service.recent,
        "minutes": MINUTES,
        "least_posts": MIN_POSTS,
        "refusals": metrics.refusals.newest(8),
        "users": [engine.profile(user, limit=0) for user in users],
        "items": await records(service, [entry["item"] for entry in engine.trending(_ROWS)["items"]]),
    }
