from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from scorecards import reports
from scorecards.contract.results.base import Notice
from tests.reports import samples
from tests.reports.markup import from_markdown


def test_a_comment_opens_with_the_verdict_and_the_failing_check():
    card = samples.churn()
    markdown = reports.render(card, "markdown")
    report = from_markdown(markdown)
    assert markdown.index("❌ **Fail.** 1 of 2 checks failed.") < markdown.index("### Metrics")
    assert [row[:2] for row in report.rows[1:3]] == [
        ["fail", "recall >= 0.99"],
        ["pass", "roc_auc.low >= 0.7"],
    ]
    assert report.row("roc_auc")[1] == f"{card.metrics['roc_auc']:.3f}"
    assert "svg" not in report.tags


@pytest.mark.parametrize("job", samples.AWKWARD_JOBS)
def test_awkward_text_stays_text(job):
    markdown = reports.render(samples.awkward(job), "markdown")
    report = from_markdown(markdown)
    assert not {"script", "a", "em"} & set(report.tags)
    assert [label for label in samples.SHOWN if label not in report.text] == []
    # What GitHub adds to Markdown: mentions, bare links and formulas.
    assert not [each for each in ("@all", "www.", " $y") if each in markdown]


@settings(max_examples=200)
@given(
    st.text("\\`*_[]()<>|~$#&!@:/.-+= 1aw;", min_size=1, max_size=12).map(str.strip).filter(bool)
)
@example("1. first")
@example("---")
def test_any_punctuation_renders_as_itself(message):
    warned = replace(samples.diabetes(), warnings=[Notice(code="any", message=message)])
    opening = reports.render(warned, "markdown").partition("\n### ")[0]
    assert message in from_markdown(opening).text.splitlines()
