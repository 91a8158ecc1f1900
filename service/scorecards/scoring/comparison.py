"""A model beside a baseline on the same rows: differences, with paired intervals and p-values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from scorecards.contract.results.scorecard import Comparison
from scorecards.metrics.agreement import balanced_accuracy
from scorecards.metrics.metric import Method, Metric
from scorecards.scoring.intervals.areas import paired_areas
from scorecards.scoring.intervals.bootstrap import Draws, paired_bootstrap
from scorecards.scoring.intervals.cells import Cells
from scorecards.scoring.intervals.estimate import Estimate
from scorecards.scoring.intervals.means import paired_means
from scorecards.scoring.intervals.proportions import mcnemar
from scorecards.scoring.plan import Plan
from scorecards.scoring.predictions import Classified, Rows
from scorecards.scoring.uncertainty import finished, leaders
from scorecards.scoring.values import TOO_LARGE, Values
from scorecards.statistics.confusion import count_cells
from scorecards.statistics.evidence import Evidence

Pair = tuple[float, float]
"""The model's value and the baseline's."""


def compare(
    plan: Plan, rows: Rows, evidence: Evidence, ours: Values, resamples: Mapping[str, Draws]
) -> Comparison:
    assert rows.baseline is not None
    their_evidence = rows.baseline.evidence(rows.weights, plan.needs)
    metrics = {metric.name: metric for metric in (*leaders(plan.metrics), *plan.metrics)}
    offered = (metric for name, metric in metrics.items() if name not in plan.baseline_lacks)
    theirs = Values.of(offered, their_evidence)
    pairs: dict[str, Pair] = {}
    undefined = {}
    for name in metrics:
        model, baseline = ours.by_name[name], theirs.by_name.get(name)
        if name in plan.incomparable:
            undefined[name] = plan.incomparable[name]
        elif model is None:
            undefined[name] = ours.undefined[name]
        elif baseline is None:
            undefined[name] = f"for the baseline, {theirs.undefined[name]}"
        elif math.isinf(model - baseline):
            undefined[name] = TOO_LARGE
        else:
            # The same sum in another order differs in its last bits, which is no difference.
            pairs[name] = model, model if math.isclose(model, baseline, rel_tol=1e-15) else baseline
    paired = _Paired(plan, rows, (evidence, their_evidence), resamples)
    estimates = paired.estimates(
        {m: pairs[m.name] for m in leaders(plan.metrics) if m.name in pairs}
    )
    names = [metric.name for metric in plan.metrics]
    comparison = Comparison(
        baseline={name: theirs.by_name.get(name) for name in names},
        delta={name: pairs[name][0] - pairs[name][1] if name in pairs else None for name in names},
        undefined={name: undefined[name] for name in names if name in undefined},
        intervals={},
        p_values={},
    )
    for metric in plan.metrics:
        estimate, delta = _own_or_followed(metric, estimates, pairs), comparison.delta[metric.name]
        if estimate and delta is not None and math.isfinite(estimate.p_value):
            width = metric.range[1] - metric.range[0]
            if interval := finished(estimate, delta, (-width, width)):
                comparison.intervals[metric.name] = interval
                comparison.p_values[metric.name] = float(estimate.p_value) if delta else 1.0
    return comparison


def _own_or_followed(
    metric: Metric, estimates: Mapping[str, Estimate | None], pairs: Mapping[str, Pair]
) -> Estimate | None:
    """A follower's difference is its leader's times a positive slope, and has the same p-value."""
    if not metric.follows:
        return estimates.get(metric.name)
    leader, rising = metric.follows
    if not (estimate := estimates.get(leader.name)) or not estimate.low < estimate.high:
        return None
    low, high = sorted(pairs[leader.name])
    if math.isclose(low, high, rel_tol=1e-6):
        high += estimate.high - estimate.low
    slope = (rising(high) - rising(low)) / (high - low) if high > low else math.nan
    return estimate._replace(low=estimate.low * slope, high=estimate.high * slope)


@dataclass(frozen=True)
class _Paired:
    plan: Plan
    rows: Rows
    evidence: tuple[Evidence, Evidence]
    resamples: Mapping[str, Draws]

    def estimates(self, pairs: dict[Metric, Pair]) -> dict[str, Estimate | None]:
        alpha, seed = self.plan.alpha, self.plan.seed
        found: dict[str, Estimate | None] = {}
        of_means: dict[Metric, Pair] = {}
        of_cells: dict[Metric, float] = {}
        for metric, (model, baseline) in pairs.items():
            match metric.interval:
                case _ if metric.better == "neither":
                    continue
                case Method.WILSON if metric.same_rows:
                    cells = self._top_k if metric.source.statistic == "top_k" else self._confusion
                    ours, theirs = cells.confusions(cells.mass)
                    found[metric.name] = mcnemar(metric, ours, theirs, alpha)
                case Method.WILSON | Method.CELLS:
                    of_cells[metric] = model - baseline
                case Method.T | Method.DELTA:
                    of_means[metric] = model, baseline
                case Method.DELONG:
                    found[metric.name] = self._of_areas(metric, model - baseline)
                case Method.BOOTSTRAP if metric.name in self.resamples:
                    draws = self.resamples[metric.name]
                    found[metric.name] = paired_bootstrap(
                        metric, (model, baseline), draws, self.evidence[0], alpha
                    )
        if of_means:
            found |= paired_means(of_means, self.rows, self.evidence, alpha)
        if of_cells:
            found |= self._confusion.estimates(of_cells, alpha, seed)
        return found

    def _of_areas(self, metric: Metric, difference: float) -> Estimate | None:
        alpha, seed = self.plan.alpha, self.plan.seed
        if self._models[0].scores is None:
            # From hard labels it is the balanced accuracy, and must get the same verdict.
            same = self._confusion.estimates({balanced_accuracy: difference}, alpha, seed)
            return same[balanced_accuracy.name]
        models = list(zip(self._models, map(metric.statistic, self.evidence), strict=True))
        return paired_areas(metric, difference, models, self.rows.weights, alpha)

    @property
    def _models(self) -> list[Classified]:
        return [m for m in (self.rows.model, self.rows.baseline) if isinstance(m, Classified)]

    @cached_property
    def _confusion(self) -> Cells:
        return self._cells("confusion")

    @cached_property
    def _top_k(self) -> Cells:
        return self._cells("top_k")

    def _cells(self, statistic: str) -> Cells:
        ours, theirs = (model.cells(statistic) for model in self._models)
        assert ours
        assert theirs
        (classes, actual, predicted), weights = ours, self.rows.weights
        counted = count_cells(
            classes, (actual, predicted, theirs[2]), weights.mass, weights.squares
        )
        return Cells([getattr(each, statistic) for each in self.evidence], *counted)
