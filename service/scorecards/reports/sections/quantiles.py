"""Whether each predicted quantile has its share of the actual values under it."""

from scorecards.contract.results.scorecard import Scorecard
from scorecards.reports import text
from scorecards.reports.blocks import Cell, Row, Section, Table
from scorecards.reports.sections.common import MOST_ROWS


def quantiles(card: Scorecard) -> Section | None:
    if not (levels := card.quantiles):
        return None
    count = min(len(levels), MOST_ROWS)
    shown = [levels[place * (len(levels) - 1) // max(count - 1, 1)] for place in range(count)]
    rows: list[Row] = [
        [
            text.setting(each.level),
            text.number(each.pinball),
            text.number(each.share_below),
            Cell("", bar=each.share_below),
        ]
        for each in shown
    ]
    note = text.left_out(count, len(levels), "levels", "evenly spaced")
    table = Table(["Level", "pinball", "Share at or below", ""], rows, "lrrg", note=note)
    lead = "The share of actual values at or below a quantile should be near its level."
    if card.metrics.get("coverage") is not None:
        nominal = levels[-1].level - levels[0].level
        lead += f" The outermost levels make the nominal coverage {text.number(nominal)}."
    return Section("Quantiles", [table], lead)
