"""The stored form of what the `ranking` task keeps."""

from typing import Annotated, Self

from pydantic import Field

from scorecards.scoring.query_sketch import KEPT, QuerySketch
from scorecards.statistics.retrieval import TERMS, Retrieval
from scorecards.summaries.stored_statistics import Expected, Stored, StoredMoments, ensure

_Fingerprints = Annotated[
    list[Annotated[str, Field(pattern="^[0-9a-f]{16}$")]], Field(max_length=KEPT, fail_fast=True)
]


class StoredRetrieval(Stored):
    moments: StoredMoments

    @classmethod
    def of(cls, statistic: Retrieval) -> Self:
        return cls(moments=StoredMoments.of(statistic.moments, TERMS))

    def load(self, expected: Expected) -> Retrieval:
        moments = self.moments.load(TERMS, expected.weighted)
        ensure((moments.mean <= 1 + 1e-9).all(), "a mean is outside its range")
        return Retrieval(moments)


class StoredQuerySketch(Stored):
    lowest: _Fingerprints
    ends: _Fingerprints
    split: bool

    @classmethod
    def of(cls, sketch: QuerySketch) -> Self:
        return cls(lowest=list(sketch.lowest), ends=list(sketch.ends), split=sketch.split)

    def load(self) -> QuerySketch:
        return QuerySketch(tuple(self.lowest), tuple(self.ends), self.split)
