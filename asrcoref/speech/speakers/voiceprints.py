"""A speaker model in ONNX, which turns a moment of speech into a vector that is alike for one voice."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from asrcoref.core.errors import ModelError, first_line
from asrcoref.runtime.downloads import cache_of, hub_cache, require_network
from asrcoref.speech.audio import SAMPLE_RATE, Samples

DEFAULT_MODEL = "Wespeaker/wespeaker-voxceleb-resnet34-LM"
VARIABLE = "ASRCOREF_SPEAKER_MODEL"
_BANDS, _BATCH = 80, 16
_REMEDY = f"Name a WeSpeaker or 3D-Speaker model in ONNX, or its folder, with --speaker-model or ${VARIABLE}."

Vectors = NDArray[np.float32]


def stored_model(name: str) -> Path | None:
    """Its file, if that needs no download."""
    if (path := Path(name)).is_file():
        return path
    if not path.is_dir():
        if path.is_absolute() or name.startswith(".") or path.suffix == ".onnx":
            raise ModelError(f"the speaker model {name} does not exist. {_REMEDY}")
        return min(cache_of(name).glob("snapshots/*/*.onnx"), default=None)
    if len(files := sorted(path.glob("*.onnx"))) != 1:
        raise ModelError(f"{name} has {len(files)} .onnx files, and must have one. {_REMEDY}")
    return files[0]


def fetch_model(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if stored := stored_model(name):
        return stored
    try:
        require_network(name)
        folder = snapshot_download(name, allow_patterns=["*.onnx"], cache_dir=hub_cache())
        return min(Path(folder).glob("*.onnx"))
    except (OSError, ValueError, ModelError) as error:
        cause = first_line(error)
        raise ModelError(f"the speaker model {name} could not be fetched ({cause}). {_REMEDY}") from error


class VoicePrinter:
    """WeSpeaker's and 3D-Speaker's models all take Kaldi's 80 filter banks, less their mean."""

    def __init__(self, file: Path, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        try:
            self._model = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
            (taken,) = self._model.get_inputs()
            self._input = taken.name
            self([np.zeros(SAMPLE_RATE, np.float32)] * 2)
        except Exception as error:
            raise ModelError(f"{file} is not a speaker model ({first_line(error)}). {_REMEDY}") from error

    def __call__(self, clips: Sequence[Samples]) -> Vectors:
        """A vector of length 1 for each clip. The clips are equally long."""
        batches = (clips[start : start + _BATCH] for start in range(0, len(clips), _BATCH))
        found = [self._model.run(None, {self._input: self._features(batch)})[0] for batch in batches]
        return unit(np.concatenate(found).reshape(len(clips), -1))

    def _features(self, clips: Sequence[Samples]) -> Vectors:
        import torch
        from torchaudio.compliance.kaldi import fbank

        # WeSpeaker, which calls its input `feats`, was trained with another window than Kaldi's own.
        window = "hamming" if self._input == "feats" else "povey"
        waves = (torch.from_numpy(clip * 32768)[None] for clip in clips)
        banks = torch.stack([fbank(wave, num_mel_bins=_BANDS, window_type=window) for wave in waves])
        features: Vectors = (banks - banks.mean(1, keepdim=True)).numpy()
        return features


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled
