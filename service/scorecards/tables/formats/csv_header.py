"""Where the header of a CSV file is, and what separates its fields."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise

from scorecards.contract.wanted import Wanted, folded
from scorecards.tables.typed.spellings import MISSING_AMONG_NUMBERS

_SEPARATORS = "\t;,|"
MOST_LINES_ABOVE = 50
_MOST_HEADER_BYTES = 2**20
_SAMPLE_LINES = 5
_YEARS = range(1900, 2101)
_DECLARED = re.compile(rb'"?sep=([\t -!#-~])"?[,;\t]*\r?\n', re.IGNORECASE)
_EMPTY_LINES = re.compile(rb"(?:[ \t,;]*+\r?\n)*+")
# A spreadsheet quotes a name that is wrapped, line end and all.
_LINE = re.compile(rb'(?:[^"\n]++|(?<![^\n\t;,|])"(?:[^"]++|"")*+"(?=[\r\n\t;,|])|")*+\n?')
_WHOLE_LINE = ""
_QUOTED_NAMES = re.compile(r'"[^"]*"( "[^"]*")+')
_NUMBER = re.compile(r"[-+]?[.,]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Line:
    """A line that might be the header, split by the separator that suits it best."""

    start: int
    separator: str
    cells: list[str]
    below: list[list[str]]
    """The cells of the next few lines."""
    holds_required: bool
    wanted_names: int
    heads_numbers: bool
    """Whether it is all names, with some number right below."""

    @property
    def width(self) -> int:
        return max((place + 1 for place, cell in enumerate(self.cells) if cell), default=0)

    @property
    def has_numbers(self) -> bool:
        return any(map(looks_numeric, self.cells))

    @property
    def is_all_numbers(self) -> bool:
        return self.has_numbers and not any(map(_is_name, self.cells))

    @property
    def is_like_next(self) -> bool:
        """Whether it has numbers just where the next line has, as a row of data would."""
        pairs = zip(self.cells, self.below[0], strict=False)
        alike = all(_is_name(own) == _is_name(other) for own, other in pairs if other)
        return self.has_numbers and alike and len(self.cells) == len(self.below[0])

    def recurs_in(self, rows: Iterable[list[str]]) -> bool:
        """Whether one of its cells stands in the same column of another line."""
        return any(a == b != "" for row in rows for a, b in zip(self.cells, row, strict=False))

    def is_data(self, wanted: Wanted) -> bool:
        """Whether it holds values. Years are names, as are rising whole numbers: pandas' `0,1`."""
        if not (self.is_like_next or self.is_all_numbers):
            return False
        places = list(map(str, range(len(self.cells) + 1)))
        by_place = bool(wanted.required) and set(wanted.required) <= set(places)
        numbers = list(filter(looks_numeric, self.cells))
        if by_place and not self.holds_required:
            return self.cells != places[:-1]
        if self.holds_required and not by_place:
            return False
        if self.recurs_in(self.below) and numbers != places[: len(numbers)]:
            return True
        whole = all(each.isdecimal() and len(each) < 10 for each in numbers)
        years = whole and len(set(numbers)) > 1 and all(int(each) in _YEARS for each in numbers)
        return not (years or (whole and all(int(a) < int(b) for a, b in pairwise(numbers))))


