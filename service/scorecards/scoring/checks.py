"""Whether the scores meet what was required, and the verdict."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scorecards.contract.results.scorecard import Bounds, CheckResult, Scores, Verdict
from scorecards.scoring.plan import Check, Plan
from scorecards.scoring.scores import score_sample
from scorecards.scoring.study import Group
from scorecards.scoring.values import NO_ROWS

_OPERATORS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NAMED_GROUPS = 5
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Scored:
    """A segment or a window, as a check sees it."""

    name: str
    group: Group[Any]
    scores: Scores
    gap: str | None = None
    """Why there is nothing to judge, where that must not go unnoticed."""


def verdict(statuses: Iterable[Verdict]) -> Verdict:
    found = set(statuses)
    return "fail" if "fail" in found else "inconclusive" if "inconclusive" in found else "pass"


def run_check(check: Check, whole: Scores, groups: Sequence[Scored], plan: Plan) -> CheckResult:
    if check.each:
        return _in_each(check, groups, plan)
    status, detail = _judge(check, whole)
    return CheckResult(require=check.text, status=status, detail=f"{detail}.")


def _judge(check: Check, scores: Scores) -> tuple[Verdict, str]:
    name, comparison = check.metric, scores.comparison
    subject = f"delta.{name}" if check.delta else name
    if check.delta and comparison is None:
        return "inconclusive", f"{subject} is undefined: {NO_ROWS}"
    source = comparison if check.delta and comparison else scores
    value = source.metrics[name] if isinstance(source, Scores) else source.delta[name]
    if value is None:
        return "inconclusive", f"{subject} is undefined: {source.undefined[name]}"
    if check.end:
        if name not in source.intervals:
            return "inconclusive", f"{subject} has no interval on these rows"
        subject, value = f"{subject}.{check.end}", getattr(source.intervals[name], check.end)
    bar = _Bar(check, _scale(check, scores))
    if bounds := (scores.bounds or {}).get(name):
        low, high = _could_be(check, value, bounds)
        if bar.is_met(low) != bar.is_met(high):
            span = f"between {bar.shown(low)} and {bar.shown(high)}"
            return "inconclusive", f"{subject} is {span}: the summaries cannot tell which side"
    if bar.is_met(value):
        return "pass", f"{subject} is {bar.shown(value)}"
    return "fail", f"{subject} is {bar.shown(value)}, not {check.op} {check.target:.12g}"


def _scale(check: Check, scores: Scores) -> float:
    """The size of what cancels in a value near 0, as its rounding goes by that."""
    if check.delta:
        return abs(scores.metrics[check.metric] or 0)
    interval = scores.intervals.get(check.metric)
    return interval.high - interval.low if interval and interval.low < 0 < interval.high else 0


def _could_be(check: Check, value: float, bounds: Bounds) -> tuple[float, float]:
    """A merged interval's ends are as far out as the bounds allow; the true ones lie within."""
    width = bounds.high - bounds.low
    ends = {"low": (value, value + width), "high": (value - width, value)}
    return ends[check.end] if check.end else (bounds.low, bounds.high)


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


def _in_each(check: Check, groups: Sequence[Scored], plan: Plan) -> CheckResult:
    fewest = max(plan.min_segment_rows, 1)
    judged = [each for each in groups if each.scores.rows >= fewest]
    skipped = [each.name for each in groups if each.scores.rows < fewest and not each.gap]
    widened = _widened(check, plan, len(judged))
    findings: dict[Verdict, list[tuple[str, str]]] = {"pass": [], "fail": [], "inconclusive": []}
    for each in judged:
        status, detail = _judge(check, each.scores)
        # A wider interval can only clear a group, so only those that failed are scored again.
        if status == "fail" and widened:
            status, detail = _judge(check, score_sample(each.group.load(widened.needs), widened))
        findings[status].append((each.name, detail))
    findings["inconclusive"] += [(each.name, each.gap) for each in groups if each.gap]
    sentences = [f"It holds in {len(findings['pass'])} of {len(judged)} groups."]
    if not judged:
        sentences = [f"There is no segment or window of {fewest} rows or more to look at."]
    sentences += _naming("It fails in", findings["fail"])
    sentences += _naming("It cannot be judged in", findings["inconclusive"])
    if skipped:
        sentences.append(f"Skipped, with under {fewest} rows: {len(skipped)}.")
    if widened:
        sentences.append(f"Intervals are widened to {100 * widened.confidence:.6g}% for that many.")
    status = verdict(status for status, found in findings.items() if found)
    return CheckResult(
        require=check.text,
        status=status if judged else "inconclusive",
        detail=" ".join(sentences),
        failed=[name for name, _ in findings["fail"]],
        skipped=skipped,
    )


def _widened(check: Check, plan: Plan, groups: int) -> Plan | None:
    """Bonferroni: among many groups, one would otherwise look harmed by chance."""
    if not check.seeks_harm or groups < 2:
        return None
    return replace(
        plan,
        confidence=min(1 - plan.alpha / groups, math.nextafter(1, 0)),
        metrics=tuple(metric for metric in plan.metrics if metric.name == check.metric),
        bootstrapped=tuple(metric for metric in plan.bootstrapped if metric.name == check.metric),
    )


def _naming(lead: str, findings: Sequence[tuple[str, str]]) -> list[str]:
    if not findings:
        return []
    named = "; ".join(f"{name} ({detail})" for name, detail in findings[:_NAMED_GROUPS])
    more = len(findings) - _NAMED_GROUPS
    return [f"{lead} {named}{f'; and {more} more' if more > 0 else ''}."]
