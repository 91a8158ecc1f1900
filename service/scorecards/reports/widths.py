"""How much room text takes, in ems. A report has no script to measure it with."""

import re
import unicodedata
from collections.abc import Iterator

from scorecards.reports.blocks import Cell, Table

PLAIN = 0.92
"""The width of plain text, as a share of bold."""

_CHARACTER_WIDTHS = {
    **dict.fromkeys(" .,:;'|!/Iijl", 0.37),
    **dict.fromkeys("()[]-_*frt", 0.49),
    **dict.fromkeys("cksxyvz", 0.63),
    **dict.fromkeys("<>=+−~^#&", 0.85),
    **dict.fromkeys("mwMW@%…", 1.1),
}
_PIECE = re.compile(r"[^ _-]{1,12}[ _-]*|[ _-]+")
_SMALL, _CODE_CHARACTER = 0.86, 0.57
_WIDEST_CODE, _WIDEST_NAME, _WIDEST_PHRASE, _SHORT_HEADING = 21, 14, 9, 7
_FIXED = {"p": 15.0, "g": 7.0}


def width(words: str) -> float:
    """In DejaVu Sans Bold, the widest font that a reader may get."""
    return sum(_CHARACTER_WIDTHS.get(each) or _character_width(each) for each in words)


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.12  # Never narrower when it is not bold.
    return 0.82 if character.isupper() else 0.7


def wrapped(words: str, room: float) -> list[str]:
    """In lines that end after a space, `_` or `-`, or else within a long word."""
    lines = [""]
    for piece in _PIECE.findall(words):
        if lines[-1] and width((lines[-1] + piece).rstrip()) > room:
            lines.append("")
        lines[-1] += piece
    return lines


def of_columns(table: Table) -> list[float]:
    """The least in which each column reads well: names may wrap, but figures do not."""
    return [
        round(_FIXED.get(align) or max(_demands(table, place)), 1)
        for place, align in enumerate(table.align)
    ]


def _demands(table: Table, place: int) -> Iterator[float]:
    heading = table.header[place]
    yield min(_SMALL * PLAIN * width(heading), _SHORT_HEADING)
    yield min(_SMALL * PLAIN * _longest_word(heading), _WIDEST_PHRASE)
    for row in table.rows:
        cell = Cell(each) if isinstance(each := row[place], str) else each
        scale = 1 if cell.tone else PLAIN
        whole = _CODE_CHARACTER * len(cell.text) if cell.code else scale * width(cell.text)
        note = _SMALL * PLAIN * width(cell.note)
        if table.align[place] == "r":
            yield max(whole, note)
        else:
            yield min(whole, _WIDEST_NAME if whole > 2 * _WIDEST_PHRASE else _WIDEST_PHRASE)
            yield min(scale * _longest_word(cell.text), _WIDEST_NAME)
            yield min(whole, _WIDEST_CODE) if cell.code else 0
            yield min(note, _WIDEST_PHRASE)


def _longest_word(words: str) -> float:
    return max(map(width, words.split()), default=0)
