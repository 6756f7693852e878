"""The stage `diarize`: give a transcript its speakers. Whisper need not run again for it."""

from pathlib import Path

from asrcoref.core.stage import Identity, Made, Memory, Model, Placement, Recall, Stage
from asrcoref.core.transcript import Transcript
from asrcoref.runtime.downloads import Download
from asrcoref.speech.settings import TranscribeSettings
from asrcoref.speech.speakers.diariser import DIARIZATION, Diariser


def _diarize(audio: Path, transcript: Transcript, model: Diariser) -> Made:
    if transcript.provenance.get(DIARIZATION) != model.settings:
        transcript = model.diarise(transcript, audio)
    return {**transcript.provenance, "transcript": transcript}


def _load(settings: TranscribeSettings, language: str, place: Placement) -> Diariser:
    return Diariser(settings.chosen_speaker_model(), settings.speakers, place.device, place.torch_threads)


def _identify(settings: TranscribeSettings, language: str, memory: Memory) -> Identity:
    """It fetches the model, so that a missing token shows before Whisper's hours of work."""
    model = settings.chosen_speaker_model()
    if not memory.is_dry:
        model.check()
    known = {"revision": "not fetched yet"} if memory.is_dry and not model.stored() else model.identity()
    stated = {**known, "speakers": settings.speakers}
    return Identity(stated, {"known": stated})


def _downloads(settings: TranscribeSettings, language: str, recall: Recall) -> list[Download]:
    return [settings.chosen_speaker_model().download()]


DIARIZE = Stage(
    "diarize",
    "1",
    _diarize,
    gives=("transcript",),
    section="transcribe",
    model=Model(_load, _downloads),
    identify=_identify,
)
