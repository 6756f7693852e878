"""The jsonlines of e2e-coref and its heirs: a document on each line, with `sentences` and `clusters`."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from asrcoref.core.document import Document, Mention
from asrcoref.core.errors import InputError
from asrcoref.files.plain import first_lines, read_lines, write_whole
from asrcoref.formats.corpora.assembly import Assembler, Utterance
from asrcoref.formats.corpora.flat import unbroken
from asrcoref.formats.registry import CorpusFormat

_Clusters = list[list[tuple[int, int]]]
_NO_SPEAKER = ("", "-", "_", "[SPL]")
_SPECIAL = ("[CLS]", "[SEP]", "<s>", "</s>")


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    name: str | None = Field(None, validation_alias=AliasChoices("doc_key", "document_id", "doc_id", "id"))
    sentences: list[list[str]] | None = None
    tokens: list[str] | None = None
    speakers: Sequence[list[str | None] | str | None] | None = Field(
        None, validation_alias=AliasChoices("speakers", "speaker")
    )
    clusters: _Clusters | None = Field(None, validation_alias=AliasChoices("clusters", "mention_clusters"))
    predicted_clusters: _Clusters | None = None
    # Where `sentences` are an encoder's windows of subwords: the word and the sentence of each subword.
    subtoken_map: list[int] | None = None
    sentence_map: list[int] | None = None
    # WL-Coref's, in which a mention's end is the word after it.
    cased_words: list[str] | None = None
    sent_id: list[int] | None = None
    part_id: int = 0


class _Token(NamedTuple):
    form: str
    sentence: int
    speaker: str | None


def read_jsonlines(path: Path) -> Iterator[Document]:
    assembler = Assembler(path)
    for number, line in read_lines(path):
        if not (line := line.removeprefix("\ufeff").strip()):
            continue
        try:
            record = _Record.model_validate_json(line)
            tokens, clusters = _tokens_and_clusters(record)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"])))
            remedy = "Each line is one object, with `sentences` and `clusters`"
            raise InputError(path, f"not a document in jsonlines ({cause}). {remedy}.", number) from None
        except ValueError as error:
            raise InputError(path, f"{error}. Export the file again.", number) from None
        assembler.losses[
            "documents whose `predicted_clusters` are ignored, because they have `clusters`"
        ] += bool(record.clusters and record.predicted_clusters)
        utterances = []
        for _, group in groupby(tokens, lambda token: token.sentence):
            own = list(group)
            speakers = Counter(token.speaker for token in own if token.speaker not in (None, *_NO_SPEAKER))
            utterances.append(
                utterance := Utterance(speaker=max(speakers, key=speakers.__getitem__, default=None))
            )
            for token in own:
                is_other = token.speaker in speakers and token.speaker != utterance.speaker
                label = " ".join(str(token.speaker).replace("|", "/").split())
                utterance.add(token.form, misc=(f"Speaker={label}",) * is_other)
        mentions = [
            Mention(str(entity), tuple(range(first, last + 1)))
            for entity, spans in enumerate(clusters)
            for first, last in spans
        ]
        name = (record.name or f"{path.stem}-{number}") + f"_{record.part_id:03}" * bool(record.part_id)
        if tokens:
            yield assembler.document(name, utterances, mentions)
    assembler.report()


def _tokens_and_clusters(record: _Record) -> tuple[list[_Token], _Clusters]:
    if record.clusters is None and record.predicted_clusters is None:
        raise ValueError("it has no `clusters`, so it holds no annotation")
    clusters = record.clusters or record.predicted_clusters or []
    if record.cased_words is not None:
        forms, clusters = record.cased_words, [[(first, end - 1) for first, end in own] for own in clusters]
    else:
        forms = list(chain.from_iterable(record.sentences)) if record.sentences else record.tokens or []
    own_numbers = [number for number, own in enumerate(record.sentences or [forms]) for _ in own]
    numbers = record.sentence_map or record.sent_id or own_numbers
    speakers = _speakers(record.speakers or (), own_numbers)
    if any(len(column) != len(forms) for column in (numbers, speakers, record.subtoken_map or forms)):
        raise ValueError("its lists of words, speakers and sentence numbers differ in length")
    if wrong := next(
        (span for own in clusters for span in own if not 0 <= span[0] <= span[1] < len(forms)), None
    ):
        raise ValueError(f"the mention {list(wrong)} is not within its {len(forms):,} words")
    tokens = list(map(_Token, forms, numbers, speakers))
    return (
        _whole_words(tokens, clusters, record.subtoken_map, record.tokens)
        if record.subtoken_map
        else (tokens, clusters)
    )


def _speakers(given: Sequence[list[str | None] | str | None], sentences: list[int]) -> list[str | None]:
    """One for each word. They may be given by sentence and word, by word, or by sentence."""
    flat = [name for own in given for name in (own if isinstance(own, list) else [own])]
    if len(flat) != len(sentences) and len(flat) == len(given) == max(sentences, default=0) + 1:
        return [flat[number] for number in sentences]
    return flat or [None] * len(sentences)


def _whole_words(
    pieces: list[_Token], clusters: _Clusters, owners: list[int], words: list[str] | None
) -> tuple[list[_Token], _Clusters]:
    groups: dict[int, list[_Token]] = {}
    for owner, piece in zip(owners, pieces, strict=True):
        if piece.form not in _SPECIAL:
            groups.setdefault(owner, []).append(piece)
    places = {owner: place for place, owner in enumerate(groups)}
    if (words and max(places, default=0) >= len(words)) or any(
        owners[end] not in places for own in clusters for span in own for end in span
    ):
        raise ValueError("its `subtoken_map` points at words that it does not have")
    tokens = [
        own[0]._replace(
            form=words[owner] if words else "".join(re.sub("^(##|▁|Ġ)(?=.)", "", p.form) for p in own)
        )
        for owner, own in groups.items()
    ]
    return tokens, [
        [(places[owners[first]], places[owners[last]]) for first, last in own] for own in clusters
    ]


def write_jsonlines(documents: Iterable[Document], path: Path) -> Counter[str]:
    losses: Counter[str] = Counter()
    with write_whole(path) as file:
        for place, document in enumerate(documents, 1):
            sentences, start = list(unbroken(document, losses)), 0
            clusters: dict[str, list[tuple[int, int]]] = {}
            for sentence in sentences:
                for mention in sentence.mentions:
                    clusters.setdefault(mention.entity, []).append(
                        (start + mention.words[0], start + mention.words[-1])
                    )
                start += len(sentence.words)
            record = {
                "doc_key": document.id or f"document-{place}",
                "sentences": [[word.form for word in sentence.words] for sentence in sentences],
                "speakers": [
                    [sentence.get("speaker") or "-"] * len(sentence.words) for sentence in sentences
                ],
                "clusters": list(clusters.values()),
            }
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    return losses


def _recognises(path: Path) -> bool:
    line = next(iter(first_lines(path)), "")
    return line.startswith("{") and bool(
        re.search(r'"(doc_key|clusters|\w+_clusters|cased_words|subtoken_map)"\s*:', line)
        or re.search(r'"sentences"\s*:\s*\[\s*\[\s*"', line)
    )


FORMAT = CorpusFormat("jsonlines", [".jsonlines"], read_jsonlines, write_jsonlines, _recognises)
