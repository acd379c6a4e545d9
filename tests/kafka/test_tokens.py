import asyncio
import os
from base64 import urlsafe_b64decode

import pytest
from aiokafka.errors import KafkaConnectionError

from streamer.errors import StreamerError
from streamer.kafka.clients import connection
from streamer.settings import Broker
from tests.support.tokens import TokenServer


def provider(url, secret="secret", **more):
    login = {"sasl_mechanism": "OAUTHBEARER", "sasl_user": "app", "sasl_password": secret}
    return connection(Broker("127.0.0.1:1", oauth_url=url, **login, **more))["sasl_oauth_token_provider"]


@pytest.mark.parametrize(("seconds", "requests"), [(3600, 1), (0, 2)])
def test_clients_share_a_token_while_it_is_fresh(seconds, requests):
    with TokenServer("app:secret", seconds) as tokens:
        for _ in range(2):
            shared = provider(tokens.url, oauth_scope="kafka", oauth_extensions="logicalCluster=lkc-1")
            assert asyncio.run(shared.token())
    assert tokens.forms == ["grant_type=client_credentials&scope=kafka"] * requests
    assert shared.extensions() == {"logicalCluster": "lkc-1"}


def test_a_wrong_secret_is_a_failure_to_connect_that_names_the_cause():
    with TokenServer("app:secret", 60) as tokens, pytest.raises(KafkaConnectionError, match="401"):
        asyncio.run(provider(tokens.url, "wrong").token())


def test_the_secret_goes_only_over_https_or_to_this_machine():
    with pytest.raises(StreamerError, match="https"):
        provider("ftp://127.0.0.1/token")


def test_msk_gets_a_signed_request_over_tls_or_the_word_that_there_are_no_credentials(monkeypatch, tmp_path):
    nowhere = dict.fromkeys(
        ["HOME", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"], str(tmp_path)
    )
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in (nowhere | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    arguments = connection(Broker("127.0.0.1:1", sasl_mechanism="AWS_MSK_IAM", aws_region="eu-west-1"))
    assert (arguments["security_protocol"], arguments["sasl_mechanism"]) == ("SASL_SSL", "OAUTHBEARER")
    sign = arguments["sasl_oauth_token_provider"].token
    with pytest.raises(KafkaConnectionError, match="none were found"):
        asyncio.run(sign())
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "invented")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "invented")
    signed = urlsafe_b64decode(asyncio.run(sign()) + "==").decode()
    assert "Action=kafka-cluster%3AConnect" in signed and "%2Feu-west-1%2Fkafka-cluster" in signed
