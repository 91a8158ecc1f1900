import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorecards.contract.errors import shorten
from scorecards.contract.results.scorecard import Bounds
from scorecards.reports import text


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (None, "–"),
        (-0.0, "0"),
        (0.843217, "0.843"),
        (-0.012345, "-0.0123"),
        (0.99996, "0.99996"),
        (1.0, "1.000"),
        (15432.77, "15,433"),
        (145_173_525_175, "1.45e11"),
        (3.2e-7, "3.20e-7"),
        (1.5e300, "1.50e300"),
    ],
)
def test_numbers_are_short(value, shown):
    assert text.number(value) == shown


@given(st.floats(-1e300, 1e300))
def test_a_number_reads_back_within_half_a_percent(value):
    assert float(text.number(value).replace(",", "")) == pytest.approx(value, rel=0.005, abs=0)


@given(st.floats(0.9, 1 - 1e-11))
def test_nearly_perfect_is_never_shown_as_perfect(value):
    assert float(text.number(value)) < 1
    assert text.percent(value) != "100.0%"


def test_an_interval_shares_its_places_but_never_touches_zero_by_rounding():
    assert text.span(Bounds(low=-0.00597, high=0.0813)) == "-0.0060 to 0.0813"
    assert text.span(Bounds(low=0.00002, high=0.5)) == "2.00e-5 to 0.500"


def test_a_column_lines_up():
    assert text.column([0.27, 0.0271, 3e-6, 0, None]) == ["0.270", "0.027", "< 0.001", "0", "–"]


def test_a_large_setting_keeps_its_whole_part():
    assert text.setting(1_700_000_123.456789) == "1700000123"


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        ("x <= 0.450966939450919", "x <= 0.450966…"),
        ("-1.92124527072673 < x <= 3913.5", "-1.92124… < x <= 3913.5"),
        ("(x > 0.00123456789012345 or missing)", "(x > 0.00123456… or missing)"),
        ("x > 1.23456789012345e-07", "x > 1.23456…e-07"),
        ("x > 1700000123.45678", "x > 1700000123.4…"),
        (
            "x > 0.2614555 and code = 0.123456789012345",
            "x > 0.2614555 and code = 0.123456789012345",
        ),
    ],
)
def test_a_long_threshold_trails_off(rule, shown):
    assert text.rule(rule) == shown


def test_close_bounds_stay_apart():
    assert text.span(Bounds(low=0.84321, high=0.84338)) == "0.84321 to 0.84338"


@given(st.integers(1, 3_000), st.floats(0, 1))
def test_names_that_differ_anywhere_stay_apart(length, where):
    before = "x" * int(length * where)
    one, other = (f"{before}{letter}".ljust(length, "x") for letter in "AB")
    for spell in (text.label, text.one_line, text.rule, shorten):
        assert spell(one) != spell(other)
    assert len(text.label(one)) <= 200
    assert text.label(one) == one or len(one) > 200


def test_a_rule_of_any_length_keeps_its_outcome():
    outcome = " then state = lapsed (12 rows, 75% right)"
    shown = text.rule(f"if {' and '.join(['x > 0.123456789012345'] * 5_000)}{outcome}")
    assert shown.endswith(outcome)
    assert len(shown) <= 2_000


def test_controls_are_spelled_out():
    assert text.one_line("a\nb\x1b[31m\u202e\ud800 é　字") == "a\\nb\\x1b[31m\\u202e\\ud800 é　字"
