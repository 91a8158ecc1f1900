import pytest

import scorecards


@pytest.fixture(params=["python", "http"])
def entry(request):
    """The functions of the library, or a client of a real server."""
    if request.param == "python":
        yield scorecards
        return
    with scorecards.Client(request.getfixturevalue("server_url")) as client:
        yield client
