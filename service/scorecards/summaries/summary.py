"""A study without its rows: small enough to keep, and able to merge with others in any order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import reduce
from typing import Any, Self

import numpy as np

from scorecards.contract.errors import InputError, shorten
from scorecards.contract.labels import Label, ordered
from scorecards.contract.wanted import folded
from scorecards.scoring.classes import Classes
from scorecards.scoring.plan import MERGEABLE_STATISTICS
from scorecards.scoring.segments import MAX_UNCUT_VALUES
from scorecards.scoring.study import Group, KeyT, Sample, Setup, Study, Where
from scorecards.statistics.evidence import Evidence

# For one ranking, and for all of a multiclass task's together. Merging may halve the bins in use,
# and 5,120 still bound the AUC of a model no better than chance to within 0.0005.
_WHOLE_BINS = (10_240, 40_960)
_GROUP_BINS = (512, 512)


@dataclass(frozen=True, kw_only=True)
class Summary:
    setup: Setup
    labels: tuple[Label, ...]
    """Those seen. The classes are decided from them anew after each merge."""
    are_probabilities: bool
    columns: dict[str, str]
    whole: Sample
    segments: dict[Where, Sample]
    windows: dict[int, Sample]
    """Only those that had rows."""

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, study: Study) -> Self:
        windows = {group.key: _binned(group, _GROUP_BINS) for group in study.windows}
        return cls(
            setup=study.setup,
            labels=study.classes.seen if study.classes else (),
            are_probabilities=study.are_probabilities,
            columns=study.columns,
            whole=_binned(study.whole, _WHOLE_BINS),
            segments={group.key: _binned(group, _GROUP_BINS) for group in study.segments},
            windows={
                key: each for key, each in windows.items() if each.evidence.rows or each.dropped
            },
        )

    @property
    def classes(self) -> Classes | None:
        return decide_classes(self.setup, self.labels)

    @property
    def window_span(self) -> range:
        return range(min(self.windows), max(self.windows) + 1) if self.windows else range(0)

    def study(self) -> Study:
        nothing = Sample(Evidence())
        return Study(
            setup=self.setup,
            classes=self.classes,
            are_probabilities=self.are_probabilities,
            columns=self.columns,
            whole=Group.of_sample(None, self.whole),
            segments=[Group.of_sample(*each) for each in self.segments.items()],
            windows=[Group.of_sample(n, self.windows.get(n, nothing)) for n in self.window_span],
        )


def decide_classes(setup: Setup, seen: tuple[Label, ...]) -> Classes | None:
    if setup.job == "regression":
        return None
    return Classes.decide(
        seen, setup.labels, setup.positive_label, needs_positive=setup.needs_positive
    )


def _binned(group: Group[Any], bins: tuple[int, int]) -> Sample:
    sample = group.load(MERGEABLE_STATISTICS)
    return Sample(sample.evidence.binned(*bins), sample.dropped)


@np.errstate(all="ignore")
def merge(summaries: Sequence[Summary]) -> Summary:
    setup, columns = _shared_setup(summaries), _shared_columns(summaries)
    labels = ordered(label for summary in summaries for label in summary.labels)
    classes = decide_classes(setup, labels)
    are_probabilities = all(summary.are_probabilities for summary in summaries)
    parts = [_aligned(summary, classes, are_probabilities) for summary in summaries]
    segments = _merged_groups(part.segments for part in parts)
    _refuse_if_cut(segments)
    return Summary(
        setup=setup,
        labels=labels,
        are_probabilities=are_probabilities,
        columns=columns,
        whole=_merged_samples([part.whole for part in parts]),
        segments={key: segments[key] for key in sorted(segments, key=lambda k: _place(k, setup))},
        windows=dict(sorted(_merged_groups(part.windows for part in parts).items())),
    )


def _differing(option: str, number: int, theirs: object, first: object) -> InputError:
    return InputError(
        "incompatible_summaries",
        f"Summary {number} was made with {option} = {shorten(theirs)}, but an earlier one with "
        f"{shorten(first)}. Only summaries made under the same options can be merged.",
    )


def _shared_setup(summaries: Sequence[Summary]) -> Setup:
    first = summaries[0].setup
    for number, summary in enumerate(summaries, 1):
        for name in (field.name for field in fields(Setup)):
            if getattr(summary.setup, name) != getattr(first, name):
                raise _differing(name, number, getattr(summary.setup, name), getattr(first, name))
    return first


def _shared_columns(summaries: Sequence[Summary]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for number, summary in enumerate(summaries, 1):
        for option, name in summary.columns.items():
            if folded(columns.setdefault(option, name)) != folded(name):
                raise _differing(option, number, name, columns[option])
    return columns


def _aligned(summary: Summary, classes: Classes | None, are_probabilities: bool) -> Summary:
    """In the merged task's codes, and without what holds only if all scores are probabilities."""
    own, setup = summary.classes, summary.setup
    recoding = own.recoding_to(classes) if own and classes and classes.positive is None else None
    by_default_threshold = "predicted" not in setup.inputs and setup.threshold is None

    def align(sample: Sample) -> Sample:
        evidence = sample.evidence
        if classes and recoding is not None and evidence.confusion:
            evidence = replace(
                evidence, confusion=evidence.confusion.recoded(classes.count, recoding)
            )
        if not are_probabilities:
            confusion = None if by_default_threshold else evidence.confusion
            evidence = replace(evidence, losses=None, calibration=None, confusion=confusion)
        return replace(sample, evidence=evidence)

    return replace(
        summary,
        whole=align(summary.whole),
        segments={key: align(sample) for key, sample in summary.segments.items()},
        windows={key: align(sample) for key, sample in summary.windows.items()},
    )


def _merged_groups(parts: Iterable[Mapping[KeyT, Sample]]) -> dict[KeyT, Sample]:
    samples: dict[KeyT, list[Sample]] = defaultdict(list)
    for part in parts:
        for key, sample in part.items():
            samples[key].append(sample)
    return {key: _merged_samples(each) for key, each in samples.items()}


def _merged_samples(samples: Sequence[Sample]) -> Sample:
    dropped = sum((Counter(sample.dropped) for sample in samples), Counter[str]())
    evidence = reduce(Evidence.merge, (sample.evidence for sample in samples))
    return Sample(evidence, dict(sorted(dropped.items())))


def _place(segment: Where, setup: Setup) -> tuple[object, ...]:
    """The order of a single request: as `by` lists them, then by label, with missing last."""
    columns = setup.by.index(tuple(name for name, _ in segment))
    return columns, *((value is None, isinstance(value, str), value) for _, value in segment)


def _refuse_if_cut(segments: Iterable[Where]) -> None:
    values: dict[str, set[Label]] = defaultdict(set)
    for name, value in (pair for segment in segments for pair in segment):
        if value is not None:
            values[name].add(value)
    for name, found in values.items():
        if len(found) > MAX_UNCUT_VALUES and not any(isinstance(value, str) for value in found):
            raise cannot_summarise(f"Cutting the numbers of {shorten(name)!r} into fifths")


def cannot_summarise(what: str) -> InputError:
    return InputError(
        "needs_rows",
        f"{what} needs all the rows at once, and a summary keeps none. "
        "Leave it out, or score the rows in one request without a summary.",
    )
