"""Summaries → the scorecard of all their rows."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain

from scorecards.contract.labels import Label
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import JudgingOptions, MergeRequest
from scorecards.contract.results.scorecard import Scorecard
from scorecards.jobs.planning import make_plan
from scorecards.scoring.classes import check_positive_label
from scorecards.scoring.scorecard import build_scorecard
from scorecards.scoring.warnings import similar_segments
from scorecards.summaries.stored import load_summary, store_summary
from scorecards.summaries.summary import Summary, cannot_summarise, merge
from scorecards.tasks.grouping import enforce_groups
from scorecards.tasks.label_checks import check_merged_labels, enforce_classes


def run(request: MergeRequest, limits: Limits) -> Scorecard:
    in_stages = "Merge them in stages, with include=summary."
    limits.enforce("max_segments", len(request.summaries), "summaries", in_stages)
    summaries = [
        load_summary(stored.get("summary", stored), number)
        for number, stored in enumerate(request.summaries, 1)
    ]
    labels = len({label for each in summaries for label in (*each.labels, *each.task.setup.labels)})
    enforce_classes(labels, limits)
    limits.enforce("max_cells", labels * len(summaries), "classes × summaries", in_stages)
    enforce_groups(len({key for each in summaries for key in each.segments}), "segments", limits)
    merged = merge(summaries)
    setup = merged.task.setup
    if not (setup.labels or setup.probability_labels or isinstance(setup.positive_label, str)):
        check_merged_labels(merged.labels, [each.labels for each in summaries])
    return score_summary(merged, request, limits)


def score_summary(summary: Summary, request: JudgingOptions, limits: Limits) -> Scorecard:
    setup, keep = summary.task.setup, "summary" in request.include
    needs_rows = {"rows", "weak_spots", *(["curves"] if setup.job != "classification" else [])}
    if refused := [section for section in request.include if section in needs_rows]:
        raise cannot_summarise(f"include={refused[0]}")
    check_positive_label(setup.positive_label, setup.labels or summary.labels, shard=keep)
    enforce_groups(len(summary.window_span), "windows", limits)
    plan = make_plan(request, summary.task, summary.all_groups, limits)
    for name in (name for own in (plan, *plan.of_classes.values()) for name in own.bootstrapped):
        raise cannot_summarise(f"The interval of {name}, a row bootstrap,")
    of_classes = {
        code: summary.against_rest(code).evaluation(own).estimates
        for code, own in plan.of_classes.items()
    }
    card = build_scorecard(summary.task, plan, summary.evaluation(plan), of_classes)
    values: dict[str, dict[Label | None, None]] = defaultdict(dict)
    for name, value in chain.from_iterable(summary.segments):
        values[name][value] = None
    return replace(
        card,
        summary=store_summary(summary) if keep else None,
        warnings=[*similar_segments(values), *card.warnings],
    )
