"""GAP, DPR and Winogender as they are distributed, and GAP's format for predictions."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby, islice
from os import PathLike
from pathlib import Path
from unicodedata import is_normalized, normalize

from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.files.plain import read_lines, write_whole
from asrcoref.files.tables import read_table, table_writer
from asrcoref.gtm.examples import CharacterSpan, Choice, GtmExample, plain_spaces

log = logging.getLogger(__name__)

GAP_COLUMNS = "ID Text Pronoun Pronoun-offset A A-offset A-coref B B-offset B-coref URL".split()
_TRUTHS = {"true": True, "false": False, "1": True, "0": False}
_HEADER_LINES = 10

Examples = StrPath | Iterable[StrPath | GtmExample]
Numbered = Iterator[tuple[int, GtmExample]]


def read_gtm(path: StrPath, *, need_answers: bool = False) -> list[GtmExample]:
    """The examples of a file in GAP's, DPR's or Winogender's format, which its first lines tell."""
    head = "\n".join(line for _, line in islice(read_lines(path), _HEADER_LINES)).lower()
    if re.search(r"^# *(newdoc|sent_id|global\.entity)", head, re.MULTILINE):
        raise InputError(path, "this is CoNLL-U. Make examples of it with `asrcoref gtm extract`.")
    is_gap = re.search(r"\b(pronoun|a|b)-offset\b", head)
    reader = _gap if is_gap else _winogender if re.search(r"\bsentid\b", head) else _dpr
    examples: dict[str, GtmExample] = {}
    for line, example in reader(path):
        if example.id in examples or not example.id:
            raise InputError(
                path, f"the id '{example.id}' is empty or taken. Give each example its own.", line
            )
        if need_answers and not example.answers:
            raise InputError(path, "it has no answers. Give A-coref and B-coref, as TRUE or FALSE.", line)
        examples[example.id] = example
    if not examples:
        raise InputError(path, "it has no examples. Give a file in GAP's, DPR's or Winogender's format.")
    counts = [sum(role in e.repeated for e in examples.values()) for role in ("pronoun", "candidate")]
    if any(counts):
        log.info(
            "%s: the pronoun is written twice or more in %d examples, and a candidate in %d. "
            "A candidate takes its first place, and the pronoun its first after both.",
            path,
            *counts,
        )
    return list(examples.values())


def read_twins(path: StrPath, examples: Sequence[GtmExample]) -> list[GtmExample]:
    """The file's version of each example, in the examples' order."""
    twins = {twin.id: twin for twin in read_gtm(path, need_answers=True)}
    if odd := twins.keys() ^ {example.id for example in examples}:
        message = f"only one of the two files has the example '{min(odd)}'. Make both in one `gtm extract`."
        raise InputError(path, message)
    return [replace(twins[example.id], group=example.group or example.text) for example in examples]


def answered(data: Examples) -> list[GtmExample]:
    """The examples of files, or the given ones, for training or scoring."""
    examples: list[GtmExample] = []
    for item in [data] if isinstance(data, str | PathLike) else data:
        examples += [item] if isinstance(item, GtmExample) else read_gtm(item, need_answers=True)
    if not [example.gold for example in examples]:
        raise AsrcorefError("there are no examples. Give some.")
    return examples


def write_gtm(examples: Iterable[GtmExample], path: StrPath) -> None:
    """Write examples in GAP's format. The URL column holds the group."""
    with write_whole(path) as file:
        write = table_writer(file, GAP_COLUMNS)
        for example in examples:
            # A reader trims each cell, so offsets count from what it will keep.
            text = plain_spaces(example.text).lstrip()
            pronoun, a, b = (
                (words.strip(), stop - len(words.lstrip()) - len(example.text) + len(text))
                for words, (_, stop) in zip(map(plain_spaces, example.words), example.spans, strict=True)
            )
            is_a, is_b = _spelt(example.answers) if example.answers else ("", "")
            write([example.id, text, *pronoun, *a, is_a, *b, is_b, example.group])


def write_submission(choices: Iterable[Choice], path: StrPath) -> None:
    """What GAP's scorer reads: an id and two decisions, and no header."""
    with write_whole(path) as file:
        write = table_writer(file, None)
        for choice in choices:
            write([choice.example.id, *_spelt(choice.decisions)])


def _spelt(answers: Sequence[bool]) -> list[str]:
    return [str(answer).upper() for answer in answers]


@contextmanager
def _at(path: StrPath, line: int) -> Iterator[None]:
    try:
        yield
    except AsrcorefError as error:
        raise InputError(path, str(error), line) from None


def _gap(path: StrPath) -> Numbered:
    """GAP quotes no cell, and spreadsheets do. The offsets fit only one of the two readings."""
    errors = []
    for is_quoted in (True, False):
        try:
            return iter(list(_gap_rows(path, is_quoted)))
        except InputError as error:
            errors.append(error)
    raise max(errors, key=lambda error: error.line or 0)


