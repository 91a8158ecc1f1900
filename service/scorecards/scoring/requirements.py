"""Reads what a caller requires, and refuses a check that could not mean what was meant."""

import math
import re
from typing import Any

from scorecards.contract.errors import InputError, bad_option, shorten
from scorecards.metrics.metric import Metric
from scorecards.scoring.plan import Check

_CHECK = re.compile(
    r"(?P<each>each\.)?(?P<delta>delta\.)?(?P<metric>\w+)(\.(?P<end>low|high))?"
    r"\s*(?P<op>[<>]=?)\s*(?P<target>[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?)"
)


def _refusal(text: str, reason: str) -> InputError:
    return bad_option("require", f"The check {shorten(text)!r} {reason}", "invalid_check")


def parse_check(text: str) -> Check:
    match = _CHECK.fullmatch(text.strip())
    if not match or not math.isfinite(float(match["target"])):
        percent = " Write a percentage as a fraction." if "%" in text else ""
        raise _refusal(
            text,
            "cannot be read. Write [each.][delta.]METRIC[.low|.high] OP NUMBER, where OP is "
            f"<, <=, > or >=: for example 'roc_auc.low >= 0.8'.{percent}",
        )
    parts: dict[str, Any] = match.groupdict()
    each, delta, target = bool(parts["each"]), bool(parts["delta"]), float(parts["target"])
    return Check(text, each, delta, parts["metric"], parts["end"], parts["op"], target)


def vet_check(check: Check, metric: Metric, *, has_baseline: bool) -> None:
    if check.delta and not has_baseline:
        raise _refusal(
            check.text,
            "needs a baseline: give baseline_predicted, baseline_score or baseline_probabilities.",
        )
    if check.end and (metric.interval is None or (check.delta and metric.better == "neither")):
        raise _refusal(check.text, f"needs an interval, and there is none. Leave out .{check.end}.")
    low, high = metric.range
    if check.delta:
        low, high = low - high, high - low
    if not low <= check.target <= high:
        subject = f"a difference in {metric.name}" if check.delta else metric.name
        fraction = check.target / 100
        remedy = (
            f"For a percentage, write {fraction:g}." if low <= fraction <= high else "Change it."
        )
        raise _refusal(
            check.text,
            f"has a threshold outside the range of {subject}, {low:g} to {high:g}. {remedy}",
        )
