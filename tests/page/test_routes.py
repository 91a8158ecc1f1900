"""What the page needs of the server, with no browser."""

import httpx


def test_columns_are_listed_with_their_values_if_few(server_url):
    rows = [f"{n},{n % 2},{'yes' if n else 'no'},{n or 'oops'}" for n in range(100)]
    answer = httpx.post(f"{server_url}/v1/columns", content="\n".join(["id,y,ok,odd", *rows]))
    assert answer.json() == {
        "rows": 100,
        "columns": [
            {"name": "id", "kind": "numeric", "range": [0, 99]},
            {"name": "y", "kind": "numeric", "values": [0, 1], "range": [0, 1]},
            {"name": "ok", "kind": "categorical", "values": ["no", "yes"]},
            {"name": "odd", "kind": None},
        ],
    }


def test_columns_of_lists_are_marked(server_url):
    for table in ({"json": [{"p": [0.1, 0.9], "n": 1}]}, {"content": 'p,n\n"[0.1, 0.9]",1\n'}):
        columns = httpx.post(f"{server_url}/v1/columns", **table).json()["columns"]
        assert [column.get("lists") for column in columns] == [True, None]


def test_columns_need_a_table(server_url):
    assert httpx.post(f"{server_url}/v1/columns", json={}).json()["code"] == "missing_table"


def test_only_the_pages_own_files_are_served(server_url):
    assert "default-src 'self'" in httpx.get(server_url).headers["content-security-policy"]
    assert httpx.get(f"{server_url}/web/examples/weather.csv").text.startswith("outlook,")
    assert httpx.get(f"{server_url}/web/examples/generate.py").status_code == 404
