"""Whisper's TSV and whisper.cpp's CSV: `start`, `end`, perhaps `speaker`, and `text`."""

from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, Transcript
from asrcoref.files.plain import first_lines
from asrcoref.files.tables import read_table
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.formats.transcripts.timing import scaled, units_per_second


def read_segment_table(path: Path) -> Transcript:
    # Whisper quotes nothing, so between tabs a quotation mark is text, unless the header is quoted too.
    is_quoted = not any(line.lower().startswith("start\t") for line in first_lines(path))
    segments, are_whole = [], True
    for line, cells in read_table(path, ("start", "end", "text"), is_quoted=is_quoted, as_written="text"):
        start, end = (_time(path, line, cells[column]) for column in ("start", "end"))
        are_whole = are_whole and not (cells["start"] + cells["end"]).strip("0123456789")
        speaker = cells.get("speaker", "").strip("?") or None
        segments.append(Segment(cells["text"], start, end, speaker=speaker))
    per_second = units_per_second(segments, path, 1000 if are_whole else None)
    return Transcript(tuple(scaled(segment, per_second) for segment in segments))


def _time(path: Path, line: int, cell: str) -> float | None:
    if (time := parse_seconds(cell)) is None and cell:
        raise InputError(path, f"'{cell[:20]}' is not a time. Write it in milliseconds, such as 83500.", line)
    return time


FORMAT = TranscriptFormat("table", [".tsv", ".csv"], read_segment_table)
