"""Decode a recording in windows that end in a pause, so that memory does not grow with its length."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from asrcoref.errors import InputError

log = logging.getLogger(__name__)

SAMPLE_RATE = 16_000
# Forty of Whisper's chunks: enough to fill a GPU's batches.
WINDOW_SECONDS = 1200
# A window ends in the quietest half second of its last twentieth.
_PAUSE = SAMPLE_RATE // 2

Samples = NDArray[np.float32]
T = TypeVar("T")


class AudioChunk(NamedTuple):
    samples: Samples
    """Mono, at 16 kHz."""
    start: float
    share: float
    """How much of the file has been read by its end."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE


def read_windows(path: Path, seconds: float = WINDOW_SECONDS) -> Iterator[AudioChunk]:
    from av import FFmpegError

    limit, done, held = round(seconds * SAMPLE_RATE), 0, 0
    pieces = [np.empty(0, np.int16)]
    try:
        # From an open file, so that FFmpeg never takes a name with a colon for an address.
        with path.open("rb") as file:
            for piece in _decode(file, path):
                pieces.append(piece)
                held += len(piece)
                while held > limit:
                    samples = np.concatenate(pieces)
                    cut = _quietest(samples[:limit])
                    pieces, held = [samples[cut:].copy()], held - cut
                    yield _window(samples[:cut], done, file.tell() / max(path.stat().st_size, 1))
                    done += cut
    except (FFmpegError, IndexError, ValueError, OSError) as error:
        cause = getattr(error, "strerror", None) or "it has no audio track, or one whose format changes"
        raise InputError(
            path, f"not audio that can be decoded ({cause}). Export it again as WAV or FLAC."
        ) from None
    yield _window(np.concatenate(pieces), done, 1.0)


def _decode(file: BinaryIO, path: Path) -> Iterator[NDArray[np.int16]]:
    """faster-whisper's decoder holds the whole file, and stops silently at the first damaged packet."""
    import av

    resampler, damaged, sound = av.AudioResampler("s16", "mono", SAMPLE_RATE), 0, 0
    with av.open(file, "r", metadata_errors="ignore") as container:
        for packet in container.demux(audio=0):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                damaged += 1
                continue
            sound += bool(frames)
            for frame in frames:
                frame.pts = None
                yield from (part.to_ndarray()[0] for part in resampler.resample(frame))
        yield from (part.to_ndarray()[0] for part in resampler.resample(None))
    if damaged > sound:
        raise InputError(path, "not audio that can be decoded: most of it is damaged. Export it again.")
    if damaged:
        log.warning("%s: %d damaged packets were skipped, so later times may be early.", path, damaged)


def _quietest(samples: NDArray[np.int16]) -> int:
    start = max(len(samples) - max(len(samples) // 20, 2 * _PAUSE), 0)
    loudness = np.cumsum(np.abs(samples[start:].astype(np.int64)))
    return start + int(np.argmin(loudness[_PAUSE:] - loudness[:-_PAUSE])) + _PAUSE // 2


def _window(samples: NDArray[np.int16], first: int, share: float) -> AudioChunk:
    return AudioChunk(np.divide(samples, 32768, dtype=np.float32), first / SAMPLE_RATE, share)


def one_ahead(items: Iterator[T]) -> Iterator[T]:
    """Make the next item in a thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(lambda: next(items, None))
        while (item := coming.result()) is not None:
            coming = thread.submit(lambda: next(items, None))
            yield item
