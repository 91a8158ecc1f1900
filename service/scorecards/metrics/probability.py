"""Metrics of predicted probabilities."""

from functools import partial

import numpy as np

from scorecards.metrics.metric import CLASSIFICATION, NON_NEGATIVE, UNIT, Method, metric
from scorecards.statistics.arithmetic import Real
from scorecards.statistics.calibration import Calibration
from scorecards.statistics.losses import BRIER, LOG, Losses

_loss = partial(metric, tasks=CLASSIFICATION, better="lower", interval=Method.T)


@_loss(
    formula="mean(−ln max(probability of the actual class, 2⁻⁵²))",
    range=NON_NEGATIVE,
    scikit_learn="log_loss",
)
def log_loss(losses: Losses) -> Real:
    """How surprised the model is by the truth, in nats. Confident mistakes cost the most."""
    return np.asarray(losses.moments.mean[LOG])


@_loss(
    formula="mean((probability − outcome)²); for more classes, summed over them",
    range=(0, 2),
    binary_range=UNIT,
    scikit_learn="brier_score_loss",
)
def brier(losses: Losses) -> Real:
    """Mean squared error of the probabilities."""
    return np.asarray(losses.moments.mean[BRIER])


@_loss(
    formula="Σ share of rows · |mean probability − observed rate|, over 10 bins of equal width",
    range=UNIT,
    interval=Method.BOOTSTRAP,
    distance=lambda observed, other: np.abs(other.gaps - observed.gaps).sum(),
)
def ece(calibration: Calibration) -> Real:
    """Expected calibration error: how far the probabilities are from the rates that follow."""
    return np.float64(np.abs(calibration.gaps).sum())
