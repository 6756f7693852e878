"""What a model is known by in the store's keys: never a path, which says nothing on another machine."""

import logging
from importlib.metadata import version
from pathlib import Path
from typing import Any

from asrcoref.asr.models import download, model_files
from asrcoref.errors import require_extra
from asrcoref.pipeline.recipe import Transcribe
from asrcoref.pipeline.store import Digests, Store, key_of
from asrcoref.resolvers.folder import read_model_record
from asrcoref.runtime import disable_telemetry
from asrcoref.syntax.parser import Parser, model_folder

log = logging.getLogger(__name__)


def whisper_identity(settings: Transcribe, store: Store, digests: Digests) -> tuple[str, str]:
    """A name and a revision. A work folder keeps to the hub's commit that it first got for these settings.

    So a rerun needs no network, and a new commit on the hub never costs a whole transcription unasked.
    """
    if (folder := Path(settings.model)).is_absolute():
        return folder.name, key_of([digests(file).digest for file in model_files(folder)])
    pin = ["revision", settings.model, settings.revision]
    if not (revision := store.recall(pin)):
        require_extra("asr", "Transcription")
        if store.is_read_only:
            return settings.model, settings.revision or "not fetched yet"
        disable_telemetry()
        log.info("Fetching %s, unless it is in the cache.", settings.model)
        store.remember(pin, revision := download(settings.model, settings.revision).revision)
    return settings.model, revision


def name_or_content(name: str | None, digests: Digests) -> str | None:
    return _content(Path(name), digests) if name and Path(name).is_absolute() else name


def stanza_identity(name: str, language: str, store: Store, digests: Digests) -> dict[str, Any]:
    require_extra("syntax", "Parsing")
    if folder := model_folder(name, language):
        return {"name": Path(name).name, "revision": _content(folder, digests)}
    # Each version of Stanza has its own models.
    identity = {"name": name, "revision": version("stanza")}
    if not store.is_read_only and not store.recall([identity, language]):
        # Now, and not after hours of transcription, or on a compute node that has no network.
        log.info("Fetching Stanza's model '%s', unless it is in the cache.", name)
        Parser(name, language=language, device="cpu")
        store.remember([identity, language], True)
    return identity


def resolver_identity(folder: Path, digests: Digests) -> dict[str, Any]:
    require_extra("train", "Prediction")
    record = read_model_record(folder)
    return {
        "architecture": record.architecture,
        "encoder": record.settings.get("encoder"),
        "revision": _content(folder, digests),
    }


def _content(folder: Path, digests: Digests) -> str:
    files = sorted(file for file in folder.rglob("*") if file.is_file() and not file.name.startswith("."))
    return key_of([digests(file).digest for file in files])
