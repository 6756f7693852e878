"""Transcripts, in the formats that recognisers and transcribers write. The suffix names the format."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from asrcoref.errors import InputError, StrPath
from asrcoref.formats.transcripts.ctm import read_ctm
from asrcoref.formats.transcripts.subtitles import read_subtitles
from asrcoref.formats.transcripts.text import read_conllu_tokens, read_plain_text
from asrcoref.formats.transcripts.transcriber import read_trs
from asrcoref.formats.transcripts.whisper_json import read_json
from asrcoref.transcript import Transcript

MAX_TRANSCRIPT_BYTES = 200_000_000

# Richest first: Whisper writes one recording in several formats, and the first one found is used.
READERS: dict[str, Callable[[Path], Transcript]] = {
    ".json": read_json,
    ".ctm": read_ctm,
    ".trs": read_trs,
    ".vtt": read_subtitles,
    ".srt": read_subtitles,
    ".txt": read_plain_text,
    ".conllu": read_conllu_tokens,
}


def read_transcript(path: StrPath) -> Transcript:
    """Read the transcript of one recording, which is named after the file."""
    file = Path(path)
    if not file.is_file():
        raise InputError(path, "no such file. Check the path.")
    if not (reader := READERS.get(file.suffix.lower())):
        raise InputError(path, f"not a transcript. Its name must end in {', '.join(READERS)}.")
    if file.stat().st_size > MAX_TRANSCRIPT_BYTES:
        raise InputError(path, f"over {MAX_TRANSCRIPT_BYTES // 10**6} MB. Give each recording its own file.")
    return replace(reader(file), name=file.stem)
