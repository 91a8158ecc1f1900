"""A tree as one SQL expression that gives what `predict` gives.

The `CASE` is flat, with a `WHEN` for each leaf, since databases limit how deep one may nest.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from scorecards.contract.errors import LimitError, bad_option
from scorecards.contract.labels import Label, canonical, spelled
from scorecards.contract.results.trees import GrownTree, Node, Tree

_MAX_CHARACTERS = 2**26
_SHORT = 8
"""So many characters of a decimal fit even a 32-bit float."""
_BLANKS = ("", "NaN", "nan")
"""Text that is missing among words."""
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9:.]+Z)?")
_ABOUT_TIMES = " /* Each time must be a timestamp, or UTC text like 2026-03-04T15:30:00Z. */"

Tests = dict[tuple[str, str], str]
"""The way to a node, by feature and operator. A later test of the same kind is the narrower."""


def expression(grown: GrownTree) -> str:
    tree, size = grown.tree, 0
    lines = ["CASE" + _ABOUT_TIMES * bool(tree.times)]
    for node, tests in _cases(tree, _columns(grown)):
        lines.append(f"  WHEN {' AND '.join(tests.values()) or '1 = 1'} THEN {_answer(tree, node)}")
        if (size := size + len(lines[-1])) > _MAX_CHARACTERS:
            detail = f"The SQL would be over {_MAX_CHARACTERS:,} characters. Grow a smaller tree."
            raise LimitError("limit_exceeded", detail)
    written = "\n".join([*lines, f"  ELSE {_answer(tree, tree.nodes[0])}", "END", ""])
    if "\0" in written:
        detail = "SQL cannot hold the NUL character in a name or value of this tree. Remove it."
        raise bad_option("format", detail)
    return written


@dataclass(frozen=True)
class _Column:
    """A feature, as SQL reads it."""

    value: str
    is_missing: str
    spell: Callable[[Label], Sequence[Label]] = lambda label: [label]
    """The values that stand for a category."""

    def tests(self, node: Node) -> Iterator[tuple[str, str]]:
        """For each child, an operator and the whole test."""
        for child, (operator, test) in zip(node.children, self._unless_missing(node), strict=True):
            if child == node.missing:
                yield operator, f"({' OR '.join(filter(None, [test, self.is_missing]))})"
            else:
                yield operator, test

    def _unless_missing(self, node: Node) -> list[tuple[str, str]]:
        if node.categories is not None:
            groups = ([each for c in group for each in self.spell(c)] for group in node.categories)
            return [("IN", _one_of(self.value, group) if group else "") for group in groups]
        if node.threshold is None:
            return [("IS", f"{self.value} IS NOT NULL"), ("IS", "")]
        cut = _threshold(node.threshold)
        return [(operator, f"{self.value} {operator} {cut}") for operator in ("<=", ">")]


def _cases(tree: Tree, columns: dict[str, _Column]) -> Iterator[tuple[Node, Tests]]:
    """Each leaf; and after the leaves of a node, the node, for values that have no branch there."""
    nodes = {node.id: node for node in tree.nodes}
    waiting: list[tuple[Node, Tests, bool]] = [(tree.nodes[0], {}, False)]
    while waiting:
        node, tests, is_case = waiting.pop()
        if is_case or node.feature is None:
            yield node, tests
            continue
        branches = zip(node.children, columns[node.feature].tests(node), strict=True)
        for child_id, (operator, test) in reversed(list(branches)):
            child, way = nodes[child_id], tests | {(node.feature, operator): test}
            # Rows that stop at a child which agrees with this node can fall through to it.
            if child.children and child.prediction != node.prediction:
                waiting.append((child, way, True))
            waiting.append((child, way, False))


def _columns(grown: GrownTree) -> dict[str, _Column]:
    categories: dict[str, list[Label]] = {}
    for node in grown.tree.nodes:
        if node.feature is not None:
            known = categories.setdefault(node.feature, [])
            known += [label for group in node.categories or () for label in group]
    return {name: _column(name, labels, grown) for name, labels in categories.items()}


def _column(name: str, categories: list[Label], grown: GrownTree) -> _Column:
    quoted = '"' + name.replace('"', '""') + '"'
    missing = [canonical(spelling) for spelling in grown.tree.missing_values or ()]
    words = [label for label in categories if isinstance(label, str)]
    if name in (grown.mixed_features or ()) or not all(map(_DATE.fullmatch, words)):
        return _text(quoted, f"TRIM({quoted})", missing, _among_words)
    if categories and isinstance(categories[0], bool):
        return _text(quoted, f"LOWER(CAST({quoted} AS VARCHAR))", missing, _as_boolean)
    is_time = bool(words) or name in (grown.tree.times or ())
    for label in missing:
        if _DATE.fullmatch(str(label)) if is_time else _is_number(label):
            quoted = f"NULLIF({quoted}, {_literal(label if is_time else canonical(float(label)))})"
    return _Column(quoted, f"{quoted} IS NULL")


def _text(
    column: str, value: str, missing: list[Label], spell: Callable[[Label], Sequence[Label]]
) -> _Column:
    blanks = [*_BLANKS, *(word for label in missing for word in _among_words(label))]
    return _Column(value, f"{column} IS NULL OR {_one_of(value, blanks)}", spell)


def _among_words(label: Label) -> list[str]:
    word = spelled(label)
    return [word, word.title(), word.upper()] if isinstance(label, bool) else [word]


def _as_boolean(label: Label) -> list[str]:
    """A database may hold it as a boolean, as 0 or 1, or as text."""
    return ["true", "1"] if label else ["false", "0"]


def _is_number(label: Label) -> bool:
    try:
        return not isinstance(label, bool) and math.isfinite(float(label))
    except (ValueError, OverflowError):
        return False


def _one_of(value: str, labels: Sequence[Label]) -> str:
    listed = ", ".join(map(_literal, labels))
    return f"{value} = {listed}" if len(labels) == 1 else f"{value} IN ({listed})"


def _answer(tree: Tree, node: Node) -> str:
    """All of one type, as a `CASE` needs."""
    if tree.classes is None:
        return _float(float(node.prediction))
    # Classes list their text last.
    is_text = isinstance(tree.classes[-1], str)
    label = spelled(node.prediction) if is_text else node.prediction
    return _float(label) if isinstance(label, float) else _literal(label)


def _literal(label: Label) -> str:
    if isinstance(label, str):
        return "'" + label.replace("'", "''") + "'"
    is_long = isinstance(label, float) and len(repr(label)) > _SHORT
    return _float(float(label)) if is_long else spelled(label).upper()


def _threshold(value: float | str) -> str:
    """A database may round a decimal to its column's type, so only an exact one stays plain."""
    if isinstance(value, str) or Decimal(repr(value)) == Decimal(value):
        return _literal(value)
    return _float(value)


def _float(value: float) -> str:
    """The exponent makes it a float. Spare digits keep an inexact parser from its neighbour."""
    brief = f"{value:.15G}"
    digits = brief if float(brief) == value and "E" not in brief else f"{value:.18G}"
    return digits if "E" in digits else f"{digits}E0"
