"""When the model does better or worse."""

from collections import Counter

from scorecards.contract.results.scorecard import Scorecard, Window
from scorecards.reports import text
from scorecards.reports.blocks import Block, Cell, Chart, Folded, Section
from scorecards.reports.charts import plots
from scorecards.reports.sections.groups import group_table
from scorecards.reports.sections.metrics import leading

_MOST_PLOTTED = 400
_STATUSES = {"ok": "", "no_data": "no data", "no_labels": "no labels yet"}


def windows(card: Scorecard) -> Section | None:
    if not card.windows:
        return None
    daily = all(window.start[11:19] == "00:00:00" for window in card.windows)

    def name_of(window: Window) -> Cell:
        start = window.start[:10] if daily else window.start[:16].replace("T", " ")
        return Cell(start, _STATUSES[window.status])

    recent = card.windows[-_MOST_PLOTTED:]
    starts = [name_of(window).text for window in recent]
    note = text.sentences(
        f"The band is the {text.level(card.confidence)}; dashed is all rows together.",
        text.left_out(len(recent), len(card.windows), "windows", "latest"),
    )
    blocks: list[Block] = [
        Chart(name, note, plots.over_time(recent, starts, name, card.metrics[name]), wide=True)
        for name in leading(card, 2, of_groups=True)
        if sum(window.metrics.get(name) is not None for window in recent) > 1
    ]
    table = group_table(card, card.windows, "From", "windows", name_of)
    blocks.append(Folded("Figures by window", [table]) if blocks else table)
    statuses = Counter(window.status for window in card.windows)
    gaps = [f"{count:,} with {_STATUSES[s]}" for s, count in statuses.items() if s != "ok"]
    zone = card.timezone or "UTC"
    lead = ", ".join([f"{text.counted(len(card.windows), 'window')} in {zone}", *gaps]) + "."
    return Section("Over time", blocks, lead)
