"""The settings that commands take as options. A model is imported only when its command is asked for."""

from typing import TYPE_CHECKING, Annotated

from asrcoref.cli.fields import FromOptions

if TYPE_CHECKING:
    from asrcoref.corpus.syntax.settings import ReparseSettings
    from asrcoref.gtm.extract import ExtractSettings
    from asrcoref.gtm.settings import GtmSettings
    from asrcoref.projection.settings import AlignSettings, ProjectSettings
    from asrcoref.resolvers.settings import TrainingSettings
    from asrcoref.resolvers.stage import PredictSettings
    from asrcoref.speech.settings import TranscribeSettings


def _alignment() -> "type[AlignSettings]":
    from asrcoref.projection.settings import AlignSettings

    return AlignSettings


def _projection() -> "type[ProjectSettings]":
    from asrcoref.projection.settings import ProjectSettings

    return ProjectSettings


def _transcription() -> "type[TranscribeSettings]":
    from asrcoref.speech.settings import TranscribeSettings

    return TranscribeSettings


def _parsing() -> "type[ReparseSettings]":
    from asrcoref.corpus.syntax.settings import ReparseSettings

    return ReparseSettings


def _prediction() -> "type[PredictSettings]":
    from asrcoref.resolvers.stage import PredictSettings

    return PredictSettings


def _training() -> "type[TrainingSettings]":
    from asrcoref.resolvers.settings import TrainingSettings

    return TrainingSettings


def _gtm_training() -> "type[GtmSettings]":
    from asrcoref.gtm.settings import GtmSettings

    return GtmSettings


def _extraction() -> "type[ExtractSettings]":
    from asrcoref.gtm.extract import ExtractSettings

    return ExtractSettings


_OF_WHISPER_ALONE = ("revision", "compute_type", "beam_size", "word_times", "align_model", "batch_size")

AlignOptions = Annotated["AlignSettings", FromOptions(_alignment)]
ProjectOptions = Annotated["ProjectSettings", FromOptions(_projection)]
TranscribeOptions = Annotated["TranscribeSettings", FromOptions(_transcription, without=["revision"])]
WhisperOptions = Annotated[
    "TranscribeSettings", FromOptions(_transcription, _OF_WHISPER_ALONE, renamed={"model": "whisper"})
]
ReparseOptions = Annotated["ReparseSettings", FromOptions(_parsing)]
PredictOptions = Annotated["PredictSettings", FromOptions(_prediction, without=["formats"])]
TrainingOptions = Annotated["TrainingSettings", FromOptions(_training)]
GtmOptions = Annotated["GtmSettings", FromOptions(_gtm_training)]
ExtractOptions = Annotated["ExtractSettings", FromOptions(_extraction)]
