"""The arithmetic of one split, as it is done by hand. Splits and trees both show it."""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from scorecards.contract.results.trees import Branch, CriterionName, TargetMeasures
from scorecards.reports import text
from scorecards.reports.blocks import Block, Folded, Section, Table
from scorecards.reports.sections import common

FIELDS = {
    # criterion: the fields of a group's impurity, of its mean after a split, and of the decrease
    "gini": ("gini_impurity", "weighted_gini", "gini_gain"),
    "entropy": ("entropy", "weighted_entropy", "information_gain"),
    "gain_ratio": ("entropy", "weighted_entropy", "information_gain"),
    "variance": ("variance", "weighted_variance", "variance_reduction"),
}
NAMES = {
    "gini_impurity": "Gini impurity",
    "weighted_gini": "Weighted Gini impurity",
    "gini_gain": "Gini gain",
    "entropy": "Entropy",
    "weighted_entropy": "Weighted entropy",
    "information_gain": "Information gain",
    "gain_ratio": "Gain ratio",
    "variance": "Variance",
    "weighted_variance": "Weighted variance",
    "variance_reduction": "Variance reduction",
    "information_value": "Information value",
}
_FORMULAS = {
    "gini_impurity": "1 − Σ p²",
    "entropy": "−Σ p log₂ p",
    "variance": "Σ (value − mean)² / size",
}
_MOST_CLASS_COLUMNS, _MOST_CLASS_TERMS = 6, 20
_MOST_DIGITS = 9
_LONGEST_REPEATED = 20
_MOST_UNFOLDED = 3
_ROOM, _MORE_ROOM = 20_000, 90_000
"""Characters: those that suit a pull-request comment, and those that suit a page."""


@dataclass(frozen=True)
class Group:
    """The rows of a node, or of a branch."""

    rule: str
    rows: int
    weight: float
    counts: Mapping[str, float] | None
    mean: float | None
    impurity: float | None
    woe: float | None = None


@dataclass(frozen=True)
class Split:
    whole: Group
    branches: Sequence[Group]

    @property
    def left(self) -> float:
        """The branches' impurity, each weighted by its share."""
        return sum(self._share(each) * (each.impurity or 0) for each in self.branches)

    @property
    def gain(self) -> float:
        before = self.whole.impurity or 0
        return before - self.left if before - self.left > 1e-14 * before else 0

    @property
    def information(self) -> float:
        """The entropy of the branches' shares."""
        return -sum(share * math.log2(share) for share in map(self._share, self.branches) if share)

    def _share(self, branch: Group) -> float:
        return branch.weight / self.whole.weight

    def shortened(self) -> tuple[Self, Self]:
        """With the largest branches, and with the others."""
        if len(self.branches) <= common.MOST_ROWS + 1:
            return self, type(self)(self.whole, [])
        largest = heapq.nlargest(len(self.branches), self.branches, key=lambda each: each.rows)
        parts = largest[: common.MOST_ROWS], largest[common.MOST_ROWS :]
        return type(self)(self.whole, parts[0]), type(self)(self.whole, parts[1])

    def figure(self, value: float) -> str:
        """With the decimal places that give the gain three digits, so that the sums check out."""
        whole = self.whole.impurity or 1
        size = math.floor(math.log10(whole))
        digits = 3 + size - math.floor(math.log10(self.gain or whole))
        digits = min(max(digits, 3 if size < 0 else 4), _MOST_DIGITS)
        if value and -4 <= size < _MOST_DIGITS and value < 1e9:
            return f"{value:,.{max(digits - 1 - size, 0)}f}"
        return _significant(value, digits)


