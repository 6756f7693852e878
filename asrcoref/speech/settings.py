"""The settings of transcription, and the models that they choose."""

from typing import Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from asrcoref.core.errors import require_extra
from asrcoref.files.settings import Device, ModelName, Section, is_from_file, spelt
from asrcoref.speech.speakers.diariser import DiariserName, SpeakerModel

DEFAULT_MODEL = "large-v3"
# What a provenance that lacks these settings means.
DEFAULTS = {"beam_size": 5, "skip_word_times": False}
OF_SPEAKERS = {"diarize", "diarizer", "speakers", "speaker_model"}


class WhisperSettings(Section):
    model: ModelName = Field(default=DEFAULT_MODEL, description="Whisper's size, folder or name on the hub.")
    revision: str | None = None
    backend: Literal["whisperx", "faster-whisper"] = Field(
        default="whisperx", description="What runs Whisper."
    )
    compute_type: Literal["int8", "int8_float16", "float16", "bfloat16", "float32"] | None = Field(
        default=None, description="float16 on a GPU and int8 on the CPU by default."
    )
    beam_size: int = Field(
        default=DEFAULTS["beam_size"], ge=1, description="A narrower one is faster, and errs more."
    )
    word_times: bool = Field(default=True, description="Without them, only segments have times.")
    align_model: ModelName | None = Field(
        default=None, description="WhisperX's wav2vec2 model, for word times."
    )
    device: Device = "auto"
    batch_size: int | None = Field(default=None, ge=1, description="16 on a GPU and 4 on the CPU by default.")

    def require_backend(self) -> None:
        if self.backend == "whisperx":
            require_extra("asr", "Transcription with WhisperX, unlike that with --backend faster-whisper,")
        else:
            require_extra("predict", "Transcription")


class TranscribeSettings(WhisperSettings):
    diarize: bool = Field(default=False, description="Find out who spoke when.")
    diarizer: DiariserName = Field(default="pyannote", description="`local` needs no token.")
    speakers: int | None = Field(default=None, ge=1, description="How many people speak, if you know.")
    speaker_model: ModelName | None = Field(
        default=None, description="The diariser's: a hub's name, or a path."
    )

    @model_validator(mode="after")
    def _asks_for_speakers(self, info: ValidationInfo) -> Self:
        if not self.diarize and (idle := sorted(self.model_fields_set & OF_SPEAKERS - {"diarize"})):
            remedy = "Set diarize = true, or remove it" if is_from_file(info) else "Add it"
            raise ValueError(
                f"{spelt(idle[0], info)} does nothing without {spelt('diarize', info)}. {remedy}"
            )
        if self.diarize and not self.word_times:
            raise ValueError(
                f"{spelt('diarize', info)} needs word times, to tell who said each word. Leave them on"
            )
        return self

    def chosen_speaker_model(self) -> SpeakerModel:
        require_extra("asr", "Diarisation")
        return SpeakerModel.chosen(self.diarizer, self.speaker_model)
