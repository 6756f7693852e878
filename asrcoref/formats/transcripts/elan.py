"""ELAN's annotation format (`.eaf`).

pympi is not used here. It keeps one annotation for each id, and converters write ids that repeat.
"""

from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, Transcript
from asrcoref.files.xml import read_xml
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.formats.transcripts.tier_names import NOT_SPEECH, kind_of
from asrcoref.formats.transcripts.tiers import SpeechTier, speech_of

_Slots = dict[str | None, float | None]
_REMEDY = "Save it again from ELAN"


def read_eaf(path: Path) -> Transcript:
    """A tier that depends on another is an annotation, unless its parent only marks out the utterances."""
    root = read_xml(path)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise InputError(path, f"not an ELAN file: its root is <{root.tag}>, not <ANNOTATION_DOCUMENT>.")
    slots, elements = _slots(path, root), root.findall("TIER")
    coded = {
        t.get("LINGUISTIC_TYPE_ID")
        for t in root.iter("LINGUISTIC_TYPE")
        if t.get("CONTROLLED_VOCABULARY_REF")
    }
    usable = [
        tier for tier in elements if tier.get("LINGUISTIC_TYPE_REF") not in coded and not _is_annotation(tier)
    ]
    tiers, languages = [], Counter[str]()
    for top in (tier for tier in elements if not tier.get("PARENT_REF")):
        children = [tier for tier in usable if tier.get("PARENT_REF") == top.get("TIER_ID", "")]
        spoken = top
        if top not in usable or not any(_value(one) for one in top.iter("ALIGNABLE_ANNOTATION")):
            named = (tier for kind in ("speech", "words") for tier in children if kind in _kinds(tier))
            spoken = next(named, top)
        if spoken not in usable and kind_of(top.get("TIER_ID", "")) not in NOT_SPEECH:
            continue
        participant = (spoken.get("PARTICIPANT") or top.get("PARTICIPANT") or "").strip() or None
        tiers.append(SpeechTier(spoken.get("TIER_ID", ""), _intervals(path, spoken, top, slots), participant))
        if spoken in usable:
            languages[spoken.get("LANG_REF", "")] += len(tiers[-1].intervals)
        tiers += (
            SpeechTier(
                tier.get("TIER_ID", ""), _intervals(path, tier, top, slots), participant, is_dependent=True
            )
            for tier in children
            if tier is not spoken and tier.find("*/ALIGNABLE_ANNOTATION") is not None
        )
    language = max(languages, key=languages.__getitem__, default=None)
    return Transcript(speech_of(path, tiers), language=language or None)


def _kinds(tier: Element) -> list[str]:
    return [kind_of(tier.get(key, "")) for key in ("TIER_ID", "LINGUISTIC_TYPE_REF")]


def _is_annotation(tier: Element) -> bool:
    by_name, by_type = _kinds(tier)
    if tier.get("TIER_ID") == tier.get("PARTICIPANT"):
        return False
    return by_name in NOT_SPEECH or (by_name == "unknown" and by_type in NOT_SPEECH)


def _slots(path: Path, root: Element) -> _Slots:
    """In seconds of the audio, which may start before the annotation does."""
    media = root.findall("HEADER/MEDIA_DESCRIPTOR")
    audio = next(
        (one for one in media if one.get("MIME_TYPE", "").startswith("audio")), next(iter(media), root)
    )
    origin, slots = parse_seconds(audio.get("TIME_ORIGIN", "")) or 0, _Slots()
    for slot in root.iter("TIME_SLOT"):
        value = slot.get("TIME_VALUE")
        if (time := parse_seconds(value or "")) is None and value:
            raise InputError(path, f"the time '{value[:20]}' is not in milliseconds. {_REMEDY}.")
        slots[slot.get("TIME_SLOT_ID")] = None if time is None else (time + origin) / 1000
    return slots


def _intervals(path: Path, tier: Element, parent: Element, slots: _Slots) -> list[Segment]:
    aligned = tier.findall("*/ALIGNABLE_ANNOTATION")
    texts = list(map(_value, aligned))
    if not aligned:
        own: dict[str | None, list[str]] = {}
        for annotation in tier.iter("REF_ANNOTATION"):
            own.setdefault(annotation.get("ANNOTATION_REF"), []).append(_value(annotation))
        aligned = parent.findall("*/ALIGNABLE_ANNOTATION")
        texts = [" ".join(own.pop(annotation.get("ANNOTATION_ID"), ())) for annotation in aligned]
    try:
        return [
            Segment(text, slots[one.get("TIME_SLOT_REF1")], slots[one.get("TIME_SLOT_REF2")])
            for one, text in zip(aligned, texts, strict=True)
        ]
    except KeyError as error:
        cause = f"the tier '{tier.get('TIER_ID')}' uses the time slot {error}, which is not listed"
        raise InputError(path, f"{cause}. {_REMEDY}.") from None


def _value(annotation: Element) -> str:
    return annotation.findtext("ANNOTATION_VALUE", "").strip()


FORMAT = TranscriptFormat("elan", [".eaf"], read_eaf, version="2")
