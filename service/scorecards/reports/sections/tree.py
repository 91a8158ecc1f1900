"""The report of a decision tree."""

from decimal import ROUND_CEILING

from scorecards.contract.results.trees import GrownTree
from scorecards.reports import text
from scorecards.reports.blocks import (
    Block,
    Cell,
    Chart,
    Figure,
    Folded,
    Items,
    Report,
    Section,
    Table,
)
from scorecards.reports.charts.tree import FlowChart
from scorecards.reports.sections import common, metrics

_TOP_NODES, _TOP_DEPTH = 25, 3
_MOST_RULES = 50
_MOST_UNFOLDED_RULES = 10


def report(result: GrownTree) -> Report:
    training, validation = result.training, result.validation
    facts = common.row_facts(training.rows, training.dropped)
    facts.append(f"criterion: {result.tree.criterion}")
    facts += common.positive_label_facts(training.positive_label)
    if result.ccp_alpha:
        facts.append(f"pruned at ccp_alpha {text.setting(result.ccp_alpha, ROUND_CEILING)}")
    figures = [Figure("Leaves", text.amount(result.leaves), f"depth {result.depth}")]
    headline = "rmse" if result.tree.task == "regression" else "accuracy"
    for card, rows in ((validation, "on unseen rows"), (training, "on training rows")):
        if card:
            figures.append(Figure(headline, text.number(card.metrics.get(headline)), rows))
    return Report(
        title=f"Decision tree for {text.label(result.tree.target)}",
        facts=facts,
        warnings=common.warnings(result.warnings),
        figures=figures,
        sections=common.sections_of(result, (flow_chart, quality, importances, rules, pruning)),
    )


def flow_chart(result: GrownTree) -> Section:
    chart = FlowChart(result.tree, _TOP_NODES, _TOP_DEPTH)
    note = "Follow the conditions from left to right. A shaded box is a leaf."
    if chart.is_cut:
        note += " The SVG format has room for more of the tree."
    return Section("The tree", [Chart("", note, chart.svg, wide=True)])


def quality(result: GrownTree) -> Section:
    training, validation = result.training, result.validation
    if validation is None:
        lead = (
            "Measured on the rows that the tree was grown on, which flatter it. "
            "Set folds to measure it on unseen rows."
        )
        table = metrics.metric_table(training, metrics.leading(training, 5))
        return Section("How well it does", [table], lead)
    rows = [
        [
            Cell(name, code=True),
            metrics.measured(validation, name),
            Cell(metrics.measured(training, name).text),
            Cell(metrics.meaning(validation, name)),
        ]
        for name in metrics.leading(validation, 5)
    ]
    lead = (
        "Unseen rows were each predicted by a tree grown without them. "
        "Doing much better on training rows means that the tree has learnt noise."
    )
    table = Table(["Metric", "Unseen rows", "Training rows", "Meaning"], rows, "lrrp")
    return Section("How well it does", [table], lead)


def importances(result: GrownTree) -> Section | None:
    used = [(name, share) for name, share in result.importances.items() if share > 0]
    if not used:
        return None
    rows = [
        [Cell(text.label(name)), Cell(text.percent(share)), common.bar(share, used[0][1])]
        for name, share in used[: common.MOST_ROWS]
    ]
    note = text.left_out(len(rows), len(used), "features used", "top")
    table = Table(["Feature", "Share", ""], rows, "lrg", note=note)
    return Section("What it relies on", [table], "Each feature's share of the impurity removed.")


def rules(result: GrownTree) -> Section:
    shown = Items([text.rule(rule) for rule in result.rules[:_MOST_RULES]])
    block: Block = shown
    if len(shown.lines) > _MOST_UNFOLDED_RULES:
        block = Folded(text.counted(len(shown.lines), "rule"), [shown])
    lead = text.left_out(len(shown.lines), len(result.rules), "rules")
    return Section("Rules", [block], text.sentences("One for each leaf.", lead))


def pruning(result: GrownTree) -> Section | None:
    # The end of the path, where trees are small, is where a choice is made.
    steps = result.pruning_path[-common.MOST_ROWS :]
    if len(steps) < 2:
        return None
    rows = [
        [
            text.setting(step.alpha, ROUND_CEILING),
            text.amount(step.leaves),
            text.number(step.impurity),
        ]
        for step in steps
    ]
    note = text.left_out(len(steps), len(result.pruning_path), "steps", "last")
    table = Table(["ccp_alpha", "Leaves", "Impurity"], rows, "lrr", note=note)
    lead = "A larger ccp_alpha leaves a smaller tree, which fits the training rows less closely."
    return Section("Pruning", [Folded("The pruning path", [table])], lead)
