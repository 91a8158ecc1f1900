import re

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from scorecards.api.routes import SERVED_JOBS
from tests.api.contract import OPENAPI_FILE, check_json, published

each_job = pytest.mark.parametrize("job", SERVED_JOBS, ids=lambda job: job.name)


def json_body(job):
    return published()["paths"][job.route]["post"]["requestBody"]["content"]["application/json"]


def test_the_committed_file_is_what_the_service_publishes(server_url):
    is_fresh = httpx.get(f"{server_url}/openapi.json", timeout=60).json() == published()
    assert is_fresh, "openapi/openapi.json is stale: run `make openapi`"


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item)


def test_the_schemas_keep_the_rules_that_client_generators_need():
    """`make clients` runs the generators themselves."""
    for schema in objects_in([published()["components"]["schemas"], published()["paths"]]):
        if schema.get("type") == "array":
            assert "items" in schema
            assert not {"minLength", "maxLength"} & schema.keys()
        if schema.get("type") == "object":
            assert {"properties", "additionalProperties"} & schema.keys()
        names = schema.get("x-enum-varnames") or schema.get("enum", [])
        assert len({re.sub(r"\W+", "_", str(name)).upper() for name in names}) == len(names)


@each_job
def test_no_option_has_a_default_that_a_generated_client_would_send(job):
    options = published()["components"]["schemas"][job.request.__name__]["properties"]
    assert [name for name, option in options.items() if "default" in option] == []


def test_the_file_names_its_server_and_the_security_of_each_operation():
    assert published()["servers"]
    assert all(
        "security" in each for path in published()["paths"].values() for each in path.values()
    )


@each_job
def test_each_example_fits_its_schema_and_works_in_every_format(client, job):
    body = json_body(job)
    check_json(body["example"], body["schema"])
    for format in job.formats:
        response = client.post(job.route, params={"format": format}, json=body["example"])
        assert response.status_code == 200, response.text


@each_job
def test_the_same_request_gets_the_same_bytes(client, job):
    first, second = (client.post(job.route, json=json_body(job)["example"]) for _ in range(2))
    assert first.content == second.content


@pytest.mark.parametrize("path", ["/v1/catalogue", "/healthz", "/metrics"])
def test_the_plain_routes_answer_as_published(client, path):
    assert client.get(path).status_code == 200


def test_the_docs_page_loads_nothing_from_elsewhere(server_url):
    page = httpx.get(f"{server_url}/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert links
    assert "//" not in page
    assert all(httpx.get(server_url + link).status_code == 200 for link in links)


@pytest.fixture(scope="module")
def api():
    return schemathesis.openapi.from_path(OPENAPI_FILE)


@each_job
@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
@settings(max_examples=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_generated_requests_get_published_answers(api, server_url, job, mode, data):
    case = data.draw(api[job.route]["POST"].as_strategy(generation_mode=mode))
    case.call_and_validate(
        base_url=server_url,
        checks=[
            not_a_server_error,
            status_code_conformance,
            content_type_conformance,
            response_schema_conformance,
        ],
    )
