"""Turn a transcript into a document with no annotation, for a resolver."""

from dataclasses import replace
from pathlib import Path

from asrcoref.engine.store import Facts, Stored
from asrcoref.engine.tasks import Stage, Task
from asrcoref.formats.corpora import write_corefud
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, read_transcript
from asrcoref.projection.plain import plain_document
from asrcoref.stages.entries import TEXT


def _run(folder: Path, transcript: Stored, formats: object, recording: str, language: str) -> Facts:
    document = plain_document(replace(read_transcript(transcript.path), name=recording), language)
    write_corefud(document, folder / TEXT)
    return {} if document.sentences else {"reason": "no-speech"}


STAGE = Stage("tokenise", "1", _run)


def task(recording: str, transcript: Stored, language: str) -> Task:
    heard = {
        "transcript": transcript,
        "formats": TRANSCRIPT_FORMATS.identity(transcript.path),
        "recording": recording,
    }
    return Task(STAGE, recording, heard | {"language": language})
