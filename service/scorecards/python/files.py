"""Paths and earlier results as options. Only the caller's own process opens a path."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from scorecards.contract.errors import Fault, InputError, UnreadableError, located
from scorecards.contract.limits import UNLIMITED
from scorecards.contract.results.scorecard import Scorecard
from scorecards.jobs import Job

_MAX_SHOWN_PATH = 200


def with_files_read(job: Job[Any, Any], options: Mapping[str, object]) -> dict[str, Any]:
    """The options, with what each path holds in its place."""
    read = dict(options)
    for name, reader in _READERS.items():
        if name in job.request.model_fields and read.get(name) is not None:
            read[name] = reader(name, read[name])
    return read


def _table(option: str, given: object) -> Any:
    # Imported late, here and below, so that `--help` loads no polars.
    from scorecards.tables import Document

    if not isinstance(given, str | os.PathLike):
        return given
    try:
        file = Path(given).expanduser()
        # The first bytes tell every other format, but one JSON line looks like a JSON object.
        lines = {".jsonl", ".ndjson"}.intersection(file.suffixes)
        return Document(file.read_bytes(), "application/jsonl" if lines else None)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        path = os.fspath(given)[:_MAX_SHOWN_PATH]
        detail = f"{option}: the file {path!r} cannot be read: {cause}. Check the path."
        fault = Fault(field=option, message=detail)
        raise UnreadableError("unreadable_file", detail, [fault]) from None


def _reference(option: str, given: object) -> object:
    from scorecards.tables import Document, read_body

    source = _table(option, given)
    return read_body(source, UNLIMITED) if isinstance(source, Document) else source


def _saved_json(option: str, given: object) -> object:
    from scorecards.tables import Document, decompress, parse_json

    source = _table(option, given)
    if not isinstance(source, Document):
        return source
    try:
        return parse_json(decompress(source.data, UNLIMITED), UNLIMITED)
    except InputError as error:
        where = "" if source is given else f" (the file {str(given)!r})"
        raise located(error, f"{option}{where}") from None


def _summaries(option: str, given: object) -> list[object]:
    """One or many, each a summary, its scorecard, or a file of one of those or of a list."""
    lone = isinstance(given, str | Mapping) or not isinstance(given, Iterable)
    items: Any = [given] if lone else given
    summaries: list[object] = []
    for item in items:
        found = item.to_dict() if isinstance(item, Scorecard) else _saved_json(option, item)
        summaries += found if isinstance(found, list) else [found]
    return summaries


_READERS: dict[str, Callable[[str, object], object]] = {
    "table": _table,
    "reference": _reference,
    "tree": _saved_json,
    "summaries": _summaries,
}
