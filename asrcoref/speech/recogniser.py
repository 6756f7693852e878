"""Whisper on a device that it really works on, in batches that fit there."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from asrcoref.core.transcript import Segment
from asrcoref.runtime.devices import free_memory, is_out_of_memory
from asrcoref.speech.audio import AudioChunk, one_ahead
from asrcoref.speech.backends import DecoderOptions, FasterWhisper, Progress, WhisperX, try_out

log = logging.getLogger(__name__)

# Voice detection needs a few frames to look at.
MIN_SECONDS = 0.1
CPU_BATCH, GPU_BATCH = 4, 16


def default_precision(device: str) -> str:
    """Cards from before Volta have no fast float16, and CTranslate2 refuses it there."""
    import ctranslate2

    if device == "cpu":
        return "int8"
    supported = ctranslate2.get_supported_compute_types("cuda", int(device.partition(":")[2]))
    return next((name for name in ("float16", "int8") if name in supported), "float32")


class _Begun(NamedTuple):
    window: AudioChunk
    progress: Progress
    batch_size: int
    segments: Iterator[Segment]


class BatchedWhisper:
    def __init__(
        self,
        backend: Callable[[DecoderOptions, str], FasterWhisper | WhisperX],
        decoder: DecoderOptions,
        language: str,
        batch_size: int | None,
    ) -> None:
        self.decoder, self._backend = decoder, backend(decoder, language)
        self.batch_size = batch_size or (CPU_BATCH if decoder.device == "cpu" else GPU_BATCH)
        """It is halved, for good, each time that memory runs out."""
        if decoder.device != "cpu":
            try_out(self._backend)

    def __call__(
        self, windows: Iterator[AudioChunk], progress: Progress
    ) -> Iterator[tuple[AudioChunk, list[Segment]]]:
        """Each window with its segments, whose times are the recording's."""
        for begun in one_ahead(self._each_begun(windows, progress)):
            found = self._finish(begun)
            yield begun.window, [later(segment, begun.window.start) for segment in found if segment.text]

    def _each_begun(self, windows: Iterator[AudioChunk], progress: Progress) -> Iterator[_Begun]:
        before = 0.0
        for window in windows:

            def report(share: float, low: float = before, high: float = window.share) -> None:
                progress(low + share * (high - low))

            yield self._begin(window, report)
            before = window.share

    def _begin(self, window: AudioChunk, progress: Progress) -> _Begun:
        size, has_sound = self.batch_size, window.seconds >= MIN_SECONDS
        return _Begun(
            window, progress, size, self._backend(window.samples, size, progress) if has_sound else iter(())
        )

    def _finish(self, begun: _Begun) -> list[Segment]:
        import ctranslate2

        while True:
            if begun.batch_size != self.batch_size:
                begun = self._begin(begun.window, begun.progress)
            # A window's text must not depend on what the model heard before it.
            ctranslate2.set_random_seed(0)
            try:
                return list(begun.segments)
            except (RuntimeError, MemoryError) as error:
                if self.batch_size == 1 or not is_out_of_memory(error):
                    raise
            # Only now has the exception let go of the batch.
            free_memory()
            self.batch_size //= 2
            log.warning("Memory ran out, so Whisper goes on with a batch size of %d.", self.batch_size)


def later(segment: Segment, seconds: float) -> Segment:
    def moved(time: float | None) -> float | None:
        return None if time is None else time + seconds

    words = tuple(replace(word, start=moved(word.start), end=moved(word.end)) for word in segment.words)
    return replace(segment, start=moved(segment.start), end=moved(segment.end), words=words)
