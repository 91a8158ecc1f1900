"""Reads the columns of a classification: predicted labels, scores or probabilities."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from scorecards.contract.columns import Labels
from scorecards.contract.errors import bad_option, listing
from scorecards.contract.labels import Label, ordered
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import ClassificationRequest
from scorecards.contract.results.base import Notice
from scorecards.scoring.classes import Classes, check_positive_label
from scorecards.scoring.task import BASELINE, MODEL, Setup, Task, threshold_for
from scorecards.statistics.dataset import Dataset
from scorecards.tables import Column
from scorecards.tasks.inputs import Selection
from scorecards.tasks.label_checks import (
    check_labels,
    check_same_kind,
    enforce_classes,
    is_placeholder,
    without_placeholders,
)
from scorecards.tasks.output import Output
from scorecards.tasks.probabilities import read_probabilities
from scorecards.tasks.reader import Reader, Reading
from scorecards.tasks.unlabelled import read_actual, with_unlabelled


def read(request: ClassificationRequest, limits: Limits) -> Reading:
    reader, actual = read_truth(request, limits)
    given = reader.predictions()
    models = _read_models(reader, request, [given, reader.baseline()], actual[1])
    selection, truth, classes = select_rows(reader, request, actual, models)
    if request.score_is == "predicted":
        _take_scores_as_confidence(models, classes, selection)
    cuts = _thresholds(request, models, classes)
    classifiers = [
        each.classifier(classes, selection, cut, request.top_k)
        for each, cut in zip(models, cuts, strict=True)
    ]
    reader.inputs.warnings += warnings_of(request, models, truth, classes, selection)
    setup = setup_of(request, tuple(given), models[0])
    task = Task(setup=setup, classes=classes, are_probabilities=classifiers[0].are_probabilities)
    if len(models) == 2 and classes.positive is not None and not models[1].predicted:
        theirs = threshold_for(cuts[1], classifiers[1].are_probabilities)
        task = replace(task, baseline_threshold=theirs)
    named = dict(zip((MODEL, BASELINE), classifiers, strict=False))
    data = Dataset.of(classes.codes(truth), named, selection.weights)
    return with_unlabelled(reader.reading(task, data, selection), reader, models[0])


def setup_of(request: ClassificationRequest, inputs: tuple[str, ...], model: Output) -> Setup:
    passed_on = ("labels", "positive_label", "threshold", "beta", "top_k", "cost_fp", "cost_fn")
    return Setup(
        job="classification",
        inputs=inputs,
        probability_labels=ordered(model.probabilities.by_label) if model.probabilities else (),
        **{option: getattr(request, option) for option in passed_on},
    )


def warnings_of(
    request: ClassificationRequest,
    models: list[Output],
    truth: Labels,
    classes: Classes,
    selection: Selection,
) -> Iterator[Notice]:
    for each in models:
        yield from each.warnings(truth, classes, selection, listed=bool(request.labels))
    shared = models if request.baseline_threshold is None else models[:1]
    if request.threshold is not None and (message := _unused_threshold(shared, classes)):
        yield Notice(code="unused_threshold", message=message)


def read_truth(
    request: ClassificationRequest, limits: Limits
) -> tuple[Reader, tuple[Column, Labels]]:
    if len(set(request.labels)) < len(request.labels):
        raise bad_option("labels", f"labels lists a class twice: {listing(request.labels)}.")
    reader = Reader(request, limits)
    return reader, read_actual(request, reader.inputs)


def select_rows(
    reader: Reader,
    request: ClassificationRequest,
    actual: tuple[Column, Labels],
    models: list[Output],
) -> tuple[Selection, Labels, Classes]:
    """The rows that all the models have, their truth, and the classes."""
    if _has_numbers_for_labels(request, actual[1], models):
        actual = actual[0], without_placeholders(actual[1])
        for each in models:
            if each.predicted:
                each.predicted = each.predicted[0], without_placeholders(each.predicted[1])
    selection = reader.select([actual, *(each for model in models for each in model.needed())])
    classes = _decide_classes(request, actual, models, selection, reader.inputs.limits)
    return selection, selection.take(actual[1]), classes


def _take_scores_as_confidence(
    models: list[Output], classes: Classes, selection: Selection
) -> None:
    """The baseline's too, if it has both labels and a score."""
    if not (models[0].predicted and models[0].score):
        detail = (
            "score_is=predicted needs both predicted, the labels, and score, their probability."
        )
        raise bad_option("score_is", detail)
    if classes.rest:
        detail = (
            f"score_is=predicted is for two classes, and there are more: {listing(classes.seen)}. "
            "Give every class's probability as probabilities, or leave out score and score_is."
        )
        raise bad_option("score_is", detail)
    for model in models:
        if model.predicted and model.score:
            (column, scores), model.score_is_predicted = model.score, True
            outside = np.zeros(len(scores), dtype=bool)
            outside[selection.kept] = ((scores < 0) | (scores > 1))[selection.kept]
            remedy = "With score_is=predicted it must be a probability."
            column.refuse_any(outside, "not_a_probability", "is outside [0, 1]", remedy)


