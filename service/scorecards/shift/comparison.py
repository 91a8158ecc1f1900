"""From the tallies of every column to what has drifted."""

from collections.abc import Mapping, Sequence

import numpy as np

from scorecards.contract.checkpoint import checkpoint
from scorecards.contract.columns import Floats
from scorecards.contract.results.drift import Bin, ColumnDrift, Kind
from scorecards.shift.binning import Tally
from scorecards.shift.chance import draws_for, holm, noise_floor, p_value, psi_terms


def compare(
    tallies: Mapping[str, Sequence[Tally]],
    kinds: Mapping[str, Kind],
    min_psi: float,
    confidence: float,
) -> list[ColumnDrift]:
    """A column has drifted when its shift is both too large to be chance and large enough."""
    counts = {name: _counts(bins) for name, bins in tallies.items()}
    p_values = np.array(
        [p_value(counts[name], ordered=kinds[name] == "numeric") for name in counts]
    )
    columns, draws = [], draws_for(sum(map(len, tallies.values())))
    for name, alone, adjusted in zip(counts, p_values, holm(p_values), strict=True):
        checkpoint()
        psi = float(psi_terms(counts[name]).sum())
        drifted = bool(adjusted <= 1 - confidence and psi >= min_psi)
        column = ColumnDrift(
            column=name,
            kind=kinds[name],
            psi=psi,
            noise_floor=noise_floor(counts[name], draws),
            p_value=float(alone),
            adjusted_p_value=float(adjusted),
            drifted=drifted,
            bins=_bins(tallies[name], counts[name], drifted),
        )
        columns.append(column)
    return columns


def _counts(bins: Sequence[Tally]) -> Floats:
    return np.array([(each.reference, each.current) for each in bins], dtype=np.float64).T


def _bins(tallies: Sequence[Tally], counts: Floats, drifted: bool) -> list[Bin]:
    terms = psi_terms(counts)
    least_moved = float(terms.mean() / 2)
    reference_rows, rows = counts.sum(axis=1).tolist()
    return [
        Bin(
            **vars(each),
            reference_share=each.reference / reference_rows,
            current_share=each.current / rows,
            psi=term,
            new=each.reference == 0 < each.current,
            moved=drifted and term >= least_moved and each.reference + each.current > 0,
        )
        for each, term in zip(tallies, terms.tolist(), strict=True)
    ]
