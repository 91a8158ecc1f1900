"""The report of a test for drift."""

import heapq
from collections.abc import Sequence

from scorecards.contract.results.drift import Bin, ColumnDrift, Drift
from scorecards.reports import text
from scorecards.reports.blocks import Cell, Report, Section, Table, Verdict
from scorecards.reports.sections import common

_MOST_COLUMNS = 40
_MOST_BINS = 15
_MOST_NAMED = 5


def report(drift: Drift) -> Report:
    return Report(
        title="Drift from the reference",
        facts=[
            text.counted(drift.rows, "row"),
            text.counted(drift.reference_rows, "reference row"),
        ],
        verdict=_verdict(drift),
        warnings=common.warnings(drift.warnings),
        sections=common.sections_of(drift, (columns, bins)),
    )


def _worst_first(drift: Drift) -> list[ColumnDrift]:
    return sorted(drift.columns, key=lambda column: (not column.drifted, -column.psi))


def _verdict(drift: Drift) -> Verdict:
    total = text.counted(len(drift.columns), "column")
    if not (moved := [text.label(each.column) for each in _worst_first(drift) if each.drifted]):
        return Verdict("No drift", "good", f"No clear, large shift was found in {total}.")
    named = ", ".join(moved[:_MOST_NAMED]) + (" and others" if len(moved) > _MOST_NAMED else "")
    return Verdict("Drifted", "bad", f"{len(moved):,} of {total} moved: {named}.")


def columns(drift: Drift) -> Section:
    shown = _worst_first(drift)[:_MOST_COLUMNS]
    longest = max([drift.min_psi, *(column.psi for column in shown)])
    rows = [
        [
            Cell(text.label(column.column)),
            _finding(drift, column),
            Cell(psi),
            common.bar(column.psi, longest),
            Cell(text.number(column.noise_floor, longest)),
            Cell(text.p_value(column.adjusted_p_value)),
        ]
        for column, psi in zip(shown, text.column([each.psi for each in shown]), strict=True)
    ]
    header = ["Column", "Result", "PSI", "", "Noise floor", "Adjusted p-value"]
    note = text.left_out(len(rows), len(drift.columns), "columns", "worst")
    lead = (
        "PSI is the size of a shift, and the noise floor is what chance alone gives with this many "
        f"rows. A column has drifted when its PSI is at least {text.setting(drift.min_psi)} and "
        f"its p-value, allowing for the number of columns, is under "
        f"{text.setting(1 - drift.confidence)}."
    )
    return Section("Columns", [Table(header, rows, "llrgrr", note=note)], lead)


def _finding(drift: Drift, column: ColumnDrift) -> Cell:
    if column.drifted:
        return Cell("drifted", tone="bad")
    return Cell("small shift" if column.adjusted_p_value < 1 - drift.confidence else "within noise")


def bins(drift: Drift) -> Section:
    shown = _worst_first(drift)[: common.MOST_ROWS]
    tables = [_bins(column) for column in shown]
    unfolded = min(max(sum(column.drifted for column in shown), 1), _MOST_NAMED)
    rest = tables[unfolded:]
    blocks = [*tables[:unfolded], *common.more(len(rest), "column", rest)]
    lead = text.sentences(
        "The share of rows in each bin, in the reference and now. The largest moves stand out.",
        text.left_out(len(shown), len(drift.columns), "columns", "worst"),
    )
    return Section("Bins", blocks, lead)


def _bins(column: ColumnDrift) -> Table:
    occupied = [each for each in column.bins if each.reference or each.current]
    shown = _most_moved(occupied)
    longest = max(max(each.reference_share, each.current_share) for each in shown)
    rows = [
        [
            Cell(text.label(each.label), "new" if each.new else ""),
            Cell(text.percent(each.reference_share)),
            Cell(text.percent(each.current_share), tone="bad" if each.moved else None),
            Cell("", bar=each.current_share / longest, former_bar=each.reference_share / longest),
            Cell(psi),
        ]
        for each, psi in zip(shown, text.column([each.psi for each in shown]), strict=True)
    ]
    header = ["Bin", "Reference", "Now", "grey: reference, blue: now", "Part of PSI"]
    note = text.left_out(len(rows), len(occupied), "bins", "most moved")
    return Table(header, rows, "lrrgr", text.label(column.column), note)


def _most_moved(bins: Sequence[Bin]) -> list[Bin]:
    places = heapq.nlargest(_MOST_BINS, range(len(bins)), key=lambda place: bins[place].psi)
    return [bins[place] for place in sorted(places)]
