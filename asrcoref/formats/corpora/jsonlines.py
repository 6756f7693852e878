"""The jsonlines of e2e-coref and its heirs: a document on each line, with its words and its `clusters`."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from asrcoref.core.annotated import unannotated
from asrcoref.core.document import LANGUAGE_KEY, Document
from asrcoref.core.errors import InputError
from asrcoref.files.plain import MAX_LINE_CHARACTERS, first_lines, read_lines, write_whole
from asrcoref.formats.clock import word_speakers
from asrcoref.formats.corpora.assembly import Assembler
from asrcoref.formats.corpora.flat import unbroken
from asrcoref.formats.corpora.records import GOLD_KEYS, PREDICTED_KEYS, Record, content_of
from asrcoref.formats.json_nodes import JsonNode, read_nodes
from asrcoref.formats.registry import CorpusFormat

Side = Literal["gold", "predicted"]

_SIGN = re.compile(
    r'"(?:doc_key|clusters|\w+_clusters|clusters_\w+|coref_chains|cased_words|subtoken_map)"\s*:'
    r'|"sentences"\s*:\s*\[\s*\[\s*"'
)
_LIKE_CLUSTERS = re.compile("(?i)cluster|coref|chain|predict")
# These say again what the clusters say, or are a step on the way to the predicted ones.
_DERIVED = re.compile(r"word_clusters|\w+_(?:strings|text|heads|char_offsets|scores)")
_STEPS = re.compile(r"\w+_(?:antecedents|mentions|spans)")


def read_jsonlines(path: Path, side: Side | None = None) -> Iterator[Document]:
    """Of a file that has predictions beside the gold, `side` says which are wanted."""
    assembler, key = Assembler(path), _key_of(path, side)
    for number, node in enumerate(_nodes(path), 1):
        try:
            record = Record.model_validate(node.value | {"clusters": node.value.get(key)})
            utterances, mentions = content_of(record, key, path, node.line)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(str(key if step == "clusters" else step) for step in fault["loc"])
            remedy = "Each line is one object, with `sentences` and `clusters`"
            cause = f"not a document in jsonlines ({place}: {fault['msg']})"
            raise InputError(path, f"{cause}. {remedy}.", node.line) from None
        name = record.name or f"{path.stem}-{node.line or number}"
        if any(own.words for own in utterances):
            part = f"_{record.part_id:03}" * bool(record.part_id)
            yield assembler.document(name + part, utterances, mentions, record.language)
    assembler.report()


def _nodes(path: Path) -> Iterator[JsonNode]:
    """A line at a time, unless the documents are in a list or are indented."""
    first = next(iter(first_lines(path)), "")
    for node in _lines(path) if first.startswith("{") and len(first) > 1 else read_nodes(path):
        if not isinstance(node.value, dict):
            raise InputError(path, "not a document in jsonlines. Each line is one object.", node.line)
        yield node


def _lines(path: Path) -> Iterator[JsonNode]:
    for number, line in read_lines(path):
        if line := line.removeprefix("\ufeff").strip():
            try:
                yield JsonNode(json.loads(line), path, number)
            except (ValueError, RecursionError) as error:
                cause = f"not a document in jsonlines ({getattr(error, 'msg', 'it is nested too deep')})"
                raise InputError(path, f"{cause}. Each line is one whole object.", number) from None


def _key_of(path: Path, side: Side | None) -> str:
    """One for the whole file, so that the gold never stands in for a prediction that found nothing."""
    filled: dict[str, bool] = {}
    for node in _nodes(path):
        for key, value in node.value.items():
            is_list = isinstance(value, list | dict) and _LIKE_CLUSTERS.search(key)
            if is_list and value and not _is_known(key, node):
                remedy = "Name it `clusters` or `predicted_clusters` if it is to be read, or else remove it"
                raise InputError(path, f"`{key}` seems to hold annotation. {remedy}.", node.line)
            if is_list:
                filled[key] = filled.get(key, False) or bool(value)
    gold = [key for key in GOLD_KEYS if filled.get(key)]
    predicted = [key for key in PREDICTED_KEYS if key in filled]
    if gold[1:] == ["clusters"] and not predicted:
        gold, predicted = gold[:1], gold[1:]
    if gold[1:] or predicted[1:]:
        first, second, *_ = gold if gold[1:] else predicted
        raise InputError(path, f"it has both `{first}` and `{second}`. Remove one.")
    if gold and predicted and not side:
        remedy = "Choose with `asrcoref convert --from jsonlines-gold`, or `--from jsonlines-predicted`"
        raise InputError(path, f"it has both `{gold[0]}` and `{predicted[0]}`. {remedy}.")
    empty = [key for key in GOLD_KEYS if key in filled]
    return [*(gold + predicted if side == "gold" else predicted + gold), *empty, "clusters"][0]


def _is_known(key: str, node: JsonNode) -> bool:
    is_step = _STEPS.fullmatch(key) and not node.value.keys().isdisjoint(PREDICTED_KEYS)
    return key in GOLD_KEYS or key in PREDICTED_KEYS or bool(is_step or _DERIVED.fullmatch(key))


def write_jsonlines(documents: Iterable[Document], path: Path) -> Counter[str]:
    losses: Counter[str] = Counter()
    with write_whole(path) as file:
        for place, document in enumerate(documents, 1):
            sentences, start = list(unbroken(document, losses)), 0
            clusters: dict[str, list[tuple[int, int]]] = {}
            marked: list[int] = []
            for sentence in sentences:
                for mention in sentence.mentions:
                    span = start + mention.words[0], start + mention.words[-1]
                    clusters.setdefault(mention.entity, []).append(span)
                marked += (start + word for word in sorted(unannotated(sentence)))
                start += len(sentence.words)
            record: dict[str, object] = {
                "doc_key": document.id or f"document-{place}",
                "sentences": [[word.form for word in sentence.words] for sentence in sentences],
                "speakers": [[name or "-" for name in word_speakers(sentence)] for sentence in sentences],
                "clusters": list(clusters.values()),
            }
            ours = {"language": document.get(LANGUAGE_KEY), "unannotated": marked}
            record |= {key: value for key, value in ours.items() if value}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    return losses


def _recognises(path: Path) -> bool:
    if not (lines := first_lines(path)) or lines[0][0] not in "{[":
        return False
    if len(lines) > 1:
        return bool(_SIGN.search("".join(lines)))
    # A long text may stand before the first key that tells.
    with path.open(encoding="utf-8", errors="replace") as file:
        return bool(_SIGN.search(file.read(MAX_LINE_CHARACTERS)))


FORMAT = CorpusFormat("jsonlines", [".jsonlines"], read_jsonlines, write_jsonlines, _recognises, version="2")
SIDES = {
    "gold": CorpusFormat("jsonlines-gold", [], partial(read_jsonlines, side="gold")),
    "predicted": CorpusFormat("jsonlines-predicted", [], partial(read_jsonlines, side="predicted")),
}
