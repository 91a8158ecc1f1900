"""The size of a Parquet file's columns, read from its metadata before anything is decoded.

Sizes come from each page's own header, because that is what polars allocates by. Field numbers
are those of parquet.thrift.
"""

import base64
from collections.abc import Iterable, Iterator

import polars as pl

from scorecards.contract.limits import Limits
from scorecards.tables.formats import thrift
from scorecards.tables.formats.arrow_outline import check_schema
from scorecards.tables.formats.budget import MAX_DEPTH, ByteBudget, expect
from scorecards.tables.formats.thrift import Long, Struct
from scorecards.tables.table import enforce_columns, enforce_size

SIGNATURE = b"PAR1"

_INT32, _FIXED_LENGTH = 1, 7
_DELTA_INTEGERS, _DELTA_STRINGS = 5, 7
# A page's header has one of these fields. In a data page, another there gives the encoding.
_DICTIONARY_PAGE, _ENCODING_FIELD = 7, {5: 2, 8: 4}
_FOOTER_BYTES_A_PART = 100


class Outline:
    """The footer of a file. Damage raises `ValueError`, `LookupError` or `TypeError`."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        self._data, self._budget = memoryview(data), ByteBudget(limits)
        size = int.from_bytes(data[-8:-4], "little")
        expect(data.endswith(SIGNATURE) and size <= len(data) - 12, "its footer is absent")
        # The last footer would describe the rows of the first file, and the rest go unread.
        expect(2 * SIGNATURE not in data, "it is several files joined")
        self._budget.spend_on_parts(size // _FOOTER_BYTES_A_PART)
        footer = thrift.Reader(self._data[-8 - size : -8]).struct()
        root, *elements = footer[2]
        enforce_columns(root[5], limits)
        remaining = iter(elements)
        self._columns = [_leaves(remaining, 0) for _ in range(root[5])]
        self._groups: list[Struct] = footer[4]
        self.rows: int = sum(group[3] for group in self._groups)
        expect(all(group[3] >= 0 for group in self._groups), "a row count is negative")
        enforce_size(self.rows, 0, limits)
        expect(self.rows == footer[3], "its row counts disagree")
        for entry in footer.get(5, ()):
            if entry[1] == b"ARROW:schema":
                check_schema(base64.b64decode(entry[2]), limits)

    def check_columns(self, places: Iterable[int]) -> None:
        """Refuse the file unless these columns, which are not nested, decode within the limits."""
        chunks = [0]
        for leaves in self._columns:
            chunks.append(chunks[-1] + len(leaves))
        for place in places:
            (leaf,) = self._columns[place]
            if leaf[1] == _FIXED_LENGTH:
                self._budget.spend(abs(leaf[2]) * self.rows)
            for group in self._groups:
                if group[3]:
                    self._check_chunk(leaf, group[1][chunks[place]][3], group[3])

    def _check_chunk(self, leaf: Struct, chunk: Struct, rows: int) -> None:
        start, size, values = chunk.get(11) or chunk[9], chunk[7], 0
        expect(0 <= start <= start + size <= len(self._data), "a column lies outside it")
        expect(chunk[5] == rows, "its row counts disagree")
        pages = self._data[start : start + size]
        reader = thrift.Reader(pages)
        while reader.at < size and values < rows:
            page = reader.struct()
            expect(page[2] >= 0 and 0 <= page[3] <= size - reader.at, "a page's size is wrong")
            self._budget.spend_on_parts(1)
            self._budget.spend(page[2])
            if _DICTIONARY_PAGE in page:
                expect(0 <= page[_DICTIONARY_PAGE][1] <= page[2], "a dictionary's size is wrong")
            for kind in _ENCODING_FIELD.keys() & page.keys():
                values += page[kind][1]
                expect(page[kind][1] >= 0 and values <= rows, "its row counts disagree")
                if page[kind][_ENCODING_FIELD[kind]] == _DELTA_STRINGS:
                    body = pages[reader.at : reader.at + page[3]]
                    self._budget.spend(_repeated_bytes(leaf, chunk[4], page, kind, body))
            reader.at += page[3]
        expect(values == rows, "its row counts disagree")


def _leaves(elements: Iterator[Struct], depth: int) -> list[Struct]:
    """The stored columns under the next element of the schema."""
    expect(depth < MAX_DEPTH, "its columns are nested too deeply")
    if (element := next(elements, None)) is None:
        raise ValueError("its schema is incomplete")
    if 1 in element and not element.get(5):
        return [element]
    return [leaf for _ in range(element.get(5, 0)) for leaf in _leaves(elements, depth + 1)]


def _repeated_bytes(leaf: Struct, codec: int, page: Struct, kind: int, body: memoryview) -> int:
    """How much text a page of delta-encoded strings repeats from one row to the next.

    That can be terabytes, and no header tells. But the page opens with the lengths of the repeats,
    laid out as a page of integers is, so polars can add them up in a file that calls it one.
    """
    header = {field: value for field, value in page[kind].items() if isinstance(value, int)}
    header[_ENCODING_FIELD[kind]] = _DELTA_INTEGERS
    content = thrift.write({1: page[1], 2: page[2], 3: page[3], kind: header}) + body
    rows, size, start = Long(header[1]), Long(len(content)), Long(len(SIGNATURE))
    chunk = {1: _INT32, 2: [_DELTA_INTEGERS], 3: [b"n"], 4: codec, 5: rows, 6: size, 7: size}
    footer = thrift.write(
        {
            1: 2,
            2: [{4: b"root", 5: 1}, {1: _INT32, 3: leaf[3], 4: b"n"}],
            3: rows,
            4: [{1: [{2: start, 3: {**chunk, 9: start}}], 2: size, 3: rows}],
        }
    )
    file = SIGNATURE + content + footer + len(footer).to_bytes(4, "little") + SIGNATURE
    return int(pl.read_parquet(file).to_series().cast(pl.Int64).abs().sum())
