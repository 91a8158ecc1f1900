"""The scorecard jobs on Dask: each partition becomes a summary, and the summaries merge."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from scorecards.contract.errors import InputError, bad_option, located
from scorecards.contract.limits import UNLIMITED
from scorecards.contract.requests.scorecard import (
    ClassificationRequest,
    MeanRequest,
    RegressionRequest,
)
from scorecards.contract.results.base import Notice
from scorecards.contract.results.scorecard import Scorecard
from scorecards.contract.wanted import ColumnNames, Wanted
from scorecards.jobs import Job, RequestT, ResultT, titled
from scorecards.jobs.merge import score_summary
from scorecards.python.calls import Calls
from scorecards.scoring.requirements import parse_check
from scorecards.summaries.summary import Summary, merge
from scorecards.tables import Table, load_table
from scorecards.tables.typed.spellings import are_words
from scorecards.tasks import classification as classifying
from scorecards.tasks import mean as averaging
from scorecards.tasks import regression as regressing
from scorecards.tasks.reader import refuse_what_needs_rows

try:
    from dask.dataframe import DataFrame
    from dask.delayed import delayed
except ImportError as error:
    raise ImportError(
        "scorecards.dask needs Dask: install scorecards with its [dask] extra."
    ) from error

_Request = RegressionRequest | ClassificationRequest | MeanRequest
_MERGED_AT_ONCE = 8


class _Part(NamedTuple):
    summary: Summary
    warnings: list[Notice]
    """Those that every partition earned. One alone may be a sorted or odd slice of the rows."""


class _OnDask(Calls):
    def _run(self, job: Job[RequestT, ResultT], options: dict[str, Any]) -> ResultT:
        frame = options.pop("table", None)
        if not isinstance(frame, DataFrame):
            raise bad_option("table", "Give a Dask DataFrame, and name its columns in the options.")
        request = job.request.parse(options)
        assert isinstance(request, _Request)
        return cast(ResultT, titled(_score(frame, request), request))


def _score(frame: Any, request: _Request) -> Scorecard:
    refuse_what_needs_rows(request)
    _refuse_arrays(request)
    for text in request.require:
        parse_check(text)
    whole, has_reference = _summarised(frame, request), request.reference is not None
    may_lack_labels = request.window or "summary" in request.include or has_reference
    if not (whole.summary.groups[None].rows or may_lack_labels):
        raise _no_rows()
    if isinstance(request.reference, DataFrame):
        earlier = _summarised(request.reference, request.of_reference()).summary
        request = request.model_copy(update={"reference": earlier})
    card = score_summary(whole.summary, request, UNLIMITED)
    codes = {each.code for each in card.warnings}
    own = [each for each in whole.warnings if each.code not in codes]
    return replace(card, warnings=[*own, *card.warnings])


def _no_rows() -> InputError:
    return bad_option("table", "The DataFrame has no rows to score.", "no_rows")


def _summarised(frame: Any, request: _Request) -> _Part:
    wanted = request.wanted()
    # With a name amiss, every column goes along, so that the error can offer the nearest.
    if set(wanted.required) <= set(frame.columns):
        frame = frame[[name for name in frame.columns if wanted.covers(str(name))]]
    # The workers need only know that there is a reference.
    stand_in = None if request.reference is None else ()
    of_shards = request.model_copy(
        update={"include": ("summary",), "reference": stand_in, "table": None}
    )
    among_words = _columns_of_words(frame, of_shards)
    parts = [
        delayed(_summarise)(partition, of_shards, among_words, number)
        for number, partition in enumerate(frame.to_delayed())
    ]
    while len(parts) > 1:
        starts = range(0, len(parts), _MERGED_AT_ONCE)
        parts = [delayed(_merge)(parts[start : start + _MERGED_AT_ONCE]) for start in starts]
    whole: _Part | None = parts[0].compute()
    if whole is None:
        raise _no_rows()
    return whole


def _refuse_arrays(request: _Request) -> None:
    if getattr(request, "actual_table", None) is not None:
        detail = "With Dask, join the truth to the predictions first, by DataFrame.merge."
        raise bad_option("actual_table", detail)
    for option in ("actual", "weight", "count", "time", "by", *request.prediction_options):
        given = getattr(request, option, None)
        columns = given.values() if isinstance(given, Mapping) else [given]
        if isinstance(given, ColumnNames) or (option == "by" and isinstance(given, tuple)):
            continue
        if not all(column is None or isinstance(column, str) for column in columns):
            raise bad_option(option, f"With Dask, {option} is the name of a column, not an array.")


def _columns_of_words(frame: Any, request: _Request) -> dict[str, bool]:
    """`NA` is a label among words and missing among numbers, which no one partition can tell.

    So the columns of text that are read as labels take a first pass of their own.
    """
    roles = [*request.by, *(part for cross in request.by for part in cross.split("*"))]
    if isinstance(request, ClassificationRequest):
        roles += [request.actual, request.predicted or "predicted"]
    wanted = Wanted(optional=tuple(roles))
    kinds = frame.dtypes.items()
    names = [name for name, kind in kinds if wanted.names(str(name)) and kind.kind not in "biufM"]
    if not names:
        return {}
    of_partitions = [delayed(_contents)(each, request) for each in frame[names].to_delayed()]
    found = delayed(list)(of_partitions).compute()
    return {name: are_words([each[name] for each in found]) for name in found[0]}


def _contents(partition: Any, request: _Request) -> dict[str, tuple[bool, bool]]:
    table = _table(partition, request)
    return {name: table.column(name, "table").contents() for name in table.names}


def _table(partition: Any, request: _Request) -> Table:
    return load_table(partition, request.wanted(), UNLIMITED, request.missing_values)


def _summarise(
    partition: Any, request: _Request, among_words: dict[str, bool], number: int
) -> _Part | None:
    if not len(partition):
        return None
    request = request.model_copy(update={"table": _table(partition, request).as_part(among_words)})
    try:
        if isinstance(request, RegressionRequest):
            reading = regressing.read(request, UNLIMITED)
        elif isinstance(request, MeanRequest):
            reading = averaging.read(request, UNLIMITED)
        else:
            reading = classifying.read(request, UNLIMITED)
    except InputError as error:
        raise located(error, f"In partition {number}") from None
    return _Part(Summary.of(reading.rows), reading.inputs.warnings)


def _merge(parts: Sequence[_Part | None]) -> _Part | None:
    found = [part for part in parts if part]
    if not found:
        return None
    shared = set.intersection(*({each.code for each in part.warnings} for part in found))
    warnings = [each for each in found[0].warnings if each.code in shared]
    return _Part(merge([part.summary for part in found]), warnings)


_on_dask = _OnDask()
regression = _on_dask.regression
classification = _on_dask.classification
mean = _on_dask.mean
