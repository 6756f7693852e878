"""Sign documents off without the review page."""

from collections.abc import Sequence

from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.apply import CorrectionSummary
from asrcoref.review.corrections.file import Action
from asrcoref.review.corrections.journal import Journal


def sign_off(reviews: Sequence[Journal]) -> CorrectionSummary:
    summary = CorrectionSummary(documents=len(reviews))
    for review in reviews:
        try:
            with review.editing() as patch:
                if not patch.is_gold:
                    patch.edit(Action.SIGN_OFF)
        except EditError:
            remedy = "`asrcoref review` lists them, to be made again or withdrawn"
            summary.problems.append(
                f"{review.file}: {len(review.patch.stale)} of its corrections no longer fit. {remedy}."
            )
        else:
            summary.gold.append(review.name)
    return summary
