"""CoNLL-U whose mentions are not in `Entity`: Stanza's `coref_chains`, and `ClusterId` of CorefUD 0.x."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from asrcoref.core.conllu.reading import without_faults
from asrcoref.core.document import STANDARD_FIELDS, Bridge, Document, Mention, Sentence, reading_order
from asrcoref.core.errors import InputError
from asrcoref.files.plain import first_lines, read_lines
from asrcoref.formats.corpora.assembly import field_value
from asrcoref.formats.corpora.corefud.reader import scan_lines
from asrcoref.formats.registry import CorpusFormat

_KEYS = "coref_chains|ClusterId|MentionSpan|ClusterType|MentionMisc|Bridging|SplitAnte|Split"
_KNOWN = re.compile(rf"(?<=[\t|])(?=(?:{_KEYS})(?:\[\d+\])?=[^\t]*$)")
_LIKE_MENTIONS = re.compile(r"[\t|]((?i:(?:\w*coref|cluster|chain|mention)[\w\[\]]{0,40}|entity))=[^\t]*$")
# Put before a key, it keeps the item from the reader of CorefUD 1.
_OURS = "\x1f"
_ITEM = re.compile(rf"{_OURS}(\w+)(\[\d+\])?=(.*)")
_PLACE = re.compile(r"(start|middle|end|unit)-(?:repr-)?id(\d+)")


def read_dialect(path: Path) -> Iterator[Document]:
    numbers = count(1)
    for document in without_faults(scan_lines(_lines(path), path), path):
        ids: dict[str, str] = {}

        def entity(name: str, ids: dict[str, str] = ids) -> str:
            return ids.get(name) or ids.setdefault(name, f"e{next(numbers)}")

        sentences = []
        for sentence in document.sentences:
            try:
                found = [*_of_stanza(sentence), *_of_clusters(sentence)]
            except ValueError as error:
                raise InputError(path, f"{error}. Export the file again.", sentence.lines.start) from None
            mentions = (
                replace(
                    own,
                    entity=entity(own.entity),
                    bridges=tuple(Bridge(entity(link.antecedent), link.relation) for link in own.bridges),
                    split_antecedents=tuple(map(entity, own.split_antecedents)),
                )
                for own in sorted(found, key=reading_order)
            )
            words = (replace(w, misc=tuple(i for i in w.misc if not _ITEM.match(i))) for w in sentence.words)
            sentences.append(replace(sentence, words=tuple(words), mentions=tuple(mentions)))
        yield Document(document.id, tuple(sentences), STANDARD_FIELDS)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in read_lines(path):
        if not line.startswith("#") and (other := _LIKE_MENTIONS.search(line := _KNOWN.sub(_OURS, line))):
            remedy = "Write the mentions in one way, as CorefUD's `Entity`, or remove it"
            raise InputError(path, f"the MISC item `{other[1]}` seems to hold annotation. {remedy}.", number)
        yield number, line


def _items(sentence: Sentence) -> Iterator[tuple[int, dict[str, str]]]:
    """A word's place, with the items of one index, such as `ClusterId[2]` and `MentionSpan[2]`."""
    for place, word in enumerate(sentence.words):
        groups: dict[str, dict[str, str]] = {}
        for item in filter(None, map(_ITEM.match, word.misc)):
            groups.setdefault(item[2], {})[item[1]] = item[3]
        yield from ((place, values) for values in groups.values())


def _of_stanza(sentence: Sentence) -> Iterator[Mention]:
    opened: dict[str, list[int]] = {}
    for place, values in _items(sentence):
        for label in filter(None, values.get("coref_chains", "").split(",")):
            if not (match := _PLACE.fullmatch(label)):
                raise ValueError(f"'{label[:40]}' in `coref_chains` is not as Stanza writes it")
            stack = opened.setdefault(match[2], [])
            stack += [place] * (match[1] in ("start", "unit"))
            if not stack:
                raise ValueError(f"'{label}' in `coref_chains` follows no start in its sentence")
            if match[1] in ("end", "unit"):
                yield Mention(match[2], tuple(range(stack.pop(), place + 1)))
    if any(opened.values()):
        raise ValueError("a mention in `coref_chains` does not end in its sentence")


def _of_clusters(sentence: Sentence) -> Iterator[Mention]:
    """A mention is noted on its head."""
    places = {word.id: place for place, word in enumerate(sentence.words)}
    for head, values in _items(sentence):
        if "ClusterId" not in values:
            if "MentionSpan" in values:
                raise ValueError("a `MentionSpan` has no `ClusterId`")
            continue
        words = set() if "MentionSpan" in values else {head}
        for part in filter(None, values.get("MentionSpan", "").split(",")):
            first, last = (places.get(part.split("-")[end], -1) for end in (0, -1))
            words.update(range(first, last + 1) if 0 <= first <= last else [-1])
        if head not in words or -1 in words:
            raise ValueError(
                f"`MentionSpan={values['MentionSpan'][:40]}` is not in its sentence, round its head"
            )
        notes = (item.partition(":") for item in re.split("[ ,]", values.get("MentionMisc", "")) if item)
        other = ",".join(f"{field_value(key)}{sign}{field_value(value)}" for key, sign, value in notes)
        fields = {"etype": field_value(values.get("ClusterType", "")), "other": other}
        links = (link.partition(":") for link in values.get("Bridging", "").split(",") if link)
        yield Mention(
            values["ClusterId"],
            tuple(sorted(words)),
            head,
            {name: value for name, value in fields.items() if value},
            tuple(Bridge(anchor, re.sub("[^a-z]", "", kind.lower())) for anchor, _, kind in links),
            tuple(filter(None, re.split("[+,]", values.get("SplitAnte") or values.get("Split", "")))),
        )


def _recognises(path: Path) -> bool:
    """By its first item of annotation, wherever that is."""
    if not any(line.count("\t") == 9 for line in first_lines(path)[:100]):
        return False
    with path.open(encoding="utf-8", errors="replace") as file:
        first = next(filter(None, (_LIKE_MENTIONS.search(line) for line in file if line[-2:] != "_\n")), None)
    return first is not None and first[1] != "Entity"


FORMAT = CorpusFormat("conllu-dialect", [], read_dialect, recognises=_recognises)
