"""Public data with reference values. It belongs to others, so it lives beside the checkout."""

import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared_file(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"the public reference file ../shared/{relative} is absent")
    return path


def expected(data_set):
    return json.loads(shared_file("data/expected.json").read_text())[data_set]
