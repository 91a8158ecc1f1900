"""A monitoring hook. Run it on each batch of predictions, and again when late labels arrive.

    python monitor.py BATCH --profile profile.json --state state/

It keeps one small summary for each batch, and writes the gauges of the latest batches together,
and of this batch's drift, to STATE/model.prom. It exits 1 if either needs attention.
"""

import argparse
import json
from pathlib import Path

import scorecards

COLUMNS = {"actual": "churned", "score": "score", "by": ["plan"]}
REQUIRE = ["roc_auc.high >= 0.75", "each.roc_auc.high >= 0.7"]
BATCHES_MERGED = 7


def keep_summary(service, batch, state):
    """Keep it under the batch's name, so that a second run replaces it and no row counts twice."""
    try:
        card = service.classification(batch, **COLUMNS, missing="drop", include="summary")
    except scorecards.InputError as error:
        if error.code != "no_rows":  # That only means that no label has arrived yet.
            raise
    else:
        replace(state / f"{batch.stem}.summary.json", json.dumps(card.summary))


def replace(path, text):
    """Write in one step, so that no reader finds half a file."""
    draft = path.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def monitor(service, batch, profile, state):
    """Bring the state up to date, and say what is wrong."""
    state.mkdir(parents=True, exist_ok=True)
    drift = service.drift(batch, reference=profile)
    gauges = scorecards.render(drift, "prometheus")
    alerts = [f"{each.column} has drifted" for each in drift.columns if each.drifted]
    keep_summary(service, batch, state)
    if latest := sorted(state.glob("*.summary.json"))[-BATCHES_MERGED:]:
        card = service.merge(latest, require=REQUIRE)
        gauges += scorecards.render(card, "prometheus")
        alerts += [f"{each.require} fails" for each in card.checks if each.status == "fail"]
    replace(state / "model.prom", gauges)
    return alerts


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("batch", type=Path, help="a table, named so that later ones sort later")
    parser.add_argument("--profile", type=Path, required=True)
    parser.add_argument("--state", type=Path, required=True)
    parser.add_argument("--url", help="run on this server, rather than in this process")
    given = parser.parse_args()
    service = scorecards.Client(given.url) if given.url else scorecards
    try:
        alerts = monitor(service, given.batch, given.profile, given.state)
    except scorecards.ScorecardsError as error:
        parser.exit(2, f"error: {error}\n")
    parser.exit(1 if alerts else 0, "".join(f"{alert}\n" for alert in alerts))


if __name__ == "__main__":
    main()
