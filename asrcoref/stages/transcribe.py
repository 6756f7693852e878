"""Transcribe audio with Whisper."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from asrcoref.asr.backends import Progress
from asrcoref.asr.models import download, model_files
from asrcoref.asr.transcriber import DEFAULT_MODEL, DEFAULTS, Transcriber
from asrcoref.engine.models import load_model
from asrcoref.engine.store import Facts, Stored, key_of
from asrcoref.engine.tasks import Stage, Task
from asrcoref.engine.work import Work
from asrcoref.errors import InputError, require_extra
from asrcoref.formats.settings import Device, ModelName, Section
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.formats.transcripts import read_transcript, write_transcript
from asrcoref.runtime import disable_telemetry
from asrcoref.stages.entries import TRANSCRIPT

log = logging.getLogger(__name__)


class TranscribeSettings(Section):
    model: ModelName = DEFAULT_MODEL
    revision: str | None = None
    backend: Literal["whisperx", "faster-whisper"] = "whisperx"
    compute_type: Literal["int8", "int8_float16", "float16", "bfloat16", "float32"] | None = None
    beam_size: int = Field(default=DEFAULTS["beam_size"], ge=1)
    word_times: bool = True
    align_model: ModelName | None = None
    device: Device = "auto"
    batch_size: int | None = Field(default=None, ge=1)

    def transcriber(self, language: str, threads: int | None) -> Transcriber:
        return Transcriber(**dict(self), language=language, threads=threads)


def _run(
    folder: Path, audio: Stored, model: str, align_model: str | None, paths: dict[str, Any], **options: Any
) -> Facts:
    """`model` and `align_model` are in the key by name or content; `paths` says where they are."""
    transcript = load_model(Transcriber, reproducible=True, **options, **paths).transcribe(audio.path)
    # The same audio may come under another name.
    made = {name: value for name, value in transcript.provenance.items() if name != "audio"}
    write_transcript(replace(transcript, provenance=made), folder / TRANSCRIPT)
    return made


STAGE = Stage("transcribe", "1", _run, is_costly=True)


def task(
    name: str, audio: Stored, language: str, settings: TranscribeSettings, known: dict[str, Any]
) -> Task:
    """`known` is the settings' `identity`."""
    hints = settings.model_dump(include={"device", "batch_size"})
    paths = settings.model_dump(include={"model", "align_model"})
    return Task(STAGE, name, {"audio": audio, "language": language, **known}, {"paths": paths, **hints})


def identity(settings: TranscribeSettings, work: Work) -> dict[str, Any]:
    """All that decides a transcript, apart from its audio and its language."""
    model, revision = _model_identity(settings, work)
    return settings.model_dump(exclude={"device", "batch_size"}) | {
        "model": model,
        "revision": revision,
        "align_model": work.digests.name_or_content(settings.align_model),
    }


def _model_identity(settings: TranscribeSettings, work: Work) -> tuple[str, str]:
    """A name and a revision. A work folder keeps to the hub's commit that it first got for these settings.

    So a rerun needs no network, and a new commit on the hub never costs a whole transcription unasked.
    """
    if (folder := Path(settings.model)).is_absolute():
        return folder.name, key_of([work.digests(file).digest for file in model_files(folder)])
    pin = ["revision", settings.model, settings.revision]
    if not (revision := work.store.recall(pin)):
        require_extra("asr", "Transcription")
        if work.store.is_read_only:
            return settings.model, settings.revision or "not fetched yet"
        disable_telemetry()
        log.info("Fetching %s, unless it is in the cache.", settings.model)
        work.store.remember(pin, revision := download(settings.model, settings.revision).revision)
    return settings.model, revision


class Transcribed(NamedTuple):
    audio: Path
    status: Literal["transcribed", "skipped", "failed"]
    message: str = ""


def find_audio(paths: Iterable[Path]) -> list[Path]:
    """Files as they are named, and the audio anywhere under folders."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(
                f
                for f in path.rglob("*")
                if f.suffix.lower() in AUDIO_SUFFIXES and f.is_file() and f.name[0] != "."
            )
            if not files:
                raise InputError(path, "no audio in this folder. Name the files if their suffix is unusual.")
        for file in files:
            found.setdefault(file.resolve(), file)
    if not any(file.exists() for file in found):
        raise InputError(next(iter(found.values()), "."), "no such file. Check the path.")
    return list(found.values())


def transcribe_files(
    files: Iterable[Path],
    folder: Path,
    transcriber: Transcriber,
    force: bool = False,
    on_progress: Progress | None = None,
) -> Iterator[Transcribed]:
    """Write `folder/STEM.json` for each file. A bad file is reported, and does not stop the others."""
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "is a file. Name a folder for the transcripts.")
    owners: dict[str, Path] = {}
    for audio in files:
        target = folder / f"{audio.stem}.json"
        try:
            if (owner := owners.setdefault(unicodedata.normalize("NFC", audio.stem), audio)) != audio:
                raise InputError(audio, f"its transcript would replace that of {owner}. Rename one of them.")
            if not force and _is_finished(target, audio, transcriber):
                yield Transcribed(audio, "skipped")
                continue
            write_transcript(transcriber.transcribe(audio, on_progress), target)
            yield Transcribed(audio, "transcribed")
        except InputError as error:
            yield Transcribed(audio, "failed", str(error))


def _is_finished(target: Path, audio: Path, transcriber: Transcriber) -> bool:
    if not target.exists() or not target.stat().st_size:
        return False
    try:
        provenance = read_transcript(target).provenance
    except InputError as error:
        if not error.message.startswith("not JSON"):
            raise InputError(target, f"{error.message} Move it, or give --force to replace it.") from None
        # Cut short by a copy or a full disk; or damaged by an edit, so it is kept.
        kept = target.replace(target.with_name(f"{target.name}.broken"))
        log.warning("%s is not JSON. It is kept as %s, and made again.", target, kept.name)
        return False
    if not provenance:
        raise InputError(target, "asrcoref did not write it. Move it, or give --force to replace it.")
    provenance = {**DEFAULTS, **provenance}
    changed = [key for key, value in transcriber.settings(audio).items() if provenance.get(key) != value]
    if changed:
        log.info("%s is made again, for its %s changed.", target, ", ".join(changed).replace("_sha256", ""))
    return not changed
