"""When each column drifted."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from scorecards.contract.results.drift import ColumnDrift, Drift, DriftWindow
from scorecards.reports import text
from scorecards.reports.blocks import Block, Cell, Chart, Folded, Section, Table
from scorecards.reports.charts import drift_map
from scorecards.reports.charts.drift_map import Mark
from scorecards.reports.sections import common

_MOST_MAPPED_WINDOWS, _MOST_MAPPED_COLUMNS = 400, 30
_MOST_NAMED = 5


def over_time(drift: Drift) -> Section | None:
    if not (windows := drift.windows):
        return None
    names = [*common.window_names([window.start for window in windows]).values()]
    table = _table(windows, names)
    blocks: list[Block] = [table]
    if len(windows) > 1:
        blocks = [_map(windows, names), Folded("Drift by window", blocks)]
    drifted = sum(window.drifted for window in windows)
    lead = f"{drifted:,} of {text.counted(len(windows), 'window')} in {drift.timezone or 'UTC'}"
    return Section("Over time", blocks, f"{lead} drifted.")


def drifted_names(columns: Sequence[ColumnDrift]) -> str:
    """Worst first."""
    moved = sorted((each for each in columns if each.drifted), key=lambda each: -each.psi)
    return text.listed([each.column for each in moved], _MOST_NAMED)


def _table(windows: Sequence[DriftWindow], names: Sequence[str]) -> Table:
    rows = [
        [
            Cell(name, "partial" if window.partial else ""),
            Cell(text.amount(window.rows)),
            _finding(window),
            Cell(drifted_names(window.columns)),
        ]
        for window, name in list(zip(windows, names, strict=True))[-common.MOST_ROWS :]
    ]
    note = text.left_out(len(rows), len(windows), "windows", "latest")
    return Table(["From", "Rows", "Result", "Drifted columns"], rows, "lrll", note=note)


def _finding(window: DriftWindow) -> Cell:
    if window.drifted:
        return Cell("drifted", tone="bad")
    if window.status == "too_small":
        return Cell("too small to judge", tone="caution")
    return Cell("no drift" if window.rows else "no data")


def _map(windows: Sequence[DriftWindow], names: Sequence[str]) -> Chart:
    recent, columns = windows[-_MOST_MAPPED_WINDOWS:], windows[-1].columns
    alarms = Counter(at for window in recent for at, x in enumerate(window.columns) if x.drifted)
    worst_first = sorted(range(len(columns)), key=lambda at: (-alarms[at], -columns[at].psi))
    shown = worst_first[:_MOST_MAPPED_COLUMNS]
    rows = [
        ("Any column", [_mark(window) for window in recent]),
        *((text.label(columns[at].column), [_mark(each, at) for each in recent]) for at in shown),
    ]
    note = text.sentences(
        "Above noise is a PSI over its noise floor that is too small or too uncertain to be drift.",
        "A window with no rows is blank." if any(not window.rows for window in recent) else "",
        text.left_out(len(recent), len(windows), "windows", "latest"),
        text.left_out(len(shown), len(columns), "columns", "most often drifted"),
    )
    return Chart("", note, partial(drift_map.draw, rows, names[-len(recent) :]), wide=True)


def _mark(window: DriftWindow, place: int | None = None) -> Mark:
    """Of one column, or of the worst."""
    if not window.rows:
        return Mark(None)
    columns = window.columns if place is None else [window.columns[place]]
    detail = (
        text.counted(window.rows, "row") if place is None else f"PSI {text.number(columns[0].psi)}"
    )
    if any(each.drifted for each in columns):
        return Mark("drifted", detail)
    if window.status == "too_small":
        return Mark("too small to judge", detail)
    is_above = any(each.psi > each.noise_floor for each in columns)
    return Mark("above noise" if is_above else "within noise", detail)
