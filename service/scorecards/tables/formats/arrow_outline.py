"""The size of Arrow IPC data, read from its metadata before anything is decoded.

polars allocates whatever a file claims, and a failed allocation ends the process. Field numbers
are those of Arrow's Message.fbs and File.fbs. Damage raises `ValueError`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scorecards.contract.limits import Limits
from scorecards.tables.formats.arrow_schema import read_fields
from scorecards.tables.formats.budget import ByteBudget, expect
from scorecards.tables.formats.flatbuffers import Data, Flat, number_at
from scorecards.tables.table import enforce_size

FILE_SIGNATURE = b"ARROW1"
SCHEMA, DICTIONARY, BATCH = 1, 2, 3

_BEST_COMPRESSION = 2**16


@dataclass(frozen=True)
class Message:
    start: int
    root: Flat
    body: range

    @classmethod
    def at(cls, data: Data, start: int) -> Self | None:
        """The message that starts there, or `None` for the mark that ends a stream."""
        # Old writers omit the continuation marker.
        size_at = start + 4 if number_at(data, start, "i") == -1 else start
        if not (size := number_at(data, size_at, "I")):
            return None
        root, body = Flat.behind(data, size_at + 4), size_at + 4 + size
        end = body + root.number(3, "q")
        expect(body <= end <= len(data), "it ends within a batch")
        return cls(start, root, range(body, end))

    @classmethod
    def of_schema(cls, data: Data, start: int = 0) -> Self:
        first = cls.at(data, start)
        if not first or first.kind != SCHEMA:
            raise ValueError("it does not begin with a schema")
        return first

    @property
    def kind(self) -> int:
        return self.root.number(1, "B")

    @property
    def header(self) -> Flat:
        return self.root.table(2)

    @property
    def batch(self) -> Flat:
        return self.header if self.kind == BATCH else self.header.table(1)


class Outline:
    """A file or stream that is known to decode within the limits."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        self.data, self.budget = data, ByteBudget(limits)
        self.is_file = data.startswith(FILE_SIGNATURE)
        schema, messages = _open_file(data) if self.is_file else _open_stream(data)
        self.fields = read_fields(schema, self.budget)
        self.rows = 0
        self.messages: list[Message] = []
        self.values = [0] * len(self.fields)
        """For each column, how many values its lists and structs hold."""
        self.has_gaps = [False] * len(self.fields)
        for message in messages:
            self._add(message)

    def _add(self, message: Message) -> None:
        self.budget.spend_on_parts(1)
        expect(message.kind in (DICTIONARY, BATCH), "it holds a message of an unknown kind")
        batch = message.batch
        length, nodes = batch.number(0, "q"), list(batch.structs(1, "<qq"))
        expect(min([length, *(size for size, _ in nodes)]) >= 0, "a length is negative")
        if message.kind == BATCH:
            self.rows += length
            self._add_arrays(length, nodes)
        else:
            expect(bool(nodes) and nodes[0][0] == length, "a dictionary's size is wrong")
            enforce_size(max(size for size, _ in nodes), 0, self.budget.limits)
        enforce_size(self.rows, 0, self.budget.limits)
        self.budget.spend(_decoded_bytes(batch, message.body))
        self.messages.append(message)

    def _add_arrays(self, length: int, nodes: list[tuple[int, ...]]) -> None:
        first = 0
        for place, field in enumerate(self.fields):
            expect(len(nodes) >= first + field.arrays, "a batch does not match the schema")
            (rows, missing), *inner = nodes[first : first + field.arrays]
            expect(rows == length, "its columns differ in length")
            self.has_gaps[place] |= missing > 0
            self.values[place] += max(inner)[0] if inner else 0
            first += field.arrays


def _open_file(data: bytes) -> tuple[Flat, Iterator[Message]]:
    expect(data.endswith(FILE_SIGNATURE), "its footer is absent")
    end = len(data) - len(FILE_SIGNATURE) - 4
    footer_start = end - number_at(data, end, "I")
    footer = Flat.behind(data, footer_start)

    def messages() -> Iterator[Message]:
        last = 0
        for field in (2, 3):
            for start, metadata, body in footer.structs(field, "<qi4xq"):
                message = Message.at(data, start)
                if not message or message.body != range(start + metadata, start + metadata + body):
                    raise ValueError("its footer does not match its batches")
                last = max(last, message.body.stop)
                yield message
        expect(data.find(2 * FILE_SIGNATURE, last, footer_start) < 0, "it is several files joined")

    return footer.table(1), messages()


def _open_stream(data: bytes) -> tuple[Flat, Iterator[Message]]:
    first = Message.of_schema(data)

    def messages(start: int) -> Iterator[Message]:
        while start < len(data) and (message := Message.at(data, start)):
            yield message
            start = message.body.stop
        expect(len(data) - start <= 8, "more data follows the end of the stream")

    return first.header, messages(first.body.stop)


def _decoded_bytes(batch: Flat, body: range) -> int:
    total, compressed = 0, batch.place(3)
    buffers = len(batch.vector(2, 16))
    expect(all(0 <= n <= buffers for (n,) in batch.structs(4, "<q")), "it lacks some buffers")
    for offset, size in batch.structs(2, "<qq"):
        expect(0 <= offset <= offset + size <= len(body), "a buffer lies outside its batch")
        decoded = number_at(batch.data, body.start + offset, "q") if compressed and size else -1
        expect(-1 <= decoded <= size * _BEST_COMPRESSION, "a buffer's size is impossible")
        total += max(decoded, size)
    return total
