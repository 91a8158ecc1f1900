"""The results that are data for a program, as a glance at them in a notebook or a terminal."""

from dataclasses import replace
from itertools import islice

from scorecards.contract.results.catalogue import Catalogue, Entry
from scorecards.contract.results.drift import Profiled
from scorecards.contract.results.trees import Predictions
from scorecards.reports import text
from scorecards.reports.blocks import Cell, Report, Section, Table
from scorecards.reports.sections import common

_MOST_CLASSES = _MOST_KEPT = 6
_MOST_PREDICTIONS = 100


def predictions(result: Predictions) -> Report:
    shares = result.probabilities or {}
    shares = shares if len(shares) <= _MOST_CLASSES else {}
    kept = dict(islice((result.kept or {}).items(), _MOST_KEPT))
    rows = [
        [
            str(row + 1),
            *(text.label(column[row]) for column in kept.values()),
            text.label(value) if result.probabilities else text.number(float(value)),
            *(text.number(column[row]) for column in shares.values()),
            str(result.leaf_ids[row]),
        ]
        for row, value in enumerate(result.predictions[:_MOST_PREDICTIONS])
    ]
    header = ["Row", *map(text.label, kept), "Prediction"]
    align = "l" * len(header) + "r" * (len(shares) + 1)
    header += [*(f"P({text.label(name)})" for name in shares), "Leaf"]
    note = text.sentences(
        text.left_out(len(rows), len(result.predictions), "rows"),
        text.left_out(len(kept), len(result.kept or {}), "kept columns"),
    )
    table = Table(header, rows[: common.MOST_ROWS], align)
    rest = replace(table, rows=rows[common.MOST_ROWS :])
    return Report(
        title="Predictions",
        facts=[text.counted(len(result.predictions), "row")],
        warnings=common.warnings(result.warnings),
        sections=[Section("Rows", [table, *common.more(len(rest.rows), "row", [rest])], note)],
    )


def profile(result: Profiled) -> Report:
    columns = result.profile.columns
    rows = [
        [
            text.label(each.column),
            each.kind,
            f"{sum(map(bool, each.counts)):,}",
            f"{each.missing:,}",
        ]
        for each in columns[: common.MOST_ROWS]
    ]
    note = text.left_out(len(rows), len(columns), "columns")
    table = Table(["Column", "Kind", "Bins", "Missing"], rows, "llrr", note=note)
    facts = [text.counted(result.profile.rows, "row")]
    if windows := result.profile.windows:
        cut = f"of {result.profile.window} in {result.profile.timezone}"
        facts.append(f"{text.counted(len(windows), 'window')} {cut}")
    return Report(
        title="Profile",
        facts=facts,
        warnings=common.warnings(result.warnings),
        sections=[Section("Columns", [table], "Keep it as the reference of a test for drift.")],
    )


def catalogue(result: Catalogue) -> Report:
    return Report(
        title="Catalogue",
        facts=[
            text.counted(len(result.metrics), "metric"),
            text.counted(len(result.criteria), "criterion", "criteria"),
        ],
        sections=[_entries("Metrics", result.metrics), _entries("Split criteria", result.criteria)],
    )


def _entries(title: str, entries: list[Entry]) -> Section:
    rows = [
        [
            Cell(entry.name, ", ".join(entry.tasks), code=True),
            Cell(entry.better.replace("_", " ")),
            Cell(entry.meaning.replace("`", "")),
        ]
        for entry in entries
    ]
    return Section(title, [Table(["Name", "Better", "Meaning"], rows, "llp")])
