"""From a column to counts in bins: the reference's own, and a later table's beside them."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from scorecards.contract.columns import Feature, Floats, Ints, Labels
from scorecards.contract.labels import Label, canonical, ordered, spelled
from scorecards.contract.results.drift import ColumnProfile

NUMBER_BINS = 10
MAX_CATEGORY_BINS = 100


@dataclass(frozen=True)
class Tally:
    """One bin, and how many rows of each table fall in it."""

    label: str
    kind: Literal["range", "category", "other", "missing"]
    reference: int
    current: int
    low: float | None = None
    high: float | None = None


def profile_column(name: str, values: Feature) -> ColumnProfile:
    if isinstance(values, Labels):
        seen = _count_categories(values)
        missing = len(values) - sum(seen.values())
        return ColumnProfile(
            column=name,
            kind="categorical",
            categories=list(seen),
            counts=list(seen.values()),
            missing=missing,
        )
    present = _sorted_present(values)
    edges = _quantile_edges(present)
    return ColumnProfile(
        column=name,
        kind="numeric",
        edges=edges,
        counts=_count_ranges(present, edges),
        missing=len(values) - len(present),
    )


def tally(reference: ColumnProfile, values: Feature) -> list[Tally]:
    """The bins that either table has rows in, in order, and last the one for missing values."""
    if isinstance(values, Labels):
        bins = _category_bins(reference, values)
    else:
        bins = _range_bins(reference, values)
    missing = len(values) - sum(each.current for each in bins)
    occupied = [each for each in bins if each.reference or each.current]
    return [*occupied, Tally("(missing)", "missing", reference.missing, missing)]


def _sorted_present(values: Floats) -> Floats:
    rising = np.sort(values)  # NaN goes last.
    return rising[: np.searchsorted(rising, np.nan)]


def _quantile_edges(rising: Floats) -> list[float]:
    """The deciles. A value that spans several, or is the largest, gets a bin to itself.

    Otherwise a column that was constant, or nearly all 0, could move without changing bins.
    """
    if not len(rising):
        return []
    below, tenths = np.divmod((len(rising) - 1) * np.arange(1, NUMBER_BINS), NUMBER_BINS)
    low, high = rising[below], rising[below + (tenths > 0)]
    # A weighted mean, because `high - low` may overflow.
    share = tenths / NUMBER_BINS
    with np.errstate(over="ignore", under="ignore"):
        deciles = np.clip(low * (1 - share) + high * share, low, high)
        edges, repeats = np.unique(deciles + 0.0, return_counts=True)
        just_under = np.nextafter(edges[(repeats > 1) | (edges == rising[-1])], -np.inf)
    return [float(edge) for edge in np.union1d(edges, just_under[np.isfinite(just_under)])]


def _count_ranges(rising: Floats, edges: list[float]) -> list[int]:
    ends: Ints = np.searchsorted(rising, edges, side="right")
    return [end - start for start, end in pairwise([0, *ends.tolist(), len(rising)])]


def _respelled(rising: Floats, edges: list[float]) -> Floats:
    """The values, with an edge that arrives only at another precision put back on that edge.

    A float32 0.1 is not the 0.1 of a CSV file, and would fall in the next bin.
    """
    for edge in edges:
        other = _at_other_precision(edge)
        if other not in edges and other in rising and edge not in rising:
            rising = np.sort(np.where(rising == other, edge, rising))
    return rising


def _at_other_precision(value: float) -> float:
    """A short decimal as a float32 holds it, and the other way round. Any other value stays."""
    if value.is_integer():
        return value
    stored, written = float(np.float32(value)), float(str(np.float32(value)))
    return {stored: written, written: stored}.get(value, value)


def _range_bins(reference: ColumnProfile, values: Floats) -> list[Tally]:
    edges = reference.edges or []
    current = _count_ranges(_respelled(_sorted_present(values), edges), edges)
    spans = pairwise([None, *edges, None])
    return [
        Tally(label, "range", before, now, low, high)
        for label, before, now, (low, high) in zip(
            _range_labels(edges), reference.counts, current, spans, strict=True
        )
    ]


def _range_labels(edges: list[float]) -> list[str]:
    """`<= 2`, `(2, 5)`, `5`, `> 5`, with as few digits as keep the edges apart."""
    if not edges:
        return ["any number"]
    # An edge just under the next one stands for "less than" that one.
    is_open = [math.nextafter(low, high) == high for low, high in pairwise(edges)] + [False]
    values = [edges[place + opened] for place, opened in enumerate(is_open)]
    texts = _told_apart(values)
    labels = [f"{'<' if is_open[0] else '<='} {texts[0]}"]
    for (low, high), (alone, opened) in zip(pairwise(texts), pairwise(is_open), strict=True):
        labels.append(low if alone else f"({low}, {high}{')' if opened else ']'}")
    return [*labels, f"> {texts[-1]}"]


def _told_apart(values: list[float]) -> list[str]:
    largest = max(map(abs, values))
    whole_digits = len(str(int(largest))) if largest < 1e12 else 0
    for digits in range(max(4, whole_digits), 18):
        texts = [f"{value:.{digits}g}" for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts


def _count_categories(values: Labels) -> dict[Label, int]:
    counts = np.bincount(values.codes[values.codes >= 0], minlength=len(values.values))
    return {label: int(count) for label, count in zip(values.values, counts, strict=True) if count}


def _category_bins(reference: ColumnProfile, values: Labels) -> list[Tally]:
    before = dict(zip(map(canonical, reference.categories or []), reference.counts, strict=False))
    now = _count_categories(values)
    bins = [
        Tally(spelled(label), "category", before.get(label, 0), now.get(label, 0))
        for label in ordered([*before, *now])
    ]
    if len(bins) <= MAX_CATEGORY_BINS:
        return bins
    # Rare in both tables together. Rare in the reference alone would be commoner in any other
    # sample, and so would look like drift.
    rare = sorted(each.reference + each.current for each in bins)[-MAX_CATEGORY_BINS - 1]
    rest = [each for each in bins if each.reference + each.current <= rare]
    other = Tally(
        f"({len(rest):,} rarer categories)",
        "other",
        sum(each.reference for each in rest),
        sum(each.current for each in rest),
    )
    return [*(each for each in bins if each.reference + each.current > rare), other]
