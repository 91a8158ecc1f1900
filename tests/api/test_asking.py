"""The many ways to send one request, and the refusals of the unclear ones."""

import gzip
import json

import pytest

from tests.api.bodies import every_form
from tests.api.contract import example, refused

ROUTE = "/v1/classification"
CSV = b"y,p,shop\n1,0.9,a\n0,0.6,a\n1,0.4,b\n0,0.1,b\n"
NAMES = {"actual": "y", "score": "p"}
ARRAYS = {"actual": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1]}
FORMS = every_form(CSV)
AS_CURL = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def clean(client):
    card = client.post(ROUTE, params=NAMES, content=CSV).json()
    assert card["metrics"]["roc_auc"] == 3 / 4
    return card


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_scorecard(client, clean, form):
    body, content_type = FORMS[form]
    untold = [] if form == "multipart" else [{}, AS_CURL]
    for headers in [{"Content-Type": content_type}, *untold]:
        assert client.post(ROUTE, params=NAMES, content=body, headers=headers).json() == clean


@pytest.mark.parametrize("form", FORMS)
def test_any_form_may_be_compressed_in_transit(client, clean, form):
    body, content_type = FORMS[form]
    headers = {"Content-Type": content_type, "Content-Encoding": "gzip"}
    response = client.post(ROUTE, params=NAMES, content=gzip.compress(body), headers=headers)
    assert response.json() == clean


def test_a_chunked_body_is_read_whole(client, clean):
    assert client.post(ROUTE, params=NAMES, content=iter(CSV.splitlines(True))).json() == clean


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_large_table_is_answered_however_small_its_body(client, compress):
    header, rows = CSV.split(b"\n", 1)
    body = compress(header + b"\n" + rows * 100_000)
    card = client.post(ROUTE, params=NAMES, content=body).json()
    assert (card["rows"], card["metrics"]["roc_auc"]) == (400_000, 3 / 4)


def test_an_encoding_that_is_unknown_or_untrue_is_refused(client):
    def sent_as(encoding):
        return client.post(ROUTE, params=NAMES, content=CSV, headers={"Content-Encoding": encoding})

    assert "gzip, zstd" in refused(sent_as("br"), 415, "unsupported_encoding")
    refused(sent_as("gzip"), 400, "wrong_encoding")


def test_a_list_is_its_name_repeated(client):
    params = {"metrics": ["accuracy", "roc_auc"], "threshold": "0.3"}
    card = client.post(ROUTE, params=params, json=ARRAYS).json()
    assert card["metrics"] == {"accuracy": 3 / 4, "roc_auc": 3 / 4}


@pytest.mark.parametrize(
    ("query", "body"),
    [
        ("threshold=0.3&threshold=0.3", {}),
        ("format=json&format=html", {}),
        ("threshold=0.3", {"threshold": 0.3}),
        ("metrics=f1", {"metrics": ["mcc"]}),
        ("format=html", {"format": "json"}),
    ],
)
def test_an_option_given_twice_is_refused(client, query, body):
    response = client.post(f"{ROUTE}?{query}", json=ARRAYS | body)
    assert refused(response, 422, "repeated_option").startswith(query.partition("=")[0])


def test_null_in_the_body_is_not_giving_an_option(client):
    card = client.post(f"{ROUTE}?threshold=0.3", json=ARRAYS | {"threshold": None}).json()
    assert card["threshold"] == 0.3


def test_an_unknown_query_name_gets_the_nearest(client):
    response = client.post(f"{ROUTE}?y_true=y", content=CSV)
    assert "'actual'" in refused(response, 422, "unknown_option")


def test_a_query_that_is_not_utf8_is_refused(client):
    refused(client.post(f"{ROUTE}?positive_label=%E9", json=ARRAYS), 400, "unreadable_query")


def test_a_query_cannot_name_a_file_to_open(client, tmp_path):
    (tmp_path / "t.csv").write_bytes(CSV)
    refused(client.post(ROUTE, params=NAMES | {"table": str(tmp_path / "t.csv")}, json={}), 422)


@pytest.mark.parametrize("form", ["csv", "lines", "parquet"])
def test_a_file_flattened_by_curl_gets_the_right_flag(client, form):
    body = FORMS[form][0].translate(None, b"\r\n\0")
    response = client.post(ROUTE, params=NAMES, content=body, headers=AS_CURL)
    assert "--data-binary" in refused(response, 400, "no_line_ends")


