"""Turn a transcript into a document with no annotation, for a resolver."""

from dataclasses import replace
from pathlib import Path

from asrcoref.formats.corpora import write_corefud
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, read_transcript
from asrcoref.formats.transcripts.rttm import Diarised, with_speakers
from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.pipeline.engine.tasks import Stage, Task
from asrcoref.pipeline.stages.entries import TEXT
from asrcoref.projection.plain import plain_document


def _run(
    folder: Path,
    transcript: Stored,
    formats: object,
    recording: str,
    part: str | None,
    speakers: Diarised | None,
    language: str,
) -> Facts:
    said = replace(read_transcript(transcript.path, recording=part), name=recording)
    document = plain_document(with_speakers(said, speakers) if speakers else said, language)
    write_corefud(document, folder / TEXT)
    return {} if document.sentences else {"reason": "no-speech"}


STAGE = Stage("tokenise", "3", _run)


def task(
    recording: str, transcript: Stored, language: str, part: str | None, speakers: Diarised | None
) -> Task:
    heard = {
        "transcript": transcript,
        "formats": TRANSCRIPT_FORMATS.identity(transcript.path),
        "recording": recording,
        "part": part,
        "speakers": speakers,
    }
    return Task(STAGE, recording, heard | {"language": language})