def _gap_rows(path: StrPath, is_quoted: bool) -> Numbered:
    required = [name.lower() for name in GAP_COLUMNS if not name.endswith(("coref", "URL"))]
    for line, row in read_table(path, required, is_quoted=is_quoted):
        with _at(path, line):
            pronoun, a, b = (_gap_span(row, column) for column in ("Pronoun", "A", "B"))
            example = GtmExample(row["id"], row["text"], pronoun, a, b, _gap_answers(row), row.get("url", ""))
        yield line, example


def _gap_span(row: Mapping[str, str], column: str) -> CharacterSpan:
    text, words = plain_spaces(row["text"]), plain_spaces(row[column.lower()])
    offset = row[f"{column.lower()}-offset"]
    if not (number := re.fullmatch(r"([0-9]{1,9})(\.0+)?", offset)):
        raise AsrcorefError(f"{column}-offset is '{offset}'. Give a number of characters, counted from 0.")
    if not words or words not in text:
        raise AsrcorefError(f"{column}, '{words}', is not in the text. Copy it as the text spells it.")
    if not text.startswith(words, start := int(number[1])):
        places = (match.start() for match in re.finditer(re.escape(words), text))
        nearest = min(places, key=lambda place: abs(place - start))
        remedy = (
            "Count characters, not bytes, from 0 at the text's first one that is not a space."
            if is_normalized("NFC", text)
            else "Its accents are characters of their own, which shifts offsets. Save the file as NFC."
        )
        raise AsrcorefError(
            f"{column}, '{words}', is not at offset {start}, though it is at {nearest}. {remedy}"
        )
    return start, start + len(words)


def _gap_answers(row: Mapping[str, str]) -> tuple[bool, bool] | None:
    a, b = row.get("a-coref", ""), row.get("b-coref", "")
    if not a and not b:
        return None
    if not {a.lower(), b.lower()} <= _TRUTHS.keys():
        raise AsrcorefError(f"A-coref is '{a}' and B-coref is '{b}'. Give TRUE or FALSE for each.")
    return _TRUTHS[a.lower()], _TRUTHS[b.lower()]


def _dpr(path: StrPath) -> Numbered:
    lines = ((number, normalize("NFC", line.strip())) for number, line in read_lines(path))
    blocks = (list(block) for is_text, block in groupby(lines, lambda pair: bool(pair[1])) if is_text)
    for index, block in enumerate(blocks, 1):
        line = block[0][0]
        if len(block) != 4:
            message = (
                "not an example. DPR's has four lines (sentence, pronoun, candidates, answer), then a "
                f"blank one. GAP's format starts with the header {' '.join(GAP_COLUMNS)}."
            )
            raise InputError(path, message, line)
        text, pronoun, both, answer = (text for _, text in block)
        with _at(path, line + 2):
            candidates = _dpr_candidates(both, answer)
        with _at(path, line):
            example = GtmExample.from_words(text, pronoun, *candidates)
        a, b = (candidate.casefold() for candidate in candidates)
        # Twin sentences have the same candidates.
        group = ",".join(sorted((a, b)))
        answers = a == answer.casefold(), b == answer.casefold()
        name = f"{Path(path).name.partition('.')[0]}-{index}"
        yield line, replace(example, id=name, answers=answers, group=group)


def _dpr_candidates(both: str, answer: str) -> tuple[str, str]:
    """A candidate may hold a comma, and then the answer tells where to cut."""
    for comma in re.finditer(",", both):
        a, b = both[: comma.start()].strip(), both[comma.end() :].strip()
        if (a.casefold() == answer.casefold()) != (b.casefold() == answer.casefold()):
            return a, b
    raise AsrcorefError(f"the answer, '{answer}', must be one of two candidates that a comma sets apart.")


def _winogender(path: StrPath) -> Numbered:
    for line, row in read_table(path, ["sentid", "sentence"]):
        text = row["sentence"]
        with _at(path, line):
            if not (name := re.fullmatch(r"([^.]+)\.([^.]+)\.([01])\..+", row["sentid"])):
                raise AsrcorefError("sentid must read like technician.customer.1.male.txt. Mend it.")
            if len(pronouns := re.findall(r"(?i)\b(?:s?he|hi[ms]|her|the[ym]|their)\b", text)) != 1:
                raise AsrcorefError(
                    f"the sentence has {len(pronouns)} pronouns. Give it one, or use GAP's format."
                )
            example = GtmExample.from_words(text, pronouns[0], name[1], name[2])
        a, b = (_with_article(text, span) for span in (example.a, example.b))
        answers = name[3] == "0", name[3] == "1"
        yield line, replace(example, id=row["sentid"], a=a, b=b, answers=answers, group=name[1])


def _with_article(text: str, span: CharacterSpan) -> CharacterSpan:
    """As DPR's candidates have."""
    article = re.search(r"(?i)\b(?:the|an?)\s$", text[: span[0]])
    return article.start() if article else span[0], span[1]
