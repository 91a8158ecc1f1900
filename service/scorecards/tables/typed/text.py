"""A column that arrived as text: any column of a CSV file, strings, or values of mixed types."""

from functools import cached_property

import numpy as np
import polars as pl

from scorecards.columns import MISSING, Bools, Floats, Ints, Labels, Times
from scorecards.tables.typed.codes import code_type, encode_text, repeats
from scorecards.tables.typed.column import Column, Enforce, Origin
from scorecards.tables.typed.numeric import EXACT_INTEGERS
from scorecards.tables.typed.spellings import Spellings, matches
from scorecards.tables.typed.timestamps import DAY_OR_MONTH_FIRST, from_epoch, from_iso

_ZERO_PADDED = r"^0[0-9]+$"
_WHOLE = r"^-?[0-9]+$"
_WITH_UNIT = r"^[$€£]? ?[-+]?[0-9][0-9.,' ]*(%|[$€£]| \pL+)?$"
_WITH_COMMAS = r"^[-+]?[0-9][0-9.]*,[0-9,.]*[0-9]$"
_FEW_WORDS = 3
_RARE_WORDS = 0.1
_AS_CATEGORIES = {
    "target": " If these are classes, set task=classification.",
    "features": " Or leave it out of features; splits, trees and drift can name it in categorical.",
}


class TextColumn(Column):
    def __init__(self, origin: Origin, text: pl.Series, codes: Ints | None = None) -> None:
        """`text` has a string for each row, unless `codes` give each row's place in it."""
        super().__init__(origin)
        self.text = text
        self.codes = codes

    def __len__(self) -> int:
        return len(self.text if self.codes is None else self.codes)

    def cell(self, row: int) -> object:
        place = row if self.codes is None else int(self.codes[row])
        return None if place == MISSING else self.text[place]

    def numbers(self) -> Floats:
        cells = self._spellings
        if cells.words.any():
            remedy = "Correct it, or if it stands for no value, list it in missing_values."
            self._refuse_words(remedy)
        self.refuse_infinite(self._marked(np.isinf(cells.numbers)))
        return self._in_rows(cells.numbers)

    def categories(self, enforce: Enforce) -> Labels:
        if self.codes is None:
            return self._encoded.categories(enforce)
        cells = self._spellings
        if not cells.words.any():
            self.refuse_infinite(self._marked(np.isinf(cells.numbers)))
        values, places = cells.labels(enforce)
        lookup = np.append(places, MISSING).astype(code_type(len(values)))
        return Labels(lookup.take(self.codes), values)

    def holds_categories(self, few: int = 0) -> bool:
        if self.codes is None and repeats(self.text):
            return self._encoded.holds_categories(few)
        cells = self._spellings
        if not cells.words.any():
            return bool(cells.booleans.any()) or self._holds_identifiers()
        if self._words_are_stray() and cells.more_than(few):
            self._refuse_words(
                "The rest of the column is numbers. Correct it, or list it in missing_values."
                + _AS_CATEGORIES.get(self.field, "")
            )
        return True

    def times(self) -> Times:
        cells = self._spellings
        if not (cells.words | cells.booleans).any():
            return from_epoch(self.numbers(), self)
        times = from_iso(
            cells.trimmed.zip_with(pl.Series(cells.words), pl.Series([None], dtype=pl.String))
        )
        given = cells.words | cells.booleans | ~np.isnan(cells.numbers)
        if (unread := given & np.isnat(times)).any():
            remedy = "Write it as in 2026-03-04 or 2026-03-04T15:30:00+01:00."
            ambiguous = self._marked(unread & matches(cells.trimmed, DAY_OR_MONTH_FIRST))
            problem = "is ambiguous, as either the day or the month may come first,"
            self.refuse_any(ambiguous, "ambiguous_time", problem, remedy)
            raise self.refusal(self._marked(unread), "invalid_time", "is not a time", remedy)
        return times if self.codes is None else np.append(times, np.datetime64("NaT"))[self.codes]

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.text, self.origin)

    @cached_property
    def _encoded(self) -> "TextColumn":
        return TextColumn(self.origin, *encode_text(self.text))

    def _marked(self, spellings: Bools) -> Bools:
        """The rows that hold one of the marked spellings."""
        return spellings if self.codes is None else np.append(spellings, False)[self.codes]

    def _in_rows(self, numbers: Floats) -> Floats:
        return numbers if self.codes is None else np.append(numbers, np.nan)[self.codes]

    def _refuse_words(self, remedy: str) -> None:
        cells = self._spellings
        if self._words_have_commas():
            remedy = "Write numbers with a decimal point, and with no thousands separator."
        raise self.refusal(self._marked(cells.words), "not_a_number", "is not a number", remedy)

    def _words_have_commas(self) -> bool:
        cells = self._spellings
        return bool(matches(cells.trimmed.filter(cells.words), _WITH_COMMAS).all())

    def _words_are_stray(self) -> bool:
        """Whether this is a column of numbers with faults, and not one of categories."""
        cells = self._spellings
        numeric = ~np.isnan(cells.numbers) & ~cells.booleans
        if self._words_have_commas():
            return True
        if not numeric.any():
            return False
        if matches(cells.trimmed.filter(cells.words), _WITH_UNIT).all():
            return True
        number_rows, word_rows = (self._marked(kind).sum() for kind in (numeric, cells.words))
        if word_rows <= _RARE_WORDS * (number_rows + word_rows):
            return True
        words = cells.trimmed.filter(cells.words).n_unique()
        numbers = cells.trimmed.filter(numeric).n_unique()
        return words <= _FEW_WORDS and (numbers > words or bool(number_rows > word_rows))

    def _holds_identifiers(self) -> bool:
        """Whether reading it as numbers would lose something: the zeros of 007, or last digits."""
        cells = self._spellings
        numeric = ~np.isnan(cells.numbers)
        if (cells.numbers > np.floor(cells.numbers)).any() or np.isinf(cells.numbers).any():
            return False
        long = cells.trimmed.filter(np.abs(cells.numbers) >= EXACT_INTEGERS)
        return bool(
            matches(long, _WHOLE).any() or (matches(cells.trimmed, _ZERO_PADDED) & numeric).any()
        )
