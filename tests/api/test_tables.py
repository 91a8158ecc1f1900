"""Tables as people send them, through the routes."""

import pandas as pd
import pytest

from tests.api.contract import refused
from tests.tables.reading import arrow, parquet

FRAME = pd.DataFrame({"actual": [1, 2], "predicted": [1, 5]})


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
        ("/v1/regression?by=age", "categorical", "&categorical=age"),
        ("/v1/regression?include=weak_spots", "categorical", "&categorical=age"),
        ("/v1/splits?target=actual", "categorical", "&categorical=age"),
        ("/v1/splits?target=age", "task=classification", "&task=classification"),
    ],
)
def test_the_remedy_for_a_stray_word_works(client, route, remedy, mended):
    body = table("actual,predicted,age", [f"1,2,{age}" for age in [*range(30), "old"]])
    detail = refused(client.post(route, content=body), 422, "not_a_number")
    assert remedy in detail
    assert client.post(route + mended, content=body).status_code == 200


def test_rows_of_no_weight_do_not_count_as_segments(strict):
    body = table("actual,predicted,shop,w", [f"1,2,s{n},{int(n < 10)}" for n in range(30)])
    answer = strict.post("/v1/regression?by=shop&weight=w", content=body).json()
    assert len(answer["segments"]) == 10


def test_the_body_may_be_a_split_frame(client):
    answer = client.post("/v1/regression", content=FRAME.to_json(orient="split")).json()
    assert answer["metrics"]["sse"] == 9


@pytest.mark.parametrize("write", [parquet, arrow])
def test_a_time_zone_may_be_any_offset(client, write):
    body = write(FRAME.assign(at=pd.to_datetime(["2026-03-05 05:00+05:30"] * 2)))
    (window,) = client.post("/v1/regression?time=at&window=1d", content=body).json()["windows"]
    assert window["start"] == "2026-03-04T00:00:00Z"


@pytest.mark.parametrize("write", [parquet, arrow])
def test_periods_are_not_taken_for_seconds(client, write):
    body = write(FRAME.assign(at=pd.period_range("2026-03", periods=2, freq="M")))
    response = client.post("/v1/regression?time=at&window=1mo", content=body)
    assert "to_timestamp" in refused(response, 422, "unsupported_type")


@pytest.mark.parametrize("write", [parquet, arrow])
def test_joined_files_are_not_read_as_one_of_them(client, write):
    body = write(FRAME) + write(FRAME + 1)
    assert "joined" in refused(client.post("/v1/regression", content=body), 400)


def test_numbers_that_end_in_a_range_are_categories(client):
    body = table("target,kids", [f"{kids == '3+'},{kids}" for kids in ["0", "1", "2", "3+"]])
    (feature,) = client.post("/v1/splits", content=body).json()["features"]
    assert (feature["kind"], len(feature["branches"])) == ("categorical", 4)
