"""The stage `report`: one document's section of the report."""

from typing import Any

from asrcoref.core.document import Document
from asrcoref.core.stage import Made, Stage
from asrcoref.projection.alignment.wer import ErrorRate
from asrcoref.projection.ledger import Rows
from asrcoref.review.report.section import report_section


def _report(
    human: Document,
    ledger: Rows,
    language: str,
    document: Document | None = None,
    pairs: dict[str, Any] | None = None,
) -> Made:
    """`pairs` is projection's own alignment, as long as no later stage has changed the annotation."""
    if not pairs:
        return {"section": report_section(human, document, ledger, language)}
    raw, normalised = (ErrorRate(*counts) for counts in pairs["rates"])
    links = list(map(tuple, pairs["links"]))
    return {"section": report_section(human, document, ledger, language, links, (raw, normalised))}


REPORT = Stage("report", "5", _report, gives=("section",))