@dataclass(frozen=True)
class Working:
    """Writes out the splits of one target."""

    criterion: CriterionName
    target: str
    classes: Sequence[str]
    is_weighted: bool

    @property
    def lead(self) -> str:
        impurity, _, gain = FIELDS[self.criterion]
        size = "weight" if self.is_weighted else "rows"
        return text.sentences(
            f"{NAMES[impurity]} says how mixed some rows are.",
            f"In its formula, p is each class's share of their {size}." if self.classes else "",
            "Each row counts by its weight." if self.is_weighted and not self.classes else "",
            f"{NAMES[gain]} is how far it falls from the whole to the branches, each weighted by "
            f"its share of the {size}.",
            "Gain ratio divides that by the entropy of those shares."
            if self.criterion == "gain_ratio"
            else "",
        )

    def group(self, rule: str, measures: TargetMeasures) -> Group:
        return Group(
            rule,
            measures.rows,
            measures.weight_sum or measures.rows,
            measures.counts,
            measures.mean,
            getattr(measures, FIELDS[self.criterion][0]),
            measures.woe if isinstance(measures, Branch) else None,
        )

    def merit(self, split: Split) -> float:
        """What the features compete on."""
        return split.gain / (split.information or 1 if self.criterion == "gain_ratio" else 1)

    def table(self, title: str, split: Split) -> Table:
        shown, rest = split.shortened()
        impurity = FIELDS[self.criterion][0]
        header = [*self.header(), "Share", _FORMULAS[impurity], NAMES[impurity]]
        align = "l" + "r" * (len(header) - 3) + "lr"
        rows = [
            [
                *self.cells(each),
                "" if each is split.whole else _fraction(each.weight, split.whole.weight),
                self._formula(each),
                split.figure(each.impurity or 0),
            ]
            for each in (split.whole, *shown.branches)
        ]
        if any(each.woe is not None for each in shown.branches):
            header, align = [*header, "Weight of evidence"], f"{align}r"
            woes = ["", *(text.number(each.woe) for each in shown.branches)]
            rows = [[*row, woe] for row, woe in zip(rows, woes, strict=True)]
        note = text.left_out(len(shown.branches), len(split.branches), "branches", "largest")
        return Table(header, rows, align, title, note, steps=[*self._steps(split, shown, rest)])

    def header(self) -> list[str]:
        """The first columns: which rows, and their totals."""
        target = text.label(self.target)
        totals = [f"{target} = {text.label(name)}" for name in self._columns]
        if len(target) > _LONGEST_REPEATED:
            totals = [f"Class {text.label(name)}" for name in self._columns]
        weight = ["Weight"] if self.is_weighted else []
        return ["Branch", "Rows", *weight, *(totals if self.classes else ["Mean"])]

    def cells(self, group: Group) -> list[str]:
        totals = [amount((group.counts or {}).get(name, 0)) for name in self._columns]
        return [
            text.rule(group.rule, 500),
            text.amount(group.rows),
            *([amount(group.weight)] if self.is_weighted else []),
            *(totals if self.classes else [text.number(group.mean)]),
        ]

    @property
    def _columns(self) -> Sequence[str]:
        return self.classes if len(self.classes) <= _MOST_CLASS_COLUMNS else []

    def _formula(self, group: Group) -> str:
        if group.counts is None:
            return _fraction((group.impurity or 0) * group.weight, group.weight)
        counts = [count for count in group.counts.values() if count]
        shares = [_fraction(count, group.weight) for count in counts[:_MOST_CLASS_TERMS]]
        more = ["…"] if len(counts) > len(shares) else []
        if self.criterion == "gini":
            return " − ".join(["1", *(f"({share})²" for share in shares), *more])
        return _entropy(shares, more)

    def _steps(self, split: Split, shown: Split, rest: Split) -> Iterator[str]:
        _, left_name, gain_name = (NAMES[field] for field in FIELDS[self.criterion])
        figure, whole = split.figure, split.whole
        shares = [_fraction(each.weight, whole.weight) for each in shown.branches]
        terms = [
            f"{share} × {figure(each.impurity or 0)}"
            for share, each in zip(shares, shown.branches, strict=True)
        ]
        others = f" + {figure(rest.left)} for the other branches" if rest.branches else ""
        left, gain = figure(split.left), figure(split.gain)
        yield f"{left_name} = {' + '.join(terms)}{others} = {left}."
        yield f"{gain_name} = {figure(whole.impurity or 0)} − {left} = {gain}."
        if self.criterion == "gain_ratio" and split.information:
            others = f" + {text.number(rest.information)} for the others" if rest.branches else ""
            information = text.number(split.information)
            yield f"Split information = {_entropy(shares)}{others} = {information}."
            yield f"Gain ratio = {gain} / {information} = {text.number(self.merit(split))}."


def sections(
    lead: str, workings: Iterable[Sequence[Block]], total: int, noun: str, advice: str = ""
) -> list[Section]:
    """The first few in view, and the others folded, for as long as there is room.

    Those past a comment's length get a section of their own, which a format may leave out.
    """
    first: list[Sequence[Block]] = []
    more: list[Sequence[Block]] = []
    size = 0
    for blocks in workings:
        size += sum(map(_size, blocks))
        if first and size > _MORE_ROOM:
            break
        (first if size <= _ROOM or not first else more).append(blocks)
    if not first:
        return []
    shown = len(first) + len(more)
    cut = f"Showing the first {shown:,} of {total:,} {noun}s. {advice}" if shown < total else ""
    in_view = [block for blocks in first[:_MOST_UNFOLDED] for block in blocks]
    found = [Section("The working", [*in_view, *_folded(first[_MOST_UNFOLDED:], noun)], lead)]
    if more or cut:
        found.append(Section("More of the working", _folded(more, noun), cut.strip()))
    return found


def _folded(workings: Sequence[Sequence[Block]], noun: str) -> list[Block]:
    return common.more(len(workings), noun, [block for blocks in workings for block in blocks])


def _size(block: Block) -> int:
    """About how long its Markdown is."""
    if isinstance(block, Folded):
        return sum(map(_size, block.blocks))
    assert isinstance(block, Table)
    cells = [cell for row in (block.header, *block.rows) for cell in row]
    return sum(len(str(each)) + 3 for each in (block.title, block.note, *block.steps, *cells))


def amount(value: float) -> str:
    """A count in full, or a sum of weights to six digits."""
    return f"{round(value):,}" if value == round(value) < 1e11 else _significant(value, 6)


def _fraction(part: float, whole: float) -> str:
    return f"{amount(part)}/{amount(whole)}"


def _entropy(shares: Sequence[str], more: Sequence[str] = ()) -> str:
    return f"−({' + '.join([*(f'{share} log₂ {share}' for share in shares), *more])})"


def _significant(value: float, digits: int) -> str:
    return f"{value:,.{digits}g}".replace("e+", "e").replace("e0", "e").replace("e-0", "e-")
