"""Folders, globs and lists of files, each read as one table."""

import gzip
import json

import duckdb
import pandas as pd
import pytest

import scorecards
from scorecards import InputError

ROWS = pd.DataFrame(
    {"actual": [1, 0, 1, 0], "score": [0.9, 0.2, 0.4, 0.6], "region": ["a b/c", "x", "x", None]}
)
WRITERS = {
    "parquet": lambda rows, path: rows.to_parquet(path),
    "csv": lambda rows, path: rows.to_csv(path, index=False),
    "csv.gz": lambda rows, path: rows.to_csv(path, index=False),
    "arrow": lambda rows, path: rows.reset_index(drop=True).to_feather(path),
    # As Spark writes it: a line for each row, with no key for a missing value.
    "json": lambda rows, path: path.write_text(
        "".join(json.dumps(row.dropna().to_dict()) + "\n" for _, row in rows.iterrows())
    ),
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("suffix", WRITERS)
def test_part_files_are_one_table(entry, suffix, tmp_path):
    for number, (start, end) in enumerate([(0, 2), (2, 2), (2, 3), (3, 4)]):
        WRITERS[suffix](ROWS[start:end], tmp_path / f"part-{number}.{suffix}")
    listed = sorted(tmp_path.iterdir())
    write(tmp_path, {"_SUCCESS": "", ".part-0.crc": "x", "part-0.md5": "x", "_temporary/0": "x"})
    expected = scorecards.classification(ROWS, by="region")
    assert expected.metrics["roc_auc"] == 0.75
    for table in (tmp_path, f"{tmp_path}/part-*", f"{tmp_path}/**", listed):
        assert entry.classification(table, by="region") == expected


def test_the_names_of_folders_are_columns(entry, tmp_path):
    ROWS.to_parquet(tmp_path / "arrow", partition_cols=["region", "actual"], index=False)
    with duckdb.connect() as database:
        database.from_df(ROWS).write_csv(str(tmp_path / "duck"), partition_by=["region"])
    expected = scorecards.classification(ROWS, by="region")
    for table in (tmp_path / "arrow", tmp_path / "duck", f"{tmp_path}/arrow/*/*/*.parquet"):
        card = entry.classification(table, by="region")
        assert card.metrics == pytest.approx(expected.metrics)
        assert [(s.where, s.rows) for s in card.segments] == [
            (s.where, s.rows) for s in expected.segments
        ]
    assert entry.classification(tmp_path / "arrow/region=x", by="region").rows == 2


def test_parts_come_in_the_order_of_their_numbers(tmp_path):
    write(tmp_path, {f"part-{n}.csv": f"actual,predicted\n{n},0\n" for n in range(12)})
    assert scorecards.regression(tmp_path, include="rows").row_errors.error == list(range(12))


def test_columns_are_matched_by_name_and_typed_over_all_files(entry, tmp_path):
    pd.DataFrame({"actual": [1], "predicted": [1.0]}).to_parquet(tmp_path / "a.parquet")
    write(tmp_path, {"b.csv": "Predicted;actual\n0;0\n1;NA\n", "c.csv": "actual,predicted\nNA,1\n"})
    card = entry.classification(tmp_path, missing="drop")
    assert (card.rows, card.dropped, card.metrics["accuracy"]) == (2, {"actual": 2}, 1)


def test_vectors_in_several_files(entry, tmp_path):
    pd.DataFrame({"actual": [1], "p": [[0.1, 0.9]]}).to_parquet(tmp_path / "a.parquet")
    write(tmp_path, {"b.json": '{"actual": 0, "p": [0.8, 0.2]}', "c.json": '{"actual": 0}'})
    card = entry.classification(tmp_path, probabilities="p", missing="drop")
    assert (card.rows, card.metrics["brier"]) == (2, pytest.approx(0.025))


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("actual,score\n1,0.5\n\n0,oops\n", r"row 2 \(line 4\) of the file '.*b.csv'"),
        ("actual,score\n1,0.5,7\n0\n", r"file '.*b.csv': Line 2 is a ragged row"),
        ("actual,other\n1,0.5\n", r"file '.*b.csv': score names the column 'score'"),
        ("1,0.5\n0,0.25\n", r"file '.*b.csv': .* no header"),
    ],
)
def test_an_error_names_its_file(entry, second, words, tmp_path):
    write(tmp_path, {"a.csv": "actual,score\n1,0.5\n0,0.25\n", "b.csv": second})
    with pytest.raises(InputError, match=words):
        entry.classification(tmp_path, missing="drop")


@pytest.mark.parametrize(
    ("other", "table", "words"),
    [
        ("_delta_log/0.json", ["."], "Delta table"),
        ("_delta_log/0.json", ["*.csv"], "Delta table"),
        ("b.parquet", ["."], "b.parquet.*no data"),
        ("b.csv", [".", "a.csv"], "count twice"),
        ("b.csv", ["*.tsv"], "no file of data"),
        ("b.csv", ["b*"], "all empty"),
        ("b.csv", ["a.csv", "c.csv"], "c.csv.*No such file"),
    ],
)
def test_rows_are_neither_lost_nor_doubled(other, table, words, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"a.csv": "actual,score\n1,0.5\n", other: ""}))
    with pytest.raises(InputError, match=words):
        scorecards.classification(table)


def test_a_file_may_be_named_like_a_glob(tmp_path):
    write(
        tmp_path, {"run[1].csv": "actual,predicted\n1,3\n", "run1.csv": "actual,predicted\n1,1\n"}
    )
    assert scorecards.regression(tmp_path / "run[1].csv").metrics["mae"] == 2


def test_a_reference_and_summaries_may_be_folders(tmp_path):
    write(tmp_path / "rows", {"a.csv": "x\n1\n2\n", "b.csv": "x\n3\n4\n"})
    assert scorecards.drift({"x": [1, 2, 3, 4]}, reference=tmp_path / "rows").columns[0].psi == 0
    card = json.dumps(scorecards.classification(ROWS, include="summary").to_dict())
    write(tmp_path / "cards", {"a.json": card})
    (tmp_path / "cards/b.json.gz").write_bytes(gzip.compress(card.encode()))
    assert scorecards.merge(tmp_path / "cards").rows == 8
