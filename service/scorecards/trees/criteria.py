"""How mixed a node is, and how much a split unmixes it.

Each gain is a sum over branches and classes of one term, in three quantities: the branch's `mass`
(its share of the node), the class's `share` of the node, and the `surplus` of the class in the
branch over the `mass × share` that chance would put there. For a numeric target the surplus is
the branch's weighted sum of deviations from the node's mean. Nothing large is ever subtracted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from scorecards.columns import Floats
from scorecards.results.catalogue import Better, Entry
from scorecards.results.trees import CriterionName

GainT = TypeVar("GainT", Floats, float)

_TINY = np.finfo(float).tiny
_NEARLY_ALL = 0.999
_RESIDUE = 1e-14
"""The share of a node's impurity that rounding can account for."""
_TIE = 1e-11
"""Two gains are equal when they differ by less than this share."""


def surprise(shares: Floats) -> Floats:
    """−p log₂ p, which is 0 at 0."""
    bits: Floats = 0.0 - shares * np.log2(np.maximum(shares, _TINY))
    return bits


def entropy(shares: Floats) -> Floats:
    # A share near 1 has lost the digits that the other shares still hold.
    rest = np.where(shares > _NEARLY_ALL, 0, shares).sum(axis=0)
    nearly_all = (rest - 1) * np.log1p(-np.minimum(rest, _NEARLY_ALL)) / np.log(2)
    bits: Floats = np.where(shares > _NEARLY_ALL, nearly_all, surprise(shares)).sum(axis=0)
    return bits


def gini_impurity(shares: Floats) -> Floats:
    """Summed over pairs of classes, as 1 − p cancels when one class is nearly all."""
    impurity: Floats = 2 * (shares[1:] * shares[:-1].cumsum(axis=0)).sum(axis=0)
    return impurity


def _squares_gain(surplus: Floats, mass: Floats, share: Floats) -> Floats:
    """Gini impurity is the variance of the classes' indicators, so this serves both."""
    gain = np.square(surplus)
    gain /= mass
    return gain


def _information_gain(surplus: Floats, mass: Floats, share: Floats) -> Floats:
    expected = np.maximum(mass * share, 1e-200)
    excess = np.maximum(surplus / expected, np.nextafter(-1, 0))
    bits: Floats = (expected + surplus) * np.log1p(excess) / np.log(2)
    return bits


@dataclass(frozen=True)
class Criterion:
    gain: Callable[[Floats, Floats, Floats], Floats]
    """One class's term in one branch."""
    class_impurity: Callable[[Floats], Floats] = gini_impurity
    per_split_information: bool = False
    """Whether features compete on gain over the entropy of their branches' sizes."""

    @property
    def is_quadratic(self) -> bool:
        return self.gain is _squares_gain


BY_NAME: dict[CriterionName, Criterion] = {
    "gini": Criterion(_squares_gain),
    "entropy": Criterion(_information_gain, entropy),
    "gain_ratio": Criterion(_information_gain, entropy, per_split_information=True),
    "variance": Criterion(_squares_gain),
}


def decrease(before: Floats, after: Floats) -> Floats:
    """The drop from one impurity to another, with rounding residue as 0."""
    return np.where(before - after > _RESIDUE * before, before - after, 0.0)


def tie_floor(gain: GainT, impurity: GainT | float = 0.0) -> GainT:
    """The lowest gain that only rounding sets apart from `gain`."""
    return gain - _TIE * abs(gain) - _RESIDUE * impurity


def _entry(
    name: str,
    meaning: str,
    formula: str,
    *,
    task: str = "classification",
    span: tuple[float | None, float | None] = (0, None),
    better: Better = "higher",
    undefined_when: str | None = None,
) -> Entry:
    return Entry(
        name=name,
        tasks=["classification", "regression"] if task == "any" else [task],
        meaning=meaning,
        formula=formula,
        range=list(span),
        better=better,
        inputs=["features"],
        undefined_when=undefined_when,
    )


_GINI = "Σ p(1 − p) over the classes' shares"
_EMPTY_CELL = "the target is not binary, or a branch lacks one of its classes"

CRITERIA = (
    _entry(
        "gini",
        "The criterion that splits for the largest Gini gain. It is not the Gini coefficient.",
        _GINI,
        span=(0, 1),
        better="lower",
    ),
    _entry(
        "gini_impurity",
        "The chance that two rows drawn at random differ in class.",
        _GINI,
        span=(0, 1),
        better="lower",
    ),
    _entry(
        "weighted_gini",
        "The Gini impurity that is left after a split.",
        "Σ branch's share × branch's gini_impurity",
        span=(0, 1),
        better="lower",
    ),
    _entry(
        "gini_gain",
        "The Gini impurity that a split removes.",
        "gini_impurity − weighted_gini",
        span=(0, 1),
    ),
    _entry(
        "entropy",
        "The bits needed to tell a row's class.",
        "−Σ p log₂ p over the classes' shares",
        better="lower",
    ),
    _entry(
        "weighted_entropy",
        "The entropy that is left after a split.",
        "Σ branch's share × branch's entropy",
        better="lower",
    ),
    _entry(
        "information_gain",
        "The bits that a row's branch tells of its class.",
        "entropy − weighted_entropy",
    ),
    _entry(
        "gain_ratio",
        "Information gain for each bit of the split itself, which handicaps many small branches.",
        "information_gain / entropy of the branches' shares",
        span=(0, 1),
        undefined_when="there is a single branch",
    ),
    _entry(
        "variance",
        "The mean squared error of predicting the mean.",
        "mean of (target − mean)²",
        task="regression",
        better="lower",
    ),
    _entry(
        "weighted_variance",
        "The variance that is left after a split.",
        "Σ branch's share × branch's variance",
        task="regression",
        better="lower",
    ),
    _entry(
        "variance_reduction",
        "The variance that a split removes.",
        "variance − weighted_variance",
        task="regression",
    ),
    _entry(
        "woe",
        "Weight of evidence: how far a branch leans towards the negative class.",
        "ln(share of all negatives / share of all positives)",
        span=(None, None),
        better="neither",
        undefined_when=f"{_EMPTY_CELL}, or no class is known as positive",
    ),
    _entry(
        "information_value",
        "How differently the two classes spread over the branches.",
        "Σ (share of all negatives − share of all positives) × woe",
        undefined_when=_EMPTY_CELL,
    ),
    _entry(
        "p_value",
        "The chance that noise splits this well, allowing for the search.",
        "tail of a chi-square, maximised over the thresholds tried",
        task="any",
        span=(0, 1),
        better="lower",
    ),
)
