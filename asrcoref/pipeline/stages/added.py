"""A function from outside the package, as a stage of recipes."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import create_model

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError
from asrcoref.corpus.links import without_dangling_links
from asrcoref.corpus.status import with_status
from asrcoref.files.settings import Section
from asrcoref.formats.corpora import write_corefud
from asrcoref.formats.corpora.chains import write_chains
from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.stages.document_stage import DocumentStage, Prepared
from asrcoref.pipeline.stages.entries import CHAINS, LEDGER, TEXT, read_text
from asrcoref.projection.ledger import LedgerRow, dropped, read_ledger, write_ledger

StageFunction = Callable[..., Document]


def added_stage(name: str, function: StageFunction, version: str) -> DocumentStage:
    types = get_type_hints(function)
    fields: dict[str, Any] = {
        own.name: (types.get(own.name, Any), ... if own.default is own.empty else own.default)
        for own in list(inspect.signature(function).parameters.values())[1:]
        if own.kind not in (own.VAR_POSITIONAL, own.VAR_KEYWORD)
    }
    return DocumentStage(
        name,
        version,
        partial(_run, name, function),
        settings=create_model(name, __base__=Section, **fields),
        prepare=partial(_prepare, version),
        changes_mentions=True,
    )


def _prepare(version: str, settings: Section, language: str, work: Work) -> Prepared:
    known = {"settings": settings.model_dump(mode="json")}
    return Prepared({"version": version, **known}, known, {"values": dict(settings)})


def _run(
    name: str,
    function: StageFunction,
    folder: Path,
    document: Stored,
    ledger: Stored | None,
    settings: object,
    values: dict[str, Any],
) -> Facts:
    before = read_text(document)
    after = function(before, **values)
    if not isinstance(after, Document) or not after.sentences:
        raise AsrcorefError(f"the stage {name} must return a Document that has sentences.")
    if (after.id, after.entity_fields) != (before.id, before.entity_fields):
        raise AsrcorefError(f"the stage {name} must leave a document's id and entity_fields as they are.")
    after, _ = without_dangling_links(after)
    if _annotation(after) != _annotation(before):
        after = with_status(after, gold=False)  # It is no longer what was signed off.
    write_corefud(after, folder / TEXT)
    if not ledger:  # A resolver made its mentions, and the chains that it wrote are out of date.
        write_chains([after], folder / CHAINS)
        return {}
    return {"fates": write_ledger(_rows(ledger, after, name), folder / LEDGER)}


def _annotation(document: Document) -> list[object]:
    return [
        ([w.form for w in s.words], [(m.entity, m.words) for m in s.mentions]) for s in document.sentences
    ]


def _rows(ledger: Stored, document: Document, stage: str) -> Iterator[LedgerRow]:
    """A mention that is no longer on its words has been removed."""
    found = {(s.id, s.span_of(m)): (m.entity, s.text_of(m)) for s, m in document.mentions()}
    for row in read_ledger(ledger.path):
        if mention := found.get((row.target_sentence, row.target_span)):
            yield replace(row, entity=mention[0], target_text=mention[1])
        else:
            yield dropped(row, f"stage-removed:{stage}") if row.target_span else row
