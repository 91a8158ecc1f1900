"""A tree as a flow chart that grows to the right, so that it reads down a page."""

import heapq
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from scorecards.labels import spelled
from scorecards.reports import text
from scorecards.reports.charts import palette
from scorecards.reports.templating import TEMPLATES
from scorecards.results.trees import GrownTree, Node, Tree

WIDTH, HEIGHT = 184, 66
_GAP_ACROSS, _GAP_DOWN, _MARGIN = 32, 10, 4
_LINE_ROOM = 24
"""The narrow characters that fit on a line of a box."""
_MOST_BRANCHES = 12
_FILE_NODES, _FILE_DEPTH = 250, 30


@dataclass
class _Box:
    heading: str
    answer: str
    detail: str
    tooltip: str
    x: float
    y: float = 0
    leaf: bool = False
    shares: tuple[tuple[float, float, str], ...] = ()
    """The start, length and colour of each class's part of the bar."""
    parent: "_Box | None" = None


class FlowChart:
    """The top of a tree: its largest nodes are opened first, until the room is used."""

    def __init__(self, tree: Tree, most_nodes: int, most_depth: int) -> None:
        self._tree = tree
        self._nodes = {node.id: node for node in tree.nodes}
        self._opened = self._open(most_nodes, most_depth)
        self.shown = 1 + sum(map(len, self._opened.values()))
        counts = tree.nodes[0].counts or {}
        commonest = heapq.nlargest(len(palette.SERIES), counts, key=counts.__getitem__)
        self._colours = dict(
            zip(filter(commonest.__contains__, counts), palette.SERIES, strict=False)
        )

    def svg(self) -> str:
        boxes: list[_Box] = []
        slots = (_MARGIN + row * (HEIGHT + _GAP_DOWN) for row in range(2 * self.shown))
        self._place(self._tree.nodes[0], None, boxes, slots)
        return TEMPLATES.get_template("tree.svg").render(
            title=f"Decision tree for {text.label(self._tree.target)}",
            boxes=boxes,
            box_width=WIDTH,
            box_height=HEIGHT,
            gap=_GAP_ACROSS,
            width=max(box.x for box in boxes) + WIDTH + _MARGIN,
            bottom=max(box.y for box in boxes) + HEIGHT + _MARGIN,
            legend=[(_fitted(name), colour) for name, colour in self._colours.items()],
            palette=palette,
        )

    def _open(self, most_nodes: int, most_depth: int) -> dict[int, list[Node]]:
        opened: dict[int, list[Node]] = {}
        waiting, room = [(0, self._tree.nodes[0].id, 0)], most_nodes - 1
        while waiting:
            _, node_id, depth = heapq.heappop(waiting)
            children = [self._nodes[child] for child in self._nodes[node_id].children]
            if len(children) > _MOST_BRANCHES:
                children = heapq.nlargest(_MOST_BRANCHES, children, key=lambda child: child.rows)
            if children and depth < most_depth and len(children) <= room:
                opened[node_id] = children
                room -= len(children)
                for child in children:
                    heapq.heappush(waiting, (-child.rows, child.id, depth + 1))
        return opened

    def _place(
        self, node: Node, parent: _Box | None, boxes: list[_Box], slots: Iterator[int]
    ) -> _Box:
        """Give each end of the chart the next slot down, and centre a parent on its children."""
        box = self._box(node, parent)
        boxes.append(box)
        opened = self._opened.get(node.id, [])
        children = [self._place(child, box, boxes, slots) for child in opened]
        if opened and (hidden := len(node.children) - len(opened)):
            more = f"{text.counted(hidden, 'smaller branch', 'smaller branches')}"
            children.append(
                _Box(more, "", "not shown", more, children[0].x, next(slots), parent=box)
            )
            boxes.append(children[-1])
        box.y = (children[0].y + children[-1].y) / 2 if children else next(slots)
        return box

    def _box(self, node: Node, parent: _Box | None) -> _Box:
        condition = node.condition or "All rows"
        answer = prediction(self._tree, node)
        cut_short = node.children and node.id not in self._opened
        detail = text.counted(node.rows, "row") + (" · splits further" if cut_short else "")
        counts = node.counts or {}
        total = sum(counts.values()) or 1
        shares = [counts.get(name, 0) / total for name in self._colours]
        parts = zip(accumulate(shares, initial=0.0), shares, self._colours.values(), strict=False)
        purity = f" ({text.percent(counts[spelled(node.prediction)] / total)})" if counts else ""
        return _Box(
            heading=_fitted(condition),
            answer=_fitted(answer, _LINE_ROOM - len(purity)) + purity,
            detail=detail,
            tooltip=f"{text.one_line(condition, 120)}: {answer}",
            x=parent.x + WIDTH + _GAP_ACROSS if parent else _MARGIN,
            leaf=not node.children,
            shares=tuple(part for part in parts if part[1]),
            parent=parent,
        )


def document(result: GrownTree) -> str:
    """The flow chart as a file of its own."""
    return FlowChart(result.tree, _FILE_NODES, _FILE_DEPTH).svg() + "\n"


def prediction(tree: Tree, node: Node) -> str:
    if tree.task == "regression":
        return f"mean {text.number(float(node.prediction))}"
    return text.label(node.prediction)


def _fitted(words: str, room: int = _LINE_ROOM) -> str:
    """Cut in the middle to fit a box, as a condition's end matters as much as its start."""
    words = text.one_line(words, 200)
    if _width(words) <= room:
        return words
    keep = next(n for n in range(room // 2, 0, -1) if _width(words[:n] + words[-n:]) < room)
    return f"{words[:keep]}…{words[-keep:]}"


def _width(words: str) -> float:
    """About how many lower-case letters' room the words take."""
    return sum(
        1.9 if unicodedata.east_asian_width(each) in "WF" else 1.35 if each.isupper() else 1
        for each in words
    )
