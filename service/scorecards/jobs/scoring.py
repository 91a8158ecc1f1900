"""What every scorecard job does, once its task has read the rows."""

from dataclasses import replace

from scorecards.contract.errors import bad_option
from scorecards.contract.results.scorecard import Scorecard
from scorecards.jobs.planning import make_plan
from scorecards.jobs.weak_spots import weak_spots
from scorecards.scoring.evaluation import Evaluation
from scorecards.scoring.one_class import rows_against_rest
from scorecards.scoring.scorecard import build_scorecard
from scorecards.summaries.stored import store_summary
from scorecards.summaries.summary import Summary
from scorecards.tasks.grouping import NUMBERS_CUT
from scorecards.tasks.reader import Reading


def score(reading: Reading) -> Scorecard:
    request, task, data, groupings = reading.request, reading.task, reading.data, reading.groupings
    groups = [group for grouping in groupings for group in grouping.groups]
    plan = make_plan(request, task, groups, reading.inputs.limits)
    cuts = (each.message for each in reading.inputs.warnings if each.code == NUMBERS_CUT)
    plan = replace(plan, caveats=tuple(cuts))
    searched, weak_in = "weak_spots" in request.include, getattr(request, "weak_spot_metric", None)
    if weak_in and not searched:
        raise bad_option("weak_spot_metric", "weak_spot_metric needs include=weak_spots.")
    spots = weak_spots(reading, plan) if searched else None
    of_classes = {
        code: Evaluation.of_rows(task, rows_against_rest(data, code), groupings, own).estimates
        for code, own in plan.of_classes.items()
    }
    card = build_scorecard(task, plan, Evaluation.of_rows(task, data, groupings, plan), of_classes)
    keep = "summary" in request.include
    return replace(
        card,
        weak_spot_metric=weak_in,
        weak_spots=spots,
        summary=store_summary(Summary.of(task, data, groupings)) if keep else None,
        warnings=[*reading.inputs.warnings, *card.warnings],
    )
