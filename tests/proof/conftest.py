import pytest


@pytest.fixture(scope="session", autouse=True)
def only_when_asked(request):
    if not request.config.getoption("--long"):
        pytest.skip("it runs heavy real parts, so it needs --long")
