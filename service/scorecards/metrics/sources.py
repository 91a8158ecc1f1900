"""What a formula can be given. A formula asks for one of these by its first parameter's name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from scorecards.statistics.ranking import Areas, Ranking, Steps

_NO_THRESHOLD = "the scores are not all in [0, 1], so `threshold` has no default: give one"
_NOT_PROBABILITIES = "the scores are not all in [0, 1], so they are not probabilities"
_LABELS = ("predicted", "score", "probabilities")
_SCORES = ("score", "probabilities")


@dataclass(frozen=True)
class Source:
    statistic: str
    """The attribute of `Evidence` that it comes from."""
    inputs: tuple[str, ...]
    """The options of which any one gives it."""
    absent_when: str = "it needs the rows, which a summary does not keep"
    view: Callable[[Any], Any] = lambda statistic: statistic
    extremes: Callable[[Any], Sequence[Any]] = lambda statistic: ()
    """The views at which a binned statistic gives a formula's lowest and highest value."""


def _extreme_areas(rankings: Sequence[Ranking]) -> list[Areas]:
    by_class = (ranking.extreme_steps() for ranking in rankings)
    return [Areas.of(list(curves)) for curves in zip(*by_class, strict=True)]


def _only_steps(rankings: Sequence[Ranking]) -> Steps:
    return rankings[0].steps


SOURCES = {
    "residuals": Source("residuals", ("predicted",)),
    "absolute_errors": Source(
        "absolute_errors", ("predicted",), extremes=lambda errors: errors.extremes()
    ),
    "confusion": Source("confusion", _LABELS, _NO_THRESHOLD),
    "outcomes": Source("confusion", _LABELS, _NO_THRESHOLD, lambda cells: cells.positive),
    "in_top_k": Source("top_k", ("probabilities",), view=lambda cells: cells.positive),
    "losses": Source("losses", _SCORES, _NOT_PROBABILITIES),
    "calibration": Source("calibration", _SCORES, _NOT_PROBABILITIES),
    "steps": Source(
        "rankings", _SCORES, view=_only_steps, extremes=lambda each: each[0].extreme_steps()
    ),
    "areas": Source(
        "rankings_or_labels",
        _LABELS,
        view=lambda rankings: Areas.of([ranking.steps for ranking in rankings]),
        extremes=_extreme_areas,
    ),
    "pairwise_areas": Source("pairwise_areas", ("probabilities",)),
}
