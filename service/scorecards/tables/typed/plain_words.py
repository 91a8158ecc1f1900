"""A shortcut for short columns of ordinary words, of which a wide table may have thousands.

Each call of polars takes a fifth of a millisecond however few the rows, and `Spellings` makes
twenty. Words that can be neither numbers nor booleans need none of them.
"""

import re

import numpy as np
import polars as pl

from scorecards.contract.columns import MISSING, Labels
from scorecards.tables.typed.codes import code_type
from scorecards.tables.typed.spellings import MISSING_AMONG_NUMBERS

_MOST_ROWS = 8192
_PLAIN_WORD = re.compile(r"(?!(?i:true|false|nan|inf|infinity)$)[A-Za-z][ -~]*(?<! )")


def plain_words(text: pl.Series, missing_values: tuple[str, ...]) -> Labels | None:
    """The labels of `text`, if it is short and each cell is empty or starts with a letter."""
    if not 0 < len(text) <= _MOST_ROWS or not _PLAIN_WORD.fullmatch(text[0] or "empty"):
        return None
    cells = text.to_list()
    words = sorted(set(cells) - {None, ""})
    if (
        not all(map(_PLAIN_WORD.fullmatch, words))
        or all(word.lower() in MISSING_AMONG_NUMBERS for word in words)
        or not {spelling.strip() for spelling in missing_values}.isdisjoint(words)
    ):
        return None
    code_of = {None: MISSING, "": MISSING} | {word: code for code, word in enumerate(words)}
    codes = np.fromiter(map(code_of.get, cells), code_type(len(words)), len(cells))
    return Labels(codes, tuple(words))
