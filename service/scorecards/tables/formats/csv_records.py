"""The shape of a CSV file: its quoting, and the line and width of each record.

polars pads a short row and knows no line numbers, so both are worked out here, from the
separators, quotes and line ends alone.
"""

import io
import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from scorecards.contract.columns import Ints
from scorecards.contract.errors import Fault, UnreadableError
from scorecards.contract.limits import Limits
from scorecards.tables.table import enforce_columns, enforce_size

_QUOTE, _LINE_END = b'"\n'
_BLOCK_BYTES = 2**20
# Spark, and R's write.table, put a backslash before a quote rather than doubling it.
_SPARK_TEXT = r'[^"\\]|\\(?s:.)'
_SPARK_FIELD = re.compile(f'"(?:{_SPARK_TEXT})*+"'.encode())


@dataclass(frozen=True)
class Records:
    """The header and each record after it, empty ones included."""

    lines: Ints
    widths: Ints


def with_regular_quotes(data: bytes, separator: str, first_line: int) -> bytes:
    """The same lines, with no padding around quoted fields and no quotes in unquoted ones."""
    if b'"' not in data:
        return data
    end = rf"\x{ord(separator):02x}\n"
    if _is_quoted_as(data, '[^"]|""', end):
        return data
    if _is_quoted_as(data, _SPARK_TEXT, end):
        return _SPARK_FIELD.sub(_with_doubled_quotes, data)
    pad = {"\t": "[ ]*+", " ": ""}.get(separator, r"[ \t]*+")
    quoted = rf'{pad}("(?:[^"]++|"")*+"){pad}(?=\r?[{end}])'
    with_quote = re.compile(rf'(?<![^{end}])(?:{quoted}|[^"{end}]*+"[^\r{end}]*+)'.encode())
    mended, done = io.BytesIO(), 0
    for field in with_quote.finditer(data):
        if not field[1] and field[0].lstrip().startswith(b'"'):
            raise _unclosed(first_line + data.count(b"\n", 0, field.start()))
        mended.write(data[done : field.start()])
        mended.write(field[1] or b'"%b"' % field[0].replace(b'"', b'""'))
        done = field.end()
    mended.write(data[done:])
    return mended.getvalue()


def _is_quoted_as(data: bytes, text: str, end: str) -> bool:
    """Whether every quote is in a field that is quoted whole, with such `text` inside."""
    pattern = rf'\A(?:(?:"(?:{text})*"\r?|[^"{end}]*)[{end}])*\z'
    return bool(pl.Series([data]).cast(pl.String).str.contains(pattern).item())


def _with_doubled_quotes(field: re.Match[bytes]) -> bytes:
    return b"\\".join(part.replace(b'\\"', b'""') for part in field[0].split(b"\\\\"))


def _unclosed(line: int) -> UnreadableError:
    detail = (
        f"A field in line {line} opens with a quote, but does not end with one. "
        "Close it, double any quotes inside it, and separate fields by commas, semicolons or tabs."
    )
    return UnreadableError("invalid_csv", detail, [Fault(message=detail, line=line)])


def scan_records(data: bytes, separator: str, first_line: int, limits: Limits) -> Records:
    """`data` has regular quotes and ends with a line end."""
    plain = bytes(set(range(256)) - {_QUOTE, _LINE_END, ord(separator)})
    last_lines, totals = [np.array([first_line - 1])], [np.array([0])]
    records, lines, fields, quoted = 0, first_line, 0, False
    for start in range(0, len(data), _BLOCK_BYTES):
        marks = np.frombuffer(data[start : start + _BLOCK_BYTES].translate(None, plain), np.uint8)
        if not len(marks):
            continue
        quotes = marks == _QUOTE
        inside = np.logical_xor.accumulate(quotes) ^ quoted
        closing = np.flatnonzero(~inside[marks == _LINE_END])
        field_ends = marks[~(inside | quotes)]
        last_lines.append(lines + closing)
        totals.append(fields + 1 + np.flatnonzero(field_ends == _LINE_END))
        records += len(closing)
        lines += int(np.count_nonzero(marks == _LINE_END))
        fields += len(field_ends)
        quoted = bool(inside[-1])
        enforce_size(records - 1, 0, limits)
    widths = np.diff(np.concatenate(totals)).astype(np.int32)
    enforce_columns(int(widths.max()), limits)
    return Records(np.concatenate(last_lines, dtype=np.int32)[:-1] + 1, widths)
