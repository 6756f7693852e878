"""Rank recognisers, or their settings, by what their transcripts leave of one annotated corpus."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, MismatchError
from asrcoref.core.memory import without_garbage_collection
from asrcoref.corpus.files import as_file
from asrcoref.corpus.strict import standardise
from asrcoref.evaluation.recognisers import MEASURES, compare_recognisers, document_counts
from asrcoref.evaluation.significance import Comparison
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.projection.alignment.aligner import error_rates_of
from asrcoref.projection.bounds import aligned_between
from asrcoref.projection.ledger import Fate
from asrcoref.projection.project import Policy, project_aligned
from asrcoref.projection.settings import AlignSettings
from asrcoref.projection.transcripts import Transcripts

_DIGITS = 2


@dataclass
class AsrComparison:
    names: list[str]
    measures: dict[str, Comparison]
    documents: int
    failures: dict[str, str] = field(default_factory=dict)
    """Documents that some recogniser has no transcript of. They count for none, so that all meet the same."""
    not_found: dict[str, list[str]] = field(default_factory=dict)
    """By recogniser, the documents whose text is too unlike the human one. All their mentions are lost."""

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
    language: str,
    samples: int,
    seed: int,
    confidence: float,
    on_document: Callable[[str], None],
) -> AsrComparison:
    counts: dict[str, list[list[float]]] = {name: [] for name in transcripts}
    result = AsrComparison(list(transcripts), {}, 0)
    with as_file(human) as source:
        finders = {name: Transcripts(path, manifest, language, [human]) for name, path in transcripts.items()}
        for name, document in named_documents(source, nfc=True):
            on_document(name)
            document = standardise(replace(document, id=name))
            try:
                found = {
                    system: _measure(document, finder, settings.min_match)
                    for system, finder in finders.items()
                }
            except (InputError, MismatchError) as error:
                result.failures[name] = str(error)
                continue
            result.documents += 1
            for system, (row, is_found) in found.items():
                counts[system].append(row)
                if not is_found:
                    result.not_found.setdefault(system, []).append(name)
    if not result.documents:
        cause = next((f" The first is {name}: {why}" for name, why in result.failures.items()), "")
        raise AsrcorefError(f"no document of {human} has a transcript in every set.{cause}")
    result.measures = compare_recognisers(counts, samples, seed, confidence)
    return result


@without_garbage_collection()
def _measure(document: Document, finder: Transcripts, min_match: float) -> tuple[list[float], bool]:
    """Its counts, and whether projection would take it."""
    pairing = finder.find(document.id or "")
    alignment = aligned_between(document, *pairing)
    language, fates = pairing.recording.language, [Fate.DROPPED for _ in document.mentions()]
    if is_found := not alignment.fit.fault(min_match):
        projection = project_aligned(document, alignment, language, "", Policy.REPAIR, drop_unmatched=False)
        fates = [row.fate for row in projection.ledger]
    return document_counts(document, fates, error_rates_of(alignment), language), is_found
