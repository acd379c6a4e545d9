"""The compose file and the Dockerfile, as far as they can be checked with no Docker engine."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys

import pytest

from tests.deploy.files import panels, program, read_yaml
from tests.support.basics import ROOT, eventually, free_ports
from tests.support.broker import JarBroker
from tests.support.server import streamer
from tests.support.topics import Topics

KEY = secrets.token_hex()
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()


def compose_config(key):
    plugin = (
        shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode
    )
    command = ["docker", "compose"] if plugin else [program("docker-compose")]
    return subprocess.run(
        [*command, "--env-file", os.devnull, "config", "--format", "json"],
        cwd=ROOT,
        env=os.environ | {"STREAMER_API_KEY": key},
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def services():
    done = compose_config(KEY)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_without_a_key_compose_refuses_and_names_the_variable():
    done = compose_config("")
    assert done.returncode != 0
    assert "STREAMER_API_KEY" in done.stderr


def test_every_service_stays_on_loopback_restarts_and_has_time_to_stop(services):
    for service in services.values():
        assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
        assert (service["restart"], service["stop_grace_period"]) == ("unless-stopped", "30s")
        assert "healthcheck" in service or "build" in service
        assert all(os.path.exists(each["source"]) for each in service["volumes"] if each["type"] == "bind")


def test_each_worker_has_the_key_and_its_own_volume_and_is_scraped(services):
    workers = {name: service for name, service in services.items() if "build" in service}
    assert len({worker["volumes"][0]["source"] for worker in workers.values()}) == 2
    assert {worker["environment"]["STREAMER_API_KEY"] for worker in workers.values()} == {KEY}
    (job,) = read_yaml("deploy/prometheus/prometheus.yml")["scrape_configs"]
    assert job["static_configs"][0]["targets"] == [f"{name}:8000" for name in workers]
    (secret,) = services["prometheus"]["secrets"]
    assert job["authorization"]["credentials_file"] == f"/run/secrets/{secret['source']}"
    assert secret["mode"] in (0o444, "0444")


def test_every_panel_uses_the_provisioned_data_source():
    (source,) = read_yaml("deploy/grafana/provisioning/datasources/prometheus.yml")["datasources"]
    assert {panel["datasource"]["uid"] for panel in panels()} == {source["uid"]}


@pytest.mark.kafka
@pytest.mark.long
def test_kafka_with_these_settings_takes_records_from_the_host_for_a_worker(services, server, tmp_path):
    """The image turns each KAFKA_* variable into a property. Here its addresses all move to loopback."""
    inside, host, controller = free_ports(3)
    ports = {"19092": inside, "9092": host, "9093": controller}
    lines = [
        f"{name.removeprefix('KAFKA_').lower().replace('_', '.')}={value}"
        for name, value in services["kafka"]["environment"].items()
        if name != "KAFKA_LOG_DIRS"
    ]
    properties = re.sub(r"[\w.]*:(1?909[23])", lambda port: f"127.0.0.1:{ports[port[1]]}", "\n".join(lines))
    with JarBroker(tmp_path / "kafka", properties, (host, controller)):
        worker = server("--broker", f"127.0.0.1:{inside}").start()
        Topics(f"127.0.0.1:{host}", "streamer.").produce("posts", [{"user": "u", "item": "a", "stars": 5}])
        assert eventually(lambda: worker.status()["posts"]) == 1


def health_check(worker):
    _, *arguments = json.loads(re.search(r"HEALTHCHECK.*?CMD (\[.*?\])\n", DOCKERFILE, re.DOTALL)[1])
    env = os.environ | {"STREAMER_PORT": str(worker.port)}
    return subprocess.run([sys.executable, *arguments], env=env, capture_output=True).returncode


def test_the_images_health_check_passes_only_while_a_worker_answers(server):
    worker = server(api_key=KEY).start()
    assert health_check(worker) == 0
    worker.kill()
    assert health_check(worker) == 1


def test_the_address_that_kubernetes_puts_in_the_ports_variable_is_ignored():
    env = os.environ | {"STREAMER_PORT": "tcp://127.0.0.1:8000"}
    assert "--source needs --broker" in streamer("serve", "--source", "a", status=1, env=env).stderr
    env["STREAMER_PORT"] = "eighty"
    assert "'--port'" in streamer("serve", "--source", "a", status=2, env=env).stderr


def test_until_kafka_is_reached_a_worker_is_alive_and_not_ready(server):
    worker = server("--broker", f"127.0.0.1:{free_ports(1)[0]}", api_key=KEY).launch()
    eventually(lambda: "Cannot connect to Kafka" in worker.output)
    assert worker.get("/healthz") == {"status": "ok"}
    assert worker.http.get("/readyz").status_code == 503
    refused = worker.http.post("/v1/posts", json={"user": "u", "item": "a", "stars": 5})
    assert (refused.status_code, "starting" in refused.json()["error"]) == (503, True)
    assert health_check(worker) == 1
    assert worker.stop() == 0 and "Traceback" not in worker.output


def test_the_image_is_not_root_and_is_sent_all_that_it_copies():
    assert re.findall(r"^USER (\S+)", DOCKERFILE, re.MULTILINE) == ["10001"]
    copied = {
        name
        for line in re.findall(r"^COPY (?!--)(.*) \S+$", DOCKERFILE, re.MULTILINE)
        for name in line.split()
    }
    assert copied == set(re.findall(r"^!([^/\n]+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
