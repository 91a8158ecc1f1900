"""The places that a search found, where the model does worse."""

from scorecards.contract.results.scorecard import Scorecard
from scorecards.reports import text
from scorecards.reports.blocks import Section, Table
from scorecards.reports.sections.common import MOST_ROWS


def weak_spots(card: Scorecard) -> Section | None:
    if card.weak_spots is None:
        return None
    than = "than the baseline" if card.comparison else "than elsewhere"
    if any(warning.code == "no_weak_spot_search" for warning in card.warnings):
        return Section("Weak spots", [], "No search was made: see the warning.")
    if not card.weak_spots:
        return Section("Weak spots", [], f"No place was found where it is clearly worse {than}.")
    loss = "Mean absolute error" if card.task == "regression" else "Error rate"
    loss, shown = (f"{loss} − baseline", text.signed) if card.comparison else (loss, text.number)
    rows = [
        [
            text.rule(spot.rule, 300),
            text.amount(spot.rows),
            shown(spot.loss),
            shown(spot.loss_elsewhere),
            text.p_value(spot.p_value),
        ]
        for spot in card.weak_spots[:MOST_ROWS]
    ]
    note = text.left_out(len(rows), len(card.weak_spots), "weak spots")
    table = Table(["Where", "Rows", loss, "Elsewhere", "p-value"], rows, "lrrrr", note=note)
    lead = f"Here the model does worse {than}, as confirmed on rows kept out of the search."
    return Section("Weak spots", [table], lead)
