"""Transcripts, in the formats that recognisers and transcribers write. Each format has a module."""

import os
from dataclasses import replace

from asrcoref.errors import ArgumentError, InputError, StrPath
from asrcoref.formats.files import as_path
from asrcoref.formats.registry import Registry
from asrcoref.formats.transcripts import conllu, ctm, subtitles, text, transcriber, whisper_json
from asrcoref.transcript import Transcript

MAX_TRANSCRIPT_BYTES = 200_000_000

# Richest first: Whisper writes one recording in several formats, and the first one found is used.
TRANSCRIPT_FORMATS = Registry(
    whisper_json.FORMAT, ctm.FORMAT, transcriber.FORMAT, subtitles.FORMAT, text.FORMAT, conllu.FORMAT
)


def read_transcript(path: StrPath) -> Transcript:
    """Read the transcript of one recording, which is named after the file."""
    if not (file := as_path(path)).is_file():
        raise InputError(path, "no such file. Check the path.")
    if file.stat().st_size > MAX_TRANSCRIPT_BYTES:
        raise InputError(path, f"over {MAX_TRANSCRIPT_BYTES // 10**6} MB. Give each recording its own file.")
    if not (found := TRANSCRIPT_FORMATS.of(file)):
        suffixes = ", ".join(TRANSCRIPT_FORMATS.suffixes())
        raise InputError(path, f"not a transcript. Its name must end in {suffixes}.")
    return replace(found.read(file), name=file.stem)


def write_transcript(transcript: Transcript | StrPath, path: StrPath) -> None:
    """Write WhisperX's JSON, with the provenance under the key `asrcoref`."""
    whisper_json.write_json_transcript(as_transcript(transcript), path)


def as_transcript(transcript: Transcript | StrPath) -> Transcript:
    if isinstance(transcript, str | os.PathLike):
        return read_transcript(transcript)
    if not isinstance(transcript, Transcript):
        raise ArgumentError.expected("a Transcript, or the path of one", transcript)
    return transcript
