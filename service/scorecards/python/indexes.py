"""pandas would match rows by their index, and here they are matched by position."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

from scorecards.contract.results.base import Notice
from scorecards.jobs import ResultT

# The rows of these are matched with nothing, or by a key.
_UNRELATED = ("reference", "actual_table")


def with_index_warning(result: ResultT, options: Mapping[str, object]) -> ResultT:
    """Added where the call is made, as an index never reaches a server."""
    distinct: dict[str, Any] = {}
    for name, index in _indexes({k: v for k, v in options.items() if k not in _UNRELATED}):
        if not any(map(index.equals, distinct.values())):
            distinct[name] = index
    for (first, ours), (second, theirs) in combinations(distinct.items(), 2):
        if ours.nlevels == theirs.nlevels and ours.isin(theirs).all() and theirs.isin(ours).all():
            message = (
                f"{first} and {second} have the same pandas index in different orders, and were "
                "matched by position. To match them by index, call .sort_index() on both."
            )
            card: Any = result
            warnings = [Notice(code="index_order", message=message), *card.warnings]
            warned: ResultT = replace(card, warnings=warnings)
            return warned
    return result


def _indexes(options: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
    for name, given in options.items():
        if isinstance(given, Mapping):
            columns = {key: each for key, each in given.items() if hasattr(each, "iloc")}
            yield from ((f"{name}.{key}", index) for key, index in _indexes(columns))
        elif hasattr(given, "iloc") and hasattr(given.index, "equals"):
            yield name, given.index
