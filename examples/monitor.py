"""A daily monitoring hook. Run it on each day's predictions, and again when their labels arrive.

    python monitor.py DAY.csv [--labels LABELS.csv] --state state/

STATE holds reference.json and profile.json, made at release. The hook adds one small summary for
each day, and keeps no row. It writes gauges to STATE/*.prom, and exits 1 if anything is wrong.
"""

import argparse
import json
from pathlib import Path

import scorecards

TAGS = {"model": "churn"}
WINDOWS = {"time": "time", "window": "1w"}
COLUMNS = {"actual": "churned", "score": "score", **WINDOWS}
KEY = "customer"
METRICS = ["roc_auc", "precision", "recall", "log_loss"]
# `latest` never falls back to an older window, so changes are read from the labelled days alone.
REQUIRE = {
    "labelled": ["latest.change.roc_auc.high >= -0.02", "latest.dropped_share <= 0.2"],
    "all": ["latest.expected.roc_auc >= 0.7"],
}
DAYS_MERGED = 56


def keep_summary(service, day, labels, state):
    """Under the day's name, so that a second run replaces it and no row counts twice."""
    joined = {"actual_table": labels, "id": KEY} if labels else {}
    card = service.classification(
        day,
        **COLUMNS,
        **joined,
        missing="drop",
        include="summary",
        reference=state / "reference.json",
    )
    for days in REQUIRE if labels else ["all"]:
        replace(state / days / f"{day.stem}.json", json.dumps(card.summary))


def check_quality(service, days, state):
    if not (summaries := sorted((state / days).glob("*.json"))[-DAYS_MERGED:]):
        return []
    card = service.merge(
        summaries,
        reference=state / "reference.json",
        metrics=METRICS,
        require=REQUIRE[days],
        tags={**TAGS, "days": days},
    )
    replace(state / f"{days}.prom", scorecards.render(card, "prometheus"))
    return [f"{each.require}: {each.detail}" for each in card.checks if each.status == "fail"]


def check_drift(service, day, state):
    drift = service.drift(day, reference=state / "profile.json", **WINDOWS, tags=TAGS)
    replace(state / "drift.prom", scorecards.render(drift, "prometheus"))
    return [f"{each.column} has drifted" for each in drift.columns if each.drifted]


def replace(path, text):
    """Write in one step, so that no reader finds half a file."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def monitor(service, day, labels, state):
    """Bring the state up to date, and say what is wrong."""
    keep_summary(service, day, labels, state)
    alerts = [alert for days in REQUIRE for alert in check_quality(service, days, state)]
    # A day whose labels have come was tested for drift when it was new.
    return alerts if labels else [*alerts, *check_drift(service, day, state)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("day", type=Path, help="a table, named so that later ones sort later")
    parser.add_argument("--labels", type=Path, help="a table of that day's keys and labels")
    parser.add_argument("--state", type=Path, required=True)
    parser.add_argument("--url", help="run on this server, rather than in this process")
    given = parser.parse_args()
    service = scorecards.Client(given.url) if given.url else scorecards
    try:
        alerts = monitor(service, given.day, given.labels, given.state)
    except scorecards.ScorecardsError as error:
        parser.exit(2, f"error: {error}\n")
    parser.exit(1 if alerts else 0, "".join(f"{alert}\n" for alert in alerts))


if __name__ == "__main__":
    main()
