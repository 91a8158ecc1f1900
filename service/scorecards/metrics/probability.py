"""Metrics of predicted probabilities."""

from functools import partial

from scorecards.contract.columns import Floats
from scorecards.metrics.metric import CLASSIFICATION, NON_NEGATIVE, UNIT, Method, metric
from scorecards.statistics.calibration import Calibration
from scorecards.statistics.losses import BRIER, LOG, Losses

_loss = partial(metric, tasks=CLASSIFICATION, better="lower", interval=Method.HALL)


@_loss(
    formula="mean(−ln max(probability of the actual class, 2⁻⁵²))",
    range=NON_NEGATIVE,
    steadier="brier",
    scikit_learn="log_loss",
)
def log_loss(losses: Losses) -> Floats:
    """How surprised the model is by the truth, in nats. Confident mistakes cost the most."""
    return losses.mean(LOG)


@_loss(
    formula="mean((probability − outcome)²); for more classes, summed over them",
    range=(0, 2),
    binary_range=UNIT,
    scikit_learn="brier_score_loss",
)
def brier(losses: Losses) -> Floats:
    """Mean squared error of the probabilities."""
    return losses.mean(BRIER)


@_loss(
    formula="Σ share of rows · |mean probability − observed rate|, over 10 bins of equal width",
    range=UNIT,
    interval=Method.BOOTSTRAP,
    distance=Calibration.distance,
)
def ece(calibration: Calibration) -> Floats:
    """Expected calibration error: how far the probabilities are from the rates that follow."""
    return calibration.distance()
