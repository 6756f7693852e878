"""The two ways to run Whisper.

Each takes samples and gives segments lazily: the call does what the CPU can do ahead of the model.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asrcoref.asr.audio import SAMPLE_RATE, Samples
from asrcoref.errors import first_line
from asrcoref.transcript import Segment, TimedWord

log = logging.getLogger(__name__)

Progress = Callable[[float], None]
"""Called with the share that is done."""


@dataclass(frozen=True)
class DecoderOptions:
    """How the model runs on this machine."""

    folder: Path
    device: str
    compute_type: str
    batch_size: int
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

        self._model = WhisperModel(str(decoder.folder), cpu_threads=decoder.threads, **decoder.placement)
        self._decoder, self._language = decoder, language

    def __call__(self, samples: Samples, progress: Progress) -> Iterator[Segment]:
        from faster_whisper import BatchedInferencePipeline

        # A pipeline remembers its last time stamp, so each window gets its own.
        found, _ = BatchedInferencePipeline(self._model).transcribe(
            samples,
            language=self._language,
            batch_size=self._decoder.batch_size,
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
    """pyannote voice detection, and word times from a wav2vec2 aligner, as in the paper."""

    def __init__(self, decoder: DecoderOptions, language: str, align_model: str | None) -> None:
        import whisperx

        # Left to itself, WhisperX logs to stdout.
        logger = logging.getLogger("whisperx")
        logger.handlers, logger.propagate = [logging.NullHandler()], False
        # Lightning sets its own log level on import, so that must come before we lower it.
        import whisperx.asr

        logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
        self._decoder = decoder
        self._pipeline = whisperx.load_model(
            str(decoder.folder),
            language=language,
            threads=decoder.threads,
            asr_options={"beam_size": decoder.beam_size},
            **decoder.placement,
        )
        self._aligner: tuple[Any, Any] | None = None
        if decoder.word_times:
            try:
                self._aligner = whisperx.load_align_model(language, decoder.device, model_name=align_model)
            except Exception as error:
                _warn_of_no_word_times("could not be loaded", error)

    def __call__(self, samples: Samples, progress: Progress) -> Iterator[Segment]:
        import whisperx

        found = self._pipeline.transcribe(
            samples,
            batch_size=self._decoder.batch_size,
            progress_callback=lambda percent: progress(percent / 100),
        )["segments"]
        if self._aligner and found:
            try:
                found = whisperx.align(found, *self._aligner, samples, self._decoder.device)["segments"]
            except Exception as error:
                # It loads NLTK's sentence splitter only now, from the network the first time.
                _warn_of_no_word_times("failed", error)
        for segment in found:
            words = (
                TimedWord(w["word"], w.get("start"), w.get("end"), w.get("score"))
                for w in segment.get("words", ())
            )
            yield Segment(segment["text"].strip(), segment["start"], segment["end"], tuple(words))


def _warn_of_no_word_times(what: str, error: Exception) -> None:
    log.warning(
        "WhisperX's aligner %s (%s). The text is whole, but has no word times. "
        "For those, give --align-model or --backend faster-whisper.",
        what,
        first_line(error),
    )
