"""Each way to install the package must serve from outside the checkout: `make installs`.

It downloads the dependencies and takes minutes, so it is no part of `make test`.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.servers import running_server

ROOT = Path(__file__).resolve().parents[1]
SERVE = ["serve", "--host", "127.0.0.1", "--port", "0"]


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def check_service(url):
    """A scorecard, and everything that depends on a file beside the code."""
    body = {"actual": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1]}
    with httpx.Client(base_url=url, timeout=60) as client:
        card = client.post("/v1/classification", json=body).raise_for_status().json()
        assert card["metrics"]["roc_auc"] == 3 / 4
        assert "<svg" in client.post("/v1/classification?format=html", json=body).text
        for path in ("/", "/docs", "/openapi.json", "/web/examples/churn.csv"):
            client.get(path).raise_for_status()


def check_install(folder, package):
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", "-q", "-c", ROOT / "requirements/run.txt", package)
    with running_server(command=[folder / "venv/bin/scorecards", *SERVE]) as server:
        check_service(server.url)


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--wheel-dir", folder, ROOT)
    check_install(folder, next(folder.glob("*.whl")))


def git_url(folder):
    check_install(folder, f"git+{ROOT.as_uri()}")


def image(folder):
    """The Dockerfile's own commands on just the files that it copies, with no container."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    text = text.replace("/opt/scorecards", str(folder / "venv"))
    source = folder / "src"
    source.mkdir()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for verb, rest in re.findall(r"^(COPY|RUN) (?!--from)(.*)", text, re.MULTILINE):
        if verb == "RUN":
            run(rest, shell=True, cwd=source, env=os.environ | {"PATH": path, "PIP_QUIET": "1"})
        else:
            copy_into(source, *rest.split())
    shutil.rmtree(source)  # The last stage has only the virtual environment.

    probe, start = map(json.loads, re.findall(r"CMD (\[.*\])", text))
    on_loopback = {"0.0.0.0": "127.0.0.1", "8000": "0"}
    arguments = [on_loopback.get(word, word) for word in start[1:]]
    with running_server(command=[folder / "venv/bin" / start[0], *arguments]) as server:
        check_service(server.url)
        port = str(httpx.URL(server.url).port)
        run(folder / "venv/bin" / probe[0], *(word.replace("8000", port) for word in probe[1:]))
    assert server.process.returncode == 0


def copy_into(source, *words):
    *names, target = words
    (source / target).mkdir(exist_ok=True)
    for name in names:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, source / target, dirs_exist_ok=True)
        else:
            shutil.copy(ROOT / name, source / target)


if __name__ == "__main__":
    for way in (wheel, git_url, image):
        with TemporaryDirectory() as scratch:
            way(Path(scratch))
        print(f"{way.__name__}: serves a scorecard")
