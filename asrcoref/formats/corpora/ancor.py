"""ANCOR's integrated XML: a Transcriber file with `anchor`s round the mentions, and their relations."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from asrcoref.core.document import Document, Mention
from asrcoref.core.errors import InputError
from asrcoref.files.plain import first_lines
from asrcoref.files.xml import read_xml
from asrcoref.formats.corpora.assembly import Assembler, Utterance, field_value
from asrcoref.formats.corpora.relations import Relation, with_relations
from asrcoref.formats.limits import refuse_too_many
from asrcoref.formats.registry import CorpusFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.languages.french import FRENCH
from asrcoref.languages.profile import word_set

_TYPES = {
    **{"PERS": "person", "FONC": "person", "LOC": "place", "ORG": "organization", "PROD": "object"},
    **{"TIME": "time", "AMOUNT": "number", "EVENT": "event"},
}
_UNSET = ("", "NULL", "UNK")
_FEATURES = ("GEN_REF", "DEF", "GENRE", "NB")
_BEFORE_A_NOUN = (
    FRENCH.determiners
    | FRENCH.connectives
    | FRENCH.fillers
    | word_set("tout toute tous toutes quelque quelques chaque plusieurs")
)


def read_ancor(path: Path) -> Iterator[Document]:
    root, assembler = read_xml(path), Assembler(path)
    if root.tag != "ANCOR" or (annotations := root.find("annotations")) is None:
        raise InputError(
            path, "it has no <annotations> in <ANCOR>. Give a file of ANCOR's integrated version."
        )
    text = _Turns()
    for turn in root.iter("Turn"):
        text.add_turn(turn)
        refuse_too_many(len(text.forms), path)
    if text.forms:
        yield assembler.document(
            ancor_name(path), text.utterances, _mentions(annotations, text, assembler), FRENCH.code
        )
    assembler.report()


def ancor_name(path: Path) -> str:
    """As in CorefUD, where the file `corpus_ESLO/…/004_-3.xml` is the document `corpus_ESLO-004_-3`."""
    part = next(
        (folder.name for folder in path.absolute().parents[:2] if folder.name.startswith("corpus_")), None
    )
    return f"{part}-{path.stem}" if part else path.stem


class _Turns:
    """A sentence is one speaker's part of a turn. Speakers who overlap follow one another."""

    def __init__(self) -> None:
        self.utterances: list[Utterance] = []
        self.forms: list[str] = []
        self.anchors: dict[str, list[int]] = {}

    def add_turn(self, turn: Element) -> None:
        start, end = (parse_seconds(turn.get(name, "")) for name in ("startTime", "endTime"))
        self._times = (start, end) if start is not None and end is not None and start <= end else None
        self._speakers = turn.get("speaker", "").split()
        self.utterances.append(Utterance(speaker=next(iter(self._speakers), None), times=self._times))
        self._add_text(turn.text)
        # No recursion, for a file may nest its anchors to any depth.
        waiting: list[tuple[Element, int | None]] = [(child, None) for child in reversed(turn)]
        while waiting:
            element, first = waiting.pop()
            if first is not None:
                self.anchors.setdefault(element.get("id", ""), []).extend(range(first, len(self.forms)))
            elif element.tag == "anchor":
                waiting += [(element, len(self.forms)), *((child, None) for child in reversed(element))]
                self._add_text(element.text)
                continue
            elif element.tag == "Who":
                speakers = {str(number): name for number, name in enumerate(self._speakers, 1)}
                self.utterances.append(
                    Utterance(speaker=speakers.get(element.get("nb", "")), times=self._times)
                )
            self._add_text(element.tail)

    def _add_text(self, text: str | None) -> None:
        for token in (
            token for chunk in (text or "").replace("’", "'").split() for token in FRENCH.cut(chunk)
        ):
            self.utterances[-1].add_token(token, words := FRENCH.words(token))
            self.forms += words or [token]


def _mentions(annotations: Element, text: _Turns, assembler: Assembler) -> list[Mention]:
    units = {unit.get("id", ""): unit for unit in annotations.iter("unit")}
    # A schema joins the parts of a discontinuous mention. A part may serve in two of them.
    parts = {
        s.get("id", ""): [unit.get("id", "") for unit in s.iter("embedded-unit")]
        for s in annotations.iter("schema")
    }
    wholes = {part: name for name, own in reversed(parts.items()) for part in own}
    parts |= {name: [name] for name in {**text.anchors, **units} if name not in wholes}
    mentions = {name: _mention(name, own, units, text) for name, own in parts.items()}
    found = {name: mention for name, mention in mentions.items() if mention}
    assembler.losses["mentions left out, because they have no words"] += len(mentions) - len(found)

    relations = []
    for relation in annotations.iter("relation"):
        ends = [wholes.get(term.get("id", ""), term.get("id", "")) for term in relation.iter("term")]
        kind = (relation.findtext("characterisation/type") or "").strip()
        anaphor, antecedent = ends if len(ends) == 2 else ("", "")
        relations.append(Relation(anaphor, antecedent, kind if kind.startswith("ASSOC") else None))
    return with_relations(found, relations, assembler.losses)


def _mention(name: str, parts: list[str], units: dict[str, Element], text: _Turns) -> Mention | None:
    if not (words := tuple(sorted({word for part in parts for word in text.anchors.get(part, ())}))):
        return None
    # Of a discontinuous mention, one part has the features, and the others have NULL.
    described = (f for part in reversed(parts) if part in units for f in units[part].iter("feature"))
    features = {
        f.get("name", ""): value for f in described if (value := (f.text or "").strip()) not in _UNSET
    }
    return ancor_mention(name, words, features, text.forms)


def ancor_mention(
    name: str, words: tuple[int, ...], given: Mapping[str, str], forms: Sequence[str]
) -> Mention:
    features = {key: value for key, value in given.items() if value not in _UNSET}
    other = ",".join(f"{key}:{field_value(features[key])}" for key in _FEATURES if key in features)
    etype = {"etype": _TYPES[features["EN"]]} if features.get("EN") in _TYPES else {}
    # ANCOR marks no heads. In French, the first word of substance is nearly always it.
    head = next((w for w in words if not _BEFORE_A_NOUN.issuperset(FRENCH.keys(forms[w]))), words[-1])
    return Mention(name, words, head, etype | {"other": other})


def _recognises(path: Path) -> bool:
    lines = first_lines(path)
    return (
        bool(lines)
        and lines[0].startswith("<")
        and any(re.search(r"<ANCOR[\s>]", line) for line in lines[:200])
    )


FORMAT = CorpusFormat("ancor", [".xml"], read_ancor, recognises=_recognises, version="2")
