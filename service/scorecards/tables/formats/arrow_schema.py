"""The columns of an Arrow schema. Field and type numbers are those of Schema.fbs."""

from dataclasses import dataclass

from scorecards.tables.formats.budget import MAX_DEPTH, ByteBudget, expect
from scorecards.tables.formats.flatbuffers import Flat
from scorecards.tables.table import enforce_columns

_NULL, _DECIMAL, _INTERVAL, _UNION, _RUN_END = 1, 7, 11, 14, 22
_VIEWS, _LIST_VIEWS, _STRINGS, _FIXED_NESTS = (23, 24), (25, 26), (4, 5, 19, 20), (13, 16)
_UNREADABLE = (_INTERVAL, _UNION, _RUN_END, *_LIST_VIEWS)
_BUFFERS = {
    _NULL: 0,
    _RUN_END: 0,
    **dict.fromkeys(_FIXED_NESTS, 1),
    **dict.fromkeys((*_STRINGS, *_LIST_VIEWS), 3),
}


@dataclass(frozen=True)
class Field:
    """A column, and how much of each batch is its own."""

    name: str
    nested: bool
    readable: bool
    """Whether polars has its type."""
    arrays: int
    buffers: int
    views: int
    """Its arrays of string views, whose further buffers each batch counts."""
    dictionary: int | None
    signed_keys: bool


def read_fields(schema: Flat, budget: ByteBudget) -> list[Field]:
    expect(schema.number(0, "h") == 0, "it is big-endian")
    enforce_columns(len(schema.vector(1, 4)), budget.limits)
    return [_field(field, budget, 0) for field in schema.tables(1)]


def _field(field: Flat, budget: ByteBudget, depth: int) -> Field:
    expect(depth < MAX_DEPTH, "its columns are nested too deeply")
    budget.spend_on_parts(1)
    budget.spend(len(field.vector(0, 1)))
    children = [_field(child, budget, depth + 1) for child in field.tables(5)]
    name, kind, nested = field.text(0), field.number(2, "B"), bool(children)
    too_wide = kind == _DECIMAL and field.table(3).number(2, "i") == 256
    readable = not (too_wide or kind in _UNREADABLE) and all(each.readable for each in children)
    if field.place(4):  # A dictionary's values are in a batch of their own.
        encoding = field.table(4)
        signed = bool(encoding.place(1) and encoding.table(1).number(1, "B"))
        return Field(name, nested, readable, 1, 2, 0, encoding.number(0, "q"), signed)
    # A dense union has offsets beside its types.
    own = 1 + field.table(3).number(0, "h") if kind == _UNION else _BUFFERS.get(kind, 2)
    return Field(
        name,
        nested,
        readable,
        arrays=1 + sum(each.arrays for each in children),
        buffers=own + sum(each.buffers for each in children),
        views=(kind in _VIEWS) + sum(each.views for each in children),
        dictionary=None,
        signed_keys=False,
    )
