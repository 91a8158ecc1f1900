"""Scores a classifier at the threshold that `optimize` and `subject_to` choose."""

from dataclasses import replace

import numpy as np

from scorecards.contract.errors import bad_option
from scorecards.contract.requests.scorecard import ClassificationRequest
from scorecards.contract.results.base import Notice
from scorecards.contract.results.scorecard import CheckResult, Scorecard
from scorecards.jobs.planning import metric_named
from scorecards.jobs.scoring import plan_of, score
from scorecards.metrics import METRICS
from scorecards.metrics.metric import Metric
from scorecards.scoring.checks import verdict
from scorecards.scoring.plan import Check, Plan
from scorecards.scoring.requirements import COUNTS, parse_check, refusal, vet_check
from scorecards.scoring.task import BASELINE, MODEL, Task
from scorecards.scoring.thresholds.choice import Goal, choose
from scorecards.statistics.models import Classifier
from scorecards.tasks.reader import Reading


def score_at_chosen_threshold(request: ClassificationRequest, reading: Reading) -> Scorecard:
    task, data = reading.task, reading.data
    goal = _goal(request, task)
    names = [MODEL]
    if request.baseline_threshold is None and _has_only_scores(task.baseline_inputs):
        names.append(BASELINE)
    if goal.promises and (request.serial or task.clustered):
        rows = data.weights.size
        work = rows * goal.most_tested(rows, dependent=True) * len(goal.promises) * len(names)
        remedy = "Choose the threshold on fewer rows, or subject to fewer intervals."
        reading.inputs.limits.enforce("max_resampled_rows", work, "rows × thresholds", remedy)
    plan = Plan(metrics=(), confidence=request.confidence, seed=request.seed, serial=request.serial)
    models, chosen = dict(data.models), {}
    for name in names:
        model = models[name]
        assert isinstance(model, Classifier)
        assert model.scores is not None
        chosen[name] = threshold = choose(goal, model, data, plan)
        predicted = None if threshold is None else (model.scores >= threshold).view(np.int8)
        models[name] = replace(model, predicted=predicted)
    task = replace(
        task,
        setup=replace(task.setup, threshold=chosen[MODEL]),
        baseline_threshold=chosen.get(BASELINE, task.baseline_threshold),
        unqualified=tuple(name for name in names if chosen[name] is None),
    )
    if request.metrics:
        shown = (*request.metrics, goal.objective.name, *goal.metrics)
        request = request.model_copy(update={"metrics": shown})
    reading = replace(reading, request=request, task=task, data=replace(data, models=models))
    plan = plan_of(reading)
    card = score(reading, plan)
    checks = [*(card.checks or ()), *_outcome(goal, card)]
    return replace(
        card,
        checks=checks or None,
        verdict=verdict(check.status for check in checks) if checks else None,
        warnings=[*card.warnings, *_warnings(plan, task)],
    )


def _has_only_scores(inputs: tuple[str, ...]) -> bool:
    return bool(inputs) and "predicted" not in inputs


def _goal(request: ClassificationRequest, task: Task) -> Goal:
    if request.optimize is None:
        detail = "subject_to needs optimize: name the metric to make best, such as recall."
        raise bad_option("optimize", detail)
    if request.threshold is not None:
        raise bad_option("threshold", "Give threshold or optimize, which chooses it, not both.")
    if task.name != "binary":
        detail = "optimize chooses a binary task's threshold: give positive_label."
        raise bad_option("optimize", detail)
    if not _has_only_scores(task.setup.inputs):
        detail = "optimize chooses where to cut scores: give score, and leave out predicted."
        raise bad_option("optimize", detail)
    objective = _moved_by_threshold(request.optimize, task, "optimize")
    if objective.better not in ("higher", "lower"):
        detail = (
            f"No {objective.name} is best. Limit it in subject_to, and optimize another metric."
        )
        raise bad_option("optimize", detail)
    checks = [_of_all_rows(parse_check(text, "subject_to")) for text in request.subject_to]
    metrics = {each.metric: _moved_by_threshold(each.metric, task, "subject_to") for each in checks}
    for check in checks:
        vet_check(check, metrics[check.metric])
    return Goal(objective, checks, metrics)


def _moved_by_threshold(name: str, task: Task, option: str) -> Metric:
    metric = metric_named(name, task, option)
    if not metric.source.needs_threshold:
        detail = f"{name} is the same at every threshold, so it belongs in require, not {option}."
        raise bad_option(option, detail)
    return metric


def _of_all_rows(check: Check) -> Check:
    if (
        check.each
        or check.latest
        or check.segment
        or check.view
        or check.label
        or check.metric in COUNTS
    ):
        reason = "must be of a plain metric, such as 'precision.low >= 0.9'. Put it in require."
        raise refusal(check, f"in subject_to {reason}")
    if check.seeks_harm:
        other = "low" if check.end == "high" else "high"
        raise refusal(check, f"passes wherever there are few rows. Use .{other}.")
    return check


def _outcome(goal: Goal, card: Scorecard) -> list[CheckResult]:
    name, required = goal.objective.name, " and ".join(check.text for check in goal.checks)
    require = f"subject to {required}" if required else f"optimize {name}"
    if card.threshold is not None:
        detail = f"Of the thresholds that qualify, {card.threshold!r} has the best {name}."
        return [CheckResult(require=require, status="pass", detail=detail)] if required else []
    detail = f"No threshold meets this with a defined {name}."
    if goal.promises:
        detail += " An interval's end must clear its number by enough to hold on new data."
    return [CheckResult(require=require, status="fail", detail=detail)]


def _warnings(plan: Plan, task: Task) -> list[Notice]:
    found = []
    read = (METRICS.get(check.metric) for check in plan.checks)
    flattered = dict.fromkeys(each.name for each in read if each and each.source.needs_threshold)
    if flattered and task.threshold is not None:
        message = (
            "The threshold was chosen on these rows, which flatters the checks on "
            f"{', '.join(flattered)} a little. Confirm them on other rows, with threshold."
        )
        found.append(Notice(code="threshold_chosen_here", message=message))
    if BASELINE in task.unqualified:
        message = "No threshold of the baseline qualifies, so only its scores can be compared."
        found.append(Notice(code="no_baseline_threshold", message=message))
    return found
