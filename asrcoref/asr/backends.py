"""The two ways to run Whisper. Each takes 16 kHz mono samples and gives segments."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asrcoref.errors import first_line
from asrcoref.transcript import Segment, TimedWord

log = logging.getLogger(__name__)

SAMPLE_RATE = 16_000
Samples = NDArray[np.float32]
Progress = Callable[[float], None]
"""Called with the share of a recording that is done."""


@dataclass(frozen=True)
class Engine:
    """How the model runs on this machine."""

    folder: Path
    device: str
    compute_type: str
    batch_size: int
    threads: int

    @property
    def placement(self) -> dict[str, Any]:
        kind, _, index = self.device.partition(":")
        return {"device": kind, "device_index": int(index or 0), "compute_type": self.compute_type}


class FasterWhisper:
    """Silero voice detection, and word times from Whisper's own attention."""

    def __init__(self, engine: Engine, language: str) -> None:
        from faster_whisper import BatchedInferencePipeline, WhisperModel

        model = WhisperModel(str(engine.folder), cpu_threads=engine.threads, **engine.placement)
        self._pipeline, self._engine, self._language = BatchedInferencePipeline(model), engine, language

    def __call__(self, samples: Samples, progress: Progress) -> list[Segment]:
        found, _ = self._pipeline.transcribe(
            samples, language=self._language, batch_size=self._engine.batch_size, word_timestamps=True
        )
        segments = []
        for segment in found:
            words = (
                TimedWord(w.word.strip(), float(w.start), float(w.end), float(w.probability))
                for w in segment.words or ()
            )
            segments.append(
                Segment(segment.text.strip(), float(segment.start), float(segment.end), tuple(words))
            )
            progress(segment.end * SAMPLE_RATE / len(samples))
        return segments


class WhisperX:
    """pyannote voice detection, and word times from a wav2vec2 aligner, as in the paper."""

    def __init__(self, engine: Engine, language: str, align_model: str | None) -> None:
        import whisperx

        # Left to itself, WhisperX logs to stdout.
        logger = logging.getLogger("whisperx")
        logger.handlers, logger.propagate = [logging.NullHandler()], False
        # Lightning sets its own log level on import, so that must come before we lower it.
        import whisperx.asr

        logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
        self._engine = engine
        self._pipeline = whisperx.load_model(
            str(engine.folder), language=language, threads=engine.threads, **engine.placement
        )
        self._aligner: tuple[Any, Any] | None = None
        try:
            self._aligner = whisperx.load_align_model(language, engine.device, model_name=align_model)
        except Exception as error:
            _warn_of_no_word_times("could not be loaded", error)

    def __call__(self, samples: Samples, progress: Progress) -> list[Segment]:
        import whisperx

        found = self._pipeline.transcribe(
            samples,
            batch_size=self._engine.batch_size,
            progress_callback=lambda percent: progress(percent / 100),
        )["segments"]
        if self._aligner and found:
            try:
                found = whisperx.align(found, *self._aligner, samples, self._engine.device)["segments"]
            except Exception as error:
                # It loads NLTK's sentence splitter only now, from the network the first time.
                _warn_of_no_word_times("failed", error)
        return [
            Segment(
                segment["text"].strip(),
                segment["start"],
                segment["end"],
                tuple(
                    TimedWord(w["word"], w.get("start"), w.get("end"), w.get("score"))
                    for w in segment.get("words", ())
                ),
            )
            for segment in found
        ]


def _warn_of_no_word_times(what: str, error: Exception) -> None:
    log.warning(
        "WhisperX's aligner %s (%s). The text is whole, but has no word times. "
        "For those, give --align-model or --backend faster-whisper.",
        what,
        first_line(error),
    )
