"""The tasks that a scorecard can be of, and what messages and reports say of each."""

from dataclasses import dataclass
from typing import Literal

TaskName = Literal["regression", "binary", "multiclass", "multilabel", "mean", "ranking"]
ScorecardJob = Literal["regression", "classification", "multilabel", "mean", "ranking"]
"""Each is named after its task, but `classification` is binary or multiclass by its labels."""


@dataclass(frozen=True, kw_only=True)
class Wording:
    name: str
    """As in "rmse is not a metric of …"."""
    title: str
    first_read: str
    """The metrics that a report shows unfolded, in order, if the scorecard has them."""
    loss: str
    """What weak spots measure by default."""
    row: tuple[str, str] = ("row", "rows")
    """What `rows` counts: one, and several."""


TASKS: dict[TaskName, Wording] = {
    "regression": Wording(
        name="a regression",
        title="Regression scorecard",
        first_read="pinball coverage interval_width deviance d2 spearman "
        "rmse mae r2 mape bias median_ae",
        loss="Mean absolute error",
    ),
    "binary": Wording(
        name="a binary task",
        title="Binary classification scorecard",
        first_read="roc_auc accuracy precision recall f1 cost f_beta "
        "average_precision gini ks log_loss",
        loss="Error rate",
    ),
    "multiclass": Wording(
        name="a multiclass task",
        title="Multiclass scorecard",
        first_read="quadratic_kappa "
        "accuracy f1_macro balanced_accuracy roc_auc top_k_accuracy mcc log_loss",
        loss="Error rate",
    ),
    "multilabel": Wording(
        name="a multilabel task",
        title="Multilabel scorecard",
        first_read="f1_micro f1_macro subset_accuracy hamming_loss precision_micro recall_micro "
        "roc_auc average_precision",
        loss="Share of labels wrong",
    ),
    "mean": Wording(name="a mean", title="Scorecard of a mean", first_read="mean", loss="Mean"),
    "ranking": Wording(
        name="a ranking",
        title="Ranking scorecard",
        first_read="ndcg mrr recall_at_k hit_rate map precision_at_k",
        loss="1 − ndcg",
        row=("query", "queries"),
    ),
}
