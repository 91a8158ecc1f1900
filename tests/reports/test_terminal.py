"""Tables on terminals of any width."""

import io
import re

import pytest
from rich.cells import cell_len

import scorecards
from scorecards.reports.terminal import tables
from tests.reports import samples

FIGURE = re.compile(r"\(\S*\d to \S+\)|[-+]?\d[\d,.e]*\d")


def on_terminal(result, width, monkeypatch):
    for name, value in {"COLUMNS": str(width), "FORCE_COLOR": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    return re.sub(r"\x1b\[[\d;]*m", "", tables(result, io.StringIO()))


def large_errors():
    actual = [1_000.0 * row**2 for row in range(50)]
    return scorecards.regression(actual=actual, predicted=actual[::-1], baseline_predicted=[7] * 50)


def many_classes():
    labels = [f"class_number_{place}" for place in range(12)] * 2_000
    return scorecards.classification(actual=labels, predicted=labels)


@pytest.mark.parametrize("width", [60, 80, 120])
@pytest.mark.parametrize(
    "make", [samples.churn, large_errors, many_classes, lambda: samples.awkward("classification")]
)
def test_a_narrow_terminal_loses_and_breaks_no_figure(make, width, monkeypatch):
    result = make()
    in_a_file = tables(result)
    shown = on_terminal(result, width, monkeypatch)
    assert max(map(cell_len, shown.splitlines())) <= width
    # Explanations, which narrow terminals leave out, have figures of their own.
    figures = FIGURE.findall(re.sub(r"  [A-Z].*", "", in_a_file))
    assert [each for each in figures if each not in shown] == []


def test_a_comparison_of_classifiers_fits_80_columns_in_one_piece(monkeypatch):
    assert re.search(
        "Metric +The model is .* p-value", on_terminal(samples.churn(), 80, monkeypatch)
    )


def test_a_narrow_terminal_does_not_repeat_a_reason_for_each_metric(monkeypatch):
    card = scorecards.classification(actual=[0, 1], score=[-3, 7], metrics=["f1", "mcc", "recall"])
    shown = on_terminal(card, 80, monkeypatch)
    assert (shown.count("Undefined:"), shown.count("As above.")) == (1, 2)
