"""A real Prometheus, with the shipped configuration, scrapes a real Kafka worker that has an API key."""

import math
import re
import secrets
import subprocess
from contextlib import contextmanager

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from streamer.sample import Community
from tests.deploy.files import ALERTS, panels, program, read_yaml, rules
from tests.support.basics import ROOT, eventually, free_ports


@contextmanager
def prometheus(folder, worker, key):
    """Yields a function that gives a query's finite values. Only addresses, paths and the pace are changed."""
    config = read_yaml("deploy/prometheus/prometheus.yml")
    config["global"]["scrape_interval"] = "3s"
    config["rule_files"] = [str(ALERTS.with_name(name)) for name in config["rule_files"]]
    (job,) = config["scrape_configs"]
    job["static_configs"] = [{"targets": [f"127.0.0.1:{worker.port}"]}]
    job["authorization"]["credentials_file"] = str(folder / "key")
    (folder / "key").write_text(key)
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_ports(1)[0]}"

    def values(query):
        try:
            answer = httpx.get(f"http://{address}/api/v1/query", params={"query": query}, trust_env=False)
        except httpx.TransportError:
            return []
        assert answer.status_code == 200, answer.text
        found = [float(series["value"][1]) for series in answer.json()["data"]["result"]]
        return [value for value in found if math.isfinite(value)]

    flags = [f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/tsdb"]
    with subprocess.Popen([program("prometheus"), *flags, f"--web.listen-address={address}"]) as process:
        try:
            yield values
        finally:
            process.kill()


def test_every_dashboard_query_and_alert_has_data_and_the_docs_list_every_metric(server, topics, tmp_path):
    key, town = secrets.token_hex(), Community(users=30, items=20)
    worker = server(*topics.flags, api_key=key)
    queries = [
        target["expr"].replace("$__rate_interval", "1m") for panel in panels() for target in panel["targets"]
    ]
    selectors = re.findall(r"streamer_\w+(?:{[^}]*})?|up{.*?}", " ".join(rule["expr"] for rule in rules()))
    # No request fails here, and a series of failures begins with the first one.
    selectors.remove('streamer_requests_total{outcome="failed"}')

    with prometheus(tmp_path, worker, key) as values:
        worker.start()
        silent = queries + selectors

        def all_answer_under_traffic():
            topics.produce_events([town.next_event() for _ in range(30)])
            worker.items(town.users[0])
            silent[:] = [query for query in silent if not values(query)]
            assert silent == []
            return True

        eventually(all_answer_under_traffic, every=0.5)

    families = text_string_to_metric_families(worker.http.get("/metrics").text)
    exported = {each.name + "_total" * (each.type == "counter") for each in families}
    listed = re.findall(
        r"^\| `(streamer_\w+)`", (ROOT / "docs/reference/monitoring.md").read_text(), re.MULTILINE
    )
    assert set(listed) == {name for name in exported if re.fullmatch(r"streamer_\w+(?<!_created)", name)}
