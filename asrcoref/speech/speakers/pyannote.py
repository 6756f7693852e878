"""pyannote's diariser, through WhisperX. The hub gives it only to those who have accepted its terms."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from asrcoref.core.errors import ModelError, first_line
from asrcoref.formats.transcripts.speaker_turns import SpeakerTurn
from asrcoref.runtime.downloads import cache_of, hub_cache, require_network
from asrcoref.speech.audio import SAMPLE_RATE, AudioChunk
from asrcoref.speech.backends import import_whisperx

DEFAULT_MODEL = "pyannote/speaker-diarization-community-1"


def stored_model(name: str) -> Path | None:
    """Its folder, if that needs no download."""
    if (Path(name) / "config.yaml").is_file():
        return Path(name)
    for config in cache_of(name).glob("snapshots/*/config.yaml"):
        if not any(config.parents[2].glob("blobs/*.incomplete")):
            return config.parent
    return None


def fetch_model(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if stored := stored_model(name):
        return stored
    try:
        require_network(name)
        # The configuration comes last, so that a folder that has it has the rest.
        snapshot_download(name, cache_dir=hub_cache(), ignore_patterns=["config.yaml"])
        return Path(snapshot_download(name, cache_dir=hub_cache()))
    except (OSError, ValueError, ModelError) as error:
        raise ModelError(
            f"the diariser {name} could not be fetched ({first_line(error)}). It needs a token: accept its "
            f"terms at https://huggingface.co/{name}, make a read token at "
            "https://huggingface.co/settings/tokens, and put it in HF_TOKEN. The diariser `local` needs none."
        ) from error


class PyannoteDiariser:
    def __init__(self, model: Path, device: str) -> None:
        import_whisperx()
        from whisperx.diarize import DiarizationPipeline

        try:
            with warnings.catch_warnings(action="ignore"):
                self._pipeline = DiarizationPipeline(str(model), device=device)
        except Exception as error:
            cause = first_line(error)
            raise ModelError(
                f"the diariser {model} did not load ({cause}). Try the diariser `local`."
            ) from error

    def __call__(self, windows: Iterable[AudioChunk], count: int | None) -> list[SpeakerTurn]:
        """It must hear the whole recording at once, to know a voice again."""
        if len(samples := np.concatenate([window.samples for window in windows])) < SAMPLE_RATE / 10:
            return []
        with warnings.catch_warnings(action="ignore"):
            found = self._pipeline(samples, num_speakers=count)
        return [SpeakerTurn(float(row.start), float(row.end), row.speaker) for row in found.itertuples()]
