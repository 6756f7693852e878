"""The stage `report`: one document's section of the report."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from asrcoref.core.document import Document
from asrcoref.core.stage import Made, Stage
from asrcoref.corpus.strict import Conventions
from asrcoref.projection.alignment.wer import ErrorRate
from asrcoref.projection.ledger import Rows
from asrcoref.projection.settings import ProjectSettings
from asrcoref.projection.stage import PROJECT
from asrcoref.projection.transcripts import Pairing
from asrcoref.review.report.section import report_section


def _report(
    human: Callable[[], Document],
    ledger: Callable[[], Rows],
    language: str,
    document: Callable[[], Document] | None = None,
    pairs: dict[str, Any] | None = None,
) -> Made:
    """`pairs` is the section that projection made, as long as no later stage has changed the annotation."""
    return {"section": pairs or report_section(human(), document() if document else None, ledger(), language)}


def _project(
    human: Document,
    alike: Conventions,
    settings: ProjectSettings,
    language: str,
    transcript: Callable[[], Pairing] | None = None,
) -> Made:
    """To read both texts again for the report would take as long as to project them."""
    made = PROJECT.run(human, alike, settings, language, transcript)
    if pairs := made.get("pairs"):
        raw, normalised = (ErrorRate(*counts) for counts in pairs["rates"])
        texts = human, made["document"], made["ledger"]
        made["pairs"] = report_section(*texts, language, pairs["links"], (raw, normalised))
    return made


REPORT = Stage("report", "6", _report, gives=("section",))
PROJECT_FOR_REPORT = replace(PROJECT, run=_project, version=f"{PROJECT.version}.{REPORT.version}")
"""The stage `project` of a recipe, which also lays the two texts side by side while they are at hand."""
