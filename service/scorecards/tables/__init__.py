"""From bytes or Python objects to a table, and from a table to typed columns."""

from scorecards.tables.arrays import as_column, as_matrix, is_matrix
from scorecards.tables.documents import Document, read_body
from scorecards.tables.formats.compression import decompress
from scorecards.tables.formats.json_text import parse_json
from scorecards.tables.loading import is_split, load_table
from scorecards.tables.table import Table
from scorecards.tables.typed.column import Column
from scorecards.tables.typed.spellings import MISSING_AMONG_NUMBERS
from scorecards.tables.vectors import holds_vectors, read_vectors

__all__ = [
    "MISSING_AMONG_NUMBERS",
    "Column",
    "Document",
    "Table",
    "as_column",
    "as_matrix",
    "decompress",
    "holds_vectors",
    "is_matrix",
    "is_split",
    "load_table",
    "parse_json",
    "read_body",
    "read_vectors",
]
