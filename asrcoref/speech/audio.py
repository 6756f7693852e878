"""Decode a recording in windows that end in a pause, so that memory does not grow with its length."""

import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from asrcoref.core.errors import InputError

SAMPLE_RATE = 16_000
# Forty of Whisper's chunks: enough to fill a GPU's batches.
WINDOW_SECONDS = 1200
# A window ends in the quietest half second of its last twentieth.
_PAUSE = SAMPLE_RATE // 2
# Encoders pad and trim the ends by less than this, in seconds.
_MAX_SHORTFALL = 0.5
_STATE_THEIR_LENGTH = frozenset({"aiff", "asf", "au", "flac", "matroska", "mov", "nistsphere"})
# A program that writes a WAV into a pipe cannot know its size, and puts about 2 or 4 GB.
_UNKNOWN_SIZE = 0x7FFF_0000
# The correlation of two channels at which their mix keeps a fifth of their power.
_OPPOSED = -0.8
_INVERTED = (
    "one channel is the inverse of the other, so no speech would be heard in their mix. "
    "It was turned the right way before mixing."
)

_Channels = NDArray[np.int16]
"""A row for each of one or two."""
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


def read_windows(
    path: Path, seconds: float = WINDOW_SECONDS, faults: list[str] | None = None
) -> Iterator[AudioChunk]:
    """What is wrong with audio that can still be read is added to `faults`."""
    from av import FFmpegError

    limit, done, held = round(seconds * SAMPLE_RATE), 0, 0
    faults = [] if faults is None else faults
    pieces: list[_Channels] = []
    try:
        # From an open file, so that FFmpeg never takes a name with a colon for an address.
        with path.open("rb") as file:
            for piece in _decode(file, path, faults):
                pieces.append(piece)
                held += piece.shape[1]
                while held > limit:
                    channels = np.concatenate(pieces, axis=1)
                    samples = _mixed(channels[:, :limit], faults)
                    cut = _quietest(samples)
                    pieces, held = [channels[:, cut:].copy()], held - cut
                    yield _window(samples[:cut], done, file.tell() / max(path.stat().st_size, 1))
                    done += cut
    except (FFmpegError, IndexError, ValueError, OSError) as error:
        cause = getattr(error, "strerror", None) or "it has no audio track, or one whose format changes"
        raise InputError(
            path, f"not audio that can be decoded ({cause}). Export it again as WAV or FLAC."
        ) from None
    yield _window(_mixed(np.concatenate(pieces or [np.empty((1, 0), np.int16)], axis=1), faults), done, 1.0)


def _decode(file: BinaryIO, path: Path, faults: list[str]) -> Iterator[_Channels]:
    """faster-whisper's decoder holds the whole file, and stops silently at the first damaged packet."""
    import av

    damaged, sound, seconds = 0, 0, 0.0
    with av.open(file, "r", metadata_errors="ignore") as container:
        stream = container.streams.audio[0]
        resampler = av.AudioResampler("s16p", "stereo" if stream.channels == 2 else "mono", SAMPLE_RATE)
        for packet in container.demux(stream):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                damaged += 1
                # Without silence in its place, every later word would be timed too early.
                seconds += (lost := float((packet.duration or 0) * packet.time_base))
                yield np.zeros((2 if stream.channels == 2 else 1, round(lost * SAMPLE_RATE)), np.int16)
                continue
            sound += bool(frames)
            for frame in frames:
                frame.pts = None
                seconds += frame.samples / frame.sample_rate
                yield from (part.to_ndarray() for part in resampler.resample(frame))
        yield from (part.to_ndarray() for part in resampler.resample(None))
        declared = _declared_seconds(container, path, seconds)
    if damaged > sound:
        raise InputError(path, "not audio that can be decoded: most of it is damaged. Export it again.")
    if damaged:
        faults.append(f"{damaged} damaged packets could not be read, and silence stands in their place.")
    if declared and declared - seconds > _MAX_SHORTFALL:
        raise InputError(
            path,
            f"it is shorter than its header says: {seconds:.1f} s of {declared:.1f} s could be read. "
            "Copy it again or, if this is all that there is, export it again as WAV or FLAC.",
        )


def _declared_seconds(container: Any, path: Path, decoded: float) -> float | None:
    """The length that the header states. FFmpeg also gives mere estimates, which are left out."""
    import av

    kind, stream = container.format.name, container.streams.audio[0]
    if kind == "wav":
        # FFmpeg puts the file's real length in place of a longer one.
        with path.open("rb") as file:
            mark, size = struct.unpack("<4sI", file.read(8))
        if mark != b"RIFF" or size >= _UNKNOWN_SIZE or not stream.bit_rate:
            return None
        return decoded + max(size + 8 - path.stat().st_size, 0) * 8 / int(stream.bit_rate)
    # Only an MP3 with an encoder's header has a start time, and a length.
    if not (_STATE_THEIR_LENGTH.intersection(kind.split(",")) or (kind == "mp3" and stream.start_time)):
        return None
    if stream.duration:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base if container.duration and len(container.streams) == 1 else None


def _mixed(channels: _Channels, faults: list[str]) -> NDArray[np.int16]:
    """A cable that is wired the wrong way inverts one channel, and a plain mix of the two is then silent."""
    if len(channels) == 1:
        return channels.reshape(-1)
    left, right = channels
    both, apart = (np.einsum("i,i", a, b, dtype=np.float64) for a, b in ((left, right), (left, left)))
    apart += np.einsum("i,i", right, right, dtype=np.float64)
    is_inverted = 2 * both < _OPPOSED * apart
    if is_inverted and _INVERTED not in faults:
        faults.append(_INVERTED)
    mix: NDArray[np.int32] = (np.subtract if is_inverted else np.add)(left, right, dtype=np.int32)
    return (mix >> 1).astype(np.int16)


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
