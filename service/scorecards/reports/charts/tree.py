"""A tree as a flow chart that grows to the right, so that it reads down a page."""

import heapq
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count

from scorecards.contract.labels import spelled
from scorecards.contract.results.trees import GrownTree, Node, Tree
from scorecards.reports import text
from scorecards.reports.charts import palette
from scorecards.reports.templating import TEMPLATES

_BOLD_ROOM, _PLAIN_ROOM = 14.4, 16.0
"""The room on a line of a box, as `_width` measures it."""
_CHARACTER_WIDTHS = {
    **dict.fromkeys(" .,:;'|!/Iijl", 0.37),
    **dict.fromkeys("()[]-_*frt", 0.49),
    **dict.fromkeys("cksxyvz", 0.63),
    **dict.fromkeys("<>=+~^#&", 0.85),
    **dict.fromkeys("mwMW@%…", 1.1),
}
_MOST_BRANCHES = 12
_FILE_NODES, _FILE_DEPTH = 250, 30


@dataclass
class _Box:
    heading: list[str]
    answer: str
    detail: str
    tooltip: str
    column: int
    row: float = 0
    asks: str = ""
    """The feature that its children test."""
    leaf: bool = False
    cut: bool = False
    """Whether it has children that are not drawn."""
    shares: tuple[tuple[float, float, str], ...] = ()
    """The start, length and colour of each class's part of the bar."""
    parent: "_Box | None" = None


class FlowChart:
    """The top of a tree: its largest nodes are opened first, until the room is used."""

    def __init__(self, tree: Tree, most_nodes: int, most_depth: int) -> None:
        self._tree = tree
        self._nodes = {node.id: node for node in tree.nodes}
        self._opened = self._open(most_nodes, most_depth)
        self._shown = 1 + sum(map(len, self._opened.values()))
        self.is_cut = self._shown < len(tree.nodes)
        counts = tree.nodes[0].counts or {}
        commonest = heapq.nlargest(len(palette.SERIES), counts, key=counts.__getitem__)
        self._colours = dict(
            zip(filter(commonest.__contains__, counts), palette.SERIES, strict=False)
        )

    def svg(self) -> str:
        boxes: list[_Box] = []
        self._place(self._tree.nodes[0], None, boxes, count())
        total, target = len(self._nodes), text.label(self._tree.target)
        return TEMPLATES.get_template("tree.svg").render(
            title=f"Decision tree for {target}",
            boxes=boxes,
            legend=[
                (_fitted(name if len(target + name) > 20 else f"{target} = {name}"), colour)
                for name, colour in self._colours.items()
            ],
            note=f"The top {self._shown} of {total:,} nodes. Dots lead on to the rest."
            if self.is_cut
            else "",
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
        self, node: Node, parent: _Box | None, boxes: list[_Box], rows: Iterator[int]
    ) -> _Box:
        """Give each end of the chart the next row down, and centre a parent on its children."""
        box = self._box(node, parent)
        boxes.append(box)
        opened = self._opened.get(node.id, [])
        children = [self._place(child, box, boxes, rows) for child in opened]
        if opened and (hidden := len(node.children) - len(opened)):
            more = text.counted(hidden, "smaller branch", "smaller branches")
            rest = _Box([more], "not shown", "", more, box.column + 1, next(rows), parent=box)
            children.append(rest)
            boxes.append(rest)
        box.row = (children[0].row + children[-1].row) / 2 if children else next(rows)
        return box

    def _box(self, node: Node, parent: _Box | None) -> _Box:
        condition = text.rule(node.condition or "All rows")
        answer = _prediction(self._tree, node)
        detail = text.counted(node.rows, "row")
        counts = node.counts or {}
        total = sum(counts.values()) or 1
        shares = [counts.get(name, 0) / total for name in self._colours]
        parts = zip(accumulate(shares, initial=0.0), shares, self._colours.values(), strict=False)
        if counts:
            detail += f", {text.percent(counts[spelled(node.prediction)] / total)} right"
        return _Box(
            heading=_heading(condition, parent.asks if parent else ""),
            answer=f"predicts {_fitted(answer, _PLAIN_ROOM - _width('predicts '))}",
            detail=detail,
            tooltip=f"{text.one_line(condition, 120)}: {answer}",
            column=parent.column + 1 if parent else 0,
            asks=text.one_line(node.feature or ""),
            leaf=not node.children,
            cut=bool(node.children) and node.id not in self._opened,
            shares=tuple(part for part in parts if part[1]),
            parent=parent,
        )


def document(result: GrownTree) -> str:
    """The flow chart as a file of its own."""
    return FlowChart(result.tree, _FILE_NODES, _FILE_DEPTH).svg() + "\n"


def _prediction(tree: Tree, node: Node) -> str:
    if tree.task == "regression":
        return text.number(float(node.prediction))
    return text.label(node.prediction)


def _heading(condition: str, feature: str) -> list[str]:
    """A long condition takes two lines: the feature, then its test."""
    if _width(condition) <= _BOLD_ROOM or not condition.startswith(feature):
        return [_fitted(condition)]
    return [_fitted(feature), _fitted(condition.removeprefix(feature).strip())]


def _fitted(words: str, room: float = _BOLD_ROOM) -> str:
    """Cut in the middle to fit a box, as a condition's end matters as much as its start."""
    words = text.one_line(words)
    if _width(words) <= room:
        return words
    cuts = (f"{words[:kept]}…{words[-kept:]}" for kept in range(20, 0, -1))
    return next(cut for cut in cuts if _width(cut) <= room)


def _width(words: str) -> float:
    """About how many ems the words take in DejaVu Sans Bold, the widest font a reader may get."""
    return sum(_CHARACTER_WIDTHS.get(each) or _character_width(each) for each in words)


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.12  # Never narrower when it is not bold.
    return 0.82 if character.isupper() else 0.7
