"""CoNLL-2012: a word on each line, with the mentions as brackets in the last column.

Corpora differ in all the other columns. The word stands after the one that numbers it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.annotated import UNANNOTATED, unannotated
from asrcoref.core.document import LANGUAGE_KEY, Document, Mention, MultiwordToken, Sentence
from asrcoref.core.errors import InputError
from asrcoref.files.plain import first_lines, read_lines, write_whole
from asrcoref.formats.clock import word_speakers
from asrcoref.formats.corpora.assembly import Assembler, Utterance
from asrcoref.formats.corpora.flat import unbroken
from asrcoref.formats.limits import refuse_too_many
from asrcoref.formats.registry import CorpusFormat

_BEGIN = re.compile(
    r"#\s*begin document\s*(?:\((.*)\)|([^;]*?))\s*(?:;\s*(?:part\s+(\d+))?)?\s*", re.IGNORECASE
)
# SemEval repeats the name here. It is also the one place for a note that other programs pass over.
_END = re.compile(r"#\s*end document(?:\s+language=(\S+)|\b.*)", re.IGNORECASE)
_MENTIONS = re.compile(r"\(\d+\)?(?:\|?\(?\d+\)?)*")
_BRACKET = re.compile(r"(\()?([^()|]+)(\))?\|?")
_BLANK = ("-", "_", "*", "")
# Penn Treebank's spellings, and OntoNotes' for the marks that end a spoken sentence.
_ESCAPES = dict(zip("-LRB- -RRB- -LSB- -RSB- -LCB- -RCB- /. /? /-".split(), "()[]{}.?-", strict=True))


_SAMPLE_ROWS = 500

_Row = tuple[int, list[str]]


class _Layout(NamedTuple):
    """The column of each value, from 0."""

    number: int | None
    word: int
    columns: Sequence[int | None] = ()
    """Those that give LEMMA to DEPREL."""
    speaker: int | None = None


_ONTONOTES = _Layout(2, 3, (6, 4), 9)
_NO_PART = _Layout(1, 2)
_CONLLU = _Layout(0, 1, range(2, 8), 10)
_SEMEVAL = _Layout(0, 1, (2, 4, None, None, 8, 10))
_NUMBERED = _Layout(0, 1)


@dataclass
class _OpenPart:
    """The document that is being read."""

    name: str
    line: int
    sentences: list[list[_Row]] = field(default_factory=lambda: [[]])
    mentions: list[Mention] = field(default_factory=list)
    unclosed: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    """By entity: the word and the line of each opening bracket."""
    words: int = 0


def read_conll2012(path: Path) -> Iterator[Document]:
    assembler, current, rows = Assembler(path), None, 0
    for number, line in read_lines(path):
        line = line.removeprefix("\ufeff").strip()
        begin, end = (_BEGIN.fullmatch(line), _END.fullmatch(line)) if line[:1] == "#" else (None, None)
        if begin or end:
            if bool(begin) == bool(current):
                remedy = "Each `#begin document` needs one `#end document`"
                raise InputError(path, f"this line is out of place. {remedy}.", number)
            if current and end and rows:
                yield _finished(current, end[1], assembler, path)
            current, rows = _OpenPart(_name(begin, path), number) if begin else None, 0
        elif line and (line[0] != "#" or line.startswith("#\t")):
            if not current:
                raise InputError(path, "a word outside any document. Put `#begin document` above it.", number)
            cells = [cell.strip() for cell in line.split("\t" if "\t" in line else None)]
            current.sentences[-1].append((number, cells))
            refuse_too_many(rows := rows + 1, path, number)
        elif current and not line:
            current.sentences.append([])
    if current:
        raise InputError(path, "no `#end document` follows. The file may be cut short.", current.line)
    assembler.report()


def _name(begin: re.Match[str], path: Path) -> str:
    """A part other than the first adds its number, as in `name_001`."""
    name, part = (begin[1] or begin[2] or path.stem).strip(), int(begin[3] or 0)
    return f"{name}_{part:03}" if part else name


def _layout(rows: list[list[str]]) -> _Layout:
    """By which of the first columns counts the words."""

    def numbers(column: int) -> list[int]:
        cells = (row[column] for row in rows if column < len(row) - 2 and "-" not in row[column])
        return [int(cell) if cell.isdecimal() and len(cell) < 9 else -1 for cell in cells]

    def evidence(column: int) -> tuple[bool, int, int]:
        own = numbers(column)
        return 2 * sum(n >= 0 for n in own) > len(own), sum(b == a + 1 for a, b in pairwise(own)), column

    is_numbered, _, column = max(map(evidence, range(3)))
    if not is_numbered:
        return _Layout(None, 1 if len(rows[0]) > 2 and len({row[0] for row in rows}) == 1 else 0)
    if column:
        return _ONTONOTES if column == 2 else _NO_PART
    first = next((row for row in rows if "-" not in row[0]), rows[0])
    if len(first) > 16 and not first[6].isdecimal():
        return _SEMEVAL
    return _CONLLU if len(first) > 8 else _NUMBERED


def _utterance(rows: list[_Row], layout: _Layout, current: _OpenPart, path: Path) -> Utterance:
    utterance, speakers = Utterance(), []
    for line, cells in rows:
        number = "0" if layout.number is None else "".join(cells[layout.number : layout.number + 1])
        if len(cells) < layout.word + 2 or not re.fullmatch(r"\d{1,9}(?:-\d{1,9}|\.\d+)?", number):
            cause = f"its word should be in column {layout.word + 1}, as on the others, and its mentions last"
            raise InputError(path, f"not a line of CoNLL-2012: {cause}.", line)
        if "-" in number:
            if cells[-1] not in _BLANK:
                raise InputError(path, "a mention on a multiword token. Put it on the token's words.", line)
            first, (low, high) = len(utterance.words) + 1, map(int, number.split("-"))
            utterance.tokens.append(MultiwordToken(first, first + high - low, cells[layout.word]))
            continue
        speaker, *columns = (
            cells[at] if at is not None and at < len(cells) - 1 and cells[at] not in _BLANK else ""
            for at in (layout.speaker, *layout.columns)
        )
        is_marked = any(UNANNOTATED in cell for cell in cells[layout.word + 1 :])
        form = cells[layout.word]
        utterance.add(_ESCAPES.get(form, form), *columns, misc=(UNANNOTATED,) * is_marked)
        speakers.append(speaker)
        _add_brackets(current, cells[-1], path, line)
        current.words += 1
    utterance.attribute(speakers)
    return utterance


def _add_brackets(current: _OpenPart, cell: str, path: Path, line: int) -> None:
    brackets = [] if cell in _BLANK else list(_BRACKET.finditer(cell))
    if cell not in _BLANK and (
        "".join(b[0] for b in brackets) != cell or not all(b[1] or b[3] for b in brackets)
    ):
        raise InputError(
            path, f"'{cell}' is not a row of brackets such as (3|(7). Mend the last column.", line
        )
    for opens, entity, closes in (bracket.groups() for bracket in brackets):
        stack = current.unclosed.setdefault(entity, [])
        if opens:
            stack.append((current.words, line))
        if closes:
            if not stack:
                raise InputError(
                    path, f"'{entity})' closes a mention that is not open. Add '({entity}'.", line
                )
            current.mentions.append(Mention(entity, tuple(range(stack.pop()[0], current.words + 1))))


def _finished(current: _OpenPart, language: str | None, assembler: Assembler, path: Path) -> Document:
    rows = [row for sentence in current.sentences for row in sentence]
    layout = _layout([cells for _, cells in rows[:_SAMPLE_ROWS]])
    utterances = [_utterance(sentence, layout, current, path) for sentence in current.sentences]
    forms = [word.form for own in utterances for word in own.words]
    if len(forms) > 3 and (len(set(forms)) == 1 or all(map(str.isdecimal, forms))):
        remedy = "Put each word after its number"
        raise InputError(path, f"column {layout.word + 1} holds no words. {remedy}.", rows[0][0])
    for line, cells in () if current.mentions else rows:
        if any(map(_MENTIONS.fullmatch, cells[layout.word + 1 : -1])):
            raise InputError(path, "its mentions are not in the last column. Move them there.", line)
    for entity, stack in current.unclosed.items():
        if stack:
            raise InputError(
                path, f"'({entity}' opens a mention that is never closed. Add '{entity})'.", stack[0][1]
            )
    return assembler.document(current.name, utterances, current.mentions, language)


def write_conll2012(documents: Iterable[Document], path: Path) -> Counter[str]:
    """In OntoNotes' twelve columns."""
    losses: Counter[str] = Counter()
    with write_whole(path) as file:
        for place, document in enumerate(documents, 1):
            whole = document.id or f"document-{place}"
            name, part = (
                found.groups() if (found := re.fullmatch(r"(.+)_(?!000)(\d{3})", whole)) else (whole, "000")
            )
            file.write(f"#begin document ({name}); part {part}\n")
            numbers: dict[str, int] = {}
            for sentence in unbroken(document, losses):
                losses["words with a space, which a reader must not cut at"] += sum(
                    " " in w.form for w in sentence.words
                )
                start = f"{re.sub(r'[ #]', '_', name)}\t{int(part)}"
                file.writelines(f"{start}\t{row}\n" for row in _rows(sentence, numbers))
                file.write("\n")
            language = document.get(LANGUAGE_KEY)
            file.write(f"#end document language={language}\n" if language else "#end document\n")
    return losses


