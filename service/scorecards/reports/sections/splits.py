"""The report of the splits: a ranking of the features, and the working behind it."""

import heapq
from collections.abc import Sequence
from dataclasses import replace

from scorecards.contract.results.trees import Branch, FeatureSplit, Splits
from scorecards.reports import text
from scorecards.reports.blocks import Cell, Figure, Report, Row, Section, Table
from scorecards.reports.sections import common

_MEASURES = {
    # criterion: the fields of a group's impurity, of its mean after a split, and of the decrease
    "gini": ("gini_impurity", "weighted_gini", "gini_gain"),
    "entropy": ("entropy", "weighted_entropy", "information_gain"),
    "gain_ratio": ("entropy", "weighted_entropy", "information_gain"),
    "variance": ("variance", "weighted_variance", "variance_reduction"),
}
_NAMES = {
    "gini_impurity": "Gini impurity",
    "gini_gain": "Gini gain",
    "entropy": "Entropy",
    "information_gain": "Information gain",
    "gain_ratio": "Gain ratio",
    "information_value": "Information value",
    "variance": "Variance",
    "variance_reduction": "Variance reduction",
    "mean": "Mean",
    "woe": "Weight of evidence",
}
_GAINS = ("gini_gain", "information_gain", "gain_ratio", "variance_reduction", "information_value")
_MOST_FEATURES = 30
_MOST_UNFOLDED_FEATURES = 12
_MOST_UNFOLDED_WORKINGS = 3
_MOST_CLASSES = 6


def report(splits: Splits) -> Report:
    facts = [*common.row_facts(splits.rows, splits.dropped), f"criterion: {splits.criterion}"]
    facts += common.positive_label_facts(splits.positive_label)
    return Report(
        title=f"What separates {text.label(splits.target)}",
        facts=facts,
        warnings=common.warnings(splits.warnings),
        figures=_figures(splits),
        sections=common.sections_of(splits, (ranking, working)),
    )


def _figures(splits: Splits) -> list[Figure]:
    impurity, after, _ = _MEASURES[splits.criterion]
    before = Figure(_NAMES[impurity], text.number(getattr(splits, impurity)), "before any split")
    if splits.best is None:
        return [Figure("Best feature", "none", "no feature can be split"), before]
    best = splits.features[0]
    return [
        Figure("Best feature", text.label(best.feature), _how(best)),
        before,
        Figure(_NAMES[impurity], text.number(getattr(best, after)), "after its split"),
    ]


def _how(split: FeatureSplit) -> str:
    if split.threshold is not None:
        return f"cut at {text.setting(split.threshold)}"
    return text.counted(len(split.branches), "branch", "branches")


def ranking(splits: Splits) -> Section | None:
    if not (shown := splits.features[:_MOST_FEATURES]):
        return None
    first = "gain_ratio" if splits.criterion == "gain_ratio" else _MEASURES[splits.criterion][2]
    others = _defined([gain for gain in _GAINS if gain != first], shown)
    longest = max(getattr(split, first) or 0 for split in shown)
    gains = (text.column([getattr(split, gain) for split in shown]) for gain in (first, *others))
    rows: list[Row] = [
        [
            Cell(text.label(split.feature), _how(split)),
            gain,
            common.bar(getattr(split, first), longest),
            *other_gains,
            text.p_value(split.p_value),
        ]
        for split, gain, *other_gains in zip(shown, *gains, strict=True)
    ]
    header = ["Feature", _NAMES[first], "", *(_NAMES[gain] for gain in others), "p-value"]
    note = text.left_out(len(rows), len(splits.features), "features", "best")
    lead = (
        "Each feature's best split. A higher gain separates the target better. "
        "The p-value is the chance that noise would do as well."
    )
    table = Table(header, rows[:_MOST_UNFOLDED_FEATURES], f"lrg{'r' * len(others)}r")
    rest = replace(table, rows=rows[_MOST_UNFOLDED_FEATURES:], note=note)
    blocks = [table, *common.more(len(rest.rows), "feature", [rest])]
    return Section("Ranking", blocks, lead)


def working(splits: Splits) -> Section | None:
    tables = [_branches(splits, split) for split in splits.features[: common.MOST_ROWS]]
    if not tables:
        return None
    rest = tables[_MOST_UNFOLDED_WORKINGS:]
    blocks = [*tables[:_MOST_UNFOLDED_WORKINGS], *common.more(len(rest), "feature", rest)]
    lead = text.sentences(
        "The gain is the impurity of all rows, less that of the branches weighted by their size.",
        "Entropy is in bits." if splits.task == "classification" else "",
        text.left_out(len(tables), len(splits.features), "features", "best"),
    )
    return Section("The working", blocks, lead)


def _branches(splits: Splits, split: FeatureSplit) -> Table:
    shown = split.branches
    if len(shown) > common.MOST_ROWS:
        shown = heapq.nlargest(common.MOST_ROWS, shown, key=lambda branch: branch.rows)
    classes = list(splits.counts or {})
    classes = classes if len(classes) <= _MOST_CLASSES else []
    measures = _defined(["gini_impurity", "entropy", "woe", "mean", "variance"], shown)
    rows = [
        [
            text.rule(branch.rule, 120),
            text.amount(branch.rows),
            *(text.amount((branch.counts or {}).get(name, 0)) for name in classes),
            *(text.number(getattr(branch, measure)) for measure in measures),
        ]
        for branch in shown
    ]
    header = ["Branch", "Rows", *(_class_heading(splits, name) for name in classes)]
    header += [_NAMES[measure] for measure in measures]
    note = text.sentences(
        _sum(splits, split), text.left_out(len(rows), len(split.branches), "branches", "largest")
    )
    return Table(header, rows, "l" + "r" * (len(header) - 1), text.label(split.feature), note)


def _class_heading(splits: Splits, name: str) -> str:
    return f"{text.label(splits.target, 20)} = {text.label(name, 20)}"


def _sum(splits: Splits, split: FeatureSplit) -> str:
    """`Gini gain = 0.459 − 0.343 = 0.116.`"""
    impurity, after, gain = _MEASURES[splits.criterion]
    terms = getattr(splits, impurity), getattr(split, after), getattr(split, gain)
    shown = (text.number(term, beside=terms[0] or 0) for term in terms)
    return "{} = {} − {} = {}.".format(_NAMES[gain], *shown)


def _defined(fields: Sequence[str], records: Sequence[FeatureSplit | Branch]) -> list[str]:
    return [name for name in fields if any(getattr(each, name) is not None for each in records)]