def _thresholds(
    request: ClassificationRequest, models: list[Output], classes: Classes
) -> list[float | None]:
    """As given for each model."""
    if request.baseline_threshold is None:
        return [request.threshold] * len(models)
    if len(models) < 2 or models[1].predicted or classes.positive is None:
        detail = (
            "baseline_threshold cuts the baseline's scores in a binary task: give baseline_score, "
            "and leave out baseline_predicted."
        )
        raise bad_option("baseline_threshold", detail)
    return [request.threshold, request.baseline_threshold]


def _unused_threshold(models: list[Output], classes: Classes) -> str | None:
    uncut = [model.predicted[0].field for model in models if model.predicted]
    if classes.positive is None or len(uncut) == len(models):
        return "threshold was not used: it applies to a binary task's score, without predicted."
    if not uncut:
        return None
    cut = "baseline" if models[0].predicted else "model"
    return (
        f"threshold was used only for the {cut}, as {uncut[0]} already holds labels. "
        "The two may be judged at different thresholds: give both as scores, or both as labels."
    )


def _read_models(
    reader: Reader,
    request: ClassificationRequest,
    options: list[dict[str, Any]],
    actual: Labels,
) -> list[Output]:
    inputs, models = reader.inputs, [Output() for given in options if given]
    named = list(zip(("", "baseline_"), options, models, strict=False))
    for prefix, given, model in named:
        if "score" in given and "probabilities" in given:
            raise bad_option(
                f"{prefix}score", f"Give {prefix}score or {prefix}probabilities, not both."
            )
        if "predicted" in given:
            column = inputs.column(f"{prefix}predicted", given["predicted"])
            model.predicted = column, column.labels(inputs.limits)
        if "score" in given:
            column = inputs.column(f"{prefix}score", given["score"])
            model.score = column, column.numbers()
    # Last, so that a prefix does not catch a column that has another role.
    for (prefix, given, model), other in zip(named, reversed(options), strict=False):
        if "probabilities" in given:
            model.probabilities = read_probabilities(
                inputs,
                f"{prefix}probabilities",
                given["probabilities"],
                request.labels,
                actual.values,
                other.get("probabilities"),
            )
    return models


def _has_numbers_for_labels(
    request: ClassificationRequest, actual: Labels, models: list[Output]
) -> bool:
    """Or booleans. A score with no `positive_label` implies them."""
    seen = (actual, *(model.predicted[1] for model in models if model.predicted))
    known = [
        *request.labels,
        *([] if request.positive_label is None else [request.positive_label]),
        *(label for each in seen for label in each.values if not is_placeholder(label)),
        *(label for each in models if each.probabilities for label in each.probabilities.by_label),
    ]
    if not known:
        return any(model.score for model in models)
    return not any(isinstance(label, str) for label in known)


def _decide_classes(
    request: ClassificationRequest,
    actual: tuple[Column, Labels],
    models: list[Output],
    selection: Selection,
    limits: Limits,
) -> Classes:
    allowed, source = request.labels, "labels"
    of_probabilities: list[Label] = []
    for probabilities in filter(None, (model.probabilities for model in models)):
        probabilities.check(selection)
        own = ordered(probabilities.by_label)
        if allowed and set(own) != set(allowed):
            detail = (
                f"{probabilities.field} has the classes {listing(own)}, but {source} has "
                f"{listing(allowed)}. They must be the same."
            )
            raise bad_option(probabilities.field, detail, "unknown_label")
        allowed, source, of_probabilities = own, probabilities.field, list(own)
    labelled = [actual, *(model.predicted for model in models if model.predicted)]
    kept = [selection.take(labels) for _, labels in labelled]
    for (column, labels), own_rows in zip(labelled, kept, strict=True):
        check_labels(column, labels, own_rows, allowed, source)
        if not allowed:
            check_same_kind(kept[0], own_rows, column.field)
    seen = ordered([*(label for each in kept for label in each.values), *of_probabilities])
    enforce_classes(len(allowed or seen), limits)
    shard = not allowed and "summary" in request.include
    check_positive_label(request.positive_label, allowed or seen, shard=shard)
    if allowed and request.positive_label not in (None, *allowed):
        detail = f"positive_label is not among the classes that {source} has: {listing(allowed)}."
        raise bad_option("positive_label", detail, "unknown_label")
    needs_positive = len(of_probabilities) == 2 or any(model.score for model in models)
    return Classes.decide(
        seen, request.labels, request.positive_label, needs_positive=needs_positive
    )
