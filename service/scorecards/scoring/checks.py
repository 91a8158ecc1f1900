"""Whether the estimates meet what was required, and the verdict."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from scorecards.contract.results.scorecard import CheckResult, Segment, Verdict, Window
from scorecards.scoring.estimates import Estimates
from scorecards.scoring.plan import Check, Plan
from scorecards.scoring.segments import describe
from scorecards.scoring.task import BASELINE, MODEL

_OPERATORS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NAMED_GROUPS = 5
_ROUNDING = 1e-12


def verdict(statuses: Iterable[Verdict]) -> Verdict:
    found = set(statuses)
    return "fail" if "fail" in found else "inconclusive" if "inconclusive" in found else "pass"


def run_check(
    check: Check, estimates: Estimates, groups: Sequence[Segment | Window], plan: Plan
) -> CheckResult:
    """The estimates are of the whole, and then of the `groups`."""
    if check.each:
        return _in_each(check, estimates, groups, plan)
    status, detail = _judge(check, estimates, 0, plan.alpha)
    return CheckResult(require=check.text, status=status, detail=f"{detail}.")


def _judge(check: Check, estimates: Estimates, group: int, alpha: float) -> tuple[Verdict, str]:
    contrast = (MODEL, BASELINE) if check.delta else (MODEL,)
    subject = f"delta.{check.metric}" if check.delta else check.metric
    values, place = estimates.values[contrast], (estimates.metrics.index(check.metric), group)
    if math.isnan(value := float(values.numbers[place])):
        return "inconclusive", f"{subject} is undefined: {values.reasons[place]}"
    intervals = estimates.intervals(contrast, alpha)
    ends = {"low": float(intervals.low[place]), "high": float(intervals.high[place])}
    if check.end:
        if math.isnan(value := ends[check.end]):
            where = (
                "from one cluster or instant" if estimates.units[group] == 1 else "on these rows"
            )
            return "inconclusive", f"{subject} has no interval {where}"
        subject = f"{subject}.{check.end}"
    # The size of what cancels in a value near 0, as its rounding goes by that.
    scale = ends["high"] - ends["low"] if ends["low"] < 0 < ends["high"] else 0
    bar = _Bar(check, abs(estimates.values[MODEL,].numbers[place]) if check.delta else scale)
    low, high = _could_be(check, value, *values.bounds[:, *place].tolist())
    if bar.is_met(low) != bar.is_met(high):
        span = f"between {bar.shown(low)} and {bar.shown(high)}"
        return "inconclusive", f"{subject} is {span}: the summaries cannot tell which side"
    if bar.is_met(value):
        return "pass", f"{subject} is {bar.shown(value)}"
    return "fail", f"{subject} is {bar.shown(value)}, not {check.op} {check.target:.12g}"


def _could_be(check: Check, value: float, low: float, high: float) -> tuple[float, float]:
    """A merged interval's ends are as far out as the bounds allow; the true ones lie within."""
    if math.isnan(width := high - low):
        return value, value
    ends = {"low": (value, value + width), "high": (value - width, value)}
    return ends[check.end] if check.end else (low, high)


@dataclass(frozen=True)
class _Bar:
    """A check's comparison. 0.82 − 0.81 is not 0.01 in floats, and a gate must not turn on that."""

    check: Check
    scale: float

    def is_met(self, value: float) -> bool:
        target = self.check.target
        equal = math.isclose(value, target, rel_tol=_ROUNDING, abs_tol=_ROUNDING * self.scale)
        return _OPERATORS[self.check.op](target if equal else value, target)

    def shown(self, value: float) -> str:
        """To four digits, or as many more as it takes to be on the right side of the target."""
        whole_digits = len(f"{abs(value):.0f}") if abs(value) < 1e12 else 0
        spellings = (f"{value:.{digits}g}" for digits in range(max(whole_digits, 4), 18))
        return next(text for text in spellings if self.is_met(float(text)) == self.is_met(value))


def _in_each(
    check: Check, estimates: Estimates, groups: Sequence[Segment | Window], plan: Plan
) -> CheckResult:
    fewest = max(plan.min_segment_rows, 1)
    judged = [(place, each) for place, each in enumerate(groups, 1) if each.rows >= fewest]
    small = [(_name(each), _gap(each, fewest)) for each in groups if each.rows < fewest]
    skipped = [name for name, gap in small if not gap]
    # Bonferroni: among many groups, one would otherwise look harmed by chance.
    alpha = plan.alpha / len(judged) if check.seeks_harm and judged else plan.alpha
    findings: dict[Verdict, list[tuple[str, str]]] = {"pass": [], "fail": [], "inconclusive": []}
    for place, each in judged:
        status, detail = _judge(check, estimates, place, plan.alpha)
        if status == "fail":
            status, detail = _judge(check, estimates, place, alpha)
        findings[status].append((_name(each), detail))
    findings["inconclusive"] += [(name, gap) for name, gap in small if gap]
    sentences = [f"It holds in {len(findings['pass'])} of {len(judged)} groups."]
    if not judged:
        sentences = [f"There is no segment or window of {fewest} rows or more to look at."]
    sentences += _naming("It fails in", findings["fail"])
    sentences += _naming("It cannot be judged in", findings["inconclusive"])
    if skipped:
        sentences.append(f"Skipped, with under {fewest} rows: {len(skipped)}.")
    if alpha < plan.alpha:
        sentences.append(f"Intervals are widened to {100 * (1 - alpha):.6g}% for that many.")
    status = verdict(status for status, found in findings.items() if found)
    return CheckResult(
        require=check.text,
        status=status if judged else "inconclusive",
        detail=" ".join([*sentences, *plan.caveats]),
        failed=[name for name, _ in findings["fail"]],
        skipped=skipped,
    )


def _name(group: Segment | Window) -> str:
    return group.start if isinstance(group, Window) else describe(group.where.items())


def _gap(group: Segment | Window, fewest: int) -> str | None:
    """Why a group with too few rows must not be skipped as merely small."""
    if isinstance(group, Window) and group.status != "ok":
        return group.status
    lacking = sum(rows for cause, rows in group.dropped.items() if cause != "zero_weight")
    if group.rows + lacking < fewest:
        return None
    return (
        f"all but {group.rows} of its rows lack a value"
        if group.rows
        else "all its rows lack a value"
    )


def _naming(lead: str, findings: Sequence[tuple[str, str]]) -> list[str]:
    if not findings:
        return []
    named = "; ".join(f"{name} ({detail})" for name, detail in findings[:_NAMED_GROUPS])
    more = len(findings) - _NAMED_GROUPS
    return [f"{lead} {named}{f'; and {more} more' if more > 0 else ''}."]
