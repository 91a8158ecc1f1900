"""Reads scored items, and reduces them to one row for each query."""

from collections.abc import Iterator

import numpy as np

from scorecards.contract.columns import MISSING, Bools, Floats, Index, Labels
from scorecards.contract.errors import InputError, bad_option
from scorecards.contract.limits import Limits
from scorecards.contract.requests.ranking import RankingRequest
from scorecards.contract.results.base import Notice
from scorecards.contract.results.scorecard import NO_RELEVANT
from scorecards.scoring.query_sketch import QuerySketch
from scorecards.scoring.task import BASELINE, MODEL, Setup, Task
from scorecards.statistics.dataset import Dataset
from scorecards.statistics.retrieval import Ranker
from scorecards.statistics.runs import Runs, grouped
from scorecards.tables import Column
from scorecards.tables.queries import Queries, QueryColumn
from scorecards.tasks.reader import Reader, Reading

_WORDS_FOR_RANK = {"rank", "position", "pos"}


def read(request: RankingRequest, limits: Limits) -> Reading:
    reader = Reader(request, limits)
    inputs = reader.inputs
    query = inputs.column("query", request.query)
    assert isinstance(query, QueryColumn)
    queries = query.queries
    actual = _Relevance(inputs.items("actual", request.actual), queries)
    columns = {MODEL: inputs.items("score", request.score)}
    if request.baseline_score is not None:
        columns[BASELINE] = inputs.items("baseline_score", request.baseline_score)
    _refuse_a_score_that_is_the_truth(request, inputs.columns)
    relevance = _relevance(actual.items, request)
    if request.actual_table is not None:
        _refuse_missed_items_of_no_query(query, relevance, columns[MODEL])
    order, runs = _by_query(queries)
    relevance = relevance[order]
    scores = {name: column.numbers()[order] for name, column in columns.items()}

    best = runs.reduce(np.maximum, relevance)  # NaN if any item's is.
    selection = reader.select(
        [(query, queries.names), (actual, best)],
        unfit={NO_RELEVANT: best == 0},
    )
    items: Index = slice(None)
    if selection.left_out:
        kept = np.zeros(queries.count, dtype=bool)
        kept[selection.kept] = True
        items, runs = runs.spread(kept), Runs(runs.sizes[kept])
    relevance = relevance[items]
    models = {name: Ranker.of(relevance, x[items], runs, request.k) for name, x in scores.items()}
    inputs.warnings += _warnings(columns, scores, runs)
    task = Task(
        setup=Setup(job="ranking", inputs=("score",), k=request.k, unjudged=request.unjudged),
        queries=_sketch(queries.labels) if reader.for_summary else None,
    )
    data = Dataset.of(np.ones(len(runs), np.int8), models, selection.weights)
    return reader.reading(task, data, selection)


class _Relevance(QueryColumn):
    """A query lacks it if any item does: leaving out just that item would move the others up."""

    def refusal(self, rows: Bools, code: str, problem: str, remedy: str) -> InputError:
        lacking = rows[self.queries.codes] & np.isnan(self.items.numbers())
        remedy = (
            "Fill it in, set unjudged=irrelevant to count such items as 0, "
            "or set missing=drop to leave their queries out."
        )
        return self.items.refusal(lacking, code, problem, remedy)


def _refuse_a_score_that_is_the_truth(request: RankingRequest, columns: dict[str, str]) -> None:
    """Judgements often call their relevance `score`, which is also the model's default column."""
    by_default = "score" not in request.model_fields_set and request.actual_table is None
    if by_default and columns["score"] == columns.get("actual"):
        detail = f"The column {columns['score']!r} is the relevance. Name the model's as score."
        raise bad_option("score", detail)


def _refuse_missed_items_of_no_query(query: QueryColumn, relevance: Floats, score: Column) -> None:
    """Whatever `missing` says, since to drop them would reward the model for missing them."""
    lost = (query.queries.labels.codes == MISSING) & (relevance > 0) & np.isnan(score.numbers())
    remedy = "The model missed this relevant item, so actual_table must say which query it is of."
    query.items.refuse_any(lost, "missing_value", "is missing", remedy)


def _by_query(queries: Queries) -> tuple[Index, Runs]:
    """The order that puts each query's items together, and where they then lie."""
    codes = queries.codes
    if (codes[1:] >= codes[:-1]).all():
        return slice(None), Runs(np.diff(codes.searchsorted(np.arange(queries.count + 1))))
    return grouped(codes, queries.count)


def _relevance(column: Column, request: RankingRequest) -> Floats:
    values = column.numbers()
    remedy = "Relevance is 0 for an irrelevant item, and higher for a better one."
    column.refuse_any(values < 0, "negative_relevance", "is negative", remedy)
    return np.nan_to_num(values) if request.unjudged == "irrelevant" else values


def _sketch(of_items: Labels) -> QuerySketch:
    named = of_items.codes[of_items.codes != MISSING]
    ends = [of_items.values[code] for code in (*named[:1], *named[-1:])]
    return QuerySketch.of(of_items.values, ends)


def _warnings(
    columns: dict[str, Column], scores: dict[str, Floats], queries: Runs
) -> Iterator[Notice]:
    for name, column in columns.items():
        if (column.name or "").lower().rpartition("_")[2] in _WORDS_FOR_RANK:
            message = (
                f"{column.origin} is named like a rank, but the highest score is ranked first. "
                "If 1 is the top of the list, negate it."
            )
            yield Notice(code="score_is_rank", message=message)
        if np.isnan(scores[name]).all():
            message = f"{column.origin} is missing in every row, so nothing was retrieved."
            yield Notice(code="nothing_retrieved", message=message)
    if 2 * (lone := np.count_nonzero(queries.sizes == 1)) > len(queries):
        message = (
            f"{lone:,} of the {len(queries):,} queries have only one item, which any ranker puts "
            "first. Check that query names the query, and that the irrelevant items are there."
        )
        yield Notice(code="nothing_to_rank", message=message)
