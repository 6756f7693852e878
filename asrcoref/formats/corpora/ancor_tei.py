"""ANCOR in TEI (Grobol et al. 2018): the words in <u>, and the mentions and their links in <standOff>."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from asrcoref.core.document import Document, Mention
from asrcoref.core.errors import InputError
from asrcoref.files.plain import first_lines
from asrcoref.files.xml import read_xml
from asrcoref.formats.corpora.ancor import ancor_mention, ancor_name
from asrcoref.formats.corpora.assembly import Assembler, Utterance
from asrcoref.formats.corpora.relations import Relation, with_relations
from asrcoref.formats.limits import refuse_too_many
from asrcoref.formats.registry import CorpusFormat
from asrcoref.formats.tei import Timeline, pointers, without_namespaces
from asrcoref.languages.french import FRENCH


def read_ancor_tei(path: Path) -> Iterator[Document]:
    root, assembler = without_namespaces(read_xml(path)), Assembler(path)
    if root.find(".//standOff//spanGrp") is None:
        raise InputError(
            path, "it has no <spanGrp> in <standOff>, so it holds no annotation. Give ANCOR's TEI."
        )
    refuse_too_many(sum(1 for _ in root.iter("w")), path)
    timeline, places = Timeline(root, path), dict[str, range]()
    utterances: list[Utterance] = []
    forms: list[str] = []
    for turn in root.iter("u"):
        start, end = timeline.at(turn, "start"), timeline.at(turn, "end")
        times = (start, end) if start is not None and end is not None and start <= end else None
        utterances.append(own := Utterance(speaker=next(iter(pointers(turn, "who")), None), times=times))
        for token in (element for element in turn.iter() if element.tag in ("w", "pc")):
            form = "".join(token.itertext()).strip().replace("’", "'")
            words = FRENCH.words(form) if form else ()
            own.add_token(form, words, ("SpaceAfter=No",) * (token.get("join") in ("right", "both")))
            places[token.get("id", "")] = range(len(forms), len(forms) + (len(words) or 1))
            forms += words or [form]
    features = {own.get("id", ""): _features(own) for own in root.iter("fs")}
    mentions: dict[str, Mention] = {}
    for span in root.iterfind(".//standOff//span"):
        described = features.get(next(iter(pointers(span, "ana")), ""), {})
        mentions[span.get("id", "")] = ancor_mention(
            span.get("id", ""), _words(span, places, path), described, forms
        )
    if forms:
        linked = with_relations(mentions, _relations(root, features), assembler.losses)
        yield assembler.document(ancor_name(path), utterances, linked, FRENCH.code)
    assembler.report()


def _features(structure: Element) -> dict[str, str]:
    """A value is a <string>, or a <symbol>."""
    return {f.get("name", ""): v.get("value") or v.text or "" for f in structure.iter("f") for v in f}


def _words(span: Element, places: dict[str, range], path: Path) -> tuple[int, ...]:
    try:
        tokens = sorted(
            (places[name] for key in ("from", "to", "target") for name in pointers(span, key)), key=min
        )
    except KeyError as error:
        cause = f"the mention {span.get('id')} points at {error}, which is not a word"
        raise InputError(path, f"{cause}. Export the file again.") from None
    if not tokens:
        raise InputError(path, f"the mention {span.get('id')} points at no word. Export the file again.")
    words = (
        {w for token in tokens for w in token} if span.get("target") else range(tokens[0][0], tokens[-1].stop)
    )
    # Of `du` in `du pain`, only the article is the mention's.
    return tuple(word for word in sorted(words) if word >= tokens[0][-1])


def _relations(root: Element, features: dict[str, dict[str, str]]) -> Iterator[Relation]:
    for group in root.iter("linkGrp"):
        is_bridging = group.get("subtype", "").startswith("assoc")
        for link in group.iter("link"):
            first, *others = pointers(link, "target") or [""]
            kind = features.get(next(iter(pointers(link, "ana")), ""), {}).get("type", "assoc")
            yield from (Relation(first, other, kind if is_bridging else None) for other in others)


def _recognises(path: Path) -> bool:
    """A transcript may be TEI too, and the annotation stands at the end."""
    lines = first_lines(path)
    if not (lines and lines[0].startswith("<") and re.search(r"<(?:\w+:)?TEI\b", "".join(lines[:50]))):
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return bool(re.search(rb"""type=["'](?:coreference|mention)["']""", content))


FORMAT = CorpusFormat("ancor-tei", [".tei", ".xml"], read_ancor_tei, recognises=_recognises)
