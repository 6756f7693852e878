"""List every fault of a corpus."""

from contextlib import ExitStack
from dataclasses import replace

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.document import Document
from asrcoref.core.errors import Problem
from asrcoref.corpus.files import IN_MEMORY, as_file
from asrcoref.corpus.validation.coreference import check_mentions
from asrcoref.corpus.validation.validator import find_conllu, validate_files
from asrcoref.formats.corpora import Corpus, corpus_parts


def validate(paths: Corpus, *, language: str | None = None, jobs: int = 1) -> list[Problem]:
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
        # No check at this level depends on the language, so files in several may be checked together.
        return validate_files(names, language or DEFAULT_LANGUAGE, jobs) + [
            replace(p, file=IN_MEMORY) for p in unwritable
        ]