def find_header(data: bytes, wanted: Wanted) -> Line:
    """The first line that holds the required columns; failing that, the first that is no title."""
    above: list[Line] = []
    lines = _lines(data, wanted)
    for line in lines:
        if line.holds_required and not (
            _is_only_a_value(line, above) or _is_below_rows(line, above, wanted)
        ):
            return _past_titles(line, lines, wanted)
        above.append(line)
        if line.width > 1 and not wanted.required:
            above += islice(lines, _SAMPLE_LINES)
            break
    # A title that fills only its first cell has names below it, where a lone name has numbers.
    for place, line in enumerate(above):
        if line.width > 1:
            header = _past_titles(line, iter(above[place + 1 :]), wanted)
            return above[0] if header.has_numbers else header
    return above[0]


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _lines(data: bytes, wanted: Wanted) -> Iterator[Line]:
    declared = _DECLARED.match(data)
    starts = [_end(_EMPTY_LINES, data, declared.end() if declared else 0, len(data))]
    required = set(map(folded, wanted.required))
    names = required | set(map(folded, wanted.optional))

    @cache
    def split(number: int, separator: str) -> list[str]:
        while len(starts) < number + 2:
            starts.append(_end(_LINE, data, starts[-1], _MOST_HEADER_BYTES))
        return _split(data[starts[number] : starts[number + 1]], separator)

    def fit(number: int, separator: str) -> tuple[bool, int, bool]:
        """How well a separator explains a line. Ties go to the rarer one, as names hold commas."""
        own, *below = (len(split(number + n, separator)) for n in range(_SAMPLE_LINES + 1))
        return own > 1, below.count(own), own == 1 and separator == ","

    separators = declared[1].decode() if declared else _SEPARATORS
    if not declared and _is_spaced(split, required):
        separators = " "
    for number in range(MOST_LINES_ABOVE):
        found = {s: names.intersection(map(folded, split(number, s))) for s in separators}
        holding = [s for s in separators if required and required <= found[s]]
        best = max(holding or separators, key=lambda s: fit(number, s))
        cells = split(number, best)
        heads = all(map(_is_name, cells[1:])) and not looks_numeric(cells[0])
        below = [split(number + 1 + n, best) for n in range(_SAMPLE_LINES)]
        heads = heads and any(map(looks_numeric, below[0]))
        yield Line(starts[number], best, cells, below, bool(holding), len(found[best]), heads)
        if (end := starts[number + 1]) == len(data) or not data.startswith(b"\n", end - 1):
            return


def _is_spaced(split: Callable[[int, str], list[str]], required: set[str]) -> bool:
    """Whether it is as R's `write.table` writes: spaces part the names, and perhaps row names."""
    (line,), names = split(0, _WHOLE_LINE), split(0, " ")
    if _QUOTED_NAMES.fullmatch(line):
        return True
    if len(names) < 2 or set(line) & set(_SEPARATORS) or not required:
        return False
    rows = [split(number, _WHOLE_LINE)[0] for number in range(1, _SAMPLE_LINES + 1)]
    widths = {len(split(number, " ")) for number, row in enumerate(rows, 1) if row}
    even = widths in ({len(names)}, {len(names) + 1})
    return even and required <= set(map(folded, names)) and not set(rows[0]) & set(_SEPARATORS)


def _end(pattern: re.Pattern[bytes], data: bytes, start: int, most: int) -> int:
    return pattern.match(data, start, start + most).end()  # type: ignore[union-attr]


def _split(line: bytes, separator: str) -> list[str]:
    text = line.decode(errors="replace").strip("\r\n")
    if separator == _WHOLE_LINE:
        return [text]
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=separator != " "))
    except csv.Error:
        return [text]
    return [cell.strip() for cell in cells] or [""]


def _is_name(cell: str) -> bool:
    return cell.lower() not in ("", *MISSING_AMONG_NUMBERS) and not looks_numeric(cell)


def _is_below_rows(line: Line, above: list[Line], wanted: Wanted) -> bool:
    """Whether rows of data came before it. They are never a title, so its names are values."""
    alike = [other for other in above if len(other.cells) == len(line.cells) and other.width]
    full = [other for other in alike if all(other.cells[1:])]
    names = list(filter(wanted.names, line.cells))
    if names and not any(map(_is_name, names)):
        return bool(full) or any(other.has_numbers for other in alike)
    if not full or len(line.cells) == 1:
        return False
    for other in full:
        like_rows = list(map(_is_name, other.cells)) == list(map(_is_name, line.below[0]))
        if other.is_all_numbers or (like_rows and other.has_numbers and other.width > 2):
            return True
    return not line.heads_numbers and line.recurs_in([*(each.cells for each in full), *line.below])


def _is_only_a_value(line: Line, above: list[Line]) -> bool:
    """Whether a full line of this width came before: then a lone name here is only a value."""
    if line.wanted_names > 1 or line.heads_numbers or len(line.cells) == 1:
        return False
    return any(len(other.cells) == len(line.cells) and all(other.cells[1:]) for other in above)


def _past_titles(header: Line, below: Iterator[Line], wanted: Wanted) -> Line:
    """A title may hold a separator, or a column's name. Then a better header follows at once."""
    if header.wanted_names > 1 or header.heads_numbers:
        return header
    for line in islice(below, _SAMPLE_LINES):
        if line.has_numbers:
            break
        wider = line.width > header.width and (line.holds_required or line.heads_numbers)
        named = line.wanted_names > max(header.wanted_names, 1)
        if (wider or named) and line.holds_required >= header.holds_required:
            return header if _is_below_rows(line, [header], wanted) else line
    return header
