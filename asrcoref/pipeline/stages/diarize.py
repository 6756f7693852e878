"""Give a transcript its speakers. It is a stage of its own, so that Whisper need not run again for it."""

from pathlib import Path
from typing import Any

from asrcoref.formats.transcripts import write_transcript
from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.pipeline.engine.tasks import Stage, Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.stages.document_stage import ONE_THREAD
from asrcoref.pipeline.stages.entries import TRANSCRIPT
from asrcoref.pipeline.stages.transcribe import as_written
from asrcoref.runtime.models import load_model
from asrcoref.speech.settings import TranscribeSettings
from asrcoref.speech.speakers.diariser import Diariser, SpeakerModel


def _run(
    folder: Path,
    audio: Stored,
    transcript: Stored,
    model: SpeakerModel,
    known: dict[str, Any],
    **options: Any,
) -> Facts:
    diariser = load_model(Diariser, model=model, speakers=known["speakers"], **options | ONE_THREAD)
    write_transcript(made := diariser.diarise(as_written(transcript.path), audio.path), folder / TRANSCRIPT)
    return dict(made.provenance)


STAGE = Stage("diarize", "1", _run, is_costly=True)


def identity(settings: TranscribeSettings, work: Work) -> dict[str, Any]:
    """It fetches the model, so that a missing token shows before Whisper's hours of work."""
    model = settings.chosen_speaker_model()
    is_unknown = work.store.is_read_only and not model.stored()
    return ({"revision": "not fetched yet"} if is_unknown else model.identity()) | {
        "speakers": settings.speakers
    }


def task(
    name: str, audio: Stored, transcript: Stored, settings: TranscribeSettings, known: dict[str, Any]
) -> Task:
    hints = {"model": settings.chosen_speaker_model(), "device": settings.device}
    return Task(STAGE, name, {"audio": audio, "transcript": transcript, "known": known}, hints)
