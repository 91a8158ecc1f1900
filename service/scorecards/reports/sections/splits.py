"""The report of the splits: a ranking of the features, and the working behind it."""

from collections.abc import Iterator
from dataclasses import replace

from scorecards.contract.results.trees import FeatureSplit, Splits
from scorecards.reports import text
from scorecards.reports.blocks import Cell, Figure, Report, Row, Section, Table
from scorecards.reports.sections import common, evidence, working
from scorecards.reports.sections.working import FIELDS, NAMES, Split, Working

_GAINS = ("gini_gain", "information_gain", "gain_ratio", "variance_reduction", "information_value")
_MOST_FEATURES = 30
_MOST_UNFOLDED_FEATURES = 12


def report(splits: Splits) -> Report:
    facts = common.row_facts(splits.rows, splits.dropped)
    facts += [] if splits.ranked_by else [f"criterion: {splits.criterion}"]
    facts += [f"up to {splits.bins} bins"] if splits.bins else []
    facts += common.positive_label_facts(splits.positive_label)
    return Report(
        title=f"What separates {text.label(splits.target)}",
        facts=facts,
        warnings=common.warnings(splits.warnings),
        figures=_figures(splits),
        sections=[*common.sections_of(splits, (ranking, evidence.charts)), *_working(splits)],
    )


def _figures(splits: Splits) -> list[Figure]:
    impurity, after, _ = FIELDS[splits.criterion]
    before = Figure(NAMES[impurity], text.number(getattr(splits, impurity)), "before any split")
    if splits.best is None:
        return [Figure("Best feature", "none", "no feature can be split"), before]
    best = splits.features[0]
    named = Figure("Best feature", text.label(best.feature), _how(best))
    if splits.ranked_by:
        return [named, Figure("Information value", text.number(best.information_value))]
    left = Figure(NAMES[impurity], text.number(getattr(best, after)), "after its split")
    return [named, before, left]


def _how(split: FeatureSplit) -> str:
    if isinstance(split.threshold, str):
        return f"cut at {split.threshold.removesuffix('T00:00:00Z')}"
    if split.threshold is not None:
        return f"cut at {text.setting(split.threshold)}"
    return text.counted(len(split.branches), "branch", "branches")


def ranking(splits: Splits) -> Section | None:
    if not (shown := splits.features[:_MOST_FEATURES]):
        return None
    first = "gain_ratio" if splits.criterion == "gain_ratio" else FIELDS[splits.criterion][2]
    first = splits.ranked_by or first
    others = [
        gain
        for gain in _GAINS
        if gain != first and any(getattr(split, gain) is not None for split in shown)
    ]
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
    header = ["Feature", NAMES[first], "", *(NAMES[gain] for gain in others), "p-value"]
    note = text.left_out(len(rows), len(splits.features), "features", "best")
    lead = (
        "Each feature's best split. A higher gain separates the target better. "
        "The p-value is the chance that noise would do as well."
    )
    table = Table(header, rows[:_MOST_UNFOLDED_FEATURES], f"lrg{'r' * len(others)}r")
    rest = replace(table, rows=rows[_MOST_UNFOLDED_FEATURES:], note=note)
    blocks = [table, *common.more(len(rest.rows), "feature", [rest])]
    return Section("Ranking", blocks, lead)


def _working(splits: Splits) -> list[Section]:
    is_weighted = splits.weight_sum is not None
    writer = Working(splits.criterion, splits.target, list(splits.counts or {}), is_weighted)

    def tables() -> Iterator[list[Table]]:
        for split in splits.features:
            if splits.ranked_by:
                yield [evidence.table(splits, writer, split)]
                continue
            branches = [writer.group(each.rule, each) for each in split.branches]
            parts = Split(writer.group("All rows", splits), branches)
            table = writer.table(text.label(split.feature), parts)
            yield [replace(table, note=text.sentences(table.note, _why_undefined(split)))]

    lead = evidence.lead(splits) if splits.ranked_by else writer.lead
    advice = "To see another, name it in features."
    return working.sections(lead, tables(), len(splits.features), "feature", advice)


def _why_undefined(split: FeatureSplit) -> str:
    """Beside a weight of evidence that is missing."""
    if not split.undefined or all(each.woe is None for each in split.branches):
        return ""
    return f"There is no information value. {text.one_line(split.undefined['information_value'])}"
