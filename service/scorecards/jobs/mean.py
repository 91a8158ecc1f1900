"""Any value per row → scorecard."""

from scorecards.contract.errors import bad_option
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import MeanRequest
from scorecards.contract.results.scorecard import Scorecard
from scorecards.jobs.scoring import score
from scorecards.tasks.mean import read


def run(request: MeanRequest, limits: Limits) -> Scorecard:
    for section in ("rows", "curves"):
        if section in request.include:
            detail = f"A mean has no {section} to include: only gaps, weak_spots and summary."
            raise bad_option("include", detail)
    return score(read(request, limits))
