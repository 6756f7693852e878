"""Plain text, with a segment on each line."""

from pathlib import Path

from asrcoref.formats.files import read_lines
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.transcript import Transcript


def read_plain_text(path: Path) -> Transcript:
    return Transcript.from_text("\n".join(line for _, line in read_lines(path)))


FORMAT = TranscriptFormat("text", [".txt"], read_plain_text)
