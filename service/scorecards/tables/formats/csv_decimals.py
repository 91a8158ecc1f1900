"""Decimal commas, as spreadsheets write them in much of the world."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import polars as pl

from scorecards.tables.typed.column import Column, Origin
from scorecards.tables.typed.spellings import matches
from scorecards.tables.typed.text import TextColumn


def _decimal(mark: str) -> str:
    return rf"[-+]?[0-9]*[{mark}][0-9]+(?:[eE][-+]?[0-9]+)?"


def _grouped(mark: str) -> str:
    return rf"[-+]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}"


def _surely_decimal(mark: str) -> str:
    """A decimal in which the mark cannot be a thousands separator."""
    odd_fraction = rf"[0-9]*[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}}|[0-9]+[eE][-+]?[0-9]+)"
    return rf"[-+]?(?:{odd_fraction}|(?:0?|[0-9]{{4,}})[{mark}][0-9]+)"


def _cells(patterns: Iterable[str]) -> str:
    return rf"^\s*(?:{'|'.join(patterns)})\s*$"


class DecimalMarks:
    """Which mark a file uses. Any of its columns may tell, even one that is not loaded."""

    def __init__(self, data: bytes, separator: str) -> None:
        self._separator = separator
        self.commas = self._sure_of_commas = self._sure_of_points = False
        if separator != "," and b"," in data:
            text = pl.Series([data]).cast(pl.String)
            self.commas = self._holds(text, _decimal(","))
            self._sure_of_commas = self.commas and self._holds(text, _surely_decimal(","))
            self._sure_of_points = self.commas and self._holds(text, _surely_decimal("."))

    def _holds(self, text: pl.Series, pattern: str) -> bool:
        edge = rf"[\x{ord(self._separator):02x}\r\n]"
        return bool(text.str.contains(rf'{edge}[ "]*{pattern}[ "]*{edge}').item())

    @cached_property
    def _ambiguous(self) -> str:
        """The cells whose mark could as well be a thousands separator."""
        by_custom = self._separator == ";" and not self._sure_of_points
        trusted = self._sure_of_commas or by_custom
        return _cells(map(_grouped, "." if trusted else ".,"))

    def column(self, origin: Origin, text: pl.Series) -> Column:
        """The column, with decimal points for its decimal commas."""
        written = TextColumn(origin, text)
        if not self.commas:
            return written
        commas = matches(text, _cells([_decimal(",")]))
        ambiguous = matches(text, self._ambiguous)
        if not commas.any() and matches(text, _cells([_surely_decimal(".")])).any():
            return written
        written.refuse_any(
            ambiguous,
            "ambiguous_number",
            "is ambiguous, as its mark may be a decimal one or a thousands separator,",
            "The file has numbers with commas. Use one decimal mark, and no thousands separator.",
        )
        pointed = text.str.replace(",", ".", literal=True).zip_with(pl.Series(commas), text)
        missing = [spelling.replace(",", ".") for spelling in origin.missing_values]
        spellings = (*origin.missing_values, *missing)
        return TextColumn(replace(origin, missing_values=spellings), pointed)
