"""One document of jsonlines. Each program has its own keys, and its own way to count a mention's words."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from asrcoref.core.annotated import UNANNOTATED
from asrcoref.core.document import Mention
from asrcoref.core.errors import InputError
from asrcoref.formats.corpora.assembly import Utterance
from asrcoref.formats.corpora.offsets import utterances_of, words_within
from asrcoref.formats.limits import refuse_too_many

GOLD_KEYS = ("gold_clusters", "clusters", "mention_clusters", "coref_chains", "coref_clusters")
# WL-Coref writes `span_clusters`, and Maverick `clusters_token_offsets`.
PREDICTED_KEYS = (
    *("predicted_clusters", "pred_clusters", "predict_clusters"),
    *("span_clusters", "clusters_token_offsets"),
)
_NO_SPEAKER = (None, "", "-", "_", "[SPL]")
_SPECIAL = ("[CLS]", "[SEP]", "<s>", "</s>", "[SPEAKER_START]", "[SPEAKER_END]")

_Spans = list[list[tuple[int, int]]]


def _any_of(*keys: str) -> Any:
    return Field(None, validation_alias=AliasChoices(*keys))


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)
    name: str | None = _any_of("doc_key", "document_id", "doc_id", "id")
    sentences: list[list[str]] | None = None
    tokens: list[str] | None = _any_of("tokens", "orig_tokens", "document", "words")
    text: str | None = None
    speakers: Sequence[list[str | None] | str | None] | None = _any_of("speakers", "speaker")
    clusters: list[list[Annotated[list[int], Field(min_length=2, max_length=3)]]] | None = None
    strings: list[list[str | list[str]]] | None = _any_of("clusters_strings", "clusters_token_text")
    # Where `sentences` are an encoder's windows of subwords: the word and the sentence of each subword.
    subtoken_map: list[int] | None = None
    sentence_map: list[int] | None = None
    # WL-Coref's.
    cased_words: list[str] | None = None
    sent_id: list[int] | None = None
    part_id: int = 0
    # Our own.
    language: str | None = None
    unannotated: set[int] = Field(default_factory=set)

    @model_validator(mode="before")
    @classmethod
    def _with_words_in_place(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Given words, fastcoref lists them as `text`. Others group their `tokens` by sentence."""
        values = dict(values)
        if isinstance(values.get("text"), list):
            values.setdefault("tokens", values.pop("text"))
        if isinstance(tokens := values.get("tokens"), list) and tokens and isinstance(tokens[0], list):
            values.setdefault("sentences", values.pop("tokens"))
        return values


class _Token(NamedTuple):
    form: str
    sentence: int
    speaker: str | None
    is_unannotated: bool = False


def content_of(
    record: Record, key: str, path: Path, line: int | None
) -> tuple[list[Utterance], list[Mention]]:
    """`key` is the one that its clusters stood under."""
    forms = record.cased_words or list(chain.from_iterable(record.sentences or ())) or record.tokens or []
    words = max(record.subtoken_map) + 1 if record.subtoken_map else len(forms or (record.text or "").split())
    refuse_too_many(words, path, line)
    try:
        if record.clusters is None:
            raise ValueError(f"it has no `{key}`, so it holds no annotation")
        if record.text and (
            not forms or (record.strings and _agree(record.strings, _cut(record.text, record.clusters)))
        ):
            return _of_characters(record.text, record.clusters, record.strings)
        tokens = _tokens(record, forms)
        spans = _spans(record, record.clusters, key, forms)
        if record.subtoken_map:
            tokens, spans = _whole_words(tokens, spans, record.subtoken_map, record.tokens)
        if tokens[1:] and all(token.form.isdecimal() for token in tokens):
            raise ValueError("its `sentences` hold the numbers of an encoder's subwords, and no words")
    except ValueError as error:
        raise InputError(path, f"{error}. Export the file again.", line) from None
    # PreCo parts its paragraphs with a sentence that is one space.
    places = [0, *accumulate(bool(token.form.strip()) for token in tokens)]
    mentions = [
        Mention(str(entity), tuple(range(places[first], places[end])))
        for entity, own in enumerate(spans)
        for first, end in own
        if places[first] < places[end]
    ]
    return list(_utterances([token for token in tokens if token.form.strip()])), mentions


def _tokens(record: Record, forms: list[str]) -> list[_Token]:
    if not forms and record.sentences is None and record.tokens is None and record.cased_words is None:
        raise ValueError("it has no `sentences`, `tokens` or `text`, so it holds no words")
    listed = [number for number, own in enumerate(record.sentences or [forms]) for _ in own]
    numbers = record.sentence_map or record.sent_id or listed
    speakers = _speakers(record.speakers or (), listed)
    if any(len(column) != len(forms) for column in (numbers, speakers, record.subtoken_map or forms)):
        raise ValueError("its lists of words, speakers and sentence numbers differ in length")
    return list(map(_Token, forms, numbers, speakers, (n in record.unannotated for n in range(len(forms)))))


