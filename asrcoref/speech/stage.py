"""The stage `transcribe`: from audio to a transcript, with Whisper."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from asrcoref.core.stage import Identity, Made, Memory, Model, Placement, Recall, Stage
from asrcoref.core.transcript import Transcript
from asrcoref.formats.transcripts import as_written
from asrcoref.runtime.downloads import Download
from asrcoref.speech.aligner import aligner_downloads
from asrcoref.speech.backends import Progress
from asrcoref.speech.faults import awaits_aligner, warn_of_faults
from asrcoref.speech.models import download, model_files, on_hub
from asrcoref.speech.settings import OF_SPEAKERS, TranscribeSettings
from asrcoref.speech.speakers.diariser import DIARIZATION
from asrcoref.speech.transcriber import Transcriber


def _transcribe(
    audio: Path,
    model: Transcriber,
    earlier: Transcript | None = None,
    on_progress: Progress | None = None,
) -> Made:
    """An `earlier` transcript, of this audio and these settings, gets only the word times that it lacks."""
    if not earlier:
        transcript = model.transcribe(audio, on_progress)
    else:
        warn_of_faults(audio, transcript := earlier)
        if awaits_aligner(earlier) and not awaits_aligner(timed := model.time_words(earlier, audio)):
            # Its speakers were placed without word times.
            made = {key: value for key, value in timed.provenance.items() if key != DIARIZATION}
            transcript = replace(timed, provenance=made)
    return {**transcript.provenance, "transcript": transcript}


def _unfinished(facts: Mapping[str, Any], transcript: Path) -> str:
    may_lack = not facts.get("word_times") and facts.get("backend") == "whisperx"
    return "it has no word times yet" * (may_lack and awaits_aligner(as_written(transcript)))


def _load(settings: TranscribeSettings, language: str, place: Placement) -> Transcriber:
    return Transcriber(
        **settings.model_dump(exclude={"device", *OF_SPEAKERS}),
        language=language,
        device=place.device,
        threads=place.threads,
        reproducible=place.is_reproducible,
        cpu_fallback=settings.device == "auto",
    )


def _identify(settings: TranscribeSettings, language: str, memory: Memory) -> Identity:
    """A folder is known by its content, for a path says nothing on another machine."""
    known = settings.model_dump(exclude={"device", "batch_size", *OF_SPEAKERS})
    if (folder := Path(settings.model)).is_absolute():
        known |= {"model": folder.name, "revision": memory.digest(model_files(folder))}
    else:
        known["revision"] = _revision(settings, memory)
    if (aligner := Path(settings.align_model or "")).is_absolute():
        known["align_model"] = memory.digest(aligner)
    return Identity(known, known | {"language": language})


def _revision(settings: TranscribeSettings, memory: Memory) -> str:
    """A work folder keeps to the hub's commit that it first got for these settings.

    So a rerun needs no network, and a new commit on the hub never costs a whole transcription unasked.
    """
    if not (revision := memory.recall(_pin(settings))):
        settings.require_backend()
        if memory.is_dry:
            return settings.revision or "not fetched yet"
        memory.remember(_pin(settings), revision := download(settings.model, settings.revision).revision)
    return str(revision)


def _pin(settings: TranscribeSettings) -> list[str | None]:
    return ["revision", settings.model, settings.revision]


def whisper_downloads(settings: TranscribeSettings, language: str, recall: Recall) -> list[Download]:
    settings.require_backend()
    needed = []
    if not Path(name := settings.model).is_absolute():
        revision = recall(_pin(settings)) or settings.revision
        needed.append(
            Download("Whisper", name, on_hub(name, revision).is_cached, lambda: download(name, revision))
        )
    if settings.backend == "whisperx" and settings.word_times:
        needed += aligner_downloads(language, settings.align_model)
    return needed


TRANSCRIBE = Stage(
    "transcribe",
    "1",
    _transcribe,
    gives=("transcript",),
    section="transcribe",
    model=Model(_load, whisper_downloads),
    identify=_identify,
    unfinished=_unfinished,
)
