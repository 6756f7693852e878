"""A function from outside the package, as a stage of recipes."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, get_type_hints

from pydantic import create_model

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError
from asrcoref.core.stage import Identity, Made, Memory, Stage
from asrcoref.corpus.links import without_dangling_links
from asrcoref.corpus.status import with_status
from asrcoref.files.settings import Section
from asrcoref.projection.ledger import LedgerRow, Rows, dropped

StageFunction = Callable[..., Document]


class _Keys(Section):
    def __reduce__(self) -> tuple[Any, ...]:
        """A worker could not import a class that was made at run time, so it gets the values alone."""
        return dict, (dict(self),)


def added_stage(name: str, function: StageFunction, version: str) -> Stage:
    types = get_type_hints(function)
    fields: dict[str, Any] = {
        own.name: (types.get(own.name, Any), ... if own.default is own.empty else own.default)
        for own in list(inspect.signature(function).parameters.values())[1:]
        if own.kind not in (own.VAR_POSITIONAL, own.VAR_KEYWORD)
    }
    return Stage(
        name,
        version,
        partial(_run, name, function),
        gives=("document", "ledger", "pairs"),
        section=name,
        settings=create_model(name, __base__=_Keys, **fields),
        identify=partial(_identify, version),
    )


def _identify(version: str, settings: Section, language: str, memory: Memory) -> Identity:
    known = {"settings": settings.model_dump(mode="json")}
    return Identity({"version": version, **known}, known)


def _run(name: str, function: StageFunction, document: Document, ledger: Rows, settings: _Keys) -> Made:
    after = function(document, **dict(settings))
    if not isinstance(after, Document) or not after.sentences:
        raise AsrcorefError(f"the stage {name} must return a Document that has sentences.")
    if (after.id, after.entity_fields) != (document.id, document.entity_fields):
        raise AsrcorefError(f"the stage {name} must leave a document's id and entity_fields as they are.")
    after, _ = without_dangling_links(after)
    if _annotation(after) != _annotation(document):
        after = with_status(after, gold=False)  # It is no longer what was signed off.
    return {"document": after, "ledger": list(_rows(ledger, after, name))}


def _annotation(document: Document) -> list[object]:
    return [
        ([w.form for w in s.words], [(m.entity, m.words) for m in s.mentions]) for s in document.sentences
    ]


def _rows(ledger: Rows, document: Document, stage: str) -> Iterator[LedgerRow]:
    """A mention that is no longer on its words has been removed."""
    found = {(s.id, s.span_of(m)): (m.entity, s.text_of(m)) for s, m in document.mentions()}
    for row in ledger:
        if mention := found.get((row.target_sentence, row.target_span)):
            yield replace(row, entity=mention[0], target_text=mention[1])
        else:
            yield dropped(row, f"stage-removed:{stage}") if row.target_span else row