def _speakers(given: Sequence[list[str | None] | str | None], sentences: list[int]) -> list[str | None]:
    """One for each word. They may be given by sentence and word, by word, or by sentence."""
    flat = [name for own in given for name in (own if isinstance(own, list) else [own])]
    if len(flat) != len(sentences) and len(flat) == len(given) == max(sentences, default=0) + 1:
        return [flat[number] for number in sentences]
    return flat or [None] * len(sentences)


def _spans(record: Record, clusters: list[list[list[int]]], key: str, forms: list[str]) -> _Spans:
    """Each mention's first word, and the word after it."""
    starts = [0, *accumulate(map(len, record.sentences or ()))]

    def span(given: list[int], past: int) -> tuple[int, int]:
        first, end, limit = given[0], given[1] + past, len(forms)
        if len(given) == 3:
            # PreCo counts within a sentence.
            base, limit = starts[given[0] : given[0] + 2] if 0 <= given[0] < len(starts) - 1 else (0, 0)
            first, end = base + given[1], base + given[2]
        if min(given) < 0 or not first < end <= limit:
            raise ValueError(f"the mention {given} is not within its {len(forms):,} words")
        return first, end

    def shown(past: int) -> list[list[str]]:
        return [["".join(forms[given[0] : given[1] + past]) for given in own] for own in clusters]

    usual = int(record.cased_words is None and key != "span_clusters")
    past = next((own for own in (usual, 1 - usual) if _agree(record.strings, shown(own))), None)
    if past is None:
        raise ValueError("its clusters do not point at the words that it lists for them")
    return [[span(given, past) for given in own] for own in clusters]


def _agree(strings: list[list[str | list[str]]] | None, found: list[list[str]]) -> bool:
    def bare(texts: Sequence[Sequence[str | list[str]]]) -> list[list[str]]:
        return [["".join("".join(text).split()) for text in own] for own in texts]

    return not strings or bare(strings) == bare(found)


def _cut(text: str, clusters: list[list[list[int]]]) -> list[list[str]]:
    return [[text[given[0] : given[-1]] for given in own] for own in clusters]


def _of_characters(
    text: str, clusters: list[list[list[int]]], strings: list[list[str | list[str]]] | None
) -> tuple[list[Utterance], list[Mention]]:
    """fastcoref counts characters."""
    spans = [(entity, (given[0], given[-1])) for entity, own in enumerate(clusters) for given in own]
    if wrong := next(
        (span for _, span in spans if span[0] < 0 or span[1] > len(text) or not text[slice(*span)].strip()),
        None,
    ):
        raise ValueError(f"the mention {list(wrong)} is not within its {len(text):,} characters")
    edges = sorted({edge for _, span in spans for edge in span})
    cut_words = sum(text[edge - 1 : edge + 1].isalpha() for edge in edges if 0 < edge < len(text))
    if not _agree(strings, _cut(text, clusters)) or (not strings and 4 * cut_words > len(edges)):
        raise ValueError("its clusters do not count the characters of its `text`, and it lists no `tokens`")
    utterances, starts = utterances_of(text, edges)
    return utterances, [Mention(str(entity), words_within(span, starts)) for entity, span in spans]


def _whole_words(
    pieces: list[_Token], clusters: _Spans, owners: list[int], words: list[str] | None
) -> tuple[list[_Token], _Spans]:
    groups: dict[int, list[_Token]] = {}
    for owner, piece in zip(owners, pieces, strict=True):
        if piece.form not in _SPECIAL:
            groups.setdefault(owner, []).append(piece)
    places = {owner: place for place, owner in enumerate(groups)}
    ends = (owners[at] for own in clusters for first, end in own for at in (first, end - 1))
    if (words and max(places, default=0) >= len(words)) or not all(owner in places for owner in ends):
        raise ValueError("its `subtoken_map` points at words that it does not have")
    tokens = [
        own[0]._replace(
            form=words[owner] if words else "".join(re.sub("^(##|▁|Ġ)(?=.)", "", p.form) for p in own)
        )
        for owner, own in groups.items()
    ]
    return tokens, [
        [(places[owners[first]], places[owners[end - 1]] + 1) for first, end in own] for own in clusters
    ]


def _utterances(tokens: list[_Token]) -> Iterator[Utterance]:
    for _, group in groupby(tokens, lambda token: token.sentence):
        own, utterance = list(group), Utterance()
        for token in own:
            utterance.add(token.form, misc=(UNANNOTATED,) * token.is_unannotated)
        utterance.attribute([None if token.speaker in _NO_SPEAKER else token.speaker for token in own])
        yield utterance
