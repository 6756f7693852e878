"""The settings of transcription, and the models that they choose."""

from typing import Literal, Self

from pydantic import Field, model_validator

from asrcoref.core.errors import require_extra
from asrcoref.files.settings import Device, ModelName, Section
from asrcoref.speech.speakers.diariser import Diariser, DiariserName, SpeakerModel
from asrcoref.speech.transcriber import DEFAULT_MODEL, DEFAULTS, Transcriber

OF_SPEAKERS = {"diarize", "diarizer", "speakers", "speaker_model"}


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
    diarize: bool = False
    diarizer: DiariserName = "pyannote"
    speakers: int | None = Field(default=None, ge=1)
    speaker_model: ModelName | None = None

    @model_validator(mode="after")
    def _asks_for_speakers(self) -> Self:
        if not self.diarize and (idle := sorted(self.model_fields_set & OF_SPEAKERS - {"diarize"})):
            raise ValueError(f"{idle[0]} does nothing without diarize. Set diarize = true, or remove it")
        return self

    def transcriber(self, language: str, threads: int | None) -> Transcriber:
        options = {name: value for name, value in self if name not in OF_SPEAKERS}
        return Transcriber(**options, language=language, threads=threads)

    def chosen_speaker_model(self) -> SpeakerModel:
        require_extra("asr", "Diarisation")
        return SpeakerModel.chosen(self.diarizer, self.speaker_model)

    def diariser(self, threads: int | None) -> Diariser | None:
        if not self.diarize:
            return None
        return Diariser(self.chosen_speaker_model(), self.speakers, self.device, threads)
