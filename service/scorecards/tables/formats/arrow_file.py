"""Columns from Arrow IPC data.

polars rejects a whole file for one column of a type that it lacks or one repeated name, and it
rejects the key of −1 that pandas leaves under a missing category. Each column of such a file is
handed to it as a stream of its own.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from scorecards.contract.limits import Limits
from scorecards.tables.formats.arrow_outline import BATCH, DICTIONARY, Message, Outline
from scorecards.tables.formats.arrow_schema import Field
from scorecards.tables.formats.budget import expect
from scorecards.tables.formats.flatbuffers import Flat
from scorecards.tables.table import enforce_values

_FILE_PREFIX_BYTES = 8
_INTEGER_TYPE = 2
_COLUMNS_A_PART = 200  # Finding a column in a batch means counting those before it.


class ArrowFile:
    def __init__(self, data: bytes, limits: Limits) -> None:
        self._outline, self._limits = Outline(data, limits), limits
        self.columns, self.rows = self._outline.fields, self._outline.rows

    def read(self, places: Sequence[int]) -> list[pl.Series]:
        outline = self._outline
        enforce_values(sum(outline.values[place] for place in places), self._limits)
        distinct = len({field.name for field in self.columns}) == len(self.columns)
        readable = all(field.readable for field in self.columns)
        if not (distinct and readable) or any(map(self._may_have_negative_keys, places)):
            return [self._read_alone(place) for place in places]
        if outline.is_file:
            return pl.scan_ipc(outline.data).select(pl.nth(places)).collect().get_columns()
        return pl.read_ipc_stream(outline.data, columns=list(places)).get_columns()

    def _may_have_negative_keys(self, place: int) -> bool:
        return self.columns[place].signed_keys and self._outline.has_gaps[place]

    def _read_alone(self, place: int) -> pl.Series:
        field, messages = self.columns[place], self._outline.messages
        batches = (self._narrowed(each, place) for each in messages if each.kind == BATCH)
        if field.dictionary is None:
            return self._decoded(self._schema(place), batches)
        own = [
            each
            for each in messages
            if each.kind == DICTIONARY and each.header.number(0, "q") == field.dictionary
        ]
        # A delta adds to the dictionary, whereas another whole one would change what keys mean.
        expect(all(each.header.number(2, "B") for each in own[1:]), "a dictionary is replaced")
        values = self._decoded(self._schema(place), map(self._as_batch, own))
        return values.gather(self._decoded(self._schema(place, of_keys=True), batches))

    def _decoded(self, schema: Message, batches: Iterable[bytes]) -> pl.Series:
        stream = b"".join([schema.root.data, *batches])
        Outline(stream, self._limits)
        return pl.read_ipc_stream(stream).to_series()

    def _schema(self, place: int, of_keys: bool = False) -> Message:
        """Of one column. For a dictionary, of its values or of its keys."""
        start = _FILE_PREFIX_BYTES if self._outline.is_file else 0
        schema = self._copy(Message.of_schema(self._outline.data, start))
        schema.header.keep_tables(1, [place])
        (field,) = schema.header.tables(1)
        if of_keys:
            field.set_number(2, "B", _INTEGER_TYPE)
            field.set_table(3, field.table(4).table(1))
        field.remove(4)
        return schema

    def _narrowed(self, message: Message, place: int) -> bytes:
        """A batch with only one column's arrays."""
        copy = self._copy(message)
        batch = copy.batch
        nodes, buffers, views = _extent(self.columns[:place], batch)
        end_of_nodes, end_of_buffers, end_of_views = _extent(self.columns[: place + 1], batch)
        spans = list(batch.structs(2, "<qq", slice(buffers, end_of_buffers)))
        start = min((offset for offset, size in spans if size), default=0)
        end = max((offset + size for offset, size in spans if size), default=0)
        batch.set_structs(1, "<qq", list(batch.structs(1, "<qq", slice(nodes, end_of_nodes))))
        batch.set_structs(2, "<qq", [(at - start if size else 0, size) for at, size in spans])
        batch.set_structs(4, "<q", list(batch.structs(4, "<q", slice(views, end_of_views))))
        copy.root.set_number(3, "q", end - start)
        return self._with_body(copy, message.body[start:end])

    def _as_batch(self, dictionary: Message) -> bytes:
        copy = self._copy(dictionary)
        copy.root.set_table(2, copy.batch)
        copy.root.set_number(1, "B", BATCH)
        return self._with_body(copy, dictionary.body)

    def _copy(self, message: Message) -> Message:
        """Its metadata, which can then be changed."""
        metadata = bytearray(self._outline.data[message.start : message.body.start])
        self._outline.budget.spend(len(metadata))
        self._outline.budget.spend_on_parts(1 + len(self.columns) // _COLUMNS_A_PART)
        return replace(message, root=Flat(metadata, message.root.at - message.start))

    def _with_body(self, copy: Message, body: range) -> bytes:
        return b"".join([copy.root.data, self._outline.data[body.start : body.stop]])


def _extent(fields: Sequence[Field], batch: Flat) -> tuple[int, int, int]:
    """How many arrays, buffers and view arrays the first fields have in a batch."""
    views = sum(field.views for field in fields)
    of_views = sum(count for (count,) in batch.structs(4, "<q", slice(views)))
    buffers = of_views + sum(field.buffers for field in fields)
    return sum(field.arrays for field in fields), buffers, views
