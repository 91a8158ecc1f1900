"""Long JSON arrays of numbers, read into numpy with no Python object for each number.

The arrays are cut out of the text and read by simdjson, and the rest is parsed as usual. This is
only a shortcut. It gives up on anything unusual, so that the usual parser alone decides what is
valid, what it means, and how to word an error.
"""

import re
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from secrets import token_hex

import numpy as np

from scorecards.tables.typed.codes import Array
from scorecards.tables.typed.numeric import EXACT_INTEGERS

if sys.version_info < (3, 14):  # It has no wheels for later versions.
    import simdjson

_LONG_ARRAY = re.compile(rb":\s*+(\[)[-+.,\deE\s]{1024}")
_PIECE_BYTES = 2**16  # simdjson's working memory then stays in the processor's cache.


@dataclass(frozen=True)
class ColumnKeys:
    """The keys of a JSON object under which an array is a column. Other arrays stay lists."""

    arrays: Collection[str] = ()
    objects: Collection[str] = ()
    """Keys that hold an object of columns."""


def parse_with_columns(
    data: bytes, keys: ColumnKeys, parse: Callable[[bytes], object]
) -> dict[str, object] | None:
    """What `parse` gives, with long columns as arrays; or `None` if the shortcut does not apply."""
    if sys.version_info >= (3, 14) or not (keys.arrays or keys.objects):
        return None
    outline, cut_out = _cut_out_arrays(data)
    if not cut_out or not isinstance(document := parse(outline), dict):
        return None
    places = [(document, key, key in keys.arrays) for key in document]
    for key, inner in document.items():
        if isinstance(inner, dict):
            places += [(inner, name, key in keys.objects) for name in inner]
    for holder, key, is_column in places:
        if isinstance(mark := holder[key], str) and (span := cut_out.pop(mark, None)):
            numbers = _numbers(data, span) if is_column else None
            holder[key] = parse(data[span]) if numbers is None else numbers
    return None if cut_out else document


def _cut_out_arrays(data: bytes) -> tuple[bytes, dict[str, slice]]:
    """The text with a unique string in place of each long array, and where each array was."""
    prefix, position = token_hex(16), 0
    outline: list[bytes] = []
    spans: dict[str, slice] = {}
    while found := _LONG_ARRAY.search(data, position):
        if (end := data.find(b"]", found.end())) < 0:
            break
        mark = f"{prefix}{len(spans)}"
        spans[mark] = slice(found.start(1), end + 1)
        outline += [data[position : found.start(1)], f'"{mark}"'.encode()]
        position = end + 1
    return b"".join([*outline, data[position:]]), spans


def _numbers(data: bytes, span: slice) -> Array | None:
    """The array's values, if all are numbers that a float holds as exactly as a list would."""
    parser = simdjson.Parser()
    try:
        pieces = [_read_piece(parser, piece) for piece in _pieces(data, span)]
    except (TypeError, ValueError, RuntimeError):
        return None
    if not all(map(len, pieces)):  # A stray comma, just where the text was cut.
        return None
    numbers = np.concatenate(pieces)
    return numbers if numbers.min() > -EXACT_INTEGERS and numbers.max() < EXACT_INTEGERS else None


def _pieces(data: bytes, span: slice) -> Iterator[bytes]:
    start, end = span.start + 1, span.stop - 1
    while start <= end:
        comma = data.find(b",", start + _PIECE_BYTES, end)
        stop = end if comma < 0 else comma
        yield b"[%b]" % data[start:stop]
        start = stop + 1


def _read_piece(parser: "simdjson.Parser", piece: bytes) -> Array:
    array = parser.parse(piece)
    assert isinstance(array, simdjson.Array)
    try:
        return np.frombuffer(array.as_buffer(of_type="i"), np.int64)
    except TypeError:
        return np.frombuffer(array.as_buffer(of_type="d"), np.float64)
