import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.broker import any_broker
from tests.support.server import Server
from tests.support.topics import Topics

# For the processes that tests start. They share the cores, and BLAS threads spin while they wait for one another.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--long",
        action="store_true",
        help="run the fault tests at full length, the tests marked long, and the proofs",
    )
    parser.addoption("--fault-seed", type=int, default=0, help="seed of the fault tests' load and timing")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("long") and not config.getoption("--long"):
            item.add_marker(pytest.mark.skip("it is slow, so it runs with --long"))
        if "broker" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.kafka)


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """The host:port of a real Kafka."""
    with any_broker(tmp_path_factory.mktemp("kafka")) as hosts:
        yield hosts


@pytest.fixture
def topics(broker):
    """A fresh prefix on that broker. A worker, or `prepare()`, creates the topics."""
    return Topics(broker)


@pytest.fixture
def server(tmp_path):
    """Makes servers, not yet started, and kills them after the test."""
    made = []

    def make(*flags, name="state", **options):
        made.append(Server(tmp_path / name, *flags, **options))
        return made[-1]

    yield make
    for each in made:
        each.__exit__()
        if each.process:
            print(each.output)


@pytest.fixture
def tiny_model(tmp_path, monkeypatch):
    """The folder of a tiny model for `--converter neural`."""
    from tests.support.models import write_model

    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "converted"))
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path / "converted"))
    return write_model(tmp_path / "model")
