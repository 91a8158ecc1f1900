"""Reads class probabilities, in any of their three forms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.contract.errors import Fault, InputError, bad_option, listing, shorten
from scorecards.contract.labels import Label, canonical, spelled
from scorecards.contract.wanted import folded
from scorecards.tables import Column, as_matrix
from scorecards.tasks.inputs import Inputs, Selection
from scorecards.tasks.label_checks import enforce_classes

# Probabilities rounded to two places miss 1 by up to this much for each class.
_SLACK_PER_CLASS = 0.005
_MOST_SLACK = 0.02


@dataclass(frozen=True)
class Probabilities:
    field: str
    by_label: dict[Label, tuple[Column, Floats]]

    def check(self, selection: Selection) -> None:
        total = np.zeros(selection.weights.size)
        for column, values in self.by_label.values():
            kept = selection.take(values)
            if kept.min(initial=0) < 0 or kept.max(initial=0) > 1:
                remedy = "Probabilities lie in [0, 1] and sum to 1: apply softmax to logits first."
                outside = (values < 0) | (values > 1)
                raise column.refusal(outside, "not_a_probability", "is outside [0, 1]", remedy)
            total += kept
        slack = min(_SLACK_PER_CLASS * len(self.by_label), _MOST_SLACK)
        wrong = np.flatnonzero(np.abs(total - 1) > slack + 1e-9)
        if len(wrong):
            rows = (np.arange(selection.sent)[selection.kept][wrong] + 1).tolist()
            message = f"The row does not sum to 1 within {slack:g}."
            faults = (
                Fault(message=message, field=self.field, row=row, value=f"{value:.6g}")
                for row, value in zip(rows, total[wrong], strict=True)
            )
            raise InputError(
                "probabilities_do_not_sum",
                f"{self.field} must sum to 1 within {slack:g}, but {len(wrong):,} rows do not: "
                f"row {rows[0]} sums to {total[wrong[0]]:.6g}. Send a column for every class.",
                faults,
            )

    def of(self, label: Label, selection: Selection) -> Floats:
        return selection.take(self.by_label[label][1])


def read_probabilities(
    inputs: Inputs,
    field: str,
    given: Any,
    listed: Sequence[Label],
    seen: Sequence[Label],
    other: Any,
) -> Probabilities:
    """`other` is the other model's option: if it is a longer prefix, its columns are not ours."""
    if isinstance(given, str):
        given = _with_prefix(inputs, field, given, listed or seen, other)
    if isinstance(given, Mapping):
        enforce_classes(len(given), inputs.limits)
        labels = [canonical(key.item() if hasattr(key, "item") else key) for key in given]
        if not all(isinstance(label, Label) for label in labels):
            raise bad_option(
                field, f"The keys of {field} must be labels: text, numbers or booleans."
            )
        columns = [
            inputs.column(f"{field}.{shorten(spelled(label))}", value)
            for label, value in zip(labels, given.values(), strict=True)
        ]
    else:
        columns = as_matrix(given, field, inputs.request.missing_values)
        inputs.check_length(field, len(columns[0]) if columns else 0)
        enforce_classes(len(columns), inputs.limits)
        labels = _matrix_labels(field, columns, listed)
    if len(set(labels)) < max(len(labels), 2):
        detail = (
            f"{field} needs a column each for two or more classes, but has: {listing(labels)}. "
            "For one class's probability, use score."
        )
        raise bad_option(field, detail)
    pairs = zip(labels, columns, strict=True)
    return Probabilities(field, {label: (column, column.numbers()) for label, column in pairs})


def _with_prefix(
    inputs: Inputs, field: str, prefix: str, known: Sequence[Label], other: Any
) -> dict[Label, str]:
    table, free = inputs.require_table(field), inputs.unused_columns()
    if isinstance(other, str) and len(other) > len(prefix):
        free = [name for name in free if not folded(name).startswith(folded(other))]
    start = prefix.lstrip()
    free = [name for name in free if len(name.strip()) > len(start)]
    names = [name for name in free if name.strip().startswith(start)]
    names = names or [name for name in free if name.strip().lower().startswith(start.lower())]
    if not names:
        detail = (
            f"{field} gives the prefix {shorten(prefix)!r}, but no column is that and a label. "
            f"For one class's probability, use score. The columns are: {listing(table.names)}."
        )
        raise bad_option(field, detail, "unknown_column")
    # A header may be in another case than the labels are.
    exact, by_case = set(known), {folded(spelled(label)): label for label in known}
    suffixes = [canonical(name.strip()[len(start) :]) for name in names]
    labels = [s if s in exact else by_case.get(folded(spelled(s)), s) for s in suffixes]
    if len(set(labels)) < len(labels):
        detail = (
            f"Two of the columns {listing(names)} are for the same class. Rename or remove one."
        )
        raise bad_option(field, detail, "duplicate_column")
    return dict(zip(labels, names, strict=True))


def _matrix_labels(field: str, columns: Sequence[Column], listed: Sequence[Label]) -> list[Label]:
    """A frame's column names, if they are the labels; otherwise `labels`, in order."""
    names = [canonical(column.name) for column in columns if column.name is not None]
    positions = names == list(range(len(names)))
    if names and (not listed or (set(names) == set(listed) and not positions)):
        return names
    if len(listed) != len(columns):
        detail = (
            f"{field} is a matrix of {len(columns)} columns, but labels lists {len(listed)}. "
            "Give labels in the order of the columns, such as a model's classes_."
        )
        raise bad_option("labels", detail)
    return list(listed)
