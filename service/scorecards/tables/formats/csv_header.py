"""Where the header of a CSV file is, and what separates its fields."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice

from scorecards.wanted import Wanted, folded

_SEPARATORS = "\t;,|"
_MOST_LINES_ABOVE = 50
_MOST_HEADER_BYTES = 2**20
_SAMPLE_LINES = 5
_SAMPLE_BYTES = 2**16
_DECLARED = re.compile(rb'"?sep=([\t -!#-~])"?[,;\t]*\r?\n', re.IGNORECASE)
_EMPTY_LINES = re.compile(rb"(?:[ \t,;]*+\r?\n)*+")
_NUMBER = re.compile(r"[-+]?[.,]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Layout:
    separator: str
    start: int
    """The byte at which the header begins."""


def find_header(data: bytes, wanted: Wanted) -> Layout:
    """The first line that holds the required columns; failing that, the first that is no title."""
    declared = _DECLARED.match(data)
    separators = declared[1].decode() if declared else _SEPARATORS
    start = declared.end() if declared else 0
    start = _EMPTY_LINES.match(data, start).end()  # type: ignore[union-attr]
    required = {folded(name) for name in wanted.required}
    stream = io.BytesIO(data)
    stream.seek(start)
    lines: list[tuple[Layout, list[str]]] = []
    for text in islice(iter(lambda: stream.readline(_MOST_HEADER_BYTES), b""), _MOST_LINES_ABOVE):
        splits = {separator: _split(text, separator) for separator in separators}
        holding = [s for s in separators if required and required <= set(map(folded, splits[s]))]
        sample = data[stream.tell() : stream.tell() + _SAMPLE_BYTES].splitlines()[:_SAMPLE_LINES]
        best = max(holding or separators, key=lambda s: _fit(splits[s], s, sample))
        if holding and not (len(required) == 1 and _is_data(splits[best], lines)):
            return Layout(best, start)
        lines.append((Layout(best, start), splits[best]))
        start = stream.tell()
        if not text.endswith(b"\n") or (not required and any(splits[best][1:])):
            break
    return _below_titles(lines) if lines else Layout(separators[0], start)


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _split(line: bytes, separator: str) -> list[str]:
    text = line.decode(errors="replace").strip("\r\n")
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=separator != " "))
    except csv.Error:
        return [text]
    return [cell.strip() for cell in cells]


def _fit(cells: list[str], separator: str, sample: list[bytes]) -> tuple[bool, int, bool]:
    """How well a separator explains a header. Ties go to the rarer one, as names hold commas."""
    alike = sum(len(_split(line, separator)) == len(cells) for line in sample)
    return len(cells) > 1, alike, len(cells) == 1 and separator == ","


def _is_data(cells: list[str], above: list[tuple[Layout, list[str]]]) -> bool:
    """Whether a full line of this width came before: then a lone name here is only a value."""
    return len(cells) > 1 and any(len(other) == len(cells) and all(other[1:]) for _, other in above)


def _below_titles(lines: list[tuple[Layout, list[str]]]) -> Layout:
    """A title fills only the first cell of its line, and has names below it."""
    for layout, cells in lines:
        if any(cells[1:]):
            return lines[0][0] if any(map(looks_numeric, cells)) else layout
    return lines[0][0]
