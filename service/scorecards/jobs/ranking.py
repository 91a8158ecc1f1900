"""Scored items for each query → scorecard."""

from scorecards.contract.errors import bad_option
from scorecards.contract.limits import Limits
from scorecards.contract.requests.ranking import RankingRequest
from scorecards.contract.results.scorecard import Scorecard
from scorecards.jobs.scoring import score
from scorecards.tasks.ranking import read


def run(request: RankingRequest, limits: Limits) -> Scorecard:
    for section in ("rows", "curves"):
        if section in request.include:
            detail = f"A ranking has no {section} to include: only gaps, weak_spots and summary."
            raise bad_option("include", detail)
    return score(read(request, limits))
