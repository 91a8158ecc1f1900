"""The size of Arrow IPC data, read from its FlatBuffers metadata before anything is decoded.

polars allocates whatever a file claims, and a failed allocation ends the process. Field numbers
are those of Arrow's Schema.fbs, Message.fbs and File.fbs. Damage raises `ValueError`.
"""

import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scorecards.contract.errors import Fault, InputError, shorten
from scorecards.contract.limits import Limits
from scorecards.tables.formats.budget import MAX_DEPTH, ByteBudget, expect
from scorecards.tables.table import enforce_columns, enforce_size

FILE_SIGNATURE = b"ARROW1"

_SCHEMA, _DICTIONARY, _BATCH = 1, 2, 3
_BEST_COMPRESSION = 2**16


def _number(data: bytes, at: int, code: str) -> int:
    expect(0 <= at <= len(data) - struct.calcsize(code), "an offset points outside it")
    return int(struct.unpack_from(f"<{code}", data, at)[0])


@dataclass(frozen=True)
class _Flat:
    """A FlatBuffers table."""

    data: bytes
    at: int

    @classmethod
    def behind(cls, data: bytes, pointer: int) -> Self:
        return cls(data, pointer + _number(data, pointer, "I"))

    def place(self, field: int) -> int:
        """Where a field is stored, or 0 if it is not."""
        slots, slot = self.at - _number(self.data, self.at, "i"), 4 + 2 * field
        has_slot = slot < _number(self.data, slots, "H")
        offset = _number(self.data, slots + slot, "H") if has_slot else 0
        return self.at + offset if offset else 0

    def number(self, field: int, code: str) -> int:
        return _number(self.data, place, code) if (place := self.place(field)) else 0

    def table(self, field: int) -> Self:
        expect(self.place(field) > 0, "part of its metadata is absent")
        return self.behind(self.data, self.place(field))

    def vector(self, field: int, size: int) -> range:
        """Where each element of that size is stored."""
        if not self.place(field):
            return range(0)
        start = self.table(field).at + 4
        end = start + size * _number(self.data, start - 4, "I")
        expect(end <= len(self.data), "a list runs past its end")
        return range(start, end, size)

    def structs(self, field: int, layout: str) -> Iterator[tuple[int, ...]]:
        places = self.vector(field, struct.calcsize(layout))
        return struct.iter_unpack(layout, self.data[places.start : places.stop])


@dataclass(frozen=True)
class _Message:
    kind: int
    header: _Flat
    body: range

    @classmethod
    def at(cls, data: bytes, start: int) -> Self | None:
        """The message that starts there, or `None` for the mark that ends a stream."""
        if _number(data, start, "i") == -1:  # The continuation marker, which old writers omit.
            start += 4
        if not (size := _number(data, start, "I")):
            return None
        message, body = _Flat.behind(data, start + 4), start + 4 + size
        end = body + message.number(3, "q")
        expect(body <= end <= len(data), "it ends within a batch")
        return cls(message.number(1, "B"), message.table(2), range(body, end))


def count_rows(data: bytes, limits: Limits) -> int:
    """The rows of a file or stream, once it is known to decode within the limits."""
    budget = ByteBudget(limits)
    schema, messages = _open_file(data) if data.startswith(FILE_SIGNATURE) else _open_stream(data)
    arrays = _arrays_by_column(schema, budget)
    _refuse_duplicates(schema)
    rows = 0
    for message in messages:
        budget.spend_on_parts(1)
        expect(message.kind in (_DICTIONARY, _BATCH), "it holds a message of an unknown kind")
        batch = message.header if message.kind == _BATCH else message.header.table(1)
        length = batch.number(0, "q")
        _check_lengths(batch, length, arrays if message.kind == _BATCH else [1])
        rows += length if message.kind == _BATCH else 0
        enforce_size(max(rows, length), 0, limits)
        budget.spend(_decoded_bytes(batch, message.body))
    return rows


