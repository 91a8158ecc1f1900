"""The page, driven in a real browser against a real server."""

import gzip
import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

import scorecards
from scorecards.api.example_tables import EXAMPLE_TABLES
from tests.reports import samples
from tests.servers import running_server

SMALL = pd.DataFrame({"truth": [1, 0, 1, 0], "p é": [0.9, 0.6, 0.4, 0.1]})
WRITERS = {
    "semicolons.csv": lambda path: SMALL.to_csv(
        path, sep=";", decimal=",", encoding="utf-16", index=False
    ),
    "packed.csv.gz": lambda path: path.write_bytes(gzip.compress(SMALL.to_csv().encode())),
    "table.parquet": SMALL.to_parquet,
    "table.arrow": SMALL.to_feather,
    "records.json": lambda path: SMALL.to_json(path, orient="records"),
}


def visit(page, url):
    page.goto(url)
    expect(page.get_by_role("button", name="Churn model")).to_be_visible()


def upload(page, path):
    page.locator("#table").set_input_files(path)
    expect(page.locator("#table-note")).to_contain_text(" row")


def choose(page, **options):
    for label, value in options.items():
        page.get_by_label(label.capitalize().replace("_", " "), exact=True).select_option(value)


def run(page):
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#answer")).to_be_visible()


def report(page):
    return page.frame_locator("#report").locator("body")


def copied(page, language):
    page.get_by_role("button", name=language).click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def downloaded(page, format):
    with page.expect_download() as download:
        page.get_by_role("button", name=format, exact=True).click()
    return download.value.path().read_text()


def assert_commands_repeat_it(page, folder, **environment):
    """Run the copied curl and Python, and compare their answers with the page's own."""
    answer = json.loads(downloaded(page, "JSON"))
    program = copied(page, "Python") + "\nimport json; print(json.dumps(result.to_dict()))"
    for command in (["sh", "-c", copied(page, "curl")], [sys.executable, "-c", program]):
        done = subprocess.run(
            command, cwd=folder, env=os.environ | environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout) == answer
    return answer


@pytest.mark.parametrize("name", WRITERS)
def test_from_upload_to_report(page, server_url, tmp_path, name):
    WRITERS[name](tmp_path / name)
    visit(page, server_url)
    upload(page, tmp_path / name)
    expect(page.locator("#option-actual option")).to_have_text(["None", "truth", "p é"])
    choose(page, actual="truth", score="p é")
    run(page)
    expect(report(page).locator(".figures div").first).to_contain_text("roc_auc0.750")
    expect(report(page).get_by_role("img", name="roc chart")).to_be_visible()


def test_every_example_fits_a_phone(page, server_url):
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, server_url)
    for example, says in {
        "Churn model": "It fails in region = south",
        "Iris classes": "Multiclass scorecard",
        "Diabetes regression": "Against the baseline",
        "Weather tree": "outlook = sunny",
        "Churn drift": "Drifted",
    }.items():
        page.get_by_role("button", name=example).click()
        expect(report(page)).to_contain_text(says)
        expect(report(page).locator("h1")).to_be_in_viewport()
        for body in (page.locator("body"), report(page)):
            assert body.evaluate("body => body.parentNode.scrollWidth <= innerWidth")


def test_a_dropped_file_is_scored_by_keyboard_alone(page, server_url):
    visit(page, server_url)
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["actual,predicted\\n1,2\\n3,5\\n"], "dropped.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    expect(page.locator("#table-note")).to_have_text("2 rows, 2 columns")
    reached = []
    while "run" not in reached and len(reached) < 40:
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.id"))
        if reached[-1] == "job":
            page.keyboard.press("ArrowDown")
    assert {"table", "job", "option-actual", "run"} <= set(reached)
    page.keyboard.press("Enter")
    expect(report(page)).to_contain_text("mae1.500")


def test_options_of_one_job_do_not_follow_to_the_next(page, server_url):
    visit(page, server_url)
    page.get_by_role("button", name="Churn model").click()
    expect(page.locator("summary")).to_have_text("More options (3 set)")
    expect(report(page)).to_contain_text("Over time")
    choose(page, job="regression", predicted="score")
    page.get_by_label("Crossed columns").fill("plan*region")
    run(page)
    expect(report(page)).to_contain_text("actual: churnedpredicted: score")
    expect(report(page)).to_contain_text("plan × region")
    expect(report(page)).not_to_contain_text("Over time")


