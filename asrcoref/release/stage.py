"""The stage `validate`: check one document, and note what a release records of it."""

from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.stage import Made, Stage
from asrcoref.corpus.validation.validator import validate_files
from asrcoref.projection.ledger import Rows
from asrcoref.release.findings import examine


@without_garbage_collection()
def _validate(document: Path, language: str, ledger: Rows = ()) -> Made:
    read: list[Document] = []
    problems = validate_files(
        {document: str(document)}, language, on_document=lambda _, own: read.append(own)
    )
    errors = [(p.line, f"{p.code}: {p.message}") for p in problems if p.severity == "error"]
    return {"findings": examine(read[0], ledger).model_dump(mode="json"), "errors": errors}


VALIDATE = Stage("validate", "3", _validate, gives=("findings",))
