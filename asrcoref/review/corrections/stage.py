"""The stage `correct`: replay a document's corrections, and keep its ledger true."""

from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.stage import Made, Stage
from asrcoref.projection.ledger import Rows
from asrcoref.review.corrections.apply import correct


def _correct(document: Document, corrections: Path, language: str, ledger: Rows = ()) -> Made:
    result = correct(document, corrections, language, ledger)
    facts = {"applied": result.applied, "stale": result.stale, "cut_links": result.removed_links}
    return {"document": result.document, "ledger": result.ledger, **facts}


CORRECT = Stage("correct", "3", _correct, gives=("document", "ledger", "pairs"), section="corrections")
