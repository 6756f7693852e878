"""Transcribe one recording at a time, with a model that is loaded once."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from asrcoref.asr.audio import AudioChunk, one_ahead, read_windows
from asrcoref.asr.backends import DecoderOptions, FasterWhisper, Progress, WhisperX
from asrcoref.asr.models import folder_digest, resolve_model
from asrcoref.cores import choose_threads
from asrcoref.errors import InputError, ModelError, StrPath, first_line, require_extra
from asrcoref.formats.files import file_digest
from asrcoref.languages import language_code
from asrcoref.runtime import choose_device, disable_telemetry
from asrcoref.transcript import Segment, TimedWord, Transcript

DEFAULT_MODEL = "large-v3"
# Voice detection needs a few frames to look at.
MIN_SECONDS = 0.1
# What a provenance that lacks these settings means.
DEFAULTS = {"beam_size": 5, "skip_word_times": False}

Timed = TypeVar("Timed", Segment, TimedWord)


class Backend(StrEnum):
    WHISPERX = "whisperx"
    FASTER_WHISPER = "faster-whisper"


def default_precision_and_batch(device: str) -> tuple[str, int]:
    return ("int8", 4) if device == "cpu" else ("float16", 16)


class Transcriber:
    """Whisper, which turns audio into a `Transcript`. It needs the `asr` extra.

    `model` is a Whisper size, a folder or a Hugging Face checkpoint. It loads on first use.

    `reproducible` holds WhisperX's torch models to one thread, for their sums depend on the number.
    """

    def __init__(
        self,
        model: StrPath = DEFAULT_MODEL,
        *,
        backend: Backend | str = Backend.WHISPERX,
        language: str = "fr",
        device: str = "auto",
        threads: int | None = None,
        compute_type: str | None = None,
        batch_size: int | None = None,
        align_model: str | None = None,
        beam_size: int = DEFAULTS["beam_size"],
        word_times: bool = True,
        revision: str | None = None,
        reproducible: bool = False,
    ) -> None:
        require_extra("asr", "Transcription")
        disable_telemetry()
        self._model, self._backend, self._language = (
            os.fspath(model),
            Backend(backend),
            language_code(language),
        )
        self._device, self._threads, self._align_model = device, choose_threads(threads), align_model
        self._compute_type, self._batch_size = compute_type, batch_size
        self._beam_size, self._word_times, self._revision = beam_size, word_times, revision
        self._torch_threads = 1 if reproducible else self._threads

    def transcribe(self, audio: StrPath, on_progress: Progress | None = None) -> Transcript:
        """Channels are mixed down. `on_progress` is called with the share that is done."""
        from threadpoolctl import threadpool_limits

        path = Path(audio)
        settings = self.settings(path)
        windows = read_windows(path)
        # Bad audio is found before a model is downloaded.
        windows = chain([next(windows)], windows)
        _, made_with = self._loaded
        segments: list[Segment] = []
        duration = 0.0
        try:
            # NumPy makes the spectrogram, whose last digits would depend on its threads, and then words.
            with _quiet(), threadpool_limits(1, "blas"):
                for window, found in one_ahead(self._prepared(windows, on_progress or (lambda _: None))):
                    _seed()
                    segments += (_later(segment, window.start) for segment in found if segment.text)
                    duration = window.start + window.seconds
        except (RuntimeError, ValueError, IndexError, MemoryError) as error:
            raise InputError(
                path, f"Whisper failed on it ({first_line(error)}). If memory ran out, lower --batch-size."
            ) from error
        provenance = {
            **made_with,
            **settings,
            "audio": path.name,
            "duration": round(duration, 3),
            "word_times": any(segment.words for segment in segments),
        }
        return Transcript(tuple(segments), path.stem, self._language, provenance)

    def _prepared(
        self, windows: Iterator[AudioChunk], progress: Progress
    ) -> Iterator[tuple[AudioChunk, Iterator[Segment]]]:
        recognise, before = self._loaded[0], 0.0
        for window in windows:

            def report(share: float, low: float = before, high: float = window.share) -> None:
                progress(low + share * (high - low))

            yield window, recognise(window.samples, report) if window.seconds >= MIN_SECONDS else iter(())
            before = window.share

    def settings(self, audio: StrPath) -> dict[str, Any]:
        """What a transcript's provenance must hold for it to count as finished. It loads no model."""
        try:
            digest = file_digest(Path(audio))
        except OSError as error:
            raise InputError(audio, f"cannot be read ({error.strerror}). Check the path.") from None
        settings = {
            "audio_sha256": digest,
            "backend": str(self._backend),
            "language": self._language,
            "beam_size": self._beam_size,
            "skip_word_times": not self._word_times,
        }
        chosen = {
            "compute_type": self._compute_type,
            "align_model": self._align_model and Path(self._align_model).name,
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
    def _loaded(self) -> tuple[WhisperX | FasterWhisper, dict[str, Any]]:
        import torch
        from faster_whisper.tokenizer import _LANGUAGE_CODES

        if self._language not in _LANGUAGE_CODES:
            raise ModelError(f"Whisper has no language '{self._language}'. Give a code such as fr or en.")
        device = choose_device(self._device)
        precision, batch_size = default_precision_and_batch(device)
        precision = self._compute_type or precision
        torch.set_num_threads(self._torch_threads)
        with _quiet():
            model = resolve_model(
                self._model, precision, self._model_identity.get("revision") or self._revision
            )
            decoder = DecoderOptions(
                model.folder,
                device,
                precision,
                self._batch_size or batch_size,
                self._threads,
                self._beam_size,
                self._word_times,
            )
            is_whisperx = self._backend == Backend.WHISPERX
            try:
                recognise: WhisperX | FasterWhisper = (
                    WhisperX(decoder, self._language, self._align_model)
                    if is_whisperx
                    else FasterWhisper(decoder, self._language)
                )
            except (RuntimeError, ValueError, OSError) as error:
                raise ModelError(
                    f"the Whisper model '{self._model}' did not load on {device} ({first_line(error)}). "
                    "Check the model, or try another --device or --compute-type."
                ) from error
        packages = ("asrcoref", "ctranslate2", "faster-whisper", *["whisperx"] * is_whisperx)
        return recognise, {
            "revision": model.revision,
            "device": device.partition(":")[0],
            "compute_type": precision,
            "batch_size": decoder.batch_size,
            "versions": {package: version(package) for package in packages},
        }


def _seed() -> None:
    """A window's text must not depend on what the model heard before it."""
    import ctranslate2

    ctranslate2.set_random_seed(0)


def _later(item: Timed, seconds: float) -> Timed:
    start, end = (None if time is None else time + seconds for time in (item.start, item.end))
    if isinstance(item, Segment):
        item = replace(item, words=tuple(_later(word, seconds) for word in item.words))
    return replace(item, start=start, end=end)


@contextmanager
def _quiet() -> Iterator[None]:
    """The libraries print to stdout, which is for results, and warn of things that we do not use."""
    with warnings.catch_warnings(), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield
