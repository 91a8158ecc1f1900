"""Features that are searched as one, so that a wide table costs no more than a long one.

A bundle's features are laid end to end, and so are as many copies of the level. Each node of each
copy then has its own best split, which is that of one feature.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from scorecards.contract.columns import Feature, Labels
from scorecards.trees.sample import TreeSample

_MOST_ROWS = 2**16
MOST_BUNDLED_COUNTS = 2**22
"""Classes × rows, which bounds the classes × nodes of all the copies."""


def bundles(sample: TreeSample) -> list[list[int]]:
    """The columns of each. Numbers with missing values take a second sweep, so they stay apart."""
    rows = sample.weights.size
    most = max(min(_MOST_ROWS // rows, MOST_BUNDLED_COUNTS // (rows * sample.width)), 1)
    kinds: dict[bool | None, list[int]] = defaultdict(list)
    for column, feature in enumerate(sample.features):
        kinds[None if isinstance(feature, Labels) else bool(np.isnan(feature).any())].append(column)
    return [own[at : at + most] for own in kinds.values() for at in range(0, len(own), most)]


def end_to_end(features: Sequence[Feature]) -> Feature:
    """Features of one kind. Categories keep their codes, which only their own copy meets."""
    if len(features) == 1:
        return features[0]
    if labels := [each for each in features if isinstance(each, Labels)]:
        longest = max((each.values for each in labels), key=len)
        return Labels(np.concatenate([each.codes for each in labels]), longest)
    return np.concatenate([each for each in features if not isinstance(each, Labels)])
