"""The example monitoring hook, through a week in which labels come late and the inputs move."""

import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sklearn.metrics import roc_auc_score

import scorecards

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_the_hook_merges_batches_and_notices_drift(tmp_path, server_url):
    usual, shifted = (pl.read_csv(EXAMPLES / name) for name in ("churn.csv", "churn_later.csv"))
    profile = scorecards.profile(usual, features=["support_calls", "score"])
    (tmp_path / "profile.json").write_text(json.dumps(profile.to_dict()))

    def hook(name, batch, *flags):
        batch.write_csv(tmp_path / name)
        command = [EXAMPLES / "monitor.py", name, "--profile", "profile.json", "--state", "state"]
        done = subprocess.run(
            [sys.executable, *command, *flags], cwd=tmp_path, capture_output=True, text=True
        )
        families = text_string_to_metric_families((tmp_path / "state/model.prom").read_text())
        samples = [((s.name, *s.labels.values()), s.value) for f in families for s in f.samples]
        assert len(dict(samples)) == len(samples), "Prometheus refuses a repeated series"
        return done, dict(samples)

    done, gauges = hook("day1.csv", usual.with_columns(churned=None))
    assert (done.returncode, gauges["scorecard_drift_detected",]) == (0, 0)

    done, gauges = hook("day1.csv", usual)
    assert (done.returncode, gauges["scorecard_rows",]) == (0, len(usual))

    done, gauges = hook("day2.csv", shifted, "--url", server_url)
    assert (done.returncode, gauges["scorecard_drift_detected",]) == (1, 1)
    assert "support_calls has drifted" in done.stderr
    both = pl.concat([usual, shifted])
    exact = roc_auc_score(both["churned"], both["score"])
    assert gauges["scorecard_metric", "roc_auc"] == pytest.approx(exact, abs=1e-9)
