"""Read mentions from a layer of chains, or from a layer of spans with one of relations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.document import Document, Mention
from asrcoref.core.errors import InputError
from asrcoref.files.plain import read_lines
from asrcoref.formats.corpora.assembly import Assembler, Utterance, field_value
from asrcoref.formats.corpora.offsets import Offsets, cut_at, words_within
from asrcoref.formats.corpora.relations import SPLIT, Relation, with_relations
from asrcoref.formats.corpora.webanno.writer import NOTE
from asrcoref.formats.limits import refuse_too_many
from asrcoref.formats.times import parse_seconds

_ROW = re.compile(r"(\d+-\d+(\.\d+)?)\t(\d{1,9})-(\d{1,9})\t")
_TOKEN = re.compile(r"\d+-\d+\t")
_STACKED = re.compile(r"(?:\\.|[^\\|])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)(?:_(\d+))?\]|->(\d+)-(\d+))?")
_OF_MENTIONS = re.compile(r"(?i)cor[eé]f|anaph|antecedent|referent|mention|markable")
_IDENTITY = re.compile(
    r"(?i)ana|cata|appos|pred|disc|same\w*|(?:in)?directe?|(?:cor[eé]f|ident|[ac]\w{0,2}aphor|antec).*"
)
_BRIDGING = re.compile(r"(?i)bridg|assoc|part|member|element|subset|poss|meronym")
_SEVERAL = re.compile(r"(?i).*(?:aggr|split)")
_TYPES = {
    **{name: name for name in "person place organization animal plant object substance time event".split()},
    **{name: name for name in "number abstract other".split()},
    **{"per": "person", "pers": "person", "loc": "place", "org": "organization", "quantity": "number"},
}
_TYPE_FEATURES = ("referencetype", "entity", "etype", "entitytype", "type", "value", "label")
_REMEDY = "Export it again from INCEpTION"


class _Layer(NamedTuple):
    kind: str
    """SP, CH or RL: spans, chains or relations."""
    name: str
    features: list[str]
    first: int
    """Its first column."""


class _Row(NamedTuple):
    line: int
    id: str
    span: Offsets
    cells: list[str]


@dataclass
class _Block:
    """A sentence."""

    notes: dict[str, str] = field(default_factory=dict)
    rows: list[_Row] = field(default_factory=list)


def read_webanno(path: Path) -> Iterator[Document]:
    refuse_too_many(sum(1 for _, line in read_lines(path) if _TOKEN.match(line)), path)
    layers, blocks = _parsed(path)
    assembler, rows = Assembler(path), [row for block in blocks for row in block.rows]
    spans, relations = _annotation(layers, rows, path)
    edges = sorted({edge for span, _ in spans.values() for edge in span})
    starts: list[int] = []
    utterances = [_utterance(block, edges, starts) for block in blocks]
    found = {
        name: Mention(name, words_within(span, starts), None, own) for name, (span, own) in spans.items()
    }
    mentions = {name: mention for name, mention in found.items() if mention.words}
    assembler.losses["mentions left out, because they have no words"] += len(found) - len(mentions)
    if starts:
        # A project's export has `annotation/talk.tsv/anne.tsv`.
        is_in_project = path.absolute().parent.parent.name in ("annotation", "curation")
        name = blocks[0].notes.get("document") or (path.absolute().parent if is_in_project else path).stem
        linked = with_relations(mentions, relations, assembler.losses)
        yield assembler.document(name, utterances, linked, blocks[0].notes.get("language"))
    assembler.report()


def _parsed(path: Path) -> tuple[list[_Layer], list[_Block]]:
    layers: list[_Layer] = []
    blocks, columns = [_Block()], 3
    for number, line in read_lines(path):
        if row := _ROW.match(line):
            if len(cells := line.rstrip("\t ").split("\t")) != columns:
                message = f"this line has {len(cells)} columns, and the header declares {columns}. {_REMEDY}."
                raise InputError(path, message, number)
            if (rows := blocks[-1].rows) and rows[-1].cells[0].split("-")[0] != row[1].split("-")[0]:
                blocks.append(_Block())
            blocks[-1].rows.append(_Row(number, row[1], (int(row[3]), int(row[4])), cells))
            continue
        # A blank line may be a stray one, so a sentence ends at the next comment, or where the ids say.
        if blocks[-1].rows and line.strip():
            blocks.append(_Block())
        key, _, value = line.strip().partition("=")
        if key in ("#T_SP", "#T_CH", "#T_RL"):
            name, *features = filter(None, value.split("|") if value.strip("|") else ["?"])
            layers.append(_Layer(key[-2:], name, features or [""], columns))
            columns += len(features) or 1
        elif key == "#FORMAT" and (blocks[1:] or not value.startswith("WebAnno TSV 3")):
            raise InputError(path, "not one document in WebAnno TSV 3. Export each in version 3.3.", number)
        elif key.startswith("#"):
            blocks[-1].notes[key.removeprefix(NOTE)] = value
        elif key:
            raise InputError(path, f"not a line such as `1-2 4-8 word`, with tabs. {_REMEDY}.", number)
    if "#Text" in blocks[-1].notes and not blocks[-1].rows:
        raise InputError(path, "its last sentence has no tokens. The file may be cut short.")
    return layers, [block for block in blocks if block.rows]


def _values(row: _Row, column: int) -> list[re.Match[str]]:
    """One for each of the annotations that are stacked on it."""
    stacked = () if row.cells[column] == "_" else _STACKED.findall(row.cells[column])
    return list(filter(None, map(_NUMBERED.fullmatch, stacked)))


def _annotation(
    layers: list[_Layer], rows: list[_Row], path: Path
) -> tuple[dict[str, tuple[Offsets, dict[str, str]]], list[Relation]]:
    """The stretch and the fields of each mention, by name, and the relations between them."""
    linking = [layer for layer in layers if layer.kind == "RL" and _is_coreference(layer, rows)]
    bases = {layer.features[-1].removeprefix("BT_") for layer in linking}
    chosen = [layer for layer in layers if layer.kind == "CH" or layer.name in bases]
    # A layer of relations that nobody has used is not declared.
    chosen = chosen or [layer for layer in layers if layer.kind == "SP" and _OF_MENTIONS.search(layer.name)]
    if custom := next((layer for layer in layers if not chosen and "custom" in layer.name), None):
        remedy = "Use the layer Coreference, or give yours a name with `Coref` or `Mention` in it"
        raise InputError(path, f"the layer {custom.name} may or may not be coreference. {remedy}.")
    spans: dict[str, tuple[Offsets, dict[str, str]]] = {}
    relations: list[Relation] = []
    firsts: dict[str, str] = {}
    # The name of the only mention on a token, for a relation that gives no number.
    alone: dict[tuple[str, str], str] = {}
    for layer in chosen:
        column = layer.first + (
            layer.features.index("referenceRelation") if "referenceRelation" in layer.features else 0
        )
        for row in rows:
            for index, value in enumerate(_values(row, column)):
                if layer.kind == "CH" and not value[4]:
                    raise InputError(
                        path, f"'{value[0][:40]}' is not a link such as *->1-2. {_REMEDY}.", row.line
                    )
                name = (
                    f"{layer.name} {value[4]}-{value[5]}"
                    if value[4]
                    else f"{layer.name} {value[2] or row.id}"
                )
                (start, end), fields = spans.get(name) or (row.span, _fields(layer, row, index))
                spans[name] = (min(start, row.span[0]), max(end, row.span[1])), fields
                alone[layer.name, row.id] = name
                if value[4]:
                    relations.append(Relation(name, firsts.setdefault(f"{layer.name} {value[4]}", name)))
    for layer in linking:
        relations += _relations(layer, rows, alone, path)
    return spans, relations


def _labelled(layer: _Layer, row: _Row) -> Iterator[tuple[str, re.Match[str]]]:
    """The label of each relation that ends on the token, and where it comes from."""
    named = [n for n, name in enumerate(layer.features[:-1]) if re.search("(?i)type|label|rel|value", name)]
    labels = _values(row, layer.first + [*named, 0][0]) if len(layer.features) > 1 else []
    for index, source in enumerate(_values(row, layer.first + len(layer.features) - 1)):
        yield _unescaped(labels[index][1]) if index < len(labels) else "*", source


def _is_coreference(layer: _Layer, rows: list[_Row]) -> bool:
    if _OF_MENTIONS.search(layer.name) or _OF_MENTIONS.search(layer.features[-1]):
        return True
    labels = (label for row in rows for label, _ in _labelled(layer, row))
    return any(re.match("(?i)cor[eé]f|anaphor|ana$", label) for label in labels)


def _relations(
    layer: _Layer, rows: list[_Row], alone: dict[tuple[str, str], str], path: Path
) -> Iterator[Relation]:
    base = layer.features[-1].removeprefix("BT_")

    def named(token: str, number: str | None) -> str:
        return alone.get((base, token), "") if number in (None, "0") else f"{base} {number}"

    for row in rows:
        for label, source in _labelled(layer, row):
            kind = (
                SPLIT
                if _SEVERAL.match(label)
                else label.rpartition(":")[2]
                if _BRIDGING.match(label)
                else None
            )
            if label == "*" and re.search("(?i)bridg|assoc", layer.name):
                kind = ""
            if kind is None and label != "*" and not _IDENTITY.fullmatch(label):
                remedy = "Name it `coref` if its mentions are one entity, and `bridge` if they are not"
                raise InputError(path, f"the relation '{label[:40]}' is unknown. {remedy}.", row.line)
            yield Relation(named(source[1], source[2]), named(row.id, source[3]), kind)


def _fields(layer: _Layer, row: _Row, index: int) -> dict[str, str]:
    """A value that is one of CorefUD's types is the type. The others are noted."""
    fields, other = {}, []
    for column, feature in enumerate(layer.features, layer.first):
        value = next((own[1] for own in _values(row, column)[index:]), "*")
        if feature.lower() in _TYPE_FEATURES and value.lower() in _TYPES:
            fields["etype"] = _TYPES[value.lower()]
        elif value != "*" and feature.isidentifier() and feature != "referenceRelation":
            other.append(f"{feature}:{field_value(_unescaped(value))}")
    return fields | {"other": ",".join(other)}