def check_schema(message: bytes, limits: Limits) -> None:
    """Check a lone schema, such as Parquet files carry."""
    _arrays_by_column(_open_stream(message)[0], ByteBudget(limits))


def schema_of_stream(data: bytes) -> bytes:
    """A stream with the same columns and no rows."""
    first = _Message.at(data, 0)
    return data[: first.body.stop if first else 0]


def _open_file(data: bytes) -> tuple[_Flat, Iterator[_Message]]:
    expect(data.endswith(FILE_SIGNATURE), "its footer is absent")
    end = len(data) - len(FILE_SIGNATURE) - 4
    footer_start = end - _number(data, end, "I")
    footer = _Flat.behind(data, footer_start)

    def messages() -> Iterator[_Message]:
        last = 0
        for field in (2, 3):
            for start, metadata, body in footer.structs(field, "<qi4xq"):
                message = _Message.at(data, start)
                if not message or message.body != range(start + metadata, start + metadata + body):
                    raise ValueError("its footer does not match its batches")
                last = max(last, message.body.stop)
                yield message
        expect(data.find(2 * FILE_SIGNATURE, last, footer_start) < 0, "it is several files joined")

    return footer.table(1), messages()


def _open_stream(data: bytes) -> tuple[_Flat, Iterator[_Message]]:
    first = _Message.at(data, 0)
    if not first or first.kind != _SCHEMA:
        raise ValueError("it does not begin with a schema")

    def messages(start: int) -> Iterator[_Message]:
        while start < len(data) and (message := _Message.at(data, start)):
            yield message
            start = message.body.stop
        expect(len(data) - start <= 8, "more data follows the end of the stream")

    return first.header, messages(first.body.stop)


def _arrays_by_column(schema: _Flat, budget: ByteBudget) -> list[int]:
    """How many arrays each column has in a batch: more than one if it is nested."""

    def arrays(pointer: int, depth: int) -> int:
        field = _Flat.behind(schema.data, pointer)
        expect(depth < MAX_DEPTH, "its columns are nested too deeply")
        budget.spend_on_parts(1)
        budget.spend(len(field.vector(0, 1)))
        inner = sum(arrays(child, depth + 1) for child in field.vector(5, 4))
        return 1 if field.place(4) else 1 + inner  # A dictionary's values are in its own batch.

    expect(schema.number(0, "h") == 0, "it is big-endian")
    enforce_columns(len(schema.vector(1, 4)), budget.limits)
    return [arrays(pointer, 0) for pointer in schema.vector(1, 4)]


def _refuse_duplicates(schema: _Flat) -> None:
    """polars would keep one of the two names, and so shift every column after them."""
    spans = (_Flat.behind(schema.data, pointer).vector(0, 1) for pointer in schema.vector(1, 4))
    names = Counter(schema.data[span.start : span.stop].decode() for span in spans)
    for name, count in names.items():
        if count > 1:
            detail = f"The Arrow data has duplicate columns named {shorten(name)!r}. Rename them."
            raise InputError(
                "duplicate_column", detail, [Fault(message=detail, column=shorten(name))]
            )


def _check_lengths(batch: _Flat, length: int, arrays: list[int]) -> None:
    nodes, place = list(batch.structs(1, "<qq")), 0
    expect(len(nodes) >= sum(arrays) and length >= 0, "a batch does not match the schema")
    for count in arrays:
        expect(nodes[place][0] == length, "its columns differ in length")
        place += count


def _decoded_bytes(batch: _Flat, body: range) -> int:
    total, compressed = 0, batch.place(3)
    buffers = len(batch.vector(2, 16))
    expect(all(0 <= n <= buffers for (n,) in batch.structs(4, "<q")), "it lacks some buffers")
    for offset, size in batch.structs(2, "<qq"):
        expect(0 <= offset <= offset + size <= len(body), "a buffer lies outside its batch")
        decoded = _number(batch.data, body.start + offset, "q") if compressed and size else -1
        expect(-1 <= decoded <= size * _BEST_COMPRESSION, "a buffer's size is impossible")
        total += max(decoded, size)
    return total
