"""Pair each recording with its transcript, so that it counts once and loses neither."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.corpus.recordings import recording_stem
from asrcoref.formats.suffixes import audio_named, is_audio

log = logging.getLogger(__name__)


class Paired(NamedTuple):
    file: Path
    """Its best transcript, or its audio if it has none."""
    audio: Path | None


def paired(groups: Iterable[Sequence[Path]]) -> list[Paired]:
    """From a catalogue's groups. Audio and a transcript in two folders pair if no third has their name."""
    found: dict[tuple[Path | None, str], list[Path]] = {}
    groups = list(groups)
    kinds = Counter((recording_stem(own[0]), kind) for own in groups for kind in set(map(is_audio, own)))
    for own in groups:
        stem = recording_stem(own[0])
        is_alone = kinds[stem, True] <= 1 and kinds[stem, False] <= 1
        found.setdefault((None if is_alone else own[0].parent, stem), []).extend(own)
    pairs = [Paired(min(own, key=is_audio), next(filter(is_audio, own), None)) for own in found.values()]
    if several := [own for own in found.values() if len(set(own)) > 1]:
        files = dict.fromkeys(file.name for file in sorted(several[0], key=is_audio))
        log.info(
            "A recording with several files counts once, and its best transcript is read: %s, of %s%s.",
            next(iter(files)),
            ", ".join(files),
            f", and likewise for {len(several) - 1:,} more" * (len(several) > 1),
        )
    return sorted(pairs, key=lambda pair: pair.file)


def audio_beside(transcript: Path) -> Path | None:
    return audio_named(transcript.parent, recording_stem(transcript))


def audio_of(
    transcript: Path, provenance: Mapping[str, Any], pair: Path | None, digest: Callable[[Path], str]
) -> tuple[Path | None, str] | None:
    """Its path and its SHA-256. A transcript of ours names its audio, which is taken to lie beside it."""
    named = transcript.parent / str(name) if (name := provenance.get("audio")) else None
    path = named if named and named.is_file() else pair or audio_beside(transcript) or named
    known = provenance.get("audio_sha256") or (path and path.is_file() and digest(path))
    return (path, str(known)) if known else None
