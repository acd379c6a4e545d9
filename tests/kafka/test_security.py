"""TLS and SASL, on a real broker with a listener for each."""

import shutil
import subprocess

import pytest

from tests.support.basics import PATIENCE, eventually, free_ports, missing
from tests.support.broker import SCRIPT, JarBroker
from tests.support.server import streamer
from tests.support.tokens import TokenServer
from tests.support.topics import Topics

pytestmark = [pytest.mark.kafka, pytest.mark.xdist_group("security")]

PASSWORD = "correct-horse-battery"
SECURITY = "org.apache.kafka.common.security"
OAUTH = f"{SECURITY}.oauthbearer.OAuthBearerLoginModule"


def certificate(folder, name):
    """A self-signed certificate for loopback, and its key."""
    key, cert = folder / f"{name}.key", folder / f"{name}.pem"
    openssl = shutil.which("openssl") or missing("openssl")
    request = [openssl, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", f"/CN={name}"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
    subprocess.run(request, check=True, capture_output=True)
    return cert, key


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secured")
    (ca, key), (client, client_key) = certificate(folder, "broker"), certificate(folder, "client")
    (folder / "keystore.pem").write_text(key.read_text() + ca.read_text())
    plain, controller, mutual, sasl = free_ports(4)
    listeners = f"PLAINTEXT://127.0.0.1:{plain},SSL://127.0.0.1:{mutual},SASL_SSL://127.0.0.1:{sasl}"
    properties = f"""
listeners={listeners},CONTROLLER://127.0.0.1:{controller}
advertised.listeners={listeners}
ssl.keystore.type=PEM
ssl.keystore.location={folder}/keystore.pem
ssl.truststore.type=PEM
ssl.truststore.location={client}
ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER
listener.name.sasl_ssl.oauthbearer.sasl.jaas.config={OAUTH} required unsecuredLoginStringClaim_sub="kafka";
listener.name.sasl_ssl.oauthbearer.connections.max.reauth.ms=3600000
listener.name.sasl_ssl.plain.sasl.jaas.config={SECURITY}.plain.PlainLoginModule required user_app="{PASSWORD}";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config={SECURITY}.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config={SECURITY}.scram.ScramLoginModule required;
"""
    with JarBroker(folder / "kafka", properties, (plain, controller)) as broker:
        for bits in (256, 512):
            add_user = [
                SCRIPT,
                "tool",
                "kafka.admin.ConfigCommand",
                "--bootstrap-server",
                broker.hosts,
                "--alter",
            ]
            add_user += ["--user", "app", "--add-config", f"SCRAM-SHA-{bits}=[password={PASSWORD}]"]
            subprocess.run(add_user, check=True, capture_output=True, timeout=PATIENCE)
        logins = {
            mechanism: ["--broker", f"127.0.0.1:{sasl}", "--sasl-user", "app", "--sasl-mechanism", mechanism]
            for mechanism in ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER")
        }
        logins["mutual"] = ["--broker", f"127.0.0.1:{mutual}", "--tls-cert", client, "--tls-key", client_key]
        yield broker.hosts, ca, logins


@pytest.mark.parametrize(
    "login",
    [
        "mutual",
        "SCRAM-SHA-512",
        *(pytest.param(name, marks=pytest.mark.long) for name in ("PLAIN", "SCRAM-SHA-256")),
    ],
)
def test_a_worker_runs_over_tls_and_logs_no_password(secured, server, login):
    hosts, ca, logins = secured
    topics = Topics(hosts)
    flags = [*logins[login], "--tls-ca", ca, "--prefix", topics.prefix]
    worker = server(*flags, env={"STREAMER_SASL_PASSWORD": PASSWORD}).start()
    topics.produce("posts", [{"user": "u", "item": "a", "stars": 5}])
    eventually(lambda: "u" in topics.lists())
    assert worker.stop() == 0
    assert PASSWORD not in worker.output


@pytest.mark.parametrize(
    ("password", "trusted", "said"),
    [("wrong-password", True, "uthentication"), (PASSWORD, False, "certificate")],
)
def test_a_wrong_password_or_an_unknown_certificate_is_named(secured, password, trusted, said):
    _, ca, logins = secured
    flags = [
        *logins["SCRAM-SHA-512"],
        "--sasl-password",
        password,
        *(["--tls-ca", ca] if trusted else ["--tls"]),
    ]
    complaint = streamer("dead-letters", *flags, status=1).stderr
    assert said in complaint and password not in complaint and complaint.count("\n") == 1


@pytest.mark.skipif(
    "not config.getoption('--long')", reason="it waits for tokens to expire, so it needs --long"
)
def test_a_worker_outlives_its_tokens_and_an_outage_of_their_server(secured, server):
    hosts, ca, logins = secured
    topics = Topics(hosts)
    with TokenServer(f"app:{PASSWORD}", seconds=3) as tokens:
        flags = [*logins["OAUTHBEARER"], "--oauth-url", tokens.url, "--tls-ca", ca, "--prefix", topics.prefix]
        worker = server(*flags, env={"STREAMER_SASL_PASSWORD": PASSWORD}).start()
        tokens.away = True
        eventually(lambda: tokens.turned_away > 20)
        topics.produce("posts", [{"user": "u", "item": "a", "stars": 5}])
        tokens.away = False
        eventually(lambda: "u" in topics.lists())
    assert PASSWORD not in worker.output and "Traceback" not in worker.output
