"""Refuses labels that cannot be the classes that the caller meant."""

from collections.abc import Collection, Iterable

import numpy as np

from scorecards.contract.columns import MISSING, Labels
from scorecards.contract.errors import bad_option, listing
from scorecards.contract.labels import Label, conventional_pair
from scorecards.contract.limits import Limits
from scorecards.contract.results.base import Notice
from scorecards.tables import MISSING_AMONG_NUMBERS, Column


def enforce_classes(classes: int, limits: Limits) -> None:
    limits.enforce("max_classes", classes, "classes", "Group the rare ones.")


def is_placeholder(label: Label) -> bool:
    return isinstance(label, str) and label.lower() in MISSING_AMONG_NUMBERS


def without_placeholders(labels: Labels) -> Labels:
    """In a task of numbers, a batch may have a column that is all `NA`: labels yet to come, say."""
    if all(map(is_placeholder, labels.values)):
        return Labels(np.full(len(labels), MISSING, np.int8), ())
    return labels


def check_merged_labels(labels: Collection[Label], shards: Iterable[Collection[Label]]) -> None:
    """A shard of nothing but `NA` took it for a class, where all the rows together would not."""
    words = [label for label in labels if isinstance(label, str)]
    mistaken = any(own and all(map(is_placeholder, own)) for own in shards)
    if mistaken and len(words) < len(labels) and all(map(is_placeholder, words)):
        detail = (
            f"Some summaries have the class {listing(words)}, and the others have numbers. If it "
            "means no value, make them again with it in missing_values; if not, with labels."
        )
        raise bad_option("summaries", detail, "incompatible_summaries")


def check_labels(
    column: Column, labels: Labels, kept: Labels, allowed: Collection[Label], source: str
) -> None:
    """The `kept` rows must have classes that the option `source` allows; if none, no fractions."""
    if allowed:
        known = set(allowed)
        wrong = {label for label in kept.values if label not in known}
        code, problem = "unknown_label", f"has a label that {source} lacks"
        remedy = f"Add it there, or correct it to one of {listing(allowed)}."
        if source.endswith("probabilities"):
            remedy += (
                f" If the columns are not named for their classes, give {source} as a list of "
                "them, and labels in the same order."
            )
    else:
        wrong = {label for label in kept.values if isinstance(label, float)}
        code, problem = "continuous_labels", "has continuous values, not labels,"
        remedy = (
            "Send scores or probabilities as score, and quantities to regression. "
            "If they really are classes, list them in labels."
        )
    if wrong:
        rows = np.array([*(label in wrong for label in labels.values), False])[labels.codes]
        raise column.refusal(rows, code, problem, remedy)


def check_same_kind(actual: Labels, predicted: Labels, field: str) -> None:
    """yes/no against 0/1 would score every row as wrong."""
    ours, theirs = ({isinstance(v, str) for v in each.values} for each in (actual, predicted))
    if ours != theirs and set(actual.values).isdisjoint(predicted.values):
        raise bad_option(
            field,
            f"actual has the labels {listing(actual.values)}, and {field} has "
            f"{listing(predicted.values)}. They share none: map both to the same labels.",
            "labels_differ",
        )


def warn_of_other_labels(actual: Labels, predicted: Labels, field: str) -> list[Notice]:
    """Two ways to name the same classes, which make a good model look hopeless."""
    truth, guesses = set(actual.values), set(predicted.values)
    if not truth or guesses <= truth or conventional_pair(truth | guesses):
        return []
    found = (
        f"actual has the labels {listing(actual.values)}, and {field} has "
        f"{listing(predicted.values)}."
    )
    numbers = [label for label in guesses if isinstance(label, int)]
    for step, side in ((1, "below"), (-1, "above")):
        if len(numbers) == len(guesses) > 1 and {each + step for each in numbers} <= truth:
            message = f"{found} Each seems to be one {side} the class it stands for. Shift them."
            return [Notice(code="labels_shifted", message=message)]
    message = f"{found} They share none, so every row is wrong. Map both to the same labels."
    return [] if truth & guesses else [Notice(code="no_shared_label", message=message)]
