"""Reading a stored tree, which has been in the caller's hands and may hold anything."""

import math
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from scorecards.contract.errors import shorten
from scorecards.contract.labels import canonical, spelled
from scorecards.contract.results.trees import Node, Tree
from scorecards.contract.stored.record import StoredFormat

_FORMAT = StoredFormat(Tree, version=2, name="tree", option="tree")
_LARGEST = 1e300
_ROUNDING = 1e-6
"""The share by which sums of the same weights may differ."""
_TIME = re.compile(r"[-0-9]{10}T[:0-9]{8}(\.[0-9]{1,6})?Z")


def read_tree(stored: Mapping[str, Any]) -> Tree:
    """A tree that is safe to apply, or an error that says what is wrong with it."""
    tree = _FORMAT.read(stored)
    by_id = {node.id: node for node in tree.nodes}
    _check_links(tree.nodes, by_id)
    classes = _class_names(tree)
    for node in tree.nodes:
        if problem := _question_problem(node) or _answer_problem(node, classes):
            raise _FORMAT.invalid(f"node {shorten(node.id)} {problem}")
    for node in tree.nodes:
        if node.children and not _adds_up(node, [by_id[child] for child in node.children]):
            problem = "has rows or counts that are not the sum of its children's"
            raise _FORMAT.invalid(f"node {shorten(node.id)} {problem}")
    _check_kinds(tree.nodes)
    _check_times(tree)
    return tree


def _check_links(nodes: list[Node], by_id: Mapping[int, Node]) -> None:
    if not nodes or len(by_id) < len(nodes):
        raise _FORMAT.invalid("two nodes have the same id" if nodes else "it has no nodes")
    reached, waiting = {nodes[0].id}, [nodes[0]]
    while waiting:
        node = waiting.pop()
        for child in node.children:
            if child not in by_id or child in reached:
                fault = "makes a cycle or has two parents" if child in by_id else "does not exist"
                raise _FORMAT.invalid(
                    f"node {shorten(node.id)} has child {shorten(child)}, which {fault}"
                )
            reached.add(child)
            waiting.append(by_id[child])
    if strays := by_id.keys() - reached:
        raise _FORMAT.invalid(f"node {shorten(min(strays))} cannot be reached from the root")


def _class_names(tree: Tree) -> set[str] | None:
    if tree.task == "regression":
        return None
    classes = tree.classes or []
    if not classes or len({canonical(label) for label in classes}) < len(classes):
        raise _FORMAT.invalid("classes must list each class once")
    if not all(isinstance(label, int | str) or math.isfinite(label) for label in classes):
        raise _FORMAT.invalid("a class is not a finite number")
    return {spelled(label) for label in classes}


def _question_problem(node: Node) -> str | None:
    if node.feature is None:
        asks = node.children or (node.threshold, node.categories, node.missing) != (None,) * 3
        return "has branches but no feature" if asks else None
    if node.missing is not None and node.missing not in node.children:
        return "sends missing values to a node that is not its child"
    if node.categories is not None:
        values = [canonical(value) for group in node.categories for value in group]
        if not 2 <= len(node.children) == len(node.categories) or node.threshold is not None:
            return "needs two or more children, a list of categories for each, and no threshold"
        branches = zip(node.categories, node.children, strict=True)
        if not all(group or child == node.missing for group, child in branches):
            return "has a child that no value leads to"
        return "sends a category to two children" if len(set(values)) < len(values) else None
    if len(node.children) != 2:
        return "splits numbers, so it needs two children"
    if node.threshold is None:
        return None if node.missing == node.children[1] else "has no threshold and no categories"
    is_finite = isinstance(node.threshold, str) or math.isfinite(node.threshold)
    return None if is_finite else "has a threshold that is not finite"


def _answer_problem(node: Node, classes: set[str] | None) -> str | None:
    if node.rows < 1 or not 0 <= node.impurity < math.inf:
        return "needs rows of 1 or more, and a finite impurity of 0 or more"
    if classes is None:
        if node.counts is not None:
            return "has counts of classes, though a regression predicts a finite number"
        is_number = not isinstance(node.prediction, str | bool) and abs(node.prediction) < _LARGEST
        return None if is_number else "predicts something other than a finite number"
    counts = node.counts or {}
    if not classes >= {spelled(node.prediction), *counts}:
        return "names a class that the tree does not list"
    if not all(0 <= count < _LARGEST for count in counts.values()) or not any(counts.values()):
        return "needs counts of 0 or more, not all 0"
    if counts.get(spelled(node.prediction), 0) < max(counts.values()) * (1 - _ROUNDING):
        return "predicts a class that is not the commonest in its counts"
    return None


def _adds_up(node: Node, children: list[Node]) -> bool:
    own = node.counts or {}
    totals = dict.fromkeys(own, 0.0)
    for child in children:
        for name, count in (child.counts or {}).items():
            totals[name] = totals.get(name, 0) + count
    return node.rows == sum(child.rows for child in children) and all(
        math.isclose(own.get(name, 0), total, rel_tol=_ROUNDING) for name, total in totals.items()
    )


def _check_kinds(nodes: list[Node]) -> None:
    numeric = {node.feature for node in nodes if node.children and node.categories is None}
    for node in nodes:
        if node.categories is not None and node.feature in numeric:
            raise _FORMAT.invalid(f"{shorten(node.feature)!r} is used as numbers and as categories")


def _check_times(tree: Tree) -> None:
    times = set(tree.times or ())
    if bool(times) != (tree.format == 2):
        raise _FORMAT.invalid("a tree has format 2 if it lists times, and format 1 if not")
    for place, node in enumerate(tree.nodes):
        if node.feature not in times:
            if isinstance(node.threshold, str):
                raise _FORMAT.invalid(f"nodes.{place}.threshold must be a number")
        elif node.categories is not None:
            raise _FORMAT.invalid(f"{shorten(node.feature)!r} is used as times and as categories")
        elif node.threshold is not None and not _is_time(node.threshold):
            problem = "must be a time in UTC, such as 2026-03-04T15:30:00Z"
            raise _FORMAT.invalid(f"nodes.{place}.threshold {problem}")


def _is_time(threshold: float | str) -> bool:
    if not isinstance(threshold, str) or not _TIME.fullmatch(threshold):
        return False
    try:
        return datetime.fromisoformat(threshold).isoformat()[:19] == threshold[:19]
    except ValueError:
        return False