def test_json_typed_after_curl_d_keeps_its_own_errors(client):
    refused(client.post(ROUTE, content=b'{"sead": 1}', headers=AS_CURL), 422, "unknown_option")


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [
        ("*/*", "application/json"),
        ("image/png", "application/json"),
        ("application/json, text/plain, */*", "application/json"),
        ("text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2", "application/json"),
        ("text/plain, application/json, application/*+json, */*", "application/json"),
        ("text/plain, application/json", "text/plain"),
        ("text/html,application/xhtml+xml,*/*;q=0.8", "text/html"),
        ("text/markdown, */*", "text/markdown"),
        ("text/html;q=0.2, TEXT/Markdown;q=0.7", "text/markdown"),
        ("text/plain;version=0.0.4", "text/plain"),
        ("text/markdown;q=0", "application/json"),
        ("text/html;q=what,;;", "application/json"),
    ],
)
def test_accept_chooses_the_format(client, accept, media_type):
    response = client.post(ROUTE, json=ARRAYS, headers={"Accept": accept})
    assert response.headers["content-type"].partition(";")[0] == media_type


def test_a_named_format_outranks_accept(client):
    body = ARRAYS | {"format": "markdown"}
    response = client.post(ROUTE, json=body, headers={"Accept": "text/html"})
    assert response.headers["content-type"].startswith("text/markdown")


@pytest.mark.parametrize("format", ["svg", 1, ["json"]])
def test_a_format_that_the_route_lacks_is_refused(client, format):
    assert "'markdown'" in refused(client.post(ROUTE, json=ARRAYS | {"format": format}), 422)


def test_multipart_fields_are_options(client, clean):
    assert client.post(ROUTE, data=NAMES, files={"table": CSV}).json() == clean
    assert client.post(ROUTE, files={"table": CSV, "options": json.dumps(NAMES)}).json() == clean


def test_multipart_carries_a_tree(client):
    weather = example("weather.csv")
    grown = client.post("/v1/trees?target=play", content=weather)
    answer = client.post("/v1/trees/predict", files={"table": weather, "tree": grown.content})
    played = [line.rpartition(",")[2] for line in weather.decode().splitlines()[1:]]
    assert answer.json()["predictions"] == played


def test_multipart_carries_a_reference_as_a_table_or_a_profile(client):
    iris = example("iris.csv")
    profile = client.post("/v1/profiles", content=iris).content
    for reference in (iris, profile):
        drift = client.post("/v1/drift", files={"table": iris, "reference": reference}).json()
        assert {column["psi"] for column in drift["columns"]} == {0}


def test_multipart_carries_summaries(client):
    card = client.post(f"{ROUTE}?include=summary", json=ARRAYS)
    parts = [("summaries", json.dumps(card.json()["summary"]))] * 3
    assert client.post("/v1/merge", files=parts).json()["rows"] == 12


@pytest.mark.parametrize(
    ("parts", "code", "word"),
    [
        ([("file", CSV)], "unknown_option", "table"),
        ([("file", FORMS["parquet"][0])], "unknown_option", "table"),
        ([("table", CSV), ("actual", b"\xff")], "invalid_option", "UTF-8"),
        ([("table", CSV), ("table", CSV)], "repeated_option", "table"),
        ([("table", CSV), ("options", "[]")], "invalid_option", "JSON object"),
        ([("seed", "1"), ("options", '{"seed": 2}')], "repeated_option", "seed"),
    ],
)
def test_unclear_parts_are_refused(client, parts, code, word):
    assert word in refused(client.post(ROUTE, files=parts), 422, code)


def test_a_multipart_body_cut_short_is_never_scored(client):
    body, content_type = FORMS["multipart"]
    for content, kind in [(body[:-20], content_type), (body, "multipart/form-data")]:
        response = client.post(ROUTE, params=NAMES, content=content, headers={"Content-Type": kind})
        refused(response, 400, "unreadable_multipart")


def test_merge_takes_no_table(client):
    assert "summaries" in refused(client.post("/v1/merge", content=CSV), 415)


def test_a_wrong_path_or_method_is_a_problem_too(client):
    assert "/v1/trees" in refused(client.post("/v1/tree"), 404, "not_found")
    response = client.get(ROUTE)
    assert "POST" in refused(response, 405, "method_not_allowed")
    assert response.headers["allow"] == "POST"
