"""A tree as the source of a flow chart, for Mermaid or Graphviz."""

import re

from scorecards.contract.results.trees import GrownTree, Node, Tree
from scorecards.reports.text import amount, counted, label, number, one_line

_MOST_CLASSES_SHOWN = 4
_MERMAID_MARKUP = re.compile(
    r"[^\w .,=()/?…-]"  # Anything but words and plain punctuation.
    r"|(?<![^\W_])_|_(?![^\W_])"  # Markdown's emphasis,
    r"|^[.-]|(?<=\d)[.)](?= )"  # and its lists.
    r"|(?<=direction) "  # "direction LR" is a statement even within quotes.
)
_MERMAID_NAMES = {"<": "lt", ">": "gt", '"': "quot", "&": "amp"}


def _lines(tree: Tree, node: Node) -> list[str]:
    """What a node asks or answers, and of which rows."""
    if node.feature is not None:
        heading = f"{label(node.feature)}?"
    elif tree.task == "regression":
        heading = f"{label(tree.target)} = {number(float(node.prediction))}"
    else:
        heading = f"{label(tree.target)} = {label(node.prediction)}"
    lines = [heading, counted(node.rows, "row")]
    if counts := [each for each in (node.counts or {}).items() if each[1]]:
        commonest = sorted(counts, key=lambda each: -each[1])[:_MOST_CLASSES_SHOWN]
        shown = [f"{label(name)} ({amount(count)})" for name, count in commonest]
        lines.append(", ".join(shown + ["…"] * (len(counts) > len(shown))))
    return lines


def mermaid(grown: GrownTree) -> str:
    lines = ["flowchart TD"]
    for node in grown.tree.nodes:
        text = "<br/>".join(map(_for_mermaid, _lines(grown.tree, node)))
        lines.append(
            f'    n{node.id}["{text}"]' if node.children else f'    n{node.id}(["{text}"])'
        )
    lines += [f'    n{a} -->|"{_for_mermaid(text)}"| n{b}' for a, b, text in _edges(grown.tree)]
    return "\n".join([*lines, ""])


def dot(grown: GrownTree) -> str:
    lines = ["digraph tree {", '    node [shape=box, fontname="sans-serif"];']
    lines.append('    edge [fontname="sans-serif"];')
    for node in grown.tree.nodes:
        text = r"\n".join(map(_for_dot, _lines(grown.tree, node)))
        lines.append(
            f'    n{node.id} [label="{text}"{"" if node.children else ", style=rounded"}];'
        )
    lines += [f'    n{a} -> n{b} [label="{_for_dot(text)}"];' for a, b, text in _edges(grown.tree)]
    return "\n".join([*lines, "}", ""])


def _edges(tree: Tree) -> list[tuple[int, int, str]]:
    conditions = {node.id: one_line(node.condition or "?") for node in tree.nodes}
    return [(node.id, child, conditions[child]) for node in tree.nodes for child in node.children]


def _for_mermaid(text: str) -> str:
    return _MERMAID_MARKUP.sub(lambda mark: f"#{_MERMAID_NAMES.get(mark[0], ord(mark[0]))};", text)


def _for_dot(text: str) -> str:
    return text.replace("\\", r"\\").replace('"', r"\"").replace("&", "&amp;")
