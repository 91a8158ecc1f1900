import pytest
from hypothesis import HealthCheck, settings

from tests.servers import running_server

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server_url():
    """A real server on loopback, with the default settings."""
    with running_server() as server:
        yield server.url
