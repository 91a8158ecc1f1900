"""Where the tables of `examples/` are found."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_IN_WHEEL = _PACKAGE / "examples"

EXAMPLE_TABLES = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1] / "examples"
"""A wheel carries a copy of the folder; an editable install reads the checkout's."""
