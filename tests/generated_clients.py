"""Clients generated from the OpenAPI file must work against a real server: `make clients`.

It downloads the generators and needs Node.js, so it is no part of `make test`.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from scorecards.api.routes import SERVED_JOBS
from tests.api.contract import OPENAPI_FILE
from tests.installs import run
from tests.servers import running_server

PYTHON_GENERATOR = "openapi-python-client==0.29.1"
NODE_PACKAGES = [
    "@redocly/cli@2.83.0",
    "openapi-fetch@0.17.0",
    "openapi-typescript@7.13.0",
    "openapi-typescript-codegen@0.31.0",
    "typescript@5.9.3",
]

# Three of the four pairs of a positive and a negative are in the right order.
PYTHON_CALLER = """
import sys

from generated import Client, models
from generated.api.jobs import classification

assert all(hasattr(models, name) for name in sys.argv[2:])
body = models.ClassificationRequest(actual=[1, 0, 1, 0], score=[0.9, 0.6, 0.4, 0.1])
card = classification.sync(client=Client(sys.argv[1]), body=body)
assert card.metrics["roc_auc"] == 3 / 4, card
"""
TYPESCRIPT_CALLER = """
import createClient from "openapi-fetch";
import { JobsService, OpenAPI } from "./classes";
import type { paths } from "./types";

async function main(baseUrl: string) {
  const arrays = { actual: [1, 0, 1, 0], score: [0.9, 0.6, 0.4, 0.1] };
  const table = arrays.actual.map((actual, row) => ({ actual, score: arrays.score[row] }));
  const client = createClient<paths>({ baseUrl });
  OpenAPI.BASE = baseUrl;
  const cards = [
    (await client.POST("/v1/classification", { body: arrays })).data,
    (await client.POST("/v1/classification", { body: { table } })).data,
    await JobsService.classification({ requestBody: arrays }),
  ];
  for (const card of cards) {
    if (typeof card !== "object" || card.metrics.roc_auc !== 3 / 4) {
      throw new Error(JSON.stringify(card));
    }
  }
}
"""


def python_client(folder, url):
    tools = folder / "venv/bin"
    run(sys.executable, "-m", "venv", tools.parent)
    run(tools / "pip", "install", "-q", PYTHON_GENERATOR)
    run(
        *(tools / "openapi-python-client", "generate", "--path", OPENAPI_FILE, "--meta", "none"),
        *("--output-path", folder / "generated"),
        env=os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,  # It warns of each table format, as it sends only raw bytes.
    )
    requests = [job.request.__name__ for job in SERVED_JOBS]
    run(tools / "python", "-c", PYTHON_CALLER, url, *requests, cwd=folder)


def redocly_and_typescript_clients(folder, url):
    def node(tool, *arguments):
        offline = {"REDOCLY_TELEMETRY": "off", "REDOCLY_SUPPRESS_UPDATE_NOTICE": "true"}
        run(folder / "node_modules" / tool, *arguments, cwd=folder, env=os.environ | offline)

    run("npm", "install", "--silent", "--prefix", folder, *NODE_PACKAGES)
    node(".bin/redocly", "lint", "--format", "summary", OPENAPI_FILE)
    node(".bin/openapi-typescript", OPENAPI_FILE, "--output", "types.ts")
    codegen = "openapi-typescript-codegen/bin/index.js"  # Redocly takes its name in `.bin`.
    node(codegen, "--input", OPENAPI_FILE, "--output", "classes", "--useOptions")
    (folder / "caller.ts").write_text(f'{TYPESCRIPT_CALLER}\nmain("{url}");\n')
    node(".bin/tsc", "--strict", "--target", "es2022", "--module", "nodenext", "caller.ts")
    run("node", "caller.js", cwd=folder)


if __name__ == "__main__":
    with running_server() as server:
        for check in (python_client, redocly_and_typescript_clients):
            with TemporaryDirectory() as scratch:
                check(Path(scratch), server.url)
            print(f"{check.__name__}: passed")
