"""What every scorecard job does, once its task has read the rows."""

from dataclasses import replace

import numpy as np

from scorecards.contract.errors import bad_option
from scorecards.contract.results.base import Notice
from scorecards.contract.results.scorecard import Scorecard, WeakSpot
from scorecards.jobs.planning import make_plan
from scorecards.scoring.evaluation import Evaluation, units_of
from scorecards.scoring.plan import Plan
from scorecards.scoring.scorecard import build_scorecard
from scorecards.scoring.weak_spots import FEWEST_CLUSTERS, FEWEST_ROWS_TO_SEARCH, find_weak_spots
from scorecards.summaries.stored import store_summary
from scorecards.summaries.summary import Summary
from scorecards.tasks.features import read_features
from scorecards.tasks.grouping import NUMBERS_CUT
from scorecards.tasks.reader import Reading


def score(reading: Reading) -> Scorecard:
    request, task, data, groupings = reading.request, reading.task, reading.data, reading.groupings
    groups = [group for grouping in groupings for group in grouping.groups]
    plan = make_plan(request, task, groups, reading.inputs.limits)
    cuts = (each.message for each in reading.inputs.warnings if each.code == NUMBERS_CUT)
    plan = replace(plan, caveats=tuple(cuts))
    weak_spots = _weak_spots(reading, plan) if "weak_spots" in request.include else None
    card = build_scorecard(task, plan, Evaluation.of_rows(task, data, groupings, plan))
    keep = "summary" in request.include
    return replace(
        card,
        weak_spots=weak_spots,
        summary=store_summary(Summary.of(task, data, groupings)) if keep else None,
        warnings=[*reading.inputs.warnings, *card.warnings],
    )


def _weak_spots(reading: Reading, plan: Plan) -> list[WeakSpot]:
    request, inputs, data = reading.request, reading.inputs, reading.data
    inputs.require_table("include=weak_spots")
    losses = [loss for model in data.models.values() if (loss := model.losses(data)) is not None]
    if len(losses) < len(data.models):
        detail = "Weak spots are about wrong labels, so scores outside [0, 1] need a threshold."
        raise bad_option("threshold", detail)
    features = read_features(
        inputs,
        request.features,
        categorical=request.categorical,
        rows=data.weights.rows,
        kept=reading.selection.kept,
    )
    weights = data.weights
    if weights.size and (units := units_of(data, plan)):
        weights = replace(weights, cluster=units.independent().codes)
    if not features or weights.rows < FEWEST_ROWS_TO_SEARCH or weights.units < FEWEST_CLUSTERS:
        spread = "" if weights.cluster is None else f" from {FEWEST_CLUSTERS} clusters or times"
        message = (
            "No search was made for weak spots: it takes a column besides the truth and the "
            f"predictions, and {FEWEST_ROWS_TO_SEARCH} rows{spread}."
        )
        inputs.warnings.append(Notice(code="no_weak_spot_search", message=message))
        return []
    return find_weak_spots(
        {name: reading.selection.take(values) for name, values in features.items()},
        np.subtract(*losses) if len(losses) == 2 else losses[0],
        weights,
        confidence=plan.confidence,
        seed=plan.seed,
        against_baseline=len(losses) == 2,
        limits=inputs.limits,
    )
