import gzip
import json
import urllib.request

import pytest

from scorecards.api.settings import Settings
from scorecards.contract.errors import InputError
from tests.api.bodies import every_form
from tests.api.contract import refused

GOOD = {"actual": [1, 2], "predicted": [1, 3]}


def csv(rows, columns=2):
    header = ["actual", "predicted", *(f"c{i}" for i in range(2, columns))]
    lines = [header, *([str(row)] * columns for row in range(rows))]
    return "".join(",".join(line) + "\n" for line in lines).encode()


TOO_LONG = csv(1) + b"1,1\n" * 1_000_000
DAYS = b"actual,predicted,day\n1,1,2024-01-01\n2,2,2025-01-01\n"
SHOPS = b"actual,predicted,shop\n" + b"".join(b"1,2,s%d\n" % shop for shop in range(11))
PAST_A_LIMIT = {
    "a long body": ("MAX_BODY_BYTES", "/v1/regression", TOO_LONG),
    "a body that expands": ("MAX_BODY_BYTES", "/v1/regression", gzip.compress(TOO_LONG)),
    "long JSON": ("MAX_JSON_BYTES", "/v1/regression", json.dumps({"by": "x" * 100_000})),
    "rows of CSV": ("MAX_ROWS", "/v1/regression", csv(1_001)),
    "rows of Parquet": ("MAX_ROWS", "/v1/regression", every_form(csv(1_001))["parquet"][0]),
    "rows of arrays": (
        "MAX_ROWS",
        "/v1/regression",
        json.dumps({"actual": [1] * 1_001, "predicted": [1] * 1_001}),
    ),
    "cells": ("MAX_CELLS", "/v1/splits?target=actual", csv(200, 30)),
    "columns": ("MAX_COLUMNS", "/v1/regression", csv(2, 51)),
    "classes": ("MAX_CLASSES", "/v1/classification", csv(21)),
    "segments": ("MAX_SEGMENTS", "/v1/regression?by=shop", SHOPS),
    "windows": ("MAX_SEGMENTS", "/v1/regression?time=day&window=1d", DAYS),
    "nodes": ("MAX_NODES", "/v1/trees?target=actual", csv(50)),
    "resamples": ("MAX_RESAMPLED_ROWS", "/v1/regression?resamples=1000", csv(50)),
    "folds": ("MAX_RESAMPLED_ROWS", "/v1/trees?target=actual&max_depth=1&folds=50", csv(500)),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_limit_refuses_by_name_and_the_next_request_succeeds(strict, case):
    setting, route, body = PAST_A_LIMIT[case]
    detail = refused(strict.post(route, content=body), 413, "limit_exceeded")
    assert f"SCORECARDS_{setting}" in detail
    assert strict.post("/v1/regression", json=GOOD).json()["metrics"]["sse"] == 1


def test_a_request_at_the_limit_is_answered(strict):
    assert strict.post("/v1/regression", content=csv(1_000)).json()["rows"] == 1_000


def test_a_chunked_body_is_held_to_the_limit(strict):
    response = strict.post("/v1/regression", content=iter([TOO_LONG]))
    assert "SCORECARDS_MAX_BODY_BYTES" in refused(response, 413)


def test_deep_nesting_is_refused(strict):
    response = strict.post("/v1/regression", content=b'{"actual":' + b"[" * 50_000)
    assert response.status_code in (400, 413)


def test_a_caller_that_closes_the_connection_still_hears_the_refusal(strict_server):
    request = urllib.request.Request(
        f"{strict_server.url}/v1/regression", TOO_LONG * 10, {"Authorization": "Bearer first"}
    )
    with pytest.raises(urllib.error.HTTPError) as caught:
        urllib.request.urlopen(request)
    with caught.value as response:
        assert json.load(response)["code"] == "limit_exceeded"


@pytest.mark.parametrize(
    ("name", "value"),
    [("MAX_ROWS", "0"), ("MAX_ROWS", "many"), ("LARGE_JOBS", "0"), ("API_KEYS", " , ")],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, name, value):
    monkeypatch.setenv(f"SCORECARDS_{name}", value)
    with pytest.raises(InputError, match=f"SCORECARDS_{name}"):
        Settings.from_environment()


@pytest.mark.parametrize(
    ("value", "keys"), [("", ()), ("a", ("a",)), ("a, b", ("a", "b")), ('["a,b"]', ("a,b",))]
)
def test_keys_are_a_list(monkeypatch, value, keys):
    monkeypatch.setenv("SCORECARDS_API_KEYS", value)
    assert Settings.from_environment().api_keys == keys
