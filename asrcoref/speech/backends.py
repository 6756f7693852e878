"""The two ways to run Whisper.

Each takes samples and gives segments lazily: the call does what the CPU can do ahead of the model.
"""

import logging
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from asrcoref.core.transcript import Segment, TimedWord
from asrcoref.speech.audio import SAMPLE_RATE, Samples

# In the spectrogram of Whisper's 30 seconds.
_FRAMES = 3000

Progress = Callable[[float], None]
"""Called with the share that is done."""


@dataclass(frozen=True)
class DecoderOptions:
    """How the model runs on this machine."""

    folder: Path
    device: str
    compute_type: str
    threads: int
    beam_size: int
    word_times: bool

    @property
    def placement(self) -> dict[str, Any]:
        kind, _, index = self.device.partition(":")
        return {"device": kind, "device_index": int(index or 0), "compute_type": self.compute_type}


class FasterWhisper:
    """Silero voice detection, and word times from Whisper's own attention."""

    def __init__(self, decoder: DecoderOptions, language: str) -> None:
        from faster_whisper import WhisperModel

        self.model = WhisperModel(str(decoder.folder), cpu_threads=decoder.threads, **decoder.placement)
        self._decoder, self._language = decoder, language

    def __call__(self, samples: Samples, batch_size: int, progress: Progress) -> Iterator[Segment]:
        from faster_whisper import BatchedInferencePipeline

        # A pipeline remembers its last time stamp, so each window gets its own.
        found, _ = BatchedInferencePipeline(self.model).transcribe(
            samples,
            language=self._language,
            batch_size=batch_size,
            beam_size=self._decoder.beam_size,
            word_timestamps=self._decoder.word_times,
        )
        return (self._segment(segment, len(samples) / SAMPLE_RATE, progress) for segment in found)

    @staticmethod
    def _segment(found: Any, seconds: float, progress: Progress) -> Segment:
        progress(found.end / seconds)
        words = (
            TimedWord(w.word.strip(), float(w.start), float(w.end), float(w.probability))
            for w in found.words or ()
        )
        return Segment(found.text.strip(), float(found.start), float(found.end), tuple(words))


class WhisperX:
    """pyannote voice detection, as in the paper. Its word times are the work of `aligner.py`."""

    def __init__(self, decoder: DecoderOptions, language: str) -> None:
        self._pipeline = import_whisperx().load_model(
            str(decoder.folder),
            language=language,
            threads=decoder.threads,
            asr_options={"beam_size": decoder.beam_size},
            **decoder.placement,
        )
        self.model = self._pipeline.model

    def __call__(self, samples: Samples, batch_size: int, progress: Progress) -> Iterator[Segment]:
        found = self._pipeline.transcribe(
            samples, batch_size=batch_size, progress_callback=lambda percent: progress(percent / 100)
        )
        for segment in found["segments"]:
            yield Segment(segment["text"].strip(), segment["start"], segment["end"])


def import_whisperx() -> Any:
    import whisperx

    # Left to itself, WhisperX logs to stdout.
    logger = logging.getLogger("whisperx")
    logger.handlers, logger.propagate = [logging.NullHandler()], False
    with warnings.catch_warnings():
        # pyannote says at length that it cannot decode audio without FFmpeg. It is never asked to.
        warnings.simplefilter("ignore")
        # Lightning sets its own log level on import, so that must come before we lower it.
        import whisperx.asr

    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    return whisperx


def try_out(backend: FasterWhisper | WhisperX) -> None:
    """CTranslate2 looks for cuBLAS, and for code that suits the card, only when it first computes."""
    backend.model.encode(np.zeros((backend.model.model.n_mels, _FRAMES), np.float32))
