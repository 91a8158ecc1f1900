"""Enough about a summary's queries to notice that another summary has some of them too."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from heapq import nsmallest
from typing import Self

from scorecards.contract.checkpoint import checkpoint
from scorecards.contract.labels import Label, spelled

KEPT = 256


def fingerprint(query: Label) -> str:
    """The same in every process and release, as summaries store it."""
    checkpoint()
    text = spelled(int(query) if isinstance(query, bool) else query)
    return blake2b(text.encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class QuerySketch:
    """Both lists hold at most `KEPT` fingerprints."""

    lowest: tuple[str, ...]
    """A random sample of the queries, on which any two summaries agree."""
    ends: tuple[str, ...]
    """Of the first and last rows' queries, since a sorted table is cut through those."""
    split: bool = False
    """Whether a merge has found one query in two summaries."""

    @classmethod
    def of(cls, queries: Iterable[Label], ends: Iterable[Label]) -> Self:
        return cls(_lowest(map(fingerprint, queries)), _lowest(set(map(fingerprint, ends))))

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        known = [{*part.lowest, *part.ends} for part in parts]
        shared = sum(map(len, known)) > len(set().union(*known))
        return cls(
            _lowest({each for part in parts for each in part.lowest}),
            _lowest({each for part in parts for each in part.ends}),
            shared or any(part.split for part in parts),
        )


def _lowest(fingerprints: Iterable[str]) -> tuple[str, ...]:
    return tuple(nsmallest(KEPT, fingerprints))
