"""Tables as people send them, through the routes."""

import pytest

from tests.api.contract import refused


def table(header, rows):
    return "".join(f"{line}\n" for line in [header, *rows])


def test_few_values_with_a_word_are_segments(client):
    body = table("actual,predicted,kids", [f"1,2,{kids}" for kids in ["1", "2", "2", "3+"]])
    segments = client.post("/v1/regression?by=kids", content=body).json()["segments"]
    assert [(s["where"]["kids"], s["rows"]) for s in segments] == [(1, 1), (2, 2), ("3+", 1)]


@pytest.mark.parametrize(
    ("route", "remedy", "mended"),
    [
        ("/v1/regression?by=age", "missing_values", "&missing_values=old"),
        ("/v1/regression?include=weak_spots", "out of features", "&features=predicted"),
        ("/v1/splits?target=actual", "categorical", "&categorical=age"),
        ("/v1/splits?target=age", "task=classification", "&task=classification"),
    ],
)
def test_the_remedy_for_a_stray_word_works(client, route, remedy, mended):
    body = table("actual,predicted,age", [f"1,2,{age}" for age in [*range(30), "old"]])
    detail = refused(client.post(route, content=body), 422, "not_a_number")
    assert remedy in detail
    assert "categorical" not in detail or "features" in detail
    assert client.post(route + mended, content=body).status_code == 200


def test_rows_of_no_weight_do_not_count_as_segments(strict):
    body = table("actual,predicted,shop,w", [f"1,2,s{n},{int(n < 10)}" for n in range(30)])
    answer = strict.post("/v1/regression?by=shop&weight=w", content=body).json()
    assert len(answer["segments"]) == 10
