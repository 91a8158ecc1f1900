"""What every scorecard job does, once its task has read the rows or merged the summaries."""

from dataclasses import replace

from scorecards.contract.errors import bad_option
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import JudgingOptions
from scorecards.contract.results.scorecard import Scorecard
from scorecards.jobs.planning import make_plan
from scorecards.jobs.reference import Reference
from scorecards.jobs.weak_spots import weak_spots
from scorecards.scoring.evaluation import Evaluation
from scorecards.scoring.plan import Plan
from scorecards.scoring.rows import Scorable
from scorecards.scoring.scorecard import build_scorecard
from scorecards.summaries.stored import store_summary
from scorecards.summaries.summary import Summary
from scorecards.tasks.grouping import NUMBERS_CUT
from scorecards.tasks.inputs import no_rows_left
from scorecards.tasks.reader import Reading


def plan_of(reading: Reading) -> Plan:
    request, rows = reading.request, reading.rows
    keep = "summary" in request.include
    if not (rows.data.weights.size or rows.unlabelled or request.window or keep):
        raise no_rows_left(reading.selection)
    plan = make_plan(request, rows.task, rows.all_groups, reading.inputs.limits)
    cuts = (each.message for each in reading.inputs.warnings if each.code == NUMBERS_CUT)
    return replace(plan, caveats=tuple(cuts))


def score(reading: Reading, plan: Plan | None = None) -> Scorecard:
    request, rows, limits = reading.request, reading.rows, reading.inputs.limits
    plan, keep = plan or plan_of(reading), "summary" in request.include
    searched, weak_in = "weak_spots" in request.include, getattr(request, "weak_spot_metric", None)
    if weak_in and not searched:
        raise bad_option("weak_spot_metric", "weak_spot_metric needs include=weak_spots.")
    spots = weak_spots(reading, plan) if searched else None
    card = scorecard_of(rows, request, plan, limits)
    return replace(
        card,
        weak_spot_metric=weak_in,
        weak_spots=spots,
        summary=store_summary(Summary.of(rows)) if keep else None,
        warnings=[*reading.inputs.warnings, *card.warnings],
    )


def scorecard_of(
    source: Scorable, request: JudgingOptions, plan: Plan, limits: Limits
) -> Scorecard:
    """What rows and summaries both give."""
    reference = None if request.reference is None else Reference.of(request, source, plan, limits)

    def evaluated(code: int | None) -> Evaluation:
        own = (source, plan) if code is None else (source.against_rest(code), plan.of_classes[code])
        found = own[0].evaluation(own[1])
        return replace(found, estimates=reference.beside(found, code)) if reference else found

    of_classes = {code: evaluated(code).estimates for code in plan.of_classes}
    earlier = reference.evaluation if reference else None
    card = build_scorecard(source.task, plan, evaluated(None), of_classes, earlier)
    return replace(card, warnings=[*reference.warnings(card.warnings)]) if reference else card
