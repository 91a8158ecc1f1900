"""Opens and merges the summaries that a request holds."""

from collections.abc import Mapping, Sequence

from scorecards.contract.limits import Limits
from scorecards.summaries.stored import load_summary
from scorecards.summaries.summary import Summary, merge
from scorecards.tasks.grouping import enforce_groups
from scorecards.tasks.label_checks import check_merged_labels, enforce_classes


def merged(stored: Sequence[object], limits: Limits) -> Summary:
    """Each is a summary, or the scorecard that holds one."""
    in_stages = "Merge them in stages, with include=summary."
    limits.enforce("max_segments", len(stored), "summaries", in_stages)
    summaries = [
        load_summary(each.get("summary", each) if isinstance(each, Mapping) else each, number)
        for number, each in enumerate(stored, 1)
    ]
    labels = len({label for each in summaries for label in (*each.labels, *each.task.setup.labels)})
    enforce_classes(labels, limits)
    limits.enforce("max_cells", labels * len(summaries), "classes × summaries", in_stages)
    enforce_groups(len({key for each in summaries for key in each.segments}), "segments", limits)
    found = merge(summaries)
    setup = found.task.setup
    if not (setup.labels or setup.probability_labels or isinstance(setup.positive_label, str)):
        check_merged_labels(found.labels, [each.labels for each in summaries])
    enforce_groups(len(found.window_span), "windows", limits)
    return found
