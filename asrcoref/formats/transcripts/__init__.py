"""Transcripts, in the formats that recognisers and transcribers write. Each format has a module."""

import os
import re
from dataclasses import replace
from pathlib import Path

from asrcoref.core.errors import ArgumentError, InputError, StrPath
from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.transcript import Transcript
from asrcoref.files.plain import as_path, name_as_text
from asrcoref.formats.limits import refuse_too_many
from asrcoref.formats.registry import Registry, TranscriptFormat
from asrcoref.formats.transcripts import (
    chat,
    conllu,
    ctm,
    elan,
    exmaralda,
    recognisers,
    subtitles,
    table,
    tei,
    text,
    textgrid,
    transcriber,
)
from asrcoref.formats.transcripts.bundle import Bundle, some_names, whole
from asrcoref.formats.transcripts.cleaning import cleaned
from asrcoref.formats.transcripts.detection import format_in, head_of
from asrcoref.formats.transcripts.timing import on_one_clock
from asrcoref.formats.transcripts.writer import write_json_transcript

MAX_TRANSCRIPT_BYTES = 200_000_000
# What Latin-1 makes of an accented capital, an œ or a ’ in UTF-8.
_TWICE_ENCODED = re.compile("[ÃÅâ][\x80-\x9f]")
# Manifests, ledgers and corpora have these too.
_SHARED_SUFFIXES = (".tsv", ".csv", ".xml")

# Richest first: Whisper writes one recording in several formats, and the first one found is used.
# Tiers come last, since beside a recogniser's file they are likely to be the human transcript.
_OWN: list[TranscriptFormat] = [
    module.FORMAT
    for module in (
        recognisers,
        ctm,
        transcriber,
        subtitles,
        table,
        text,
        conllu,
        elan,
        textgrid,
        chat,
        exmaralda,
        tei,
    )
]
TRANSCRIPT_FORMATS = Registry[TranscriptFormat](*_OWN)


def read_transcript(path: StrPath, *, recording: str | None = None) -> Transcript:
    """Read the transcript of one recording, which is named after the file.

    Of a file that holds several recordings, as a CTM may, `recording` says which.
    """
    return transcript_in(as_path(path), open_transcript(path), recording)


@without_garbage_collection()
def open_transcript(path: StrPath) -> Transcript | Bundle:
    """What the file holds, by its content, or by its suffix where the content shows nothing."""
    if not (file := as_path(path)).is_file():
        raise InputError(path, "no such file. Check the path.")
    if file.stat().st_size > MAX_TRANSCRIPT_BYTES:
        raise InputError(path, f"over {MAX_TRANSCRIPT_BYTES // 10**6} MB. Give each recording its own file.")
    if added := _added_format(file):
        return added.read(file)
    name = format_in(file, head_of(file)) or _format_by_suffix(file)
    if name == "json":
        return recognisers.read_json(file)
    if name == ctm.FORMAT.name:
        return ctm.read_ctm(file)
    if not (found := next((own for own in _OWN if own.name == name), None)):
        suffixes = ", ".join(TRANSCRIPT_FORMATS.suffixes())
        raise InputError(path, f"not a transcript. Its name must end in {suffixes}.")
    return found.read(file)


def as_written(path: Path) -> Transcript:
    """`read_transcript` would take out what is not speech, and the file would then lose it."""
    content = open_transcript(path)
    return content if isinstance(content, Transcript) else Transcript(())


@without_garbage_collection()
def transcript_in(file: Path, content: Transcript | Bundle, recording: str | None) -> Transcript:
    held = content.recordings if isinstance(content, Bundle) else {}
    if recording is not None and recording in held:
        return _ready(file, held[recording](), recording)
    if recording not in (None, file.stem):
        raise InputError(file, f"it has no recording '{recording}', only {some_names(held or [file.stem])}.")
    return _ready(file, whole(content, file), name_as_text(file.stem))


def _ready(file: Path, transcript: Transcript, name: str) -> Transcript:
    refuse_too_many(sum(len(segment.text.split()) for segment in transcript.segments), file)
    if any(_TWICE_ENCODED.search(segment.text) for segment in transcript.segments):
        raise InputError(file, "it was UTF-8, and was converted as if it were Latin-1. Give the original.")
    transcript = cleaned(replace(transcript, name=name))
    if any(segment.tokens for segment in transcript.segments):
        return transcript
    return replace(transcript, segments=tuple(on_one_clock(transcript.segments, file)))


def may_be_transcript(file: Path) -> bool:
    """For a file in a folder. Where its suffix says little, its content must show it."""
    if file.suffix.lower() not in _SHARED_SUFFIXES or _added_format(file):
        return True
    try:
        return format_in(file, head := head_of(file)) is not None and b"<ANCOR" not in head
    except InputError:
        return False


def bundle_in(file: Path) -> Bundle | None:
    """Its recordings, if it is of a format that names them. Of any other file, only the start is read."""
    if _added_format(file):
        return None
    name = format_in(file, head := head_of(file)) or _format_by_suffix(file)
    may_name = name == "ctm" or (name == "json" and (b'"audio_filepath"' in head or b'"gs://' in head))
    return content if may_name and isinstance(content := open_transcript(file), Bundle) else None


def _added_format(file: Path) -> TranscriptFormat | None:
    added = [known for known in TRANSCRIPT_FORMATS.named_like(file) if known not in _OWN]
    recognised = next((known for known in added if known.recognises and known.recognises(file)), None)
    return recognised or next((known for known in added if not known.recognises), None)


def _format_by_suffix(file: Path) -> str | None:
    return next((own.name for own in _OWN if file.suffix.lower() in own.suffixes), None)


def write_transcript(transcript: Transcript | StrPath, path: StrPath) -> None:
    """Write WhisperX's JSON, with the provenance under the key `asrcoref`."""
    write_json_transcript(as_transcript(transcript), path)


def as_transcript(transcript: Transcript | StrPath) -> Transcript:
    if isinstance(transcript, str | os.PathLike):
        return read_transcript(transcript)
    if not isinstance(transcript, Transcript):
        raise ArgumentError.expected("a Transcript, or the path of one", transcript)
    return transcript
