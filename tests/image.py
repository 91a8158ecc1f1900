"""The real image must build, and score the example as its own user: `make image`.

It uses Docker if an engine answers, and otherwise buildah. Arguments go to the build.
"""

import json
import math
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx

import scorecards
from tests.installs import ROOT, SERVE, check_service, run
from tests.servers import running_server

TAG = "localhost/scorecards:check"
USER = "10001"
EXAMPLE = ROOT / "examples/churn.csv"


def output(*command):
    return subprocess.check_output(command, text=True).strip()


@contextmanager
def with_docker(arguments):
    """Gives the user's id, and the server, which runs as confined as in the compose file."""
    run("docker", "build", "--tag", TAG, *arguments, ROOT)
    confined = ["--read-only", "--tmpfs", "/tmp", "--cap-drop", "ALL"]
    start = ["docker", "run", "--rm", *confined]
    with running_server(command=[*start, "--publish", "127.0.0.1:8765:8000", TAG]):
        yield output(*start, TAG, "id", "-u"), "http://127.0.0.1:8765"


@contextmanager
def with_buildah(arguments):
    """Needs no engine. The server shares this machine's network, so it listens on loopback."""
    buildah, isolation = ["buildah", "--storage-driver", "vfs"], ["--isolation", "chroot"]
    run(*buildah, "build", *isolation, "--format", "docker", "--tag", TAG, *arguments, ROOT)
    container = output(*buildah, "from", "--pull-never", TAG)
    try:
        start = [*buildah, "run", *isolation, container, "--"]
        program = json.loads(output(*buildah, "inspect", container))["Docker"]["config"]["Cmd"][0]
        with running_server(command=[*start, program, *SERVE]) as server:
            yield output(*start, "id", "-u"), server.url
    finally:
        output(*buildah, "rm", container)


def engine():
    if (
        shutil.which("docker")
        and not subprocess.run(["docker", "info"], capture_output=True).returncode
    ):
        return with_docker
    if shutil.which("buildah"):
        return with_buildah
    sys.exit(
        "No Docker engine answers, and buildah is not on PATH. Start one, or install the other."
    )


if __name__ == "__main__":
    with engine()(sys.argv[1:]) as (user, url):
        assert user == USER, user
        check_service(url)
        route = f"{url}/v1/classification?actual=churned"
        card = httpx.post(route, content=EXAMPLE.read_bytes()).raise_for_status().json()
        here = scorecards.classification(EXAMPLE, actual="churned")
        assert math.isclose(card["metrics"]["roc_auc"], here.metrics["roc_auc"])
    print(f"{TAG} scores the example as user {user}")
