"""Faults of a pipeline that PSI can miss: values that are lost, stuck, out of range or respelled.

Each test gives a sentence that says what it found, or nothing.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from scorecards.contract.columns import Floats
from scorecards.contract.errors import shorten
from scorecards.contract.results.drift import ColumnProfile, WindowCounts
from scorecards.shift.binning import FEWEST_WINDOW_ROWS, TAIL, Tallied, Tally
from scorecards.shift.chance import p_value, psi_terms

# The parts of a column's false-alarm rate that its tests may use.
_FAR_PAST_CHANCE = 0.02
_EACH_PERCENTILE = 0.125
_MOST_RESPELLINGS = 5
_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Breakage:
    column: ColumnProfile
    windows: Sequence[WindowCounts]
    alpha: float
    """The false-alarm rate of this one column."""
    min_psi: float

    def found(self, tallied: Tallied, covered: float) -> str | None:
        """In a table, or in a window whose rows cover this share of its time."""
        return (
            self._lost(tallied.counts, covered)
            or self._out_of_range(tallied, covered)
            or (self._stuck(tallied) if covered == 1 else None)
        )

    def _out_of_range(self, tallied: Tallied, covered: float) -> str | None:
        column, outside, rows = self.column, tallied.outside, tallied.counts[1].sum()
        if outside is None or len(outside) / rows < TAIL:
            return None
        far = outside
        if len(self._percentiles) > 1 and tallied.percentiles:
            # Where windows vary, a new one may well set a record. It must also stand apart.
            low, high = _usual(self._percentiles, covered, _EACH_PERCENTILE * self.alpha)
            if low[1] <= tallied.percentiles[1] <= high[1]:
                far = outside[(outside < low[0]) | (outside > high[2])]
        chance = _as_many_beyond(len(far), sum(column.counts), rows)
        if len(far) / rows < TAIL or chance > _FAR_PAST_CHANCE * self.alpha:
            return None
        return (
            f"{len(outside) / rows:.1%} of the rows are outside the reference's range, "
            f"{column.minimum:.7g} to {column.maximum:.7g}, "
            f"with values such as {far[len(far) // 2]:.7g}."
        )

    def _lost(self, counts: Floats, covered: float) -> str | None:
        """A column that varies much between windows has room in its PSI to lose all its values."""
        before, now = counts[:, -1] / counts.sum(axis=1)
        if not self.windows or now <= before:
            return None
        counts = np.column_stack([counts[:, :-1].sum(axis=1), counts[:, -1]])
        level, shares = _FAR_PAST_CHANCE * self.alpha, self._missing_shares
        if psi_terms(counts).sum() < self.min_psi or p_value(counts, ordered=True) > level:
            return None
        if now <= _usual(shares, covered, level)[1] and not shares.max() < now == 1:
            return None
        return f"{now:.1%} of the values are missing, against {before:.1%} in the reference."

    def _stuck(self, tallied: Tallied) -> str | None:
        """At one value that is not the usual one, although it moved in every reference window."""
        own, usual = tallied.percentiles, self._percentiles
        if not own or own[0] < own[2] or not len(usual) or (usual[:, 0] == usual[:, 2]).any():
            return None
        before, now = tallied.counts[:, :-1]
        is_common = before[now.argmax()] >= before.sum() / 2
        if is_common or now.sum() < FEWEST_WINDOW_ROWS:
            return None
        return f"It is stuck at {own[1]:.7g}, although it varied in every window of the reference."

    @cached_property
    def _percentiles(self) -> Floats:
        return np.array([each.percentiles for each in self.windows if each.percentiles])

    @cached_property
    def _missing_shares(self) -> Floats:
        return np.array([each.missing / (each.missing + sum(each.counts)) for each in self.windows])


def respellings(bins: Sequence[Tally]) -> str | None:
    """New categories that are old ones but for case, accents, spaces or punctuation."""
    categories = [each for each in bins if each.kind == "category"]
    if not (new := [each for each in categories if not each.reference]):
        return None
    known = {_bare(each.label): each.label for each in categories if each.reference}
    pairs = [
        f"{shorten(known[bare])!r} as {shorten(each.label)!r}"
        for each in sorted(new, key=lambda each: -each.current)
        if (bare := _bare(each.label)) in known and any(map(str.isalpha, bare))
    ]
    if not pairs:
        return None
    listed = ", ".join(pairs[:_MOST_RESPELLINGS])
    return f"Respelled, with only case, accents or punctuation changed: {listed}."


def _bare(label: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", label.casefold()))


@np.errstate(all="ignore")
def _usual(figures: Floats, covered: float, level: float) -> tuple[Floats, Floats]:
    """Student's bounds for a new window's figures. Each is passed with the chance `level`."""
    spread = figures.std(axis=0, ddof=1) * np.sqrt(1 / covered + 1 / len(figures))
    reach = -special.stdtrit(len(figures) - 1, level) * spread
    return figures.mean(axis=0) - reach, figures.mean(axis=0) + reach


def _as_many_beyond(beyond: int, reference_rows: int, rows: float) -> float:
    """The chance that so many rows lie beyond the reference's extremes, if all are alike.

    It is that of at most one reference row among the first `beyond` + 1 of all, shuffled.
    """
    after, before = special.betaln([rows + 1, rows + 1 - beyond], reference_rows)
    one_over_none = reference_rows * beyond / (reference_rows + rows - beyond)
    return float(np.exp(after - before) * (1 + one_over_none))
