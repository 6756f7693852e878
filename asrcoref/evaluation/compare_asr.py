"""Rank recognisers, or their settings, by what their transcripts leave of one annotated corpus."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, MismatchError
from asrcoref.core.memory import without_garbage_collection
from asrcoref.corpus.files import as_file
from asrcoref.corpus.language import language_of
from asrcoref.corpus.strict import standardise
from asrcoref.evaluation.recognisers import MEASURES, compare_recognisers, document_counts
from asrcoref.evaluation.significance import Comparison
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.languages import get_language
from asrcoref.projection.alignment.wer import error_rates, token_forms
from asrcoref.projection.bounds import aligned_between
from asrcoref.projection.ledger import Fate
from asrcoref.projection.project import Policy, project_aligned
from asrcoref.projection.settings import AlignSettings
from asrcoref.projection.transcripts import Pairing, Transcripts

_DIGITS = 2
# A recording still ends with a document if it has so many more words, and this share of the document's.
_STRAY_WORDS, _STRAY_SHARE = 3, 0.02


@dataclass
class AsrComparison:
    names: list[str]
    measures: dict[str, Comparison]
    documents: int
    failures: dict[str, str] = field(default_factory=dict)
    """Documents that some recogniser has no transcript of. They count for none, so that all meet the same."""
    not_found: dict[str, list[str]] = field(default_factory=dict)
    """By recogniser, the documents whose text is too unlike the human one. All their mentions are lost."""
    invented: Counter[str] = field(default_factory=Counter)
    """By recogniser, its words before or after a document that reaches the recording's edge."""

    def ranked(self) -> list[str]:
        """By the best CoNLL F1, then by the mentions kept, then by the lowest WER."""

        def merit(name: str) -> list[float]:
            signs = {"best_conll": -1, "mentions_kept": -1, "wer": 1}
            return [
                sign * self.measures[key].systems[name].value
                for key, sign in signs.items()
                if key in self.measures
            ]

        return sorted(self.names, key=merit)

    def as_records(self) -> list[dict[str, Any]]:
        """What `compare-asr --json` prints."""
        ranked = self.ranked()
        return [
            {
                "name": name,
                "rank": ranked.index(name) + 1,
                "documents": self.documents,
                **{
                    key: _rounded(own.systems[name].value) if (own := self.measures.get(key)) else None
                    for key in MEASURES
                },
                "intervals": {
                    key: [_rounded(own.systems[name].low), _rounded(own.systems[name].high)]
                    for key, own in self.measures.items()
                },
                "differences": [
                    {
                        "measure": key,
                        "minus": d.second,
                        **{k: _rounded(v) for k, v in asdict(d.estimate).items()},
                        "p": d.p,
                        "p_holm": d.p_holm,
                        "is_significant": d.is_significant,
                    }
                    for key, own in self.measures.items()
                    for d in own.differences
                    if d.first == name
                ],
                "invented_words": self.invented[name],
                "not_found": self.not_found.get(name, []),
            }
            for name in self.names
        ]


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, _DIGITS)


def compare_asr(
    human: Path,
    transcripts: Mapping[str, Path],
    settings: AlignSettings,
    *,
    manifest: Path | None,
    language: str | None,
    samples: int,
    seed: int,
    confidence: float,
    on_document: Callable[[str], None],
) -> AsrComparison:
    counts: dict[str, list[list[float]]] = {name: [] for name in transcripts}
    result, profile = (
        AsrComparison(list(transcripts), {}, 0),
        get_language(language := language_of(human, language)),
    )
    with as_file(human) as source:
        finders = {name: Transcripts(path, manifest, language, [human]) for name, path in transcripts.items()}
        for name, document in named_documents(source, nfc=True):
            on_document(name)
            document = standardise(replace(document, id=name))
            try:
                found = {
                    system: _hear(document, finder.find(name), settings.min_match)
                    for system, finder in finders.items()
                }
            except (InputError, MismatchError) as error:
                result.failures[name] = str(error)
                continue
            result.documents += 1
            # One transcript that ends with the document shows that the recording does.
            is_start, is_end = (any(own.edges[side].is_empty for own in found.values()) for side in (0, 1))
            for system, heard in found.items():
                before, after = heard.edges[0].forms * is_start, heard.edges[1].forms * is_end
                rates = error_rates(token_forms(document), [*before, *heard.forms, *after], profile)
                counts[system].append(document_counts(document, heard.fates, rates, profile))
                result.invented[system] += sum(any(map(str.isalnum, form)) for form in (*before, *after))
                if not heard.is_found:
                    result.not_found.setdefault(system, []).append(name)
    if not result.documents:
        cause = next((f" The first is {name}: {why}" for name, why in result.failures.items()), "")
        raise AsrcorefError(f"no document of {human} has a transcript in every set.{cause}")
    result.measures = compare_recognisers(counts, samples, seed, confidence)
    return result


class _Edge(NamedTuple):
    """What a transcript has before a document, or after it."""

    forms: list[str]
    is_empty: bool
    """Nearly, and apart from passages that the recogniser wrote over and over."""


class _Hearing(NamedTuple):
    forms: list[str]
    edges: tuple[_Edge, _Edge]
    fates: list[Fate]
    is_found: bool
    """Whether projection would take the document."""


@without_garbage_collection()
def _hear(document: Document, pairing: Pairing, min_match: float) -> _Hearing:
    alignment, recording = aligned_between(document, *pairing), pairing.recording
    tokens, stretch = recording.text.tokens, alignment.text.tokens
    forms, unknown = [token.form for token in stretch], _Edge([], False)
    if alignment.fit.fault(min_match):
        return _Hearing(forms, (unknown, unknown), [Fate.DROPPED for _ in document.mentions()], False)

    def edge(start: int, stop: int) -> _Edge:
        is_beyond = (start <= recording.keys.tokens) & (recording.keys.tokens < stop)
        stray = int((is_beyond & ~recording.is_looped).sum())
        is_empty = stray <= _STRAY_WORDS + _STRAY_SHARE * len(alignment.source)
        return _Edge([token.form for token in tokens[start:stop]], is_empty)

    first = next(index for index, token in enumerate(tokens) if token is stretch[0])
    # A time in the manifest says that the recording goes on.
    edges = (
        edge(0, first) if not pairing.start else unknown,
        edge(first + len(stretch), len(tokens)) if pairing.end is None else unknown,
    )
    projection = project_aligned(
        document, alignment, recording.language, "", Policy.REPAIR, drop_unmatched=False
    )
    return _Hearing(forms, edges, [row.fate for row in projection.ledger], True)
