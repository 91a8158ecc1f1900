"""From the tallies of every column to what has drifted."""

from collections.abc import Sequence

import numpy as np

from scorecards.contract.checkpoint import checkpoint
from scorecards.contract.columns import Floats
from scorecards.contract.results.drift import Bin, ColumnDrift, ColumnProfile, Profile
from scorecards.shift.binning import FEWEST_WINDOW_ROWS, Tallied
from scorecards.shift.breakage import Breakage, respellings
from scorecards.shift.chance import holm, noise_floor, p_value, psi_terms
from scorecards.shift.spread import Spread

FEWEST_WINDOWS = 4


def whole_windows(profile: Profile) -> list[int]:
    """The places of the reference's windows that show how much a window varies."""
    windows = enumerate(profile.windows or ())
    return [place for place, x in windows if not x.partial and x.rows >= FEWEST_WINDOW_ROWS]


class Comparison:
    """A column has drifted when its shift is both too large to be chance and large enough."""

    def __init__(
        self, profile: Profile, min_psi: float, confidence: float, draws: int, *, by_window: bool
    ) -> None:
        places = whole_windows(profile) if by_window else []
        self.windows = places if len(places) >= FEWEST_WINDOWS else []
        """Those that a window is judged by. With none, chance is sampling noise alone."""
        self._min_psi, self._alpha, self._draws = min_psi, 1 - confidence, draws
        self._columns = profile.columns
        self._spreads, self._breakages = [], []
        for column in profile.columns:
            checkpoint()
            own = [(column.windows or [])[place] for place in self.windows]
            self._spreads.append(Spread.of(column, own) if own else None)
            self._breakages.append(Breakage(column, own, self._alpha / len(self._columns), min_psi))

    def columns(self, tallies: Sequence[Tallied], covered: float = 1) -> list[ColumnDrift]:
        """Of a table, or of a window whose rows cover this share of its time."""
        each = zip(self._columns, self._spreads, tallies, strict=True)
        p_values, floors = np.array([self._chance(*own, covered) for own in each]).T
        columns = []
        for place, (tallied, adjusted) in enumerate(zip(tallies, holm(p_values), strict=True)):
            checkpoint()
            terms, outside = psi_terms(tallied.counts), tallied.outside
            psi, rows = float(terms.sum()), float(tallied.counts[1].sum())
            broken = self._breakages[place].found(tallied, covered)
            drifted = bool(broken or (adjusted <= self._alpha and psi >= self._min_psi))
            column = ColumnDrift(
                column=self._columns[place].column,
                kind=self._columns[place].kind,
                psi=psi,
                noise_floor=float(floors[place]),
                p_value=float(p_values[place]),
                adjusted_p_value=float(adjusted),
                out_of_range=None if outside is None else len(outside) / rows,
                drifted=drifted,
                reason=(broken or respellings(tallied.bins)) if drifted else None,
                bins=_bins(tallied, terms, drifted),
            )
            columns.append(column)
        return columns

    def _chance(
        self, column: ColumnProfile, spread: Spread | None, tallied: Tallied, covered: float
    ) -> tuple[float, float]:
        """The p-value and the noise floor. A window must stand out from both kinds of chance."""
        checkpoint()
        sampled = p_value(tallied.counts, ordered=column.kind == "numeric")
        if spread is None:
            return sampled, noise_floor(tallied.counts, self._draws)
        varied, floor = spread.judge(tallied.counts, covered)
        return max(sampled, varied), floor


def _bins(tallied: Tallied, terms: Floats, drifted: bool) -> list[Bin]:
    least_moved = float(terms.mean() / 2)
    reference_rows, rows = tallied.counts.sum(axis=1).tolist()
    return [
        Bin(
            **vars(each),
            reference_share=each.reference / reference_rows,
            current_share=each.current / rows,
            psi=term,
            new=each.reference == 0 < each.current,
            moved=drifted and term >= least_moved and each.reference + each.current > 0,
        )
        for each, term in zip(tallied.bins, terms.tolist(), strict=True)
    ]
