"""List every fault of a corpus."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.errors import Problem
from asrcoref.core.memory import without_garbage_collection
from asrcoref.corpus.files import IN_MEMORY, as_file
from asrcoref.corpus.validation.coreference import check_mentions
from asrcoref.corpus.validation.validator import find_conllu, validate_files
from asrcoref.formats.corpora import Corpus, corpus_parts
from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.pipeline.engine.tasks import Stage, Task
from asrcoref.pipeline.stages.entries import FINDINGS
from asrcoref.projection.ledger import read_ledger
from asrcoref.release.findings import examine


def validate(paths: Corpus, *, language: str = "fr", jobs: int = 1) -> list[Problem]:
    """Every error and warning in files, folders or documents, in the order of their lines.

    Documents are checked as `write_corefud` would write them, and the lines are those of that file.
    `jobs` spawns processes, so a script that gives it must call this under `if __name__ == "__main__":`.
    """
    parts = list(corpus_parts(paths))
    documents = [part for part in parts if isinstance(part, Document)]
    files = find_conllu(part for part in parts if not isinstance(part, Document))
    # Brackets cannot hold these, so there would be no file to check.
    unwritable = [
        p for d in documents for p in check_mentions(d) if p.code == "crossing-mentions-same-entity"
    ]
    sources: list[tuple[Corpus, str]] = [(file, str(file)) for file in files]
    sources += [(documents, IN_MEMORY)] if documents and not unwritable else []
    with ExitStack() as stack:
        names = {stack.enter_context(as_file(source, as_it_is=True)): name for source, name in sources}
        return validate_files(names, language, jobs) + [replace(p, file=IN_MEMORY) for p in unwritable]


@without_garbage_collection()
def _run(folder: Path, document: Stored, ledger: Stored | None, language: str) -> Facts:
    """It also keeps what a release must know of the document, while that is at hand."""

    def keep(_: Path, checked: Document) -> None:
        found = examine(checked, list(read_ledger(ledger.path)) if ledger else ())
        (folder / FINDINGS).write_text(found.model_dump_json(), encoding="utf-8")

    problems = validate_files({document.path: str(document.path)}, language, on_document=keep)
    return {"errors": [(p.line, f"{p.code}: {p.message}") for p in problems if p.severity == "error"]}


STAGE = Stage("validate", "2", _run)


def task(subject: str, document: Stored | None, ledger: Stored | None, language: str) -> Task:
    return Task(STAGE, subject, {"document": document, "ledger": ledger, "language": language})
