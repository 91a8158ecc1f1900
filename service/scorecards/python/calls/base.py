"""What turns a method's signature into a call of its job."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from os import PathLike
from typing import Any, Literal, Protocol, TypeVar, cast

from scorecards import jobs
from scorecards.jobs import Job, RequestT, ResultT
from scorecards.python.files import with_files_read
from scorecards.python.indexes import with_index_warning


class Array(Protocol):
    """A list, a numpy array, or a frame or series of pandas, polars or pyarrow."""

    def __len__(self) -> int: ...


class ArrowStream(Protocol):
    """Anything that offers its rows to Arrow, such as a DuckDB relation."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Path = str | PathLike[str]
Table = Path | Array | ArrowStream
Column = str | Array
Probabilities = str | Mapping[Any, Column] | Array
Quantiles = str | Mapping[Any, Column] | Sequence[str]
Names = str | Collection[str]
Saved = Path | Mapping[str, Any]
Tags = Mapping[str, str | float] | Names
Missing = Literal["refuse", "drop"]
MethodT = TypeVar("MethodT", bound=Callable[..., Any])


def runs(job: Job[Any, Any]) -> Callable[[MethodT], MethodT]:
    """Send a method's arguments to `job`, whose request judges them, unknown names included."""

    def implement(method: MethodT) -> MethodT:
        _, first, *keywords = inspect.signature(method).parameters

        @wraps(method)
        def call(self: "Runner", /, *values: object, **options: object) -> object:
            if len(values) > 1 and job is jobs.MERGE:
                raise TypeError("merge() takes its summaries in one list")
            if len(values) > 1:
                raise TypeError(
                    f"{job.name}() takes only {first} by position. "
                    f"Name the others, as in {keywords[0]}=…"
                )
            if values and first in options:
                raise TypeError(f"{job.name}() got {first} both by position and by name")
            if values:
                options[first] = values[0]
            return with_index_warning(self._run(job, with_files_read(job, options)), options)

        fields = job.request.model_fields
        listed = [
            f"{name}: {fields[name].description}" for name in (first, *keywords) if name != "table"
        ]
        call.__doc__ = "\n".join([inspect.getdoc(method) or "", "", *listed])
        return cast(MethodT, call)

    return implement


class Runner(ABC):
    @abstractmethod
    def _run(self, job: Job[RequestT, ResultT], options: dict[str, Any]) -> ResultT:
        """Do a job. `options` holds only what the caller gave, not yet validated."""
