"""A scorecard's figures under names that MLflow and other trackers take."""

import re
import zlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from scorecards.contract.labels import Label, spelled

if TYPE_CHECKING:
    from scorecards.contract.results.scorecard import Interval, Scorecard, Scores

Figures = Iterator[tuple[str, float | None]]

# MLflow takes names of 250 characters, and its file store makes each a file's name.
_LONGEST_PREFIX_BYTES = 150
_UNFIT = re.compile(r"[^\w.\- ]+")


def flat(card: "Scorecard") -> dict[str, float]:
    return {name: float(value) for name, value in _figures(card) if value is not None}


def _figures(card: "Scorecard") -> Figures:
    yield from _of_scores("", card)
    yield "threshold", card.threshold
    if card.reference:
        yield from _of_scores("reference.", card.reference)
    if card.reference and card.windows:
        yield from _of_scores("latest.", card.windows[-1])
    for gap in card.gaps or ():
        for view, figure in (("gap", gap.gap), ("ratio", gap.ratio)):
            name = _prefix(view, *gap.by) + gap.metric
            for end, suffix in (("value", ""), ("low", ".low"), ("high", ".high")):
                yield name + suffix, getattr(figure, end, None)
    for each in card.classes or ():
        yield from _with_ends(_prefix("class", each.label), each.metrics, each.intervals)
    for level in card.quantiles or ():
        yield f"quantile.{level.level!r}.pinball", level.pinball
        yield f"quantile.{level.level!r}.share_below", level.share_below
    for segment in card.segments or ():
        where = (part for pair in segment.where.items() for part in pair)
        yield from _of_scores(_prefix("segment", *where), segment)
    for window in card.windows or ():
        yield from _of_scores(_prefix("window", window.start.replace(":", "-")), window)


def _of_scores(prefix: str, scores: "Scores") -> Figures:
    yield from _with_ends(prefix, scores.metrics, scores.intervals)
    yield f"{prefix}rows", scores.rows
    if compared := scores.comparison:
        yield from _with_ends(f"{prefix}baseline.", compared.baseline, {})
        yield from _with_ends(f"{prefix}delta.", compared.delta, compared.intervals)
    if change := scores.change:
        yield from _with_ends(f"{prefix}change.", change.delta, change.intervals)
        for name, values in (
            ("expected", scores.expected),
            ("mix", change.mix),
            ("decay", change.decay),
        ):
            yield from _with_ends(f"{prefix}{name}.", values or {}, {})


def _with_ends(
    prefix: str, values: Mapping[str, float | None], intervals: Mapping[str, "Interval"]
) -> Figures:
    for metric, value in values.items():
        yield f"{prefix}{metric}", value
        if interval := intervals.get(metric):
            yield f"{prefix}{metric}.low", interval.low
            yield f"{prefix}{metric}.high", interval.high


def _prefix(*parts: Label | None) -> str:
    """A name that had to change gets a checksum, so that `<= 20` and `> 20` stay apart."""
    exact = ".".join("(missing)" if part is None else spelled(part) for part in parts)
    fit = _UNFIT.sub("_", exact).encode()[:_LONGEST_PREFIX_BYTES].decode(errors="ignore")
    is_plain = fit == exact and exact.count(".") < len(parts)
    return f"{fit}." if is_plain else f"{fit}-{zlib.crc32(repr(parts).encode()):08x}."