def _rows(sentence: Sentence, numbers: dict[str, int]) -> Iterator[str]:
    closers, openers = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
    for mention in sentence.mentions:
        number = numbers.setdefault(mention.entity, len(numbers))
        openers[mention.words[0]].append(f"({number}" + ")" * (len(mention.words) == 1))
        closers[mention.words[-1]][:0] = [f"{number})"] * (len(mention.words) > 1)
    speakers = ["_".join((name or "-").split()) for name in word_speakers(sentence)]
    marked, last = unannotated(sentence), len(sentence.words) - 1
    for at, word in enumerate(sentence.words):
        tag = next((tag for tag in (word.xpos, word.upos) if tag != "_"), "-")
        tree = "(TOP" * (at == 0) + "*" + ")" * (at == last)
        lemma, brackets = "-" if word.lemma == "_" else word.lemma, "|".join(closers[at] + openers[at]) or "-"
        # The column of a predicate's frameset is one that no resolver reads.
        mark = UNANNOTATED if at in marked else "-"
        yield "\t".join((str(at), word.form, tag, tree, lemma, mark, "-", speakers[at], "*", brackets))


def _recognises(path: Path) -> bool:
    return any(_BEGIN.fullmatch(line) for line in first_lines(path)[:20])


FORMAT = CorpusFormat("conll2012", [".conll"], read_conll2012, write_conll2012, _recognises, version="2")
