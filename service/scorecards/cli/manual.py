"""What `--help` says besides the options."""

from typing import Any

from scorecards.jobs import MERGE, Job

OVERVIEW = """How good is this model? Scorecards, split criteria, decision trees and drift.

Each job reads a CSV, JSON, Parquet or Arrow file, or standard input, and runs here or on the
server at --url. It shows a table on a terminal, and writes JSON when piped.

Exit codes: 0 pass or no checks; 1 fail or drift; 2 error; 3 inconclusive.
"""

_EXAMPLE_WIDTH = 76

EXAMPLES = {
    "scorecards": [
        "classification churn.csv --actual churned --require 'roc_auc.low >= 0.7'",
        "tree weather.csv --target play",
        "classification --help",
    ],
    "regression": [
        "regression diabetes.csv --actual progression --predicted predicted",
        "regression diabetes.csv --actual progression --by sex --require 'each.mae < 60'",
        "regression demand.csv --actual sold --quantiles q --tweedie-power 1",
    ],
    "classification": [
        "classification churn.csv --actual churned --score score --output report.html",
        "classification churn.csv --actual churned --baseline-score old_score "
        "--require 'delta.roc_auc.low > 0'",
        "classification iris.csv --actual species --probabilities p_",
    ],
    "multilabel": [
        "multilabel tickets.csv --actual tags --probabilities p_ --require 'f1_micro.low >= 0.65'",
        "multilabel tickets.csv --actual tags --predicted old_tags --by channel",
    ],
    "mean": [
        "mean answers.csv --value passed --cluster question --require 'mean.low >= 0.6'",
        "mean answers.csv --value seconds --baseline-value old_seconds --better lower",
    ],
    "ranking": [
        "ranking searches.csv --actual relevance --k 5 --require 'ndcg.low >= 0.6'",
        "ranking searches.csv --actual relevance --baseline-score old_score --by device",
    ],
    "compare": [
        "compare candidates.csv --actual defaulted --score linear --score forest --score boosted",
        "compare diabetes.csv --actual progression --predicted predicted "
        "--predicted old_predicted --rank-by mae",
    ],
    "splits": ["splits weather.csv --target play --criterion entropy"],
    "tree": [
        "tree weather.csv --target play --output tree.json",
        "tree weather.csv --target play --max-depth 2 --format mermaid",
    ],
    "predict": ["predict weather.csv --tree tree.json"],
    "merge": [
        "classification churn.csv --actual churned --include summary --output monday.json",
        "merge monday.json tuesday.json --require 'roc_auc >= 0.7'",
    ],
    "profile": ["profile churn.csv --features plan --features score --output profile.json"],
    "drift": [
        "drift today.csv --reference profile.json",
        "drift today.csv --reference churn.csv --exclude churned --format prometheus",
    ],
    "catalogue": ["catalogue --format json"],
    "serve": ["serve --port 8000 --workers 2"],
}


def introduction(job: Job[Any, Any]) -> str:
    if job is MERGE:
        files = "Each FILE is a saved summary, or a scorecard that holds one"
    else:
        files = "FILE is CSV, JSON, Parquet or Arrow. Several files, or a folder, are one table"
    return f"{job.request.__doc__}\n\n{files}. By default, standard input is read."


def examples(command: str) -> str:
    lines = map(_continued, EXAMPLES[command])
    return "\n".join(["\b", "Examples:", *lines])  # `\b` keeps a paragraph from being wrapped.


def _continued(example: str) -> str:
    """A command that fits 80 columns, broken before a flag so that it can still be pasted."""
    first, *flags = f"  scorecards {example}".split(" --")
    lines = [first]
    for flag in flags:
        if len(f"{lines[-1]} --{flag}") > _EXAMPLE_WIDTH:
            lines.append("   ")
        lines[-1] += f" --{flag}"
    return " \\\n".join(lines)
