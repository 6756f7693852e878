"""WhisperX's word times. They come from a second model, which may fail where Whisper did not."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from asrcoref.core.errors import ModelError
from asrcoref.core.transcript import Segment, TimedWord
from asrcoref.languages import PROFILES
from asrcoref.runtime.devices import free_memory, is_out_of_memory
from asrcoref.runtime.downloads import Download, HubModel, require_network
from asrcoref.speech.audio import Samples
from asrcoref.speech.backends import import_whisperx

log = logging.getLogger(__name__)

_NON_COMMERCIAL = "Its licence, CC BY-NC 4.0, forbids commercial use."


class WordTimer:
    """A wav2vec2 model, which finds when each word of a given text was said."""

    def __init__(self, language: str, model: str | None, device: str) -> None:
        whisperx = import_whisperx()
        name = _model_name(language, model)
        folder = _fetch_model(name)
        self._splitter = _sentence_splitter(language)
        self._model, self._about = whisperx.load_align_model(language, "cpu", model_name=folder or name)
        self._device = device

    def __call__(self, segment: Segment, samples: Samples) -> list[Segment]:
        """Its sentences with their words, or the segment as it is if they cannot be placed."""
        timed = list(self._sentences(segment, samples))
        # WhisperX drops or reorders sentences to which it gives no time, or the same.
        is_whole = "".join("".join(own.text for own in timed).split()) == "".join(segment.text.split())
        return timed if is_whole else [segment]

    def _sentences(self, segment: Segment, samples: Samples) -> Iterator[Segment]:
        given = [{"text": segment.text, "start": segment.start, "end": segment.end}]
        for found in self._align(given, samples):
            words = (
                TimedWord(w["word"], w.get("start"), w.get("end"), w.get("score"))
                for w in found.get("words", ())
            )
            yield Segment(found["text"].strip(), found["start"], found["end"], tuple(words))

    def _align(self, given: list[dict[str, Any]], samples: Samples) -> Any:
        import whisperx

        try:
            with _splitting_with(self._splitter):
                found = whisperx.align(
                    given, self._model.to(self._device), self._about, samples, self._device
                )
            return found["segments"]
        except RuntimeError as error:
            if self._device == "cpu" or not is_out_of_memory(error):
                raise
        log.warning("The GPU has no memory left for WhisperX's aligner, so that goes on on the CPU.")
        self._device = "cpu"
        self._model.to("cpu")
        free_memory()
        return self._align(given, samples)


def _sentence_splitter(language: str) -> Any:
    """NLTK's algorithm with our own abbreviations, so that it needs no trained data."""
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    known = PunktParameters()
    if profile := PROFILES.get(language):
        known.abbrev_types = {word.removesuffix(".") for word in profile.abbreviations}
    return PunktSentenceTokenizer(known)


@contextmanager
def _splitting_with(splitter: Any) -> Iterator[None]:
    """WhisperX takes no splitter, and would have NLTK download one, which NLTK refuses through a proxy."""
    from whisperx import alignment

    theirs, alignment.nltk_load = alignment.nltk_load, lambda _: splitter
    try:
        yield
    finally:
        alignment.nltk_load = theirs


def aligner_downloads(language: str, model: str | None) -> list[Download]:
    name = _model_name(language, model)
    return [
        Download(
            "aligner",
            name,
            lambda: _has_model(name),
            lambda: _fetch_model(name),
            _NON_COMMERCIAL * name.startswith(("VOXPOPULI", "MMS")),
        ),
    ]


def _model_name(language: str, model: str | None) -> str:
    if model:
        return model
    import_whisperx()
    from whisperx.alignment import DEFAULT_ALIGN_MODELS_HF, DEFAULT_ALIGN_MODELS_TORCH

    if not (name := (DEFAULT_ALIGN_MODELS_HF | DEFAULT_ALIGN_MODELS_TORCH).get(language)):
        raise ModelError(
            f"WhisperX has no aligner for '{language}'. Name one as the align model, or use faster-whisper."
        )
    return str(name)


def _torchaudio_file(name: str) -> Path | None:
    """Where torch keeps it, if it is one of torchaudio's models."""
    import torch
    from torchaudio import pipelines

    if name not in pipelines.__all__:
        return None
    return Path(torch.hub.get_dir(), "checkpoints", Path(getattr(pipelines, name)._path).name)


def _on_hub(name: str) -> HubModel:
    return HubModel(name, hears_audio=True)


def _has_model(name: str) -> bool:
    if file := _torchaudio_file(name):
        return file.is_file()
    return (Path(name) / "config.json").is_file() if Path(name).is_dir() else _on_hub(name).is_cached()


def _fetch_model(name: str) -> str | None:
    """Its folder, unless torchaudio knows it by name."""
    from torchaudio import pipelines

    if not (file := _torchaudio_file(name)):
        if not Path(name).is_dir():
            return str(_on_hub(name).fetch())
        if not _has_model(name):
            raise ModelError(f"{name} has no config.json")
        return name
    if not file.is_file():
        require_network(name)
        log.info("Downloading WhisperX's aligner %s into %s.", name, file.parent)
        getattr(pipelines, name).get_model()
    return None
