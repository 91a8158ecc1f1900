"""The exit code that a result earns, and why it is not 0."""

import sys
from collections.abc import Iterator

from scorecards.contract.results.base import Result
from scorecards.contract.results.drift import Drift
from scorecards.contract.results.scorecard import Scorecard
from scorecards.reports.text import label, number, one_line

PASS, FAIL, ERROR, INCONCLUSIVE = range(4)

_BY_VERDICT = {None: PASS, "pass": PASS, "fail": FAIL, "inconclusive": INCONCLUSIVE}
_MAX_COMPLAINT = 2_000


def code_of(result: Result) -> int:
    if isinstance(result, Drift) and result.drifted:
        return FAIL
    return _BY_VERDICT[result.verdict] if isinstance(result, Scorecard | Drift) else PASS


def objections(result: Result) -> Iterator[str]:
    """A line for each check that did not pass, and each column that drifted."""
    if isinstance(result, Scorecard):
        for check in result.checks or []:
            if check.status != "pass":
                yield f"{check.status}: {check.require}: {check.detail}"
    elif isinstance(result, Drift):
        for column in result.columns:
            if column.drifted:
                reason = f". {column.reason}" if column.reason else ""
                yield f"drifted: {label(column.column)}: PSI {number(column.psi)}{reason}"
        if result.verdict == "inconclusive":
            yield "inconclusive: the latest window is too small to judge"


def complain(message: str) -> None:
    print(one_line(message, _MAX_COMPLAINT), file=sys.stderr)
