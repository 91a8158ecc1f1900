"""Reading a stored tree, which has been in the caller's hands and may hold anything."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from scorecards.errors import InputError, bad_option, shorten
from scorecards.labels import canonical, spelled
from scorecards.results.trees import Node, Tree

FORMAT = 1
_LARGEST = 1e300


def read_tree(stored: Mapping[str, Any]) -> Tree:
    """A tree that is safe to apply, or an error that says what is wrong with it."""
    if stored.get("format") != FORMAT:
        found = f"format {shorten(stored['format'])}" if "format" in stored else "no format"
        detail = (
            f"The tree has {found}, and this release reads format version {FORMAT}. "
            "Send the `tree` of an earlier answer, or grow it again."
        )
        raise bad_option("tree", detail, "unknown_format")
    tree = _typed(stored)
    _check_links(tree.nodes)
    classes = _class_names(tree)
    for node in tree.nodes:
        if problem := _question_problem(node) or _answer_problem(node, classes):
            raise _invalid(f"node {shorten(node.id)} {problem}")
    _check_kinds(tree.nodes)
    return tree


def _invalid(problem: str) -> InputError:
    detail = f"The tree is not valid: {problem}. Send it as it was returned."
    return bad_option("tree", detail, "invalid_tree")


@cache
def _adapter() -> TypeAdapter[Tree]:
    return TypeAdapter(Tree)


def _typed(stored: Mapping[str, Any]) -> Tree:
    try:
        return _adapter().validate_python(stored)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
    raise _invalid(f"{shorten('.'.join(map(str, first['loc'])))}: {first['msg']}")


def _check_links(nodes: list[Node]) -> None:
    by_id = {node.id: node for node in nodes}
    if not nodes or len(by_id) < len(nodes):
        raise _invalid("two nodes have the same id" if nodes else "it has no nodes")
    reached, waiting = {nodes[0].id}, [nodes[0]]
    while waiting:
        node = waiting.pop()
        for child in node.children:
            if child not in by_id or child in reached:
                fault = "makes a cycle or has two parents" if child in by_id else "does not exist"
                raise _invalid(f"node {shorten(node.id)} has child {shorten(child)}, which {fault}")
            reached.add(child)
            waiting.append(by_id[child])
    if strays := by_id.keys() - reached:
        raise _invalid(f"node {shorten(min(strays))} cannot be reached from the root")


def _class_names(tree: Tree) -> set[str] | None:
    if tree.task == "regression":
        return None
    classes = tree.classes or []
    if not classes or len({canonical(label) for label in classes}) < len(classes):
        raise _invalid("classes must list each class once")
    if not all(isinstance(label, int | str) or math.isfinite(label) for label in classes):
        raise _invalid("a class is not a finite number")
    return {spelled(label) for label in classes}


def _question_problem(node: Node) -> str | None:
    if node.feature is None:
        return "has children but no feature" if node.children else None
    if node.missing is not None and node.missing not in node.children:
        return "sends missing values to a node that is not its child"
    if node.categories is not None:
        values = [canonical(value) for group in node.categories for value in group]
        if not 2 <= len(node.children) == len(node.categories) or node.threshold is not None:
            return "needs two or more children, a list of categories for each, and no threshold"
        return "sends a category to two children" if len(set(values)) < len(values) else None
    if len(node.children) != 2:
        return "splits numbers, so it needs two children"
    if node.threshold is None:
        return None if node.missing == node.children[1] else "has no threshold and no categories"
    return None if math.isfinite(node.threshold) else "has a threshold that is not finite"


def _answer_problem(node: Node, classes: set[str] | None) -> str | None:
    if classes is None:
        is_number = not isinstance(node.prediction, str | bool) and abs(node.prediction) < _LARGEST
        return None if is_number else "predicts something other than a finite number"
    counts = node.counts or {}
    if not classes >= {spelled(node.prediction), *counts}:
        return "names a class that the tree does not list"
    if not all(0 <= count < _LARGEST for count in counts.values()) or not any(counts.values()):
        return "needs counts of 0 or more, not all 0"
    return None


def _check_kinds(nodes: list[Node]) -> None:
    numeric = {node.feature for node in nodes if node.children and node.categories is None}
    for node in nodes:
        if node.categories is not None and node.feature in numeric:
            raise _invalid(f"{shorten(node.feature)!r} is used as numbers and as categories")
