"""Make examples with two candidates from an annotated corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, MismatchError
from asrcoref.corpus.language import language_of
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import refuse_overwriting
from asrcoref.files.settings import Section
from asrcoref.formats.corpora import Corpus, as_documents, corpus_parts
from asrcoref.formats.corpora.corefud.reader import document_name, read_corefud
from asrcoref.gtm.extraction import Extraction, extract_examples
from asrcoref.gtm.files import write_gtm


class ExtractSettings(Section):
    reach: int = Field(default=50, ge=1, description="Words before a pronoun that may hold a candidate.")
    pool: int = Field(default=4, ge=2, description="Candidates are of the last so many entities named.")


def extract_gtm(
    document: Corpus,
    projection: Corpus | None = None,
    *,
    language: str | None = None,
    **options: Any,
) -> Extraction:
    """An example for each third-person pronoun whose antecedent is among the last `pool` entities named.

    They must be named within `reach` words. With a `projection`, only the examples that both texts have
    are kept. Documents pair by their ids, and one that has no projection raises `MismatchError`.
    """
    settings = ExtractSettings.given(**options)
    if isinstance(document, Document) and isinstance(projection, Document | None):
        return extract_examples(
            document, projection, language_of(document, language), settings.reach, settings.pool
        )
    found, failures = _extract(document, projection, language, settings)
    if failures:
        raise MismatchError(failures[0])
    return found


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
    language: str | None,
    settings: ExtractSettings,
) -> ExtractionSummary:
    """A document that has no projection, or one with another text, is a failure. The rest are written."""
    if bool(projection) != bool(projection_output):
        raise AsrcorefError("--projection and --projection-output go together. Give both, or neither.")
    refuse_overwriting([output, projection_output], [*corpora, projection])
    found, failures = _extract(corpora, projection, language, settings)
    if not found.examples:
        cause = failures[0] if failures else "No third-person pronoun has two candidates before it."
        raise InputError(corpora[0], f"it gives no example. {cause} Check the annotation, and --language.")
    with Drafts() as drafts:
        write_gtm(found.examples, drafts.path(output))
        if projection_output:
            write_gtm(found.projected, drafts.path(projection_output))
    return ExtractionSummary(len(found.examples), found.left_out, failures)


def _extract(
    corpus: Corpus, projection: Corpus | None, language: str | None, settings: ExtractSettings
) -> tuple[Extraction, list[str]]:
    projected = {key: own for name, own in _named(projection or ()) for key in (name, own.id)}
    where = projection if isinstance(projection, str | Path) else "the projection"
    found, failures = Extraction(), []
    code = language_of(corpus := list(corpus_parts(corpus)), language)
    for name, document in _named(corpus):
        twin = projected.get(name) or projected.get(document.id)
        if projection is not None and not twin:
            failures.append(f"{name}: {where} has no document of that id.")
            continue
        try:
            found += extract_examples(document, twin, code, settings.reach, settings.pool)
        except MismatchError:
            failures.append(f"{name}: its text in {where} is another. Check the documents' ids.")
    return found, failures


def _named(corpus: Corpus) -> Iterator[tuple[str, Document]]:
    """Each document with the name that projection gives it, and an id of its own for its examples.

    That id seeds the draw of the wrong candidate. So one that is made up here keeps its form, `FILE-1`.
    """
    seen = set()
    for place, part in enumerate(corpus_parts(corpus), 1):
        path, first = (Path("document"), place) if isinstance(part, Document) else (Path(part), 1)
        for number, document in enumerate(as_documents(part, partial(read_corefud, nfc=True)), first):
            if (own := document.id or f"{path.stem}-{number}") in seen:
                line = document.sentences[0].lines.start if document.sentences else None
                raise InputError(path, f"a second document is named '{own}'. Give each its own id.", line)
            seen.add(own)
            yield document_name(document.id, path, number), replace(document, id=own)
