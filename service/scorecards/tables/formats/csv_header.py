"""Where the header of a CSV file is, and what separates its fields."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

from scorecards.contract.wanted import Wanted, folded
from scorecards.tables.typed.spellings import MISSING_AMONG_NUMBERS

_SEPARATORS = "\t;,|"
MOST_LINES_ABOVE = 50
_MOST_HEADER_BYTES = 2**20
_SAMPLE_LINES = 5
_DECLARED = re.compile(rb'"?sep=([\t -!#-~])"?[,;\t]*\r?\n', re.IGNORECASE)
_EMPTY_LINES = re.compile(rb"(?:[ \t,;]*+\r?\n)*+")
# A spreadsheet quotes a name that is wrapped, line end and all.
_LINE = re.compile(rb'(?:[^"\n]++|(?<![^\n\t;,|])"(?:[^"]++|"")*+"(?=[\r\n\t;,|])|")*+\n?')
_NUMBER = re.compile(r"[-+]?[.,]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Line:
    """A line that might be the header, split by the separator that suits it best."""

    start: int
    separator: str
    cells: list[str]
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


def find_header(data: bytes, wanted: Wanted) -> Line:
    """The first line that holds the required columns; failing that, the first that is no title."""
    above: list[Line] = []
    lines = _lines(data, wanted)
    for line in lines:
        if line.holds_required and not _is_data(line, above):
            return _past_titles(line, lines)
        above.append(line)
        if line.width > 1 and not wanted.required:
            above += islice(lines, _SAMPLE_LINES)
            break
    # A title that fills only its first cell has names below it, where a lone name has numbers.
    for place, line in enumerate(above):
        if line.width > 1:
            header = _past_titles(line, iter(above[place + 1 :]))
            return above[0] if header.has_numbers else header
    return above[0]


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _lines(data: bytes, wanted: Wanted) -> Iterator[Line]:
    declared = _DECLARED.match(data)
    separators = declared[1].decode() if declared else _SEPARATORS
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

    for number in range(MOST_LINES_ABOVE):
        found = {s: names.intersection(map(folded, split(number, s))) for s in separators}
        holding = [s for s in separators if required and required <= found[s]]
        best = max(holding or separators, key=lambda s: fit(number, s))
        cells = split(number, best)
        heads = all(map(_is_name, cells[1:])) and not looks_numeric(cells[0])
        heads = heads and any(map(looks_numeric, split(number + 1, best)))
        yield Line(starts[number], best, cells, bool(holding), len(found[best]), heads)
        if (end := starts[number + 1]) == len(data) or not data.startswith(b"\n", end - 1):
            return


def _end(pattern: re.Pattern[bytes], data: bytes, start: int, most: int) -> int:
    return pattern.match(data, start, start + most).end()  # type: ignore[union-attr]


def _split(line: bytes, separator: str) -> list[str]:
    text = line.decode(errors="replace").strip("\r\n")
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=separator != " "))
    except csv.Error:
        return [text]
    return [cell.strip() for cell in cells] or [""]


def _is_name(cell: str) -> bool:
    return cell.lower() not in ("", *MISSING_AMONG_NUMBERS) and not looks_numeric(cell)


def _is_data(line: Line, above: list[Line]) -> bool:
    """Whether a full line of this width came before: then a lone name here is only a value."""
    if line.wanted_names > 1 or line.heads_numbers or len(line.cells) == 1:
        return False
    return any(len(other.cells) == len(line.cells) and all(other.cells[1:]) for other in above)


def _past_titles(header: Line, below: Iterator[Line]) -> Line:
    """A title may hold a separator, or a column's name. Then a better header follows at once."""
    if header.wanted_names > 1 or header.heads_numbers:
        return header
    for line in islice(below, _SAMPLE_LINES):
        if line.has_numbers:
            break
        wider = line.width > header.width and (line.holds_required or line.heads_numbers)
        named = line.wanted_names > max(header.wanted_names, 1)
        if (wider or named) and line.holds_required >= header.holds_required:
            return line
    return header
