"""The example hook and its alert rules, while labels come late and the model breaks."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sklearn.metrics import roc_auc_score

import scorecards

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
WEEKLY = {"time": "time", "window": "1w"}
USUAL, SHIFTED = (
    pl.read_csv(EXAMPLES / name, try_parse_dates=True).with_row_index("customer")
    for name in ("churn.csv", "churn_later.csv")
)


def last_week(rows, weeks_later):
    week = pl.col("time").dt.truncate("1w")
    return rows.filter(week == week.max()).with_columns(
        pl.col("time") + pl.duration(weeks=weeks_later)
    )


@pytest.fixture(scope="module")
def runs(tmp_path_factory, server_url):
    """Each run's process, and the gauges that it left."""
    state = tmp_path_factory.mktemp("state")
    kept = {
        "profile": scorecards.profile(USUAL, features=["support_calls", "score"], **WEEKLY),
        "reference": scorecards.classification(
            USUAL, actual="churned", include="summary", **WEEKLY
        ),
    }
    for name, result in kept.items():
        (state / f"{name}.json").write_text(json.dumps(result.to_dict()))

    def hook(name, rows, *flags):
        rows.drop("churned").write_csv(state / name)
        rows.select("customer", "churned").reverse().write_csv(state / "labels.csv")
        command = [sys.executable, EXAMPLES / "monitor.py", name, "--state", ".", *flags]
        done = subprocess.run(command, cwd=state, capture_output=True, text=True)
        return done, [path.read_text() for path in sorted(state.glob("*.prom"))]

    good, broken = last_week(USUAL, 1), last_week(SHIFTED, 0)
    broken = broken.with_columns(pl.col("churned").shuffle(0))
    return [
        hook("1.csv", good),
        hook("1.csv", good, "--labels", "labels.csv"),
        hook("2.csv", broken, "--url", server_url),
        hook("2.csv", broken, "--labels", "labels.csv", "--url", server_url),
    ]


def series(files):
    found = [s for text in files for f in text_string_to_metric_families(text) for s in f.samples]
    keyed = {(s.name, *(x for _, x in sorted(s.labels.items()))): s.value for s in found}
    assert len(keyed) == len(found), "Prometheus refuses a repeated series"
    return keyed


def test_the_hook_sees_drift_at_once_and_decay_when_the_labels_come(runs):
    assert [done.returncode for done, _ in runs] == [0, 0, 1, 1]
    assert "support_calls has drifted" in runs[2][0].stderr
    assert "latest.change.roc_auc" not in runs[2][0].stderr
    assert "latest.change.roc_auc" in runs[3][0].stderr
    gauges, good = series(runs[2][1]), last_week(USUAL, 1)
    assert gauges["scorecard_rows", "all", "churn"] == len(good)
    found = gauges["scorecard_latest_metric", "labelled", "roc_auc", "churn"]
    assert found == pytest.approx(roc_auc_score(good["churned"], good["score"]))


def test_every_gauge_in_the_rules_is_one_that_the_hook_writes(runs):
    named = set(re.findall(r"scorecard_\w+", (EXAMPLES / "alerts.yml").read_text()))
    assert len(named) == 5
    assert named <= {name for name, *_ in series(runs[-1][1])}


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs Prometheus' promtool")
@pytest.mark.parametrize(
    ("run", "firing"),
    [(1, []), (3, ["ModelCheckFails", "ModelInputDrift", "ModelWorseThanAtRelease"])],
)
def test_the_rules_fire_on_the_hooks_own_gauges(runs, run, firing, tmp_path):
    lines = [line for text in runs[run][1] for line in text.splitlines() if line[0] != "#"]
    pairs = (line.rsplit(" ", 1) for line in lines if not line.endswith("NaN"))
    expected = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in firing]
    query = {"expr": "group by (alertname) (ALERTS)", "eval_time": "1m", "exp_samples": expected}
    inputs = [{"series": name, "values": f"{value} {value}"} for name, value in pairs]
    test = {"interval": "1m", "input_series": inputs, "promql_expr_test": [query]}
    case = {"rule_files": [str(EXAMPLES / "alerts.yml")], "tests": [test]}
    (tmp_path / "case.yml").write_text(json.dumps(case))
    for command in (["check", "rules", EXAMPLES / "alerts.yml"], ["test", "rules", "case.yml"]):
        done = subprocess.run(["promtool", *command], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
