"""The places that a search found, where the model does worse."""

from scorecards.contract.results.scorecard import Scorecard
from scorecards.reports import text
from scorecards.reports.blocks import Section, Table
from scorecards.reports.sections.common import MOST_ROWS

_LOSSES = {
    "regression": "Mean absolute error",
    "mean": "Mean",
    "mae": "Mean absolute error",
    "mse": "Mean squared error",
    "recall": "Share of positives missed",
    "specificity": "Share of negatives flagged",
    "log_loss": "Log loss",
}
"""By `weak_spot_metric`, or else by task."""


def weak_spots(card: Scorecard) -> Section | None:
    if card.weak_spots is None:
        return None
    than = "than the baseline" if card.comparison else "than elsewhere"
    if any(warning.code == "no_weak_spot_search" for warning in card.warnings):
        return Section("Weak spots", [], "No search was made: see the warning.")
    if not card.weak_spots:
        return Section("Weak spots", [], f"No place was found where it is clearly worse {than}.")
    loss = _LOSSES.get(card.weak_spot_metric or card.task, "Error rate")
    loss, shown = (f"{loss} − baseline", text.signed) if card.comparison else (loss, text.number)
    # The loss of a value that is better when higher has its sign reversed.
    sign = -1 if card.better == "higher" else 1
    rows = [
        [
            text.rule(spot.rule, 300),
            text.amount(spot.rows),
            shown(sign * spot.loss),
            shown(sign * spot.loss_elsewhere),
            text.p_value(spot.p_value),
        ]
        for spot in card.weak_spots[:MOST_ROWS]
    ]
    note = text.left_out(len(rows), len(card.weak_spots), "weak spots")
    table = Table(["Where", "Rows", loss, "Elsewhere", "p-value"], rows, "lrrrr", note=note)
    lead = f"Here the model does worse {than}, as confirmed on rows kept out of the search."
    return Section("Weak spots", [table], lead)
