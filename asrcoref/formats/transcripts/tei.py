"""TEI for spoken language (ISO 24624), as EXMARaLDA, FOLKER and teicorpo write it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, Transcript
from asrcoref.files.xml import read_xml
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.tei import Timeline, pointers, without_namespaces
from asrcoref.formats.transcripts.cleaning.tags import without_conventions
from asrcoref.formats.transcripts.tier_names import kind_of
from asrcoref.formats.transcripts.tiers import SpeechTier, speech_of

_NOT_SAID = frozenset("incident vocal kinesic pause gap shift desc note spanGrp writing fs".split())
# In a <choice>, these stand beside what was said.
_EDITED = ("reg", "corr", "expan")
_APART = frozenset({"w", "pc", "seg", "s", "lb", *_NOT_SAID})


def read_tei(path: Path) -> Transcript:
    root = without_namespaces(read_xml(path))
    if root.tag != "TEI" or root.find(".//u") is None:
        raise InputError(path, "not the TEI of one recording, which has its speech in <u> inside <TEI>.")
    timeline = Timeline(root, path)
    people = {person.get("id"): person.get("n") for person in root.iter("person")}
    blocks = {u: block for block in root.iter("annotationBlock") for u in block.iter("u")}
    segments: list[Segment] = []
    for utterance in root.iter("u"):
        whole = Element("u", blocks.get(utterance, utterance).attrib | utterance.attrib)
        who = " ".join(people.get(name) or name for name in pointers(whole, "who")) or None
        segments += (replace(own, speaker=who) for own in _stretches(utterance, whole, timeline))
    tiers: dict[str, list[Segment]] = {}
    for segment in segments:
        tiers.setdefault(segment.speaker or "", []).append(segment)
    # Of a TextGrid, teicorpo makes every tier a speaker, the phones included.
    if any(name not in people and _names_a_layer(name) for name in tiers):
        segments = list(speech_of(path, [SpeechTier(name, own) for name, own in tiers.items()]))
    else:
        segments = [replace(segment, text=without_conventions(segment.text)) for segment in segments]
    stated = [own.get("lang") for own in root.iter("text")] + [e.get("ident") for e in root.iter("language")]
    return Transcript(tuple(segments), language=next(filter(None, stated), None))


def _names_a_layer(name: str) -> bool:
    """Capitals are left to people: `MOT` is a mother."""
    return not name.isupper() and kind_of(name) in ("annotation", "words", "speech")


def _stretches(utterance: Element, whole: Element, timeline: Timeline) -> Iterator[Segment]:
    """An anchor between two sentences says when the one ends and the other starts."""
    start, last, end = timeline.at(whole, "start"), "", None
    said: list[str] = []
    for piece in _pieces(utterance):
        if isinstance(piece, str):
            said.append(piece)
            if filled := piece.strip("\0 \t\n"):
                last, end = filled[-1], None
        elif (time := timeline.at(piece, "synch")) is not None:
            if last and last in ".?!…":
                yield Segment(_spaced(said), start, time)
                said, last = [], ""
            start, end = start if last else time, time
    if last:
        yield Segment(_spaced(said), start, timeline.at(whole, "end") or end)


def _spaced(pieces: list[str]) -> str:
    return re.sub(" ?\0[\0 ]*", "", " ".join("".join(pieces).split()))


def _pieces(utterance: Element) -> Iterator[str | Element]:
    """Its text and its anchors. A NUL, which XML cannot hold, stands where two words are joined."""
    # No recursion, for a file may nest its elements to any depth.
    waiting: list[str | Element] = [utterance]
    while waiting:
        if isinstance(item := waiting.pop(), str) or item.tag == "anchor":
            yield item
            continue
        join, space = item.get("join", ""), " " * (item.tag in _APART)
        is_closing = item.tag == "pc" and item.text in (".", ",")
        inner: list[str | Element] = ["\0" if join in ("left", "both") or is_closing else space]
        if item.tag not in _NOT_SAID:
            inner.append(item.text or "")
            for child in item:
                is_edited = item.tag == "choice" and child.tag in _EDITED and len(item) > 1
                inner += [child.tail or ""] if is_edited else [child, child.tail or ""]
        waiting += reversed([*inner, "\0" if join in ("right", "both") else space])


FORMAT = TranscriptFormat("tei", [".tei", ".xml"], read_tei)
