"""Which recording is whose, and a stretch of one that any browser plays."""

import io
import logging
import wave
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from asrcoref.core.document import Sentence
from asrcoref.core.errors import InputError, first_line
from asrcoref.corpus.recordings import Catalogue, nfc
from asrcoref.formats.clock import word_times
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.review.corrections.sentences import times_of
from asrcoref.review.queue.files import RunFiles

log = logging.getLogger(__name__)

_RATE = 32_000
# A compressed frame leans on those before it, so decoding starts so many seconds early.
_RUN_UP = 1.0
# A recogniser's times are tight, and would clip the first and the last sound.
_MARGIN = 0.2
# A transcript without punctuation may be one sentence. A clip of so many seconds fits in memory.
_LONGEST = 300


def find_audio(
    files: RunFiles, recordings: Mapping[str, str | None], wanted: Collection[str]
) -> dict[str, Path]:
    """The file of each wanted document. `recordings` has the one that each document of the corpus names.

    A document with no recording can still be reviewed, so that is only a warning.
    """
    path, manifest, patterns = files.audio, files.manifest, files.patterns
    if not path:
        return {}
    if not path.exists():
        raise InputError(path, "no such file or folder. Check the path.")
    found = {}
    if path.is_dir() or manifest or patterns:
        catalogue = Catalogue(path, AUDIO_SUFFIXES, manifest=manifest, patterns=patterns)
        named = set(recordings.values())
        for name in wanted:
            with suppress(InputError):
                if manifest or patterns or not (recording := recordings[name]):
                    found[name] = catalogue.find(name).file
                elif file := _file_of(recording, catalogue, named):
                    found[name] = file
    else:
        found = dict.fromkeys(_documents_of(path, recordings), path)
    if silent := [name for name in wanted if name not in found]:
        names = ", ".join(silent[:5])
        log.warning("%s has no recording for %d of the documents: %s.", path, len(silent), names)
    return found


def _file_of(recording: str, catalogue: Catalogue, named: Collection[str | None]) -> Path | None:
    """`talk.large` may be a transcript of `talk.mp3`, unless `talk` is another recording. `talk-b` is not."""
    file = catalogue.named(recording)
    is_another_s = file and nfc(file.stem) != recording and nfc(file.stem) in named
    return None if is_another_s else file


def _documents_of(file: Path, recordings: Mapping[str, str | None]) -> list[str]:
    """Those of the recording that has the file's name. Under another name, it can only be the sole one."""
    stem = nfc(file.stem)
    starts = tuple(stem + mark for mark in "-_.")
    named = [name for name, recording in recordings.items() if recording in (stem, nfc(file.name))]
    # A transcript may be called `talk.large.json`, and a document with no recording `talk-2`.
    named = named or [
        name
        for name, recording in recordings.items()
        if (recording.startswith(f"{stem}.") if recording else f"{name}.".startswith(starts))
    ]
    return named or (list(recordings) if len(set(recordings.values())) == 1 else [])


def seconds_to_play(sentence: Sentence, position: int) -> tuple[float, float] | None:
    """From that word of the sentence, or from the last before it that has a time, to the sentence's end."""
    if not (times := times_of(sentence)):
        return None
    known = filter(None, reversed(word_times(sentence)[: position + 1] if position else []))
    start = next(known, times)[0]
    return max(0, start - _MARGIN), min(max(start, times[1]), start + _LONGEST) + _MARGIN


def cut_clip(path: Path, start: float, end: float) -> bytes:
    """These seconds as a WAV file. A browser that seeks in an MP3 of variable bitrate lands seconds away."""
    import av

    sound = bytearray()
    try:
        # From an open file, so that FFmpeg never takes a name with a colon for an address.
        with path.open("rb") as file, av.open(file, "r", metadata_errors="ignore") as container:
            stream = container.streams.audio[0]
            # Two channels stay two, since a mix of them may cancel out.
            channels = min(2, stream.channels)
            resampler = av.AudioResampler("s16", ("mono", "stereo")[channels - 1], _RATE)
            # A transcript's times count from the first sample, whatever the container calls that moment.
            origin = float((stream.start_time or 0) * stream.time_base)
            if start > _RUN_UP:
                container.seek(int((origin + start - _RUN_UP) / stream.time_base), stream=stream)
            first, size = None, 2 * channels
            for packet in container.demux(stream):
                with suppress(av.InvalidDataError):
                    for frame in packet.decode():
                        first = (frame.time or 0) - origin if first is None else first
                        frame.pts = None
                        sound += b"".join(part.to_ndarray().tobytes() for part in resampler.resample(frame))
                if first is not None and first + len(sound) / size / _RATE >= end:
                    break
    except (av.FFmpegError, IndexError, ValueError, OSError) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise InputError(path, f"not audio that can be decoded ({cause}). Export it as WAV.") from None
    low, high = (size * max(0, round((time - (first or 0)) * _RATE)) for time in (start, end))
    if not sound[low:high]:
        raise InputError(path, f"it ends before {start:.0f} s. Give the recording that was transcribed.")
    clip = io.BytesIO()
    with wave.open(clip, "wb") as writer:
        writer.setparams((channels, 2, _RATE, 0, "NONE", ""))
        writer.writeframes(sound[low:high])
    return clip.getvalue()
