"""Weight of evidence: its chart, and the sum that gives the information value."""

import math

from scorecards.contract.labels import spelled
from scorecards.contract.results.trees import Branch, FeatureSplit, Splits
from scorecards.reports import text
from scorecards.reports.blocks import Chart, Section, Table
from scorecards.reports.charts import plots
from scorecards.reports.sections import common
from scorecards.reports.sections.working import Working, amount

_MOST_CHARTS, _MOST_UNFOLDED_CHARTS = 12, 4


def charts(splits: Splits) -> Section | None:
    drawn = [
        split
        for split in splits.features
        if len(split.branches) > 1 and all(each.woe is not None for each in split.branches)
    ]
    if splits.bins is None or not drawn:
        return None
    shown = [_chart(split) for split in drawn[:_MOST_CHARTS]]
    rest = shown[_MOST_UNFOLDED_CHARTS:]
    lead = text.sentences(
        f"A bin below zero has more than its share of {text.label(splits.target)} = "
        f"{text.label(splits.positive_label)}. A bar is as wide as its bin's share of the rows.",
        text.left_out(len(shown), len(drawn), "features", "best"),
    )
    blocks = [*shown[:_MOST_UNFOLDED_CHARTS], *common.more(len(rest), "chart", rest)]
    return Section("Weight of evidence", blocks, lead)


def _chart(split: FeatureSplit) -> Chart:
    bins = split.branches
    draw = plots.weight_of_evidence([each.woe or 0 for each in bins], [each.rows for each in bins])
    note = f"Information value {text.number(split.information_value)}."
    return Chart(text.label(split.feature), note, draw, key=[text.rule(b.rule, 500) for b in bins])


def lead(splits: Splits) -> str:
    negative, positive = (text.label(name) for name in _classes(splits))
    return (
        f"A bin's weight of evidence is ln(its share of all {negative} / its share of all "
        f"{positive}). The information value adds up each bin's weight of evidence, times the "
        "difference between those shares."
    )


def table(splits: Splits, working: Working, split: FeatureSplit) -> Table:
    """For bins of two classes, in which no cell is empty."""
    classes, totals = _classes(splits), splits.counts or {}
    rows, terms = [[*working.cells(working.group("All rows", splits)), "", "", "", ""]], []
    for branch in split.branches:
        woe, term = _evidence(branch, splits)
        shares = [f"{amount(_count(branch, name))}/{amount(totals[name])}" for name in classes]
        terms.append(f"{term:.4f}")
        cells = working.cells(working.group(branch.rule, branch))
        rows.append([*cells, *shares, f"{woe:.4f}", terms[-1]])
    header = [*working.header(), *(f"Share of {text.label(name)}" for name in classes)]
    header += ["Weight of evidence", "Difference × weight of evidence"]
    step = f"Information value = {' + '.join(terms)} = {split.information_value or 0:.4f}."
    align = "l" + "r" * (len(header) - 1)
    return Table(header, rows, align, text.label(split.feature), steps=[step])


def _classes(splits: Splits) -> tuple[str, str]:
    """The negative and the positive. With none known as positive, the second stands in."""
    first, second = splits.counts or {}
    is_first = splits.positive_label is not None and spelled(splits.positive_label) == first
    return (second, first) if is_first else (first, second)


def _count(rows: Branch | Splits, name: str) -> float:
    return (rows.counts or {})[name]


def _evidence(branch: Branch, splits: Splits) -> tuple[float, float]:
    """The weight of evidence, and the branch's term of the information value."""
    negative, positive = (_count(branch, name) / _count(splits, name) for name in _classes(splits))
    woe = math.log(negative) - math.log(positive)
    return woe, abs((negative - positive) * woe)
