"""Give a transcript its speakers, from its audio."""

import logging
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from asrcoref.core.errors import InputError, first_line
from asrcoref.core.transcript import Transcript
from asrcoref.files.plain import file_digest
from asrcoref.formats.transcripts.rttm import Diarised, with_speakers
from asrcoref.runtime.cores import choose_threads
from asrcoref.runtime.devices import start_torch
from asrcoref.runtime.downloads import Download
from asrcoref.speech.audio import read_windows
from asrcoref.speech.speakers import pyannote, voiceprints
from asrcoref.speech.speakers.local import LocalDiariser

log = logging.getLogger(__name__)

DIARIZATION = "diarization"
"""The key of a transcript's provenance that says how it got its speakers."""
DiariserName = Literal["pyannote", "local"]
_MODULES = {"pyannote": pyannote, "local": voiceprints}
_NO_WORD_TIMES = (
    "its words have no times, so they cannot be given to its speakers. Get WhisperX's aligner "
    "(`asrcoref doctor` says what is missing), or use the back end faster-whisper."
)


@dataclass(frozen=True)
class SpeakerModel:
    diariser: DiariserName
    name: str

    @classmethod
    def chosen(cls, diariser: DiariserName, name: str | None) -> "SpeakerModel":
        variable = os.environ.get(voiceprints.VARIABLE) if diariser == "local" else None
        return cls(diariser, name or variable or _MODULES[diariser].DEFAULT_MODEL)

    def stored(self) -> Path | None:
        path: Path | None = _MODULES[self.diariser].stored_model(self.name)
        return path

    def fetch(self) -> Path:
        path: Path = _MODULES[self.diariser].fetch_model(self.name)
        return path

    def check(self) -> None:
        """It loads only after Whisper's work, and a missing token or a wrong file must show before."""
        file = self.fetch()
        if self.diariser == "local":
            voiceprints.VoicePrinter(file, threads=1)

    def download(self) -> Download:
        return Download("diariser", self.name, lambda: bool(self.stored()), self.fetch)

    def identity(self) -> dict[str, Any]:
        """It is known by its content, and so it is fetched. A path says nothing on another machine."""
        path = self.fetch()
        return {
            "diarizer": self.diariser,
            "model": path.name if Path(self.name).exists() else self.name,
            "revision": file_digest(path if path.is_file() else path / "config.yaml"),
        }


class Diariser:
    """`speakers` is their number, if it is known."""

    def __init__(self, model: SpeakerModel, speakers: int | None, device: str, threads: int | None) -> None:
        self._count, self.settings = speakers, model.identity() | {"speakers": speakers}
        self._find_turns: LocalDiariser | pyannote.PyannoteDiariser
        if model.diariser == "local":
            start_torch("cpu", threads)
            self._find_turns = LocalDiariser(model.fetch(), choose_threads(threads))
        else:
            self._find_turns = pyannote.PyannoteDiariser(model.fetch(), start_torch(device, threads))

    def diarise(self, transcript: Transcript, audio: Path) -> Transcript:
        """Speakers are numbered in the order in which they first speak."""
        transcript = replace(transcript, provenance={**transcript.provenance, DIARIZATION: self.settings})
        if not transcript.segments:
            return transcript
        try:
            turns = sorted(self._find_turns(read_windows(audio), self._count))
        except (RuntimeError, ValueError, MemoryError) as error:
            raise InputError(
                audio, f"the diariser failed on it ({first_line(error)}). Try another."
            ) from error
        order = dict.fromkeys(turn.speaker for turn in turns)
        names = {speaker: f"SPEAKER_{number:02}" for number, speaker in enumerate(order)}
        if not turns:
            log.warning("%s: the diariser heard no speech, so the transcript has no speakers.", audio)
            return transcript
        if self._count and len(names) != self._count:
            log.warning("%s: %d speakers were asked for, and %d found.", audio, self._count, len(names))
        if len(names) > 1 and not any(segment.words for segment in transcript.segments):
            # Our segments last up to half a minute, whoever speaks. Those of a subtitle file are turns.
            if "backend" in transcript.provenance:
                raise InputError(audio, _NO_WORD_TIMES)
            log.warning("%s: its words have no times, so each segment gets one speaker.", audio)
        named = tuple(turn._replace(speaker=names[turn.speaker]) for turn in turns)
        return with_speakers(transcript, Diarised(audio, transcript.name, named))