def test_a_refusal_is_shown_in_place_until_it_is_mended(page, server_url, tmp_path):
    (tmp_path / "gap.csv").write_text("actual,score\n1,0.9\n0,\n0,0.2\n")
    visit(page, server_url)
    upload(page, tmp_path / "gap.csv")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("missing=drop")
    expect(page.locator("#option-score")).to_have_attribute("aria-invalid", "true")
    page.get_by_text("More options").click()
    choose(page, missing="drop")
    run(page)
    expect(report(page)).to_contain_text("1 dropped (no score)")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_copied_commands_keep_awkward_text(page, server_url, tmp_path):
    path = tmp_path / '-it\'s "a" $(file);type=x,\\.parquet'
    label = " ".join(samples.AWKWARD)
    table = pd.DataFrame(samples.awkward_table()).assign(truth=[label, "other"] * 200)
    table.to_parquet(path)
    visit(page, server_url)
    upload(page, path)
    choose(page, job="splits", target="truth")
    for name in samples.AWKWARD:
        page.locator("#option-exclude label").nth(list(table).index(name)).click()
    page.get_by_text("More options").click()
    choose(page, positive_label=label)
    run(page)
    answer = assert_commands_repeat_it(page, tmp_path)
    assert answer["positive_label"] == label
    assert [split["feature"] for split in answer["features"]] == ["actual", "group"]


def test_saved_results_go_back_in(page, server_url, tmp_path):
    weather = tmp_path / "weather.csv"
    weather.write_bytes((EXAMPLE_TABLES / weather.name).read_bytes())
    card = scorecards.regression(actual=[1, 2], predicted=[1, 4], include=["summary"])
    saved = {"tree": scorecards.tree(weather, target="play"), "monday": card, "tuesday": card}
    for name, result in saved.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(result.to_dict()))
    visit(page, server_url)
    choose(page, job="merge")
    page.get_by_label("Summaries").set_input_files(sorted(tmp_path.glob("*day.json")))
    run(page)
    assert assert_commands_repeat_it(page, tmp_path)["metrics"]["sse"] == 8
    upload(page, weather)
    choose(page, job="predict")
    page.get_by_label("Tree", exact=True).set_input_files(tmp_path / "tree.json")
    run(page)
    predictions = assert_commands_repeat_it(page, tmp_path)["predictions"]
    assert predictions == pd.read_csv(weather)["play"].tolist()


def test_predictions_are_a_table_with_the_warnings_in_view(page, server_url, tmp_path):
    visit(page, server_url)
    page.get_by_role("button", name="Weather tree").click()
    expect(report(page)).to_contain_text("At the root: split on outlook")
    assert downloaded(page, "SQL").startswith("CASE")
    (tmp_path / "tree.json").write_text(downloaded(page, "JSON"))
    (tmp_path / "days.csv").write_text("day,outlook,humidity,windy\n=A1,snow,high,true\n")
    upload(page, tmp_path / "days.csv")
    choose(page, job="predict")
    page.get_by_label("Tree", exact=True).set_input_files(tmp_path / "tree.json")
    page.locator("#option-keep").get_by_text("day").click()
    run(page)
    expect(report(page).locator(".warnings")).to_be_in_viewport()
    expect(report(page).locator(".warnings")).to_contain_text("1 of 1 rows stopped short")
    expect(report(page).locator("td")).to_have_text(["1", "=A1", "yes", "0.357", "0.643", "0"])
    assert downloaded(page, "CSV").splitlines()[1].startswith("'=A1,yes,")


def test_bins_and_clusters_are_offered(page, server_url):
    visit(page, server_url)
    upload(page, EXAMPLE_TABLES / "churn.csv")
    choose(page, job="splits", target="churned")
    page.get_by_label("Bins").fill("4")
    page.get_by_text("More options").click()
    choose(page, monotonic="true")
    run(page)
    expect(report(page).get_by_role("img", name="weight of evidence").first).to_be_visible()
    assert assert_commands_repeat_it(page, EXAMPLE_TABLES)["bins"] == 4
    choose(page, job="tree", cluster="region")
    run(page)
    expect(report(page)).to_contain_text("Decision tree for churned")


