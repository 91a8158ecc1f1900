"""Refuses labels that cannot be the classes that the caller meant."""

from collections.abc import Collection

import numpy as np

from scorecards.columns import MISSING, Labels
from scorecards.errors import bad_option, listing
from scorecards.jobs.inputs import Selection
from scorecards.labels import Label
from scorecards.tables import MISSING_AMONG_NUMBERS, Column


def without_placeholders(actual: Labels, others: Collection[Label | None]) -> Labels:
    """A batch whose labels have yet to come may be all `NA`, with no number beside it to tell."""
    only_placeholders = all(str(label).lower() in MISSING_AMONG_NUMBERS for label in actual.values)
    if only_placeholders and not any(isinstance(label, str) for label in others):
        return Labels(np.full(len(actual), MISSING, np.int8), ())
    return actual


def check_labels(
    column: Column, labels: Labels, selection: Selection, allowed: Collection[Label], source: str
) -> None:
    """`allowed` are the classes that the option `source` names; if none, any but fractions."""
    kept = selection.take(labels).values
    if allowed:
        known = set(allowed)
        wrong = {label for label in kept if label not in known}
        code, problem = "unknown_label", f"has a label that {source} lacks"
        remedy = f"Add it there, or correct it to one of {listing(allowed)}."
    else:
        wrong = {label for label in kept if isinstance(label, float)}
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
