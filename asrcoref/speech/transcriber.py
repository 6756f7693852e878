"""Transcribe one recording at a time, with a model that is loaded once."""

import io
import logging
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.errors import InputError, ModelError, StrPath, first_line
from asrcoref.core.transcript import Segment, Transcript
from asrcoref.files.plain import file_digest
from asrcoref.languages import language_code
from asrcoref.runtime.cores import choose_threads
from asrcoref.runtime.devices import (
    choose_device,
    disable_telemetry,
    free_memory,
    is_out_of_memory,
    start_torch,
)
from asrcoref.speech.aligner import WordTimer
from asrcoref.speech.audio import read_windows
from asrcoref.speech.backends import DecoderOptions, FasterWhisper, Progress, WhisperX
from asrcoref.speech.faults import ALIGNER_FAILED, AUDIO_FAULTS, warn_of_faults
from asrcoref.speech.models import folder_digest, resolve_model
from asrcoref.speech.recogniser import BatchedWhisper, default_precision, later
from asrcoref.speech.settings import DEFAULT_MODEL, WhisperSettings

log = logging.getLogger(__name__)

_FOR_LESS_MEMORY = "Close other programs, or try a smaller model or --compute-type int8."


class Transcriber:
    """Whisper, which turns audio into a `Transcript`. It needs the `asr` extra.

    `model` is a Whisper size, a folder or a Hugging Face checkpoint. It loads on first use.
    The `options` are those of the command `transcribe`, such as `backend` and `device`.

    `reproducible` holds WhisperX's torch models to one thread, for their sums depend on the number.
    `cpu_fallback` takes the CPU if Whisper cannot run on the GPU that is named, as `auto` always does.
    """

    def __init__(
        self,
        model: StrPath = DEFAULT_MODEL,
        *,
        language: str = DEFAULT_LANGUAGE,
        threads: int | None = None,
        reproducible: bool = False,
        cpu_fallback: bool = False,
        **options: Any,
    ) -> None:
        disable_telemetry()
        self._options = WhisperSettings.given(model=model, **options)
        self._options.require_backend()
        self._model, self._device = self._options.model, self._options.device
        self._language, self._threads = language_code(language), choose_threads(threads)
        self._torch_threads = 1 if reproducible else self._threads
        self._cpu_fallback = cpu_fallback or self._device == "auto"

    def transcribe(self, audio: StrPath, on_progress: Progress | None = None) -> Transcript:
        """Channels are mixed down. `on_progress` is called with the share that is done."""
        from threadpoolctl import threadpool_limits

        path = Path(audio)
        settings, faults = self.settings(path), list[str]()
        windows = read_windows(path, faults=faults)
        # Bad audio is found before a model is downloaded.
        windows = chain([next(windows)], windows)
        recognise, made_with = self._loaded
        segments: list[Segment] = []
        duration = 0.0
        try:
            # NumPy makes the spectrogram, whose last digits would depend on its threads, and then words.
            with _quiet(), threadpool_limits(1, "blas"):
                for window, found in recognise(windows, on_progress or (lambda _: None)):
                    segments += found
                    duration = window.start + window.seconds
        except (RuntimeError, ValueError, IndexError, MemoryError) as error:
            remedy = _FOR_LESS_MEMORY if is_out_of_memory(error) else "Try another --backend or --device."
            raise InputError(path, f"Whisper failed on it ({first_line(error)}). {remedy}") from error
        provenance = {
            **made_with,
            "batch_size": recognise.batch_size,
            **settings,
            "audio": path.name,
            "duration": round(duration, 3),
            "word_times": any(segment.words for segment in segments),
            **({AUDIO_FAULTS: faults} if faults else {}),
        }
        transcript = Transcript(tuple(segments), path.stem, self._language, provenance)
        warn_of_faults(path, transcript)
        needs_aligner = self._options.backend == "whisperx" and self._options.word_times and segments
        return self.time_words(transcript, path) if needs_aligner else transcript

    def time_words(self, transcript: Transcript, audio: StrPath) -> Transcript:
        """Give word times to a transcript of this audio, with WhisperX's aligner and without Whisper.

        If the aligner fails, the text is kept, and the provenance has `aligner_failed`.
        """
        provenance = {key: value for key, value in transcript.provenance.items() if key != ALIGNER_FAILED}
        if timer := self._timer:
            try:
                with _quiet():
                    segments = tuple(_timed(transcript, Path(audio), timer))
            except (RuntimeError, ValueError, LookupError, OSError, MemoryError) as error:
                _warn_of_no_word_times(f"failed on {audio}", error)
            else:
                has_times = provenance["word_times"] = any(segment.words for segment in segments)
                # An aligner that ran, and placed nothing, would do no better next time.
                provenance |= {} if has_times else {ALIGNER_FAILED: False}
                return replace(transcript, segments=segments, provenance=provenance)
        return replace(transcript, provenance=provenance | {ALIGNER_FAILED: True})

    def settings(self, audio: StrPath) -> dict[str, Any]:
        """What a transcript's provenance must hold for it to count as finished. It loads no model."""
        try:
            digest = file_digest(Path(audio))
        except OSError as error:
            raise InputError(audio, f"cannot be read ({error.strerror}). Check the path.") from None
        options = self._options
        settings = {
            "audio_sha256": digest,
            "backend": options.backend,
            "language": self._language,
            "beam_size": options.beam_size,
            "skip_word_times": not options.word_times,
        }
        chosen = {
            "compute_type": options.compute_type,
            "align_model": options.align_model and Path(options.align_model).name,
        }
        return settings | self._model_identity | {key: value for key, value in chosen.items() if value}

    @cached_property
    def _model_identity(self) -> dict[str, str]:
        # A folder is known by its content: its path says nothing on another machine.
        folder = Path(self._model)
        return (
            {"model": folder.resolve().name, "revision": folder_digest(folder)}
            if folder.is_dir()
            else {"model": self._model}
        )

    @cached_property
    def _torch_device(self) -> str:
        if self._options.backend == "whisperx":
            return start_torch(self._device, self._torch_threads)
        return choose_device(self._device)

    @cached_property
    def _timer(self) -> WordTimer | None:
        """It is tried once, and not for each of a thousand recordings on a node with no network."""
        device = self._torch_device
        try:
            with _quiet():
                return WordTimer(self._language, self._options.align_model, device)
        except Exception as error:
            _warn_of_no_word_times("could not be loaded", error)
            return None

    @cached_property
    def _loaded(self) -> tuple[BatchedWhisper, dict[str, Any]]:
        from faster_whisper.tokenizer import _LANGUAGE_CODES

        if self._language not in _LANGUAGE_CODES:
            raise ModelError(f"Whisper has no language '{self._language}'. Give a code such as fr or en.")
        device = self._torch_device
        try:
            return self._load(device)
        except (RuntimeError, ValueError, OSError, MemoryError) as error:
            failure = f"the Whisper model '{self._model}' did not load on {device} ({first_line(error)})."
            remedy = "Check the model, or try another --device or --compute-type."
            failure += f" {_FOR_LESS_MEMORY if is_out_of_memory(error) else remedy}"
            if device == "cpu" or not self._cpu_fallback:
                raise ModelError(failure) from error
        log.warning("The CPU is used, which is much slower: %s", failure)
        free_memory()
        self._device = self._torch_device = "cpu"
        return self._loaded

    def _load(self, device: str) -> tuple[BatchedWhisper, dict[str, Any]]:
        options = self._options
        precision = options.compute_type or default_precision(device)
        is_whisperx = options.backend == "whisperx"
        with _quiet():
            model = resolve_model(
                self._model, precision, self._model_identity.get("revision") or options.revision
            )
            decoder = DecoderOptions(
                model.folder, device, precision, self._threads, options.beam_size, options.word_times
            )
            backend = WhisperX if is_whisperx else FasterWhisper
            recognise = BatchedWhisper(backend, decoder, self._language, options.batch_size)
        packages = ("asrcoref", "ctranslate2", "faster-whisper", *["whisperx"] * is_whisperx)
        return recognise, {
            "revision": model.revision,
            "device": device.partition(":")[0],
            "compute_type": precision,
            "batch_size": recognise.batch_size,
            "versions": {package: version(package) for package in packages},
        }


def _timed(transcript: Transcript, audio: Path, timer: WordTimer) -> Iterator[Segment]:
    waiting = deque(transcript.segments)
    for window in read_windows(audio):
        while waiting:
            start, end = waiting[0].start, waiting[0].end
            if start is None or end is None or waiting[0].words:
                yield waiting.popleft()
            elif (start + end) / 2 < window.start + window.seconds:
                # As Whisper gave them, so that a stored transcript gets the same times as a fresh one.
                start, end = (max(round(time - window.start, 3), 0) for time in (start, end))
                timed = timer(replace(waiting.popleft(), start=start, end=end), window.samples)
                yield from (later(segment, window.start) for segment in timed)
            else:
                break
    yield from waiting


def _warn_of_no_word_times(what: str, error: Exception) -> None:
    log.warning(
        "WhisperX's aligner %s (%s). The text is whole, but has no word times. The next run tries the "
        "aligner again, without Whisper. `asrcoref download` fetches it, and faster-whisper needs none.",
        what,
        first_line(error).removesuffix("."),
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """The libraries print to stdout, which is for results, and warn of things that we do not use."""
    with warnings.catch_warnings(), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield
