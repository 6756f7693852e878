"""Sign documents off without the review page."""

from collections.abc import Sequence

from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.gold import status
from asrcoref.review.gold.apply import CorrectionSummary
from asrcoref.review.gold.journal import Journal


def sign_off(reviews: Sequence[Journal]) -> CorrectionSummary:
    summary = CorrectionSummary(documents=len(reviews))
    for review in reviews:
        try:
            with review.editing() as patch:
                status.sign_off(patch, review.team)
        except EditError as error:
            summary.problems.append(f"{review.file}: {error}. `asrcoref review` shows them.")
        else:
            summary.gold.append(review.name)
    return summary
