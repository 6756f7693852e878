"""The stages `reparse`, which adds lemmas, tags and trees with Stanza, and `move-heads`."""

import logging
from importlib.metadata import version
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.errors import require_extra
from asrcoref.core.stage import Identity, Made, Memory, Model, Placement, Recall, Stage
from asrcoref.corpus.language import language_of
from asrcoref.corpus.syntax.heads import move_heads
from asrcoref.corpus.syntax.parser import Parser, model_folder, stanza_downloads
from asrcoref.corpus.syntax.settings import ReparseSettings
from asrcoref.runtime.downloads import Download

log = logging.getLogger(__name__)


def _reparse(document: Document, model: Parser, language: str) -> Made:
    language_of(document, language)
    return {"document": model.parse(document)}


def _load(settings: ReparseSettings, language: str, place: Placement) -> Parser:
    return Parser(settings.model, language=language, device=place.device, threads=place.torch_threads)


def _identify(settings: ReparseSettings, language: str, memory: Memory) -> Identity:
    require_extra("syntax", "Parsing")
    if folder := model_folder(settings.model, language):
        model = {"name": Path(settings.model).name, "revision": memory.digest(folder)}
    else:
        # Each version of Stanza has its own models.
        model = {"name": settings.model, "revision": version("stanza")}
        if not memory.is_dry and not memory.recall([model, language]):
            # Now, and not after hours of transcription, or on a compute node that has no network.
            log.info("Fetching Stanza's model '%s', unless it is in the cache.", settings.model)
            Parser(settings.model, language=language, device="cpu")
            memory.remember([model, language], True)
    return Identity({"model": model}, {"model": model})


def _downloads(settings: ReparseSettings, language: str, recall: Recall) -> list[Download]:
    return stanza_downloads(settings.model, language)


def _move_heads(document: Document) -> Made:
    moved = move_heads(document)
    pairs = zip(document.mentions(), moved.mentions(), strict=True)
    return {"document": moved, "moved_heads": sum(old.head != new.head for (_, old), (_, new) in pairs)}


REPARSE = Stage(
    "reparse",
    "1",
    _reparse,
    gives=("document",),
    section="reparse",
    settings=ReparseSettings,
    model=Model(_load, _downloads),
    identify=_identify,
)
MOVE_HEADS = Stage("move-heads", "1", _move_heads, gives=("document",), section="reparse")
