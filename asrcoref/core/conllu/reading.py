"""Numbered lines as documents, with every column and comment kept as it is written."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from asrcoref.core.annotation import (
    STANDARD_FIELDS,
    BareDocument,
    MultiwordToken,
    Sentence,
    Word,
    comment_key,
)
from asrcoref.core.conllu.brackets import ID_FIELDS, PREFIXES, Decoder
from asrcoref.core.errors import InputError, Problem, StrPath

MAX_DOCUMENT_WORDS = 2_000_000
NEWDOC_KEYS = ("newdoc", "newdoc id")
MALFORMED = "malformed-line"

# Invalid CorefUD that can still be read without losing anything.
_HARMLESS = {"misordered-brackets", "empty-mention-head"}
# Where Stanza and CorefUD 0.x keep their mentions.
_OTHER_ANNOTATION = ("coref_chains=", "ClusterId")
_ANNOTATION = (*PREFIXES, *_OTHER_ANNOTATION)
_RANGE = re.compile(r"([1-9]\d{0,8})-([1-9]\d{0,8})")

D = TypeVar("D", bound=BareDocument)
Lines = list[tuple[int, str]]
Scanned = Iterator[tuple[D, list[Problem]]]


def parse_lines(lines: Iterable[tuple[int, str]], path: StrPath, kind: type[D]) -> Scanned[D]:
    """Yield each document, less the annotation that cannot be read, with the faults that were met."""
    declared: tuple[str, ...] | None = None
    name, fields, words = None, STANDARD_FIELDS, 0
    sentences: list[Sentence] = []
    problems: list[Problem] = []
    for comments, rows in _blocks(lines, path):
        keys = {comment_key(text): (number, text.partition("=")[2].strip()) for number, text in comments}
        if any(key.partition(" ")[0] == "newdoc" for key in keys):
            if sentences:
                yield kind(name, tuple(sentences), fields), problems
                sentences, problems, words = [], [], 0
            name = keys.get("newdoc id", (0, ""))[1] or None
        if "global.Entity" in keys:
            number, value = keys["global.Entity"]
            declared = tuple(value.split("-"))
            if not set(declared) & set(ID_FIELDS):
                problems.append(Problem(number, "spurious-global-entity", "global.Entity has no eid field"))
                declared = ("eid", *declared[1:])
            if declared != fields and any(sentence.mentions for sentence in sentences):
                problems.append(Problem(number, "global-entity-mismatch", "it changes within a document"))
            fields = declared
        if not rows:
            problems.append(Problem(comments[0][0], MALFORMED, "no sentence follows these comments"))
            continue
        sentences.append(_sentence(comments, rows, declared, problems))
        if (words := words + len(rows)) > MAX_DOCUMENT_WORDS:
            message = f"a document of over {MAX_DOCUMENT_WORDS:,} words. Divide it with `# newdoc id = …`."
            raise InputError(path, message, rows[0][0])
    if sentences or problems:
        yield kind(name, tuple(sentences), fields), problems


def without_faults(
    scanned: Scanned[D], path: StrPath, tolerated: frozenset[str] = frozenset()
) -> Iterator[D]:
    for document, problems in scanned:
        for problem in sorted(problems):
            if problem.code not in _HARMLESS | tolerated:
                remedy = "`asrcoref validate` lists every fault, and `asrcoref filter` drops such sentences"
                raise InputError(path, f"{problem.code}: {problem.message}. {remedy}.", problem.line)
        yield document


def _blocks(lines: Iterable[tuple[int, str]], path: StrPath) -> Iterator[tuple[Lines, Lines]]:
    """The comments and the rows of each sentence. Comments set off by a blank line go with the next."""
    comments: Lines = []
    rows: Lines = []
    for number, line in lines:
        line = line.removeprefix("\ufeff")  # Files joined with `cat` keep their BOMs.
        if line.strip():
            (comments if line[0] == "#" and not rows else rows).append((number, line))
            if len(rows) > MAX_DOCUMENT_WORDS or len(comments) > MAX_DOCUMENT_WORDS:
                message = f"a sentence of over {MAX_DOCUMENT_WORDS:,} words. End each with a blank line."
                raise InputError(path, message, (comments or rows)[0][0])
        elif rows:
            yield comments, rows
            comments, rows = [], []
    if comments or rows:
        yield comments, rows


def _sentence(
    comments: Lines, rows: Lines, fields: tuple[str, ...] | None, problems: list[Problem]
) -> Sentence:
    words: list[Word] = []
    tokens: list[MultiwordToken] = []
    decoder = Decoder(fields or STANDARD_FIELDS)
    overt = empty = 0
    for number, row in rows:
        cells = row.rstrip().split("\t")
        if len(cells) != 10:
            cause = f"10 tab-separated columns were expected, and this line has {len(cells)}"
            problems.append(Problem(number, MALFORMED, "a comment among words" if row[0] == "#" else cause))
            if row[0] == "#":
                continue
            cells = [*(cells + ["_"] * 9)[:9], cells[-1]]
        misc = () if cells[9] == "_" else tuple(cells[9].split("|"))
        annotation = misc and [item for item in misc if item.startswith(_ANNOTATION)]
        if annotation and (other := next((i for i in annotation if i.startswith(_OTHER_ANNOTATION)), None)):
            cause = (
                f"`{other.partition('=')[0]}` holds mentions too. Keep it or `Entity`, and convert the file"
            )
            problems.append(Problem(number, "other-annotation", cause))
            annotation = [item for item in annotation if item.startswith(PREFIXES)]
        if span := "-" in cells[0] and _RANGE.fullmatch(cells[0]):
            token = MultiwordToken(int(span[1]), int(span[2]), cells[1], misc, tuple(cells[2:9]))
            if annotation:
                problems.append(Problem(number, "entity-mwt", "annotation belongs on words, not on a range"))
            if token.first == overt + 1 <= token.last and not (tokens and tokens[-1].last > overt):
                tokens.append(token)
            else:
                problems.append(Problem(number, MALFORMED, f"the range {cells[0]} is out of place"))
            continue
        overt, empty = (overt, empty + 1) if "." in cells[0] else (overt + 1, 0)
        expected = f"{overt}.{empty}" if empty else str(overt)
        if cells[0] != expected:
            problems.append(Problem(number, MALFORMED, f"the id '{cells[0][:20]}' should be {expected}"))
        if annotation:
            if fields is None:
                message = "add `# global.Entity = eid-etype-head-other` above the first mention"
                problems.append(Problem(number, "entity-without-global-entity", message))
            decoder.add(len(words), number, annotation)
            misc = tuple(item for item in misc if not item.startswith(PREFIXES))
        _, form, lemma, upos, xpos, feats, head, deprel, deps, _ = cells
        words.append(Word(expected, form, lemma, upos, xpos, feats, head, deprel, deps, misc))
    if tokens and tokens[-1].last > overt:
        problems.append(Problem(rows[-1][0], MALFORMED, "a multiword token runs past its sentence"))
        tokens[-1] = replace(tokens[-1], last=max(overt, tokens[-1].first))
    mentions, faults = decoder.finish()
    problems += faults
    lines = range((comments or rows)[0][0], rows[-1][0] + 1)
    return Sentence(tuple(words), mentions, tuple(tokens), tuple(text for _, text in comments), lines)
