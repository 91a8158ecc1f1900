"""The confusion table, and each class's metrics against the rest."""

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.contract.results.scorecard import ClassScores, ConfusionTable, Interval, Mistake
from scorecards.metrics.averages import AVERAGED
from scorecards.metrics.metric import Metric, Share
from scorecards.metrics.ranking import roc_auc
from scorecards.scoring.classes import Classes
from scorecards.scoring.intervals.areas import one_area
from scorecards.scoring.intervals.proportions import wilson
from scorecards.scoring.study import Setup
from scorecards.scoring.uncertainty import finished
from scorecards.scoring.values import Values
from scorecards.statistics.confusion import Confusion
from scorecards.statistics.evidence import Evidence

MAX_MATRIX_CLASSES = 200
_COMMONEST = 100


def _sums(values: Floats, setup: Setup) -> Floats:
    """Without weights, sums are counts, and are written as whole numbers."""
    return values if setup.weighted else values.astype(np.int64)


def confusion_table(confusion: Confusion, classes: Classes, setup: Setup) -> ConfusionTable:
    labels, codes = list(classes.shown), classes.shown_codes
    if len(labels) > MAX_MATRIX_CLASSES:
        wrong = np.flatnonzero(confusion.actual != confusion.predicted)
        commonest = wrong[np.argsort(-confusion.mass[wrong], kind="stable")[:_COMMONEST]]
        mistakes = [
            Mistake(
                actual=labels[confusion.actual[cell]],
                predicted=labels[confusion.predicted[cell]],
                support=float(confusion.mass[cell]),
            )
            for cell in commonest
        ]
        return ConfusionTable(labels=labels, commonest=mistakes)
    by_code = np.zeros((confusion.classes, confusion.classes))
    by_code[confusion.actual, confusion.predicted] = confusion.mass
    by_code = _sums(by_code, setup)
    matrix = by_code[codes][:, codes].tolist()
    if classes.positive is None:
        return ConfusionTable(labels=labels, matrix=matrix)
    (tn, fp), (fn, tp) = by_code.tolist()
    return ConfusionTable(labels=labels, matrix=matrix, tp=tp, fp=fp, fn=fn, tn=tn)


def class_scores(
    evidence: Evidence, classes: Classes, setup: Setup, alpha: float
) -> list[ClassScores]:
    """Only closed-form intervals: resampling for each of 10,000 classes would take seconds."""
    confusion, options = evidence.confusion, setup.metric_options
    assert confusion
    each = [(Values(), dict[str, Interval]()) for _ in range(confusion.classes)]
    for rate in AVERAGED:
        if set(rate.options) <= options.keys():
            _add_rate(rate.bound("binary", options), confusion, each, alpha)
    if evidence.rankings and classes.positive is None:
        for ranking, (values, intervals) in zip(evidence.rankings, each, strict=False):
            own = Values.of([roc_auc], Evidence(evidence.rows, rankings=(ranking,)))
            values.bounds.update(own.bounds)
            if (area := own.by_name[roc_auc.name]) is None:
                values.lack(roc_auc.name, "no row, or every row, is of this class")
                continue
            values.record(roc_auc, area)
            bounds = own.bounds.get(roc_auc.name)
            if interval := finished(one_area(ranking, alpha), area, roc_auc.range, bounds):
                intervals[roc_auc.name] = interval
    support = _sums(confusion.by_class.support, setup).tolist()
    return [
        ClassScores(
            label=label,
            support=support[code],
            metrics=each[code][0].by_name,
            undefined=each[code][0].undefined,
            intervals=each[code][1],
            bounds=each[code][0].bounds or None,
        )
        for label, code in zip(classes.shown, classes.shown_codes, strict=True)
    ]


def _add_rate(
    rate: Metric, confusion: Confusion, each: list[tuple[Values, dict[str, Interval]]], alpha: float
) -> None:
    mass, squares = rate.function(confusion.by_class), rate.function(confusion.squared.by_class)
    for code, by_class in enumerate(np.asarray(rate(confusion.by_class)).tolist()):
        values, intervals = each[code]
        value = values.record(rate, by_class)
        if value is not None and isinstance(mass, Share) and isinstance(squares, Share):
            own, own_squares = (Share(x.hits[code], x.misses[code]) for x in (mass, squares))
            if interval := finished(wilson(own, own_squares, alpha), value, rate.range):
                intervals[rate.name] = interval