def _utterance(block: _Block, edges: list[int], starts: list[int]) -> Utterance:
    """It adds the offsets of its words to `starts`."""
    notes, tokens = block.notes, [row for row in block.rows if "." not in row.id]
    times = [time for time in map(parse_seconds, notes.get("turn_time", "").split()) if time is not None]
    utterance = Utterance(speaker=notes.get("speaker"), id=notes.get("#Sentence.id"))
    utterance.times = (times[0], times[1]) if len(times) == 2 else None
    for place, token in enumerate(tokens):
        # Java counts UTF-16 units.
        units, first = _unescaped(token.cells[2]).encode("utf-16-le"), token.span[0]
        following = tokens[place + 1].span[0] if place + 1 < len(tokens) else None
        for start, end in cut_at(token.span, edges):
            is_last = end == token.span[1]
            form = units[2 * (start - first) : None if is_last else 2 * (end - first)].decode(
                "utf-16-le", "replace"
            )
            misc = [
                *notes.get(str(place + 1), "").split("|"),
                "SpaceAfter=No" * (not is_last or end == following),
            ]
            utterance.add(form, misc=tuple(sorted(filter(None, misc))))
            starts.append(start)
    return utterance


def _unescaped(value: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*]|->)", r"\1", re.sub(r"(?<!\\)\\[tn]", " ", value))
