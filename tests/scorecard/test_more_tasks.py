"""The edge cases of rankings, sets of labels, forecasts, grades and chosen thresholds."""

import json
from functools import reduce
from pathlib import Path

import httpx
import pytest

from tests.scorecard.samples import close

CASES = json.loads((Path(__file__).parents[1] / "more_tasks.json").read_text())


def _step(part, key):
    return part[int(key) if isinstance(part, list) else key]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case, server_url):
    answer = httpx.post(server_url + case["route"], json=case["request"]).raise_for_status().json()
    for path, value in case["expect"].items():
        exact = path == "threshold"
        assert reduce(_step, path.split("."), answer) == (
            value if exact else close(value, margin=0)
        )
