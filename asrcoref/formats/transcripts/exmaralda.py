"""EXMARaLDA's basic transcription (`.exb`)."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, Transcript
from asrcoref.files.xml import read_xml
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.formats.transcripts.cleaning.tags import without_conventions

_REMEDY = "Save it again from the Partitur-Editor"


class _Event(NamedTuple):
    """It runs between two places in the timeline, which need not have a time."""

    start: int
    end: int
    text: str
    speaker: str | None


def read_exb(path: Path) -> Transcript:
    """Only tiers of the type `t` are speech. The others describe it, or annotate it."""
    root = read_xml(path)
    if root.tag != "basic-transcription":
        raise InputError(path, f"not an EXMARaLDA file: its root is <{root.tag}>, not <basic-transcription>.")
    points = list(root.iter("tli"))
    times = [parse_seconds(point.get("time", "")) for point in points]
    if odd := next(
        (p for p, time in zip(points, times, strict=True) if p.get("time") and time is None), None
    ):
        raise InputError(path, f"the point {odd.get('id')} has no time in seconds. {_REMEDY}.")
    places = {point.get("id"): place for place, point in enumerate(points)}
    names = {own.get("id"): own.findtext("abbreviation", "").strip() for own in root.iter("speaker")}
    if len(set(names.values())) < len(names):
        names = {}
    try:
        tiers = [_events(tier, places, names) for tier in root.iter("tier") if tier.get("type") == "t"]
    except KeyError as error:
        raise InputError(path, f"an event uses the point {error}, which is not listed. {_REMEDY}.") from None
    if not tiers:
        raise InputError(path, "no tier is speech. Give the one that is the type T(ranscription).")
    segments = (
        Segment(without_conventions(own.text), times[own.start], times[own.end], speaker=own.speaker)
        for own in sorted(_rejoined(tiers), key=lambda own: own.start)
    )
    languages = {language.get("lang") for language in root.iterfind(".//languages-used/language")}
    return Transcript(tuple(segments), language=languages.pop() if len(languages) == 1 else None)


def _events(tier: Element, places: dict[str | None, int], names: dict[str | None, str]) -> list[_Event]:
    speaker = names.get(tier.get("speaker")) or tier.get("speaker")
    return sorted(
        _Event(places[event.get("start")], places[event.get("end")], _text(event), speaker)
        for event in tier.iter("event")
    )


def _text(event: Element) -> str:
    """Its children hold a user's notes."""
    return "".join([event.text or "", *(child.tail or "" for child in event)])


def _rejoined(tiers: list[list[_Event]]) -> Iterator[_Event]:
    """An event ends wherever someone else starts or stops, even in the middle of a word."""
    edges = Counter(place for tier in tiers for place in {p for own in tier for p in (own.start, own.end)})
    for tier in tiers:
        # By convention a space ends every word, but converters write none.
        is_spaced = 2 * sum(event.text[-1:].isspace() for event in tier) >= len(tier)
        run: list[_Event] = []
        for event, following in zip(tier, [*tier[1:], None], strict=False):
            run.append(event)
            is_cut = edges[event.end] > 1 or (is_spaced and not event.text[-1:].isspace())
            is_whole = event.text.rstrip().endswith((".", "?", "!", "…"))
            if is_whole or not (is_cut and following and following.start == event.end):
                text = ("" if is_spaced else " ").join(own.text for own in run)
                yield event._replace(start=run[0].start, text=text)
                run = []


FORMAT = TranscriptFormat("exmaralda", [".exb"], read_exb)
