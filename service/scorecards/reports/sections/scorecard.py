"""The report of a scorecard."""

from decimal import ROUND_FLOOR
from itertools import groupby

from scorecards.contract.results.scorecard import CheckResult, Scorecard
from scorecards.reports import text
from scorecards.reports.blocks import Cell, Figure, Report, Row, Table, Tone, Verdict
from scorecards.reports.sections import (
    baseline,
    classes,
    common,
    curves,
    gaps,
    groups,
    metrics,
    weak_spots,
    windows,
)

SECTIONS = (
    metrics.metrics,
    classes.confusion,
    classes.by_class,
    curves.ranking,
    curves.errors,
    baseline.comparison,
    groups.segments,
    gaps.gaps,
    windows.windows,
    weak_spots.weak_spots,
)

_TITLES = {
    "regression": "Regression scorecard",
    "binary": "Binary classification scorecard",
    "multiclass": "Multiclass scorecard",
    "mean": "Scorecard of a mean",
}
_TONES: dict[str, Tone] = {"fail": "bad", "inconclusive": "caution", "pass": "good"}


def report(card: Scorecard) -> Report:
    return Report(
        title=_TITLES[card.task],
        facts=_facts(card),
        verdict=_verdict(card),
        warnings=common.warnings(card.warnings),
        figures=[_figure(card, name) for name in metrics.leading(card, 4)],
        sections=common.sections_of(card, SECTIONS),
    )


def _facts(card: Scorecard) -> list[str]:
    facts = common.row_facts(card.rows, card.dropped)
    if card.clusters is not None:
        facts.append(text.counted(card.clusters, "cluster", "clusters"))
    elif any(each.method.endswith("_serial") for each in card.intervals.values()):
        facts.append("neighbours in time may be alike")
    # Probabilities have a column for each class, under `probabilities.<class>`.
    for option, named in groupby(card.columns.items(), lambda each: each[0].partition(".")[0]):
        columns = ", ".join(text.label(column) for _, column in named)
        facts.append(f"{option.replace('_', ' ')}: {text.one_line(columns, 80)}")
    facts += common.positive_label_facts(card.positive_label)
    if card.threshold is not None:
        facts.append(f"threshold: {text.setting(card.threshold, ROUND_FLOOR)}")
    return facts


def _figure(card: Scorecard, name: str) -> Figure:
    cell = metrics.measured(card, name)
    return Figure(name, cell.text, cell.note)


def _verdict(card: Scorecard) -> Verdict | None:
    if card.verdict is None or not card.checks:
        return None
    total = len(card.checks)
    deciding = sum(check.status == card.verdict for check in card.checks)
    outcome = {"pass": "passed", "fail": "failed", "inconclusive": "could not be decided"}
    which = "The check" if total == 1 else f"{deciding} of {total} checks"
    worst_first = sorted(card.checks, key=lambda check: list(_TONES).index(check.status))
    rows = [_check(check) for check in worst_first[: common.MOST_ROWS]]
    note = text.left_out(len(rows), total, "checks", "worst")
    return Verdict(
        card.verdict.capitalize(),
        _TONES[card.verdict],
        f"{which} {outcome[card.verdict]}.",
        Table(["Result", "Check", "Detail"], rows, "llp", note=note),
    )


def _check(check: CheckResult) -> Row:
    return [
        Cell(check.status, tone=_TONES[check.status]),
        Cell(text.one_line(check.require, 100), code=True),
        text.one_line(check.detail),
    ]