def test_a_scorecard_can_allow_for_dependent_rows(page, server_url):
    visit(page, server_url)
    upload(page, EXAMPLE_TABLES / "churn.csv")
    page.get_by_text("More options").click()
    choose(page, actual="churned", cluster="tenure_months")
    run(page)
    assert json.loads(downloaded(page, "JSON"))["clusters"] > 1
    choose(page, cluster="", time="time", serial="true")
    with page.expect_response("**/v1/classification") as response:
        run(page)
    assert response.value.ok
    expect(page.locator("#run")).to_have_text("Run")
    assert "serial=True" in copied(page, "Python")


def test_a_mean_and_a_leaderboard(page, server_url):
    visit(page, server_url)
    upload(page, EXAMPLE_TABLES / "answers.csv")
    choose(page, job="mean", value="passed", cluster="question")
    page.get_by_label("Require").fill("mean > 0.99")
    page.get_by_text("More options").click()
    page.get_by_label("Tags").fill("model=new")
    run(page)
    expect(report(page)).to_contain_text("model: new")
    assert 'failures="1"' in downloaded(page, "JUnit")
    choose(page, job="compare")
    for name in ("passed", "old_passed"):
        page.locator("#option-value").get_by_text(name, exact=True).click()
    run(page)
    expect(report(page).get_by_role("img", name="differences chart")).to_be_visible()
    assert assert_commands_repeat_it(page, EXAMPLE_TABLES)["tied"] == ["passed"]


def test_the_page_asks_for_a_key_and_keeps_it_out_of_commands(page):
    with running_server(api_keys="open-sesame") as server:
        visit(page, server.url)
        expect(page.get_by_label("API key")).to_be_hidden()
        page.get_by_role("button", name="Weather tree").click()
        for key, refusal in (("wrong", "A key is needed"), ("open-sesame", "not valid")):
            expect(page.get_by_role("alert")).to_contain_text(refusal)
            expect(page.get_by_label("API key")).to_be_focused()
            page.get_by_label("API key").fill(key)
            page.keyboard.press("Enter")
        expect(report(page)).to_contain_text("Decision tree for play")
        assert_commands_repeat_it(page, EXAMPLE_TABLES, SCORECARDS_API_KEY="open-sesame")
        assert "sesame" not in page.content()


def test_a_report_leaves_the_notebook_around_it_alone(page):
    notebook = "<h1>a</h1><p class='note bad'>b<table><tr><td>c</table><svg><path d='M0 0'/></svg>"
    styles = """() => [document.body, ...document.querySelectorAll("#notebook *")].map((each) =>
        [...each.computedStyleMap()].filter(([name]) => !/origin/.test(name)).join())"""
    page.set_content(f"<!doctype html><div id=notebook>{notebook}</div><div id=cell></div>")
    before = page.evaluate(styles)
    page.evaluate("html => { cell.innerHTML = html }", samples.diabetes()._repr_html_())
    expect(page.locator("#cell h1")).to_have_css("font-size", "26px")
    assert page.evaluate(styles) == before


@pytest.mark.parametrize("filler", ["<script>", "WM", "oq", "Bd 08", "日本語", "$x^2$ [b]"])
def test_the_flow_chart_keeps_text_in_its_boxes_and_boxes_on_the_page(page, filler):
    names = [f"{place}{filler * place}" for place in range(1, 9)]
    bits = {
        name: [names[-1 - (row >> at & 1)] for row in range(256)] for at, name in enumerate(names)
    }
    grown = scorecards.tree(bits | {"target": [names[row // 32] for row in range(256)]})
    page.set_viewport_size({"width": 800, "height": 600})
    page.set_content(scorecards.render(grown, "html"))
    spilling = """texts => texts.filter((text) => text.getBoundingClientRect().right
        > text.parentNode.querySelector("rect").getBoundingClientRect().right)
        .map((text) => text.textContent)"""
    boxed = page.locator(".flowchart g:has(> title) text")
    assert boxed.count() > 30
    assert boxed.evaluate_all(spilling) == []
    assert page.locator("figure .scroll").evaluate("at => at.scrollWidth <= at.clientWidth")
