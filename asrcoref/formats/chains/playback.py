"""Audio in which a browser seeks exactly, for a page that has no server."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from asrcoref.core.chains import ChainAudio
from asrcoref.core.errors import first_line
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import path_from

log = logging.getLogger(__name__)

# By suffix. Browsers play MP3 too, but land seconds away in one of variable bitrate.
_EXACT = {
    ".wav": ("pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f32le"),
    ".flac": ("flac",),
    **dict.fromkeys((".ogg", ".oga", ".opus"), ("vorbis", "opus")),
    **dict.fromkeys((".m4a", ".mp4"), ("aac",)),
}
_RATE, _BITS_A_CHANNEL = 24_000, 40_000
_LOWEST_MP3_RATE = 16_000


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import av

    # From an open file, so that FFmpeg never takes a name with a colon for an address.
    with path.open("rb") as file, av.open(file, "r", metadata_errors="ignore") as container:
        yield container


def _faults() -> tuple[type[Exception], ...]:
    import av

    return av.FFmpegError, IndexError, ValueError


def seeks_exactly(path: Path) -> bool:
    if codecs := _EXACT.get(path.suffix.lower()):
        with suppress(*_faults()), _opened(path) as container:
            return container.streams.audio[0].codec_context.name in codecs
    return False


def copy_name(audio: ChainAudio) -> str:
    """MP4, under a suffix that no command takes for another recording."""
    return f"{sha256(f'{audio.path} {audio.sha256}'.encode(errors='replace')).hexdigest()[:16]}.m4b"


def write_copy(source: Path, target: Path) -> None:
    """MP4 has a table of all its frames. The copy of audio that cannot be decoded is empty."""
    import av

    try:
        with _opened(source) as container, target.open("wb") as file, av.open(file, "w", "mp4") as copy:
            stream = container.streams.audio[0]
            is_kept = container.format.name == "mp3" and stream.codec_context.name.startswith("mp3")
            for packet in (_moved if is_kept and stream.rate >= _LOWEST_MP3_RATE else _encoded)(stream, copy):
                copy.mux(packet)
    except _faults() as error:
        if isinstance(error, OSError):
            raise  # A full disk is no fault of the audio.
        target.write_bytes(b"")
        log.warning(
            "%s cannot be decoded (%s), so its page has no sound. Export it as WAV.",
            source,
            first_line(error),
        )


def _moved(stream: Any, copy: Any) -> Iterator[Any]:
    """The frames as they are, which is far quicker than to encode them."""
    own = copy.add_stream_from_template(stream)
    for packet in stream.container.demux(stream):
        if packet.dts is not None:
            packet.stream = own
            yield packet


def _encoded(stream: Any, copy: Any) -> Iterator[Any]:
    import av

    # Two channels stay two, since a mix of them may cancel out.
    layout = "mono" if stream.channels == 1 else "stereo"
    own = copy.add_stream("aac", _RATE, {"aac_coder": "fast"}, layout=layout)
    own.bit_rate = _BITS_A_CHANNEL * min(2, stream.channels)
    resampler, samples = av.AudioResampler("fltp", layout, _RATE), 0
    for packet in stream.container.demux(stream):
        with suppress(av.InvalidDataError):
            for frame in packet.decode():
                # A transcript's times count from the first sample, whatever the container calls that moment.
                frame.pts = None
                for part in resampler.resample(frame):
                    part.pts, part.time_base = samples, Fraction(1, _RATE)
                    samples += part.samples
                    yield from own.encode(part)
    yield from own.encode(None)


def address(folder: Path, file: Path) -> str:
    """From a page's folder, so that the two can be moved together."""
    return quote(path_from(folder.resolve(), file.resolve()), errors="surrogateescape")


def address_beside(page: Path, audio: ChainAudio | None) -> str | None:
    """Of the audio itself, or of a copy in the folder `PAGE_audio`."""
    if not (audio and audio.path):
        return None
    file = source = Path(audio.path)
    if source.is_file() and not seeks_exactly(source):
        file = page.with_name(f"{page.stem}_audio") / copy_name(audio)
        if not (file.is_file() and file.stat().st_size):
            with Drafts() as drafts:
                write_copy(source, drafts.path(file))
    return address(page.parent, file)
