"""Sets of labels, or each label's probability → scorecard."""

from scorecards.contract.errors import bad_option
from scorecards.contract.limits import Limits
from scorecards.contract.requests.multilabel import MultilabelRequest
from scorecards.contract.results.scorecard import Scorecard
from scorecards.jobs.scoring import score
from scorecards.tasks.multilabel import read


def run(request: MultilabelRequest, limits: Limits) -> Scorecard:
    for section in ("rows", "curves"):
        if section in request.include:
            detail = (
                f"Sets of labels have no {section} to include: only gaps, weak_spots and summary."
            )
            raise bad_option("include", detail)
    return score(read(request, limits))
