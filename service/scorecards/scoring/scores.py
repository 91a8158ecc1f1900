"""The metrics, intervals and comparison of one sample: the whole, a segment or a window."""

from scorecards.contract.results.scorecard import Scores
from scorecards.scoring.comparison import compare
from scorecards.scoring.intervals.bootstrap import resample
from scorecards.scoring.plan import Plan
from scorecards.scoring.study import Sample
from scorecards.scoring.uncertainty import intervals, leaders
from scorecards.scoring.values import Values


def score_sample(sample: Sample, plan: Plan) -> Scores:
    evidence, rows = sample.evidence, sample.rows
    values = Values.of(dict.fromkeys((*plan.metrics, *leaders(plan.metrics))), evidence)
    resamples = resample(rows, plan) if rows and plan.bootstrapped else {}
    compared = rows is not None and rows.baseline is not None
    names = [metric.name for metric in plan.metrics]
    return Scores(
        rows=evidence.rows,
        dropped=sample.dropped,
        metrics={name: values.by_name[name] for name in names},
        undefined={name: values.undefined[name] for name in names if name in values.undefined},
        intervals=intervals(plan, evidence, values, resamples),
        bounds={name: values.bounds[name] for name in names if name in values.bounds} or None,
        comparison=compare(plan, rows, evidence, values, resamples) if rows and compared else None,
    )
