"""Bring in a document that needs no projection: one of a ready split, or of a human subset."""

from dataclasses import replace
from pathlib import Path

from asrcoref.corpus.links import without_dangling_links
from asrcoref.corpus.status import HUMAN, TRANSCRIPT_KEY, is_gold, with_status
from asrcoref.corpus.strict import standardise
from asrcoref.formats.corpora import write_corefud
from asrcoref.pipeline.engine.store import Facts
from asrcoref.pipeline.engine.tasks import Stage, Task
from asrcoref.pipeline.stages.entries import TEXT
from asrcoref.pipeline.stages.sources import SourceDocument


def _run(folder: Path, document: SourceDocument, gold: bool, human: bool) -> Facts:
    adopted, removed = without_dangling_links(document.conformed(standardise(document.read())))
    if human:
        first, *rest = adopted.sentences
        adopted = replace(adopted, sentences=(first.with_comment(TRANSCRIPT_KEY, HUMAN), *rest))
    write_corefud(with_status(adopted, gold or is_gold(adopted)), folder / TEXT)
    return {"removed_links": removed} if removed else {}


STAGE = Stage("adopt", "2", _run)


def task(subject: str, document: SourceDocument, *, gold: bool, human: bool) -> Task:
    return Task(STAGE, subject, {"document": document, "gold": gold, "human": human})
