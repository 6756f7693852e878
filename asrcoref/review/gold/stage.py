"""The stage `correct`: replay a document's corrections, and keep its ledger true."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.stage import Made, Stage
from asrcoref.corpus.status import is_gold
from asrcoref.files.plain import file_digest
from asrcoref.languages import get_language
from asrcoref.projection.alignment.wer import error_rates, token_forms
from asrcoref.projection.ledger import Rows
from asrcoref.review.corrections.transcript import transcript_of
from asrcoref.review.gold.apply import correct


@dataclass(frozen=True)
class ReviewersFiles:
    """By name, the files of the reviewers whose work a document's corrections settle."""

    files: Mapping[str, Path]

    @property
    def digest(self) -> list[list[str]]:
        return [[who, file_digest(file)] for who, file in self.files.items() if file.exists()]


def _correct(
    document: Document,
    corrections: Path,
    language: str,
    ledger: Rows = (),
    reviewers: ReviewersFiles | None = None,
) -> Made:
    result = correct(document, corrections, language, ledger, reviewers.files if reviewers else None)
    made = {"document": result.document, "ledger": result.ledger}
    facts = {"applied": result.applied, "stale": result.stale, "cut_links": result.removed_links}
    if not (result.is_retranscribed or is_gold(result.document)):
        return made | facts
    raw, _ = error_rates(token_forms(result.document), token_forms(document), get_language(language))
    return made | facts | {"retranscribed": transcript_of(result.document), "corrected_words": astuple(raw)}


CORRECT = Stage(
    "correct", "4", _correct, gives=("document", "ledger", "pairs", "retranscribed"), section="corrections"
)
