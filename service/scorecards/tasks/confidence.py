"""Scores that are the probability of the predicted label, as Hugging Face and PyCaret give them."""

import numpy as np

from scorecards.contract.columns import Bools, Floats
from scorecards.contract.results.base import Notice

# With fewer rows, a model may well give them all a score of over a half.
_TELLING_ROWS = 20


def of_positive(confidence: Floats, says_positive: Bools) -> Floats:
    return np.where(says_positive, confidence, 1 - confidence)


def warn_of_confidence(field: str, scores: Floats, says_positive: Bools | None) -> list[Notice]:
    """Between two classes, the confidence in the likelier one is never under a half."""
    if not len(scores) or scores[0] < 0.5 or scores.min() < 0.5 or scores.max() > 1:
        return []
    if says_positive is None:
        suspect = len(scores) >= _TELLING_ROWS and scores.min() < scores.max()
    else:
        # A high threshold would explain negatives that all score below the positives.
        lowest = scores[says_positive].min() if says_positive.any() else 0
        suspect = bool((scores[~says_positive] >= lowest).any())
    message = (
        f"{field} is never under 0.5, so it looks like the confidence in the predicted label, "
        "not the chance of the positive one. If so, give those labels as "
        f"{field.replace('score', 'predicted')}, with score_is=predicted."
    )
    return [Notice(code="score_is_confidence", message=message)] if suspect else []


def warn_of_chances(field: str, scores: Floats, says_positive: Bools) -> list[Notice]:
    """The opposite slip, which would turn a good model into a poor one."""
    if says_positive.all() or scores[~says_positive].max() >= 0.5:
        return []
    message = (
        f"{field} is under 0.5 wherever the prediction is negative, so it looks like the chance "
        "of the positive label. If so, leave out score_is=predicted."
    )
    return [Notice(code="score_is_positive", message=message)]
