"""CoNLL-2012: a word on each line, with the mentions as brackets in the last column.

OntoNotes starts a line with the document's name. Democrat starts it with the columns of CoNLL-U.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from asrcoref.core.document import Document, Mention, MultiwordToken, Sentence
from asrcoref.core.errors import InputError
from asrcoref.files.plain import first_lines, read_lines, write_whole
from asrcoref.formats.corpora.assembly import Assembler, Utterance
from asrcoref.formats.corpora.flat import unbroken
from asrcoref.formats.registry import CorpusFormat

_BEGIN = re.compile(
    r"#\s*begin document\s*(?:\((.*)\)|([^;]*?))\s*(?:;\s*(?:part\s+(\d+))?)?\s*", re.IGNORECASE
)
_END = re.compile(r"#\s*end document\s*", re.IGNORECASE)
_BRACKET = re.compile(r"(\()?([^()|]+)(\))?\|?")
_BLANK = ("-", "_", "*", "")
# Penn Treebank's spellings, and OntoNotes' for the marks that end a spoken sentence.
_ESCAPES = dict(zip("-LRB- -RRB- -LSB- -RSB- -LCB- -RCB- /. /? /-".split(), "()[]{}.?-", strict=True))


@dataclass
class _OpenPart:
    """The document that is being read."""

    name: str
    line: int
    utterances: list[Utterance] = field(default_factory=lambda: [Utterance()])
    mentions: list[Mention] = field(default_factory=list)
    unclosed: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    """By entity: the word and the line of each opening bracket."""
    words: int = 0
    has_ud_columns: bool | None = None


def read_conll2012(path: Path) -> Iterator[Document]:
    assembler, current = Assembler(path), None
    for number, line in read_lines(path):
        line = line.removeprefix("\ufeff").strip()
        if (begin := _BEGIN.fullmatch(line)) or _END.fullmatch(line):
            if bool(begin) == bool(current):
                remedy = "Each `#begin document` needs one `#end document`"
                raise InputError(path, f"this line is out of place. {remedy}.", number)
            if current and current.words:
                yield _finished(current, assembler, path)
            current = _OpenPart(_name(begin, path), number) if begin else None
        elif line and line[0] != "#":
            if not current:
                raise InputError(path, "a word outside any document. Put `#begin document` above it.", number)
            _add_row(
                current, [cell.strip() for cell in line.split("\t" if "\t" in line else None)], path, number
            )
        elif current and not line:
            current.utterances.append(Utterance())
    if current:
        raise InputError(path, "no `#end document` follows. The file may be cut short.", current.line)
    assembler.report()


def _name(begin: re.Match[str], path: Path) -> str:
    """A part other than the first adds its number, as in `name_001`."""
    name, part = (begin[1] or begin[2] or path.stem).strip(), int(begin[3] or 0)
    return f"{name}_{part:03}" if part else name


def _add_row(current: _OpenPart, cells: list[str], path: Path, line: int) -> None:
    if current.has_ud_columns is None:
        # A document may be named 1, but then the part's and the word's numbers follow, and no HEAD.
        is_named = "".join(cells[1:3]).isdecimal() and not "".join(cells[6:7]).isdecimal()
        current.has_ud_columns = bool(re.fullmatch(r"[01](-\d+)?", cells[0])) and not is_named
    utterance = current.utterances[-1]
    if len(cells) < (3 if current.has_ud_columns else 5) or not (
        current.has_ud_columns or cells[2].isdecimal()
    ):
        layout = "the document, the part, the word's number, the word, and last the mentions"
        raise InputError(path, f"not a line of CoNLL-2012. Its columns are {layout}.", line)
    if not current.has_ud_columns:
        tag, lemma, speaker = (
            cells[at] if at < len(cells) - 1 and cells[at] not in _BLANK else "" for at in (4, 6, 9)
        )
        utterance.add(_ESCAPES.get(cells[3], cells[3]), lemma, tag)
    elif span := re.fullmatch(r"(\d+)-(\d+)", cells[0]):
        if cells[-1] not in _BLANK:
            raise InputError(path, "a mention on a multiword token. Put it on the token's words.", line)
        first = len(utterance.words) + 1
        utterance.tokens.append(MultiwordToken(first, first + int(span[2]) - int(span[1]), cells[1]))
        return
    else:
        speaker = cells[10] if len(cells) > 11 and cells[10] not in _BLANK else ""
        utterance.add(cells[1], *(cells[2:8] if len(cells) > 8 else ()))
    utterance.speaker = utterance.speaker or speaker or None
    _add_brackets(current, cells[-1], path, line)
    current.words += 1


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


def _finished(current: _OpenPart, assembler: Assembler, path: Path) -> Document:
    for entity, stack in current.unclosed.items():
        if stack:
            raise InputError(
                path, f"'({entity}' opens a mention that is never closed. Add '{entity})'.", stack[0][1]
            )
    return assembler.document(current.name, current.utterances, current.mentions)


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
            file.write("#end document\n")
    return losses


def _rows(sentence: Sentence, numbers: dict[str, int]) -> Iterator[str]:
    closers, openers = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
    for mention in sentence.mentions:
        number = numbers.setdefault(mention.entity, len(numbers))
        openers[mention.words[0]].append(f"({number}" + ")" * (len(mention.words) == 1))
        closers[mention.words[-1]][:0] = [f"{number})"] * (len(mention.words) > 1)
    speaker, last = "_".join((sentence.get("speaker") or "-").split()), len(sentence.words) - 1
    for at, word in enumerate(sentence.words):
        tag = next((tag for tag in (word.xpos, word.upos) if tag != "_"), "-")
        tree = "(TOP" * (at == 0) + "*" + ")" * (at == last)
        lemma, brackets = "-" if word.lemma == "_" else word.lemma, "|".join(closers[at] + openers[at]) or "-"
        yield "\t".join((str(at), word.form, tag, tree, lemma, "-", "-", speaker, "*", brackets))


def _recognises(path: Path) -> bool:
    return any(_BEGIN.fullmatch(line) for line in first_lines(path)[:20])


FORMAT = CorpusFormat("conll2012", [".conll"], read_conll2012, write_conll2012, _recognises)
