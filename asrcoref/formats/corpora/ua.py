"""Universal Anaphora's CONLLUA: CoNLL-U's columns, and after them one for each layer of anaphora."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrcoref.core.annotated import UNANNOTATED
from asrcoref.core.document import LANGUAGE_KEY, Bridge, Document, Mention, MultiwordToken
from asrcoref.core.errors import InputError
from asrcoref.files.plain import first_lines, read_lines
from asrcoref.formats.corpora.assembly import Assembler, Utterance, field_value
from asrcoref.formats.limits import refuse_too_many
from asrcoref.formats.registry import CorpusFormat

_COLUMNS = (
    "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC IDENTITY BRIDGING DISCOURSE_DEIXIS REFERENCE NOM_SEM"
).split()
_LAYERS = ("IDENTITY", "BRIDGING", "DISCOURSE_DEIXIS", "NOM_SEM")
_BRACKET = re.compile(r"\(([^()]*)|\)")
_TYPES = {
    **{
        name: name
        for name in "person organization time abstract substance event place animal plant object".split()
    },
    **{"space": "place", "concrete": "object", "numerical": "number", "plan": "event"},
}


@dataclass
class _Markable:
    values: dict[str, str]
    line: int
    words: list[int]


@dataclass
class _OpenDocument:
    """The document that is being read."""

    name: str
    language: str | None = None
    utterances: list[Utterance] = field(default_factory=list)
    positions: list[tuple[int, str]] = field(default_factory=list)
    """The sentence and the ID of each word."""
    markables: dict[str, list[_Markable]] = field(default_factory=lambda: {layer: [] for layer in _LAYERS})
    unclosed: dict[str, list[_Markable]] = field(default_factory=lambda: {layer: [] for layer in _LAYERS})


def read_ua(path: Path) -> Iterator[Document]:
    assembler, columns, names = Assembler(path), _COLUMNS, set[str]()
    current, utterance = _OpenDocument(path.stem), Utterance()
    for number, line in read_lines(path):
        if (line := line.removeprefix("\ufeff").strip()).startswith("#"):
            key, _, value = (part.strip() for part in line[1:].partition("="))
            if key == "global.columns":
                columns = value.split()
            elif key.startswith("newdoc"):
                yield from _finished(current, assembler, path)
                current, utterance = (
                    _OpenDocument(_name(value or f"{path.stem}-{len(names) + 1}", names)),
                    Utterance(),
                )
            elif key == "speaker":  # It is named once, at the start of a turn.
                utterance.speaker = value
            elif key == LANGUAGE_KEY:
                current.language = value
            elif key == "sent_id":
                utterance.id = value
        elif line:
            if not utterance.words and not utterance.tokens:
                current.utterances.append(utterance)
            _add_row(current, _cells(line, columns, path, number), path, number)
            refuse_too_many(len(current.positions), path, number)
        elif utterance.words:
            utterance = Utterance(speaker=utterance.speaker)
    yield from _finished(current, assembler, path)
    assembler.report()


def _name(given: str, taken: set[str]) -> str:
    """Without the folder of the corpus, so that it is the name of the recording, unless that is taken."""
    short = given.rpartition("/")[2]
    taken.add(name := given if short in taken or not short else short)
    return name


def _cells(line: str, columns: list[str], path: Path, number: int) -> dict[str, str]:
    cells = [cell.strip() for cell in line.split("\t" if "\t" in line else None)]
    # Where spaces part the columns, a last one that is empty leaves no trace.
    if "IDENTITY" not in columns or not columns.index("IDENTITY") < len(cells) <= len(columns):
        raise InputError(
            path,
            f"this line has {len(cells)} columns, and `# global.columns` must name them all, with IDENTITY.",
            number,
        )
    return dict(zip(columns, cells, strict=False))


def _add_row(current: _OpenDocument, cells: dict[str, str], path: Path, line: int) -> None:
    utterance, position = current.utterances[-1], len(current.positions)
    if span := re.fullmatch(r"(\d+)-(\d+)", cells.get("ID", "")):
        if cells["IDENTITY"] != "_":
            raise InputError(path, "a markable on a multiword token. Put it on the token's words.", line)
        first = len(utterance.words) + 1
        utterance.tokens.append(MultiwordToken(first, first + int(span[2]) - int(span[1]), cells["FORM"]))
        return
    misc = (UNANNOTATED,) * (UNANNOTATED in cells.get("MISC", "").split("|"))
    utterance.add(cells.get("FORM", ""), *(cells.get(name, "_") for name in _COLUMNS[2:8]), misc=misc)
    current.positions.append((len(current.utterances) - 1, cells.get("ID", "")))
    for layer in _LAYERS:
        stack, cell = current.unclosed[layer], cells.get(layer) or "_"
        if cell != "_" and cell[0] not in "()":
            raise InputError(
                path, f"'{cell[:40]}' in {layer} is not a row of brackets. Check the columns.", line
            )
        for bracket in _BRACKET.finditer(cell):
            if bracket[0] != ")":
                values = dict(item.partition("=")[::2] for item in bracket[1].split("|"))
                stack.append(_Markable(values, line, [position]))
                current.markables[layer].append(stack[-1])
            elif stack:
                closed = stack.pop()
                closed.words = list(range(closed.words[0], position + 1))
            else:
                raise InputError(
                    path, f"a ')' in {layer} closes no markable. Remove it, or add its opening.", line
                )


def _finished(current: _OpenDocument, assembler: Assembler, path: Path) -> Iterator[Document]:
    for layer, stack in current.unclosed.items():
        if stack:
            raise InputError(
                path, f"a markable of {layer} opens here and is never closed. Add its ')'.", stack[0].line
            )
    assembler.losses["markables of DISCOURSE_DEIXIS left out"] += len(current.markables["DISCOURSE_DEIXIS"])
    if current.positions:
        _renumber_heads(current)
        yield assembler.document(current.name, current.utterances, _mentions(current, path), current.language)


def _renumber_heads(current: _OpenDocument) -> None:
    """IDs may run on through the document, and HEADs with them."""
    ids = iter(current.positions)
    for utterance in current.utterances:
        numbers = {next(ids)[1]: word.id for word in utterance.words}
        utterance.words = [replace(word, head=numbers.get(word.head, word.head)) for word in utterance.words]


def _mentions(current: _OpenDocument, path: Path) -> list[Mention]:
    # The parts of a discontinuous markable share its id.
    markables: dict[str, _Markable] = {}
    for own in current.markables["IDENTITY"]:
        if not own.values.get("EntityID"):
            raise InputError(path, "a markable has no EntityID. Add one.", own.line)
        if (first := markables.setdefault(own.values.get("MarkableID") or str(id(own)), own)) is not own:
            first.words = sorted({*first.words, *own.words})
    entities = {name: own.values["EntityID"] for name, own in markables.items()}
    meanings = {own.values.get("MarkableID"): own.values for own in current.markables["NOM_SEM"]}
    bridges: dict[str | None, list[Bridge]] = {}
    for values in (own.values for own in current.markables["BRIDGING"]):
        anchor = entities.get(values.get("MentionAnchor", "")) or values.get("EntityAnchor", "")
        relation = re.sub("[^a-z]", "", values.get("Rel", "").lower())
        bridges.setdefault(values.get("MarkableID"), []).append(Bridge(anchor, relation))
    members: dict[str, list[str]] = {}
    for name, own in markables.items():
        for group in filter(None, own.values.get("ElementOf", "").split(",")):
            members.setdefault(group, []).append(entities[name])
    return [
        Mention(
            entities[name],
            tuple(own.words),
            _head(own, current),
            _fields(own.values, meanings.get(name, {})),
            tuple(bridges.get(name, ())),
            tuple(members.get(entities[name], ())),
        )
        for name, own in markables.items()
    ]


def _head(markable: _Markable, current: _OpenDocument) -> int:
    """The last word of its minimal span, for a noun ends its compound. Without one, its own last word."""
    last = markable.values.get("Min", "").replace("-", ",").rpartition(",")[2]
    by_id = (word for word in markable.words if current.positions[word][1] == last)
    counted = int(last) - 1 if last.isdecimal() and int(last) - 1 in markable.words else markable.words[-1]
    return next(by_id, counted)


def _fields(values: dict[str, str], meaning: dict[str, str]) -> dict[str, str]:
    kind = meaning.get("Entity_Type", "unknown")
    noted = {
        "SemType": values.get("SemType"),
        "Entity_Type": None if kind in (_TYPES.get(kind), "unknown") else kind,
        "Genericity": None if meaning.get("Genericity") == "unknown" else meaning.get("Genericity"),
    }
    other = ",".join(f"{name}:{field_value(value)}" for name, value in noted.items() if value)
    return {"other": other} | ({"etype": _TYPES[kind]} if kind in _TYPES else {})


def _recognises(path: Path) -> bool:
    return any(
        re.match(r"#\s*global\.columns.*\bIDENTITY\b|\d.*\s\(EntityID=", line) for line in first_lines(path)
    )


FORMAT = CorpusFormat("ua", [".conllua"], read_ua, recognises=_recognises, version="2")
