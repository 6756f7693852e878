"""Add lemmas, tags and trees with Stanza. In a recipe, the heads are then moved too."""

import logging
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from asrcoref.core.document import Document
from asrcoref.core.errors import require_extra
from asrcoref.corpus.syntax.heads import move_heads
from asrcoref.corpus.syntax.parser import Parser, model_folder, stanza_downloads
from asrcoref.corpus.syntax.settings import ReparseSettings
from asrcoref.formats.corpora import as_documents, at_least_one, write_corefud
from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.stages.document_stage import ONE_THREAD, DocumentStage, Prepared
from asrcoref.pipeline.stages.entries import TEXT, read_text
from asrcoref.runtime.downloads import Download
from asrcoref.runtime.models import load_model

log = logging.getLogger(__name__)


def reparse_corpus(
    source: Path,
    output: Path,
    settings: ReparseSettings,
    language: str,
    threads: int | None,
    on_progress: Callable[[float], None],
) -> int:
    """It returns the number of sentences."""
    # Reading it once first finds bad input before a model is downloaded.
    sentences = sum(len(document.sentences) for document in at_least_one(as_documents(source), source))
    parser = Parser(settings.model, language=language, device=settings.device, threads=threads)

    def parsed() -> Iterator[Document]:
        done = 0
        for document in as_documents(source):
            yield parser.parse(document)
            on_progress((done := done + len(document.sentences)) / sentences)

    write_corefud(parsed(), output)
    return sentences


def _run(folder: Path, document: Stored, model: object, path: str, **options: Any) -> Facts:
    parser = load_model(Parser, model=path, **options | ONE_THREAD)
    write_corefud(move_heads(parser.parse(read_text(document))), folder / TEXT)
    return {}


def _prepare(settings: ReparseSettings, language: str, work: Work) -> Prepared:
    known = {"model": _model_identity(settings.model, language, work)}
    return Prepared(
        known, {"language": language, **known}, {"path": settings.model, "device": settings.device}
    )


def _model_identity(name: str, language: str, work: Work) -> dict[str, Any]:
    require_extra("syntax", "Parsing")
    if folder := model_folder(name, language):
        return {"name": Path(name).name, "revision": work.digests.of_folder(folder)}
    # Each version of Stanza has its own models.
    identity = {"name": name, "revision": version("stanza")}
    if not work.store.is_read_only and not work.store.recall([identity, language]):
        # Now, and not after hours of transcription, or on a compute node that has no network.
        log.info("Fetching Stanza's model '%s', unless it is in the cache.", name)
        Parser(name, language=language, device="cpu")
        work.store.remember([identity, language], True)
    return identity


def _downloads(settings: ReparseSettings, language: str) -> list[Download]:
    return stanza_downloads(settings.model, language)


STAGE = DocumentStage(
    "reparse", "1", _run, is_costly=True, settings=ReparseSettings, prepare=_prepare, downloads=_downloads
)
