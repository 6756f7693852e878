"""Extract gold-two-mention examples from files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrcoref.document import Document
from asrcoref.errors import AsrcorefError, InputError, MismatchError
from asrcoref.formats.corefud_reader import read_corefud
from asrcoref.formats.files import refuse_overwriting
from asrcoref.resolvers.gtm.extraction import Extraction, extract_gtm
from asrcoref.resolvers.gtm.files import write_gtm


@dataclass
class ExtractionSummary:
    examples: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)


def extract_files(
    corpora: Sequence[Path],
    output: Path,
    projection: Path | None,
    projection_output: Path | None,
    language: str,
    reach: int,
    pool: int,
) -> ExtractionSummary:
    """A document that has no projection, or one with another text, is a failure. The rest are written."""
    if bool(projection) != bool(projection_output):
        raise AsrcorefError("--projection and --projection-output go together. Give both, or neither.")
    refuse_overwriting([output, projection_output], [*corpora, projection])
    projected = {document.id: document for document in _named([projection] if projection else [])}
    found, failures = Extraction(), []
    for document in _named(corpora):
        if projection and document.id not in projected:
            failures.append(f"{document.id}: {projection} has no document of that id.")
            continue
        try:
            found += extract_gtm(
                document, projected.get(document.id), language=language, reach=reach, pool=pool
            )
        except MismatchError:
            failures.append(f"{document.id}: its text in {projection} is another. Check the documents' ids.")
    if not found.examples:
        cause = failures[0] if failures else "No third-person pronoun has two candidates before it."
        raise InputError(corpora[0], f"it gives no example. {cause} Check the annotation, and --language.")
    write_gtm(found.examples, output)
    if projection_output:
        write_gtm(found.projected, projection_output)
    return ExtractionSummary(len(found.examples), found.left_out, failures)


def _named(paths: Sequence[Path]) -> Iterator[Document]:
    """Examples take their ids from their documents', so each needs its own."""
    seen = set()
    for path in paths:
        for number, document in enumerate(read_corefud(path, nfc=True), 1):
            if (name := document.id or f"{path.stem}-{number}") in seen:
                line = document.sentences[0].lines.start if document.sentences else None
                raise InputError(path, f"a second document is named '{name}'. Give each its own id.", line)
            seen.add(name)
            yield replace(document, id=name)
