"""Result → report, in no format yet."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from scorecards.contract.results.base import Result
from scorecards.contract.results.catalogue import Catalogue
from scorecards.contract.results.compare import Leaderboard
from scorecards.contract.results.drift import Drift, Profiled
from scorecards.contract.results.scorecard import Scorecard
from scorecards.contract.results.titled import Titled
from scorecards.contract.results.trees import GrownTree, Predictions, Splits
from scorecards.reports.blocks import Items, Report, Section
from scorecards.reports.sections import drift, leaderboard, previews, scorecard, splits, tree
from scorecards.reports.text import one_line

_REPORTS: dict[type[Result], Callable[[Any], Report]] = {
    Scorecard: scorecard.report,
    Leaderboard: leaderboard.report,
    Splits: splits.report,
    GrownTree: tree.report,
    Drift: drift.report,
    Predictions: previews.predictions,
    Profiled: previews.profile,
    Catalogue: previews.catalogue,
}


def outline(result: Result) -> Report:
    """What the report of a result says, for a writer to walk."""
    report = _REPORTS[type(result)](result)
    if not isinstance(result, Titled):
        return report
    tags = [f"{name}: {one_line(tag)}" for name, tag in (result.tags or {}).items()]
    # Under the caller's title, the report's own still says what kind it is.
    title, *kind = [one_line(result.title), report.title] if result.title else [report.title]
    return replace(report, title=title, facts=[*kind, *tags, *report.facts])


def fitting(sections: Iterable[Section], write: Callable[[Section], str], room: int) -> list[str]:
    """The sections, written, that fit in `room` bytes, and a last one that names any others.

    Each section limits its own rows, so only many of them with very long names come to this.
    """
    kept, omitted = [], []
    for section in sections:
        written = write(section)
        if (size := len(written.encode())) <= room:
            kept.append(written)
            room -= size
        else:
            omitted.append(section.title)
    if omitted:
        lead = "These sections would make the report too long. The JSON has them."
        kept.append(write(Section("Left out", [Items(omitted)], lead)))
    return kept
