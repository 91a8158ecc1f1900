"""Puts a scorecard together."""

from typing import Literal

import numpy as np

from scorecards.contract.results.curves import Curves
from scorecards.contract.results.scorecard import Scorecard, Segment, Window
from scorecards.scoring.checks import Scored, run_check, verdict
from scorecards.scoring.curves import classifier_curves
from scorecards.scoring.per_class import class_scores, confusion_table
from scorecards.scoring.plan import Plan
from scorecards.scoring.predictions import Numbers
from scorecards.scoring.residual_spread import residual_spread
from scorecards.scoring.scores import score_sample
from scorecards.scoring.segments import describe
from scorecards.scoring.study import Group, Sample, Study, Where
from scorecards.scoring.warnings import warnings
from scorecards.scoring.windows import Period


# Undefined values travel as NaN and overflows as infinity, until `Values` gives each its reason.
@np.errstate(all="ignore")
def build_scorecard(study: Study, plan: Plan) -> Scorecard:
    sample = study.whole.load(plan.needs)
    evidence, classes, setup = sample.evidence, study.classes, study.setup
    scores = score_sample(sample, plan)
    segments = [_segment(group, plan) for group in study.segments]
    period = Period.parse(setup.window) if setup.window else None
    windows = [_window(group, period, plan) for group in study.windows] if period else []
    groups = [
        *(
            Scored(describe(group.key), group, segment, _emptied(segment, plan))
            for group, segment in zip(study.segments, segments, strict=True)
        ),
        *(
            Scored(window.start, group, window, None if window.status == "ok" else window.status)
            for group, window in zip(study.windows, windows, strict=True)
        ),
    ]
    checks = [run_check(check, scores, groups, plan) for check in plan.checks]
    confusion = evidence.confusion
    return Scorecard(
        task=study.task,
        **vars(scores),
        confidence=plan.confidence,
        columns=study.columns,
        positive_label=classes.positive if classes else None,
        threshold=study.threshold,
        confusion=confusion_table(confusion, classes, setup) if confusion and classes else None,
        classes=class_scores(evidence, classes, setup, plan.alpha)
        if confusion and classes
        else None,
        segments=segments if setup.by else None,
        windows=windows if period else None,
        curves=_curves(study, sample) if plan.curves else None,
        checks=checks or None,
        verdict=verdict(check.status for check in checks) if checks else None,
        warnings=warnings(study, evidence, scores),
    )


def _segment(group: Group[Where], plan: Plan) -> Segment:
    return Segment(where=dict(group.key), **vars(score_sample(group.load(plan.needs), plan)))


def _emptied(segment: Segment, plan: Plan) -> str | None:
    """A model that fails to predict for a whole segment must not pass as if that were small."""
    lost = sum(segment.dropped.values()) >= max(plan.min_segment_rows, 1)
    return "all its rows lack a value" if lost and not segment.rows else None


def _window(group: Group[int], period: Period, plan: Plan) -> Window:
    scores = score_sample(group.load(plan.needs), plan)
    status: Literal["ok", "no_data", "no_labels"] = "ok"
    if not scores.rows:
        status = "no_labels" if "actual" in scores.dropped else "no_data"
    start, end = period.start(group.key), period.start(group.key + 1)
    return Window(start=start, end=end, status=status, **vars(scores))


def _curves(study: Study, sample: Sample) -> Curves:
    if study.classes:
        return classifier_curves(sample.evidence, study.classes, study.setup)
    if sample.rows and isinstance(sample.rows.model, Numbers):
        return Curves(residuals=residual_spread(sample.rows.model, sample.rows.weights))
    return Curves()
