"""Transcriber's XML (`.trs`), in which ESLO is distributed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, Transcript
from asrcoref.files.xml import read_xml
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.formats.transcripts.cleaning.tags import without_conventions


def read_trs(path: Path) -> Transcript:
    """Events and comments are not speech, and are left out. Speakers keep their ids, not their names."""
    root = read_xml(path)
    if root.tag != "Trans":
        raise InputError(path, f"not a Transcriber file: its root is <{root.tag}>, not <Trans>.")
    said = (segment for turn in root.iter("Turn") for segment in _segments(turn))
    segments = tuple(replace(segment, text=without_conventions(segment.text)) for segment in said)
    # XML that declares Latin-1 accepts any bytes, so only the text can show that an editor changed them.
    if any("Ã©" in segment.text for segment in segments):
        raise InputError(path, 'it declares Latin-1 and is saved as UTF-8. Declare encoding="UTF-8".', 1)
    return Transcript(segments, language=root.get("{http://www.w3.org/XML/1998/namespace}lang") or None)


def _segments(turn: ElementTree.Element) -> Iterator[Segment]:
    """One segment for each stretch between two Sync marks, and for each speaker where they overlap."""
    speakers = {str(number): name for number, name in enumerate(turn.get("speaker", "").split(), 1)}
    speaker, start = speakers.get("1"), parse_seconds(turn.get("startTime", ""))
    said = [(speaker, turn.text or "")]
    for mark in [*turn, ElementTree.Element("Sync", time=turn.get("endTime", ""))]:
        if mark.tag == "Sync":
            end = parse_seconds(mark.get("time", ""))
            yield from (
                Segment(" ".join(text.split()), start, end, speaker=who) for who, text in said if text.strip()
            )
            said, start = [(speaker, "")], end
        elif mark.tag == "Who":
            speaker = speakers.get(mark.get("nb", ""))
            said.append((speaker, ""))
        said[-1] = (speaker, f"{said[-1][1]} {mark.tail or ''}")


FORMAT = TranscriptFormat("transcriber", [".trs"], read_trs, version="3")
