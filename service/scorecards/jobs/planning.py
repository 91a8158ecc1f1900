"""Settles what to report: which metrics the inputs allow, and how much resampling that takes."""

from dataclasses import replace

from scorecards.contract.errors import bad_option, did_you_mean, shorten
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import JudgingOptions
from scorecards.metrics import METRICS
from scorecards.metrics.metric import Method, Metric
from scorecards.scoring.intervals.cells import CELLS_AT_ONCE, DRAWS
from scorecards.scoring.plan import Plan
from scorecards.scoring.requirements import parse_check, vet_check
from scorecards.scoring.study import Study

MIN_RESAMPLES = 20
_RESAMPLES_FOR_A_CHECK = (200, 1000)
# Not the server's own limit: a setting may refuse a request, but never change its answer.
_ROWS_RESAMPLED_FOR_A_CHECK = 50_000_000
# Resampling a group of any size costs about as much as this many rows.
_ROWS_PER_GROUP = 2000
_TASKS = {
    "regression": "a regression",
    "binary": "a binary task",
    "multiclass": "a multiclass task",
}


def make_plan(request: JudgingOptions, study: Study, limits: Limits, resamples: int = 0) -> Plan:
    task, options = study.task, study.setup.metric_options
    offered = {
        name: metric
        for name, metric in METRICS.items()
        if task in metric.tasks
        and set(metric.options) <= options.keys()
        and _allows(study.setup.inputs, metric, study)
    }
    _refuse_idle_options(options, offered, study)
    checks = tuple(parse_check(text) for text in request.require)
    asked = [("metrics", name) for name in request.metrics]
    for field, name in (*asked, *(("require", check.metric) for check in checks)):
        if name not in offered:
            raise bad_option(field, _why_not(name, offered, study), "unknown_metric")
    names = request.metrics or [name for name, metric in offered.items() if metric.by_default]
    names = [*names, *(check.metric for check in checks)]
    metrics = {name: offered[name].bound(task, options) for name in dict.fromkeys(names)}
    for check in checks:
        vet_check(check, metrics[check.metric], has_baseline=bool(study.baseline_inputs))
    plan = Plan(
        metrics=tuple(metrics.values()),
        confidence=request.confidence,
        seed=request.seed,
        checks=checks,
        min_segment_rows=request.min_segment_rows,
        curves="curves" in request.include,
    )
    if study.baseline_inputs:
        plan = _with_baseline(plan, study)
    _enforce_cell_budget(plan, study, limits)
    return _with_bootstrap(plan, study, limits, resamples)


def _allows(inputs: tuple[str, ...], metric: Metric, study: Study) -> bool:
    return not set(inputs).isdisjoint(metric.inputs(study.task))


def _why_not(name: str, offered: dict[str, Metric], study: Study) -> str:
    metric, choices = METRICS.get(name), f"These inputs give: {', '.join(offered)}."
    if metric is None:
        return f"There is no metric {shorten(name)!r}.{did_you_mean(name, offered)} {choices}"
    if study.task not in metric.tasks:
        remedy = {
            "binary": " For a multiclass scorecard, list three or more labels.",
            "multiclass": " To score one class against the rest, give positive_label.",
        }.get(study.task, "")
        remedy = "" if "regression" in metric.tasks else remedy
        return f"{name} is not a metric of {_TASKS[study.task]}.{remedy} {choices}"
    if lacking := [each for each in metric.options if each not in study.setup.metric_options]:
        return f"{name} needs {' and '.join(lacking)}."
    return f"{name} needs {' or '.join(metric.inputs(study.task))}. {choices}"


def _refuse_idle_options(
    options: dict[str, float], offered: dict[str, Metric], study: Study
) -> None:
    for option in options:
        if not any(option in metric.options for metric in offered.values()):
            wanted = next(metric for metric in METRICS.values() if option in metric.options)
            raise bad_option(
                option, f"{option} has no use here: {_why_not(wanted.name, offered, study)}"
            )


def _with_baseline(plan: Plan, study: Study) -> Plan:
    lacks = [m for m in METRICS.values() if not _allows(study.baseline_inputs, m, study)]
    incomparable = {
        metric.name: f"the baseline has no {' or '.join(metric.inputs(study.task))}"
        for metric in lacks
    }
    if (study.setup.inputs == ("predicted",)) != (study.baseline_inputs == ("predicted",)):
        reason = "an AUC from scores cannot be compared with one from hard labels"
        of_areas = (name for name, metric in METRICS.items() if metric.interval is Method.DELONG)
        incomparable = dict.fromkeys(of_areas, reason) | incomparable
    return replace(plan, incomparable=incomparable, baseline_lacks=frozenset(m.name for m in lacks))


def _enforce_cell_budget(plan: Plan, study: Study, limits: Limits) -> None:
    if study.classes and any(metric.interval is Method.CELLS for metric in plan.metrics):
        limits.enforce(
            "max_resampled_rows",
            len(study.groups) * min(2 * study.classes.count * DRAWS, CELLS_AT_ONCE),
            "resampled confusion cells",
            "Ask for fewer segments or windows, or for metrics=accuracy.",
        )


def _with_bootstrap(plan: Plan, study: Study, limits: Limits, resamples: int) -> Plan:
    if 0 < resamples < MIN_RESAMPLES:
        detail = f"resamples must be 0, or at least {MIN_RESAMPLES}. 1000 is usual."
        raise bad_option("resamples", detail)
    checked = {check.metric for check in plan.checks if check.end}
    bootstrapped = tuple(
        metric
        for metric in plan.metrics
        if metric.interval is Method.BOOTSTRAP and (resamples or metric.name in checked)
    )
    if not bootstrapped:
        return plan
    score_columns = max(len(study.setup.probability_labels) - 1, 1)
    rows = sum(max(group.length, _ROWS_PER_GROUP) for group in (study.whole, *study.groups))
    rows *= score_columns * (2 if study.baseline_inputs else 1)
    fewest, most = _RESAMPLES_FOR_A_CHECK
    resamples = resamples or min(max(_ROWS_RESAMPLED_FOR_A_CHECK // rows, fewest), most)
    limits.enforce(
        "max_resampled_rows",
        min(rows * resamples, 2**63 - 1),
        "resampled rows (rows × resamples)",
        "Give fewer resamples or segments, or check a metric with a closed-form interval.",
    )
    return replace(plan, resamples=resamples, bootstrapped=bootstrapped)
