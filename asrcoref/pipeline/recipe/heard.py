"""A recording's transcript, as the input of a recipe's stages."""

from dataclasses import dataclass, replace
from typing import Any

from asrcoref.core.transcript import Transcript
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, read_transcript
from asrcoref.formats.transcripts.rttm import Diarised, with_speakers
from asrcoref.languages.detection import check_transcript
from asrcoref.pipeline.engine.store import Stored
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.transcripts import Pairing


@dataclass(frozen=True)
class Heard(Stored):
    recording: str
    part: str | None
    """Which recording, if the file holds several."""
    speakers: Diarised | None
    language: str
    times: tuple[float | None, float | None] = (None, None)
    """Those that hold the document."""

    @property
    def details(self) -> dict[str, Any]:
        """Its part of a task's key, beside the file's digest."""
        return {
            "recording": self.recording,
            "part": self.part,
            "speakers": self.speakers and self.speakers.digest,
            "times": self.times,
            "formats": TRANSCRIPT_FORMATS.identity(self.path),
        }

    def read(self) -> Transcript:
        said = replace(read_transcript(self.path, recording=self.part), name=self.recording)
        return with_speakers(said, self.speakers) if self.speakers else said

    def __call__(self) -> Pairing:
        check_transcript(transcript := self.read(), self.language)
        return Pairing(Recording(transcript, self.language), *self.times)
