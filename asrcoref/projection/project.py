"""Project one document onto one transcript."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from enum import StrEnum
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING

from asrcoref.core import notebook
from asrcoref.core.annotated import UNMATCHED_KEY
from asrcoref.core.document import Document, Mention, Sentence, reading_order
from asrcoref.core.memory import quick, without_garbage_collection
from asrcoref.core.trees import with_deps
from asrcoref.corpus.links import EntityLink, links_of, mend_links
from asrcoref.corpus.status import with_word_errors
from asrcoref.corpus.strict import standardise
from asrcoref.languages.profile import Language
from asrcoref.projection.alignment.aligner import Alignment, error_rates_of
from asrcoref.projection.draft import Draft, Outcome
from asrcoref.projection.ledger import COLUMNS, Fate, LedgerRow
from asrcoref.projection.published import copy_brackets, realign
from asrcoref.projection.repair import repair
from asrcoref.projection.sentences import (
    build_sentence,
    one_line,
    sentence_prefix,
    sentence_spans,
    why_unmatched,
)

if TYPE_CHECKING:
    from pandas import DataFrame

WordLinks = Sequence[tuple[int, int]]
"""The aligner's pairs, as positions among all the words of the source and of the projected document."""


class Policy(StrEnum):
    REPAIR = "repair"
    PUBLISHED = "published"


@dataclass(frozen=True, repr=False)
class Projection:
    """A transcript with the annotation moved onto it, and the ledger of what became of each mention."""

    document: Document
    ledger: tuple[LedgerRow, ...]
    match_rate: float
    unmatched: tuple[Sentence, ...]
    """Sentences with no human counterpart, whether they were kept or left out."""
    dropped_sentences: int
    """Sentences that the `published` policy removed as invalid."""
    word_links: WordLinks = field(default=(), compare=False)
    """Not public."""

    def __repr__(self) -> str:
        fates = Counter(row.fate for row in self.ledger)
        return (
            f"<Projection of {self.document.id!r}: {', '.join(f'{fates[fate]:,} {fate}' for fate in Fate)}>"
        )

    def to_frame(self) -> "DataFrame":
        """The ledger as a pandas table, with a row for each source mention."""
        cells = attrgetter(*("fate.value" if column == "fate" else column for column in COLUMNS))
        return notebook.frame(COLUMNS, map(cells, self.ledger))

    def _repr_html_(self) -> str:
        """The ledger, with the mentions that changed first."""
        ledger = sorted(self.ledger, key=lambda row: row.fate == "exact")
        rows = (
            (row.source_text, row.target_text, row.entity, row.fate, row.reason, f"{row.confidence:.2f}")
            for row in ledger[: notebook.MAX_ROWS]
        )
        header = ("Human", "Transcript", "Entity", "Fate", "Reason", "Confidence")
        return notebook.box(
            self, notebook.table(header, rows), notebook.rest(len(ledger) - notebook.MAX_ROWS, "mentions")
        )


Target = tuple[str, str, str]
"""A mention's sentence, span and text."""
_row = quick(LedgerRow)


@without_garbage_collection()
def project_aligned(
    document: Document,
    alignment: Alignment,
    language: Language,
    recording: str,
    policy: Policy,
    drop_unmatched: bool,
    min_confidence: float = 0.0,
    may_join: bool = True,
) -> Projection:
    source = standardise(document)
    name = source.id or recording or "document"
    draft = Draft(source, realign(alignment) if policy == Policy.PUBLISHED else alignment, language, may_join)
    outcomes = (copy_brackets if policy == Policy.PUBLISHED else repair)(draft, min_confidence)

    spans = sentence_spans(draft)
    starts, prefix = [span.start for span in spans], sentence_prefix(name)
    placed: list[list[tuple[Outcome, Mention]]] = [[] for _ in spans]
    for outcome in outcomes:
        if mention := outcome.mention:
            index = bisect_right(starts, mention.words[0]) - 1
            placed[index].append((outcome, mention.shifted(-starts[index])))

    sentences, unmatched, kept = [], [], list[int]()
    targets: dict[int, Target] = {}
    for number, (span, own) in enumerate(zip(spans, placed, strict=True), 1):
        if draft.nodes[span.start].sentence in draft.removed:
            continue
        mentions, sentence_id = tuple(sorted([m for _, m in own], key=reading_order)), f"{prefix}{number}"
        reason = None if own else why_unmatched(draft, span)
        if reason and policy == Policy.REPAIR:
            draft.silent.update(span)
        sentence = build_sentence(draft, span, sentence_id, mentions)
        for outcome, mention in own:
            targets[id(outcome)] = sentence_id, sentence.span_of(mention), sentence.text_of(mention)
        if reason:
            unmatched.append(sentence := sentence.with_comment(UNMATCHED_KEY, reason))
            if drop_unmatched:
                continue
        sentences.append(sentence)
        kept += span
    if len(draft.nodes) > len(alignment.target) and any(w.is_empty for s in sentences for w in s.words):
        sentences = list(map(with_deps, sentences))
    if sentences:
        header = [f"# newdoc id = {name}", f"# global.Entity = {'-'.join(source.entity_fields)}"]
        header += [f"# recording = {one_line(recording)}"] if recording else []
        sentences[0] = replace(sentences[0], comments=(*header, *sentences[0].comments))
        sentences[0] = with_word_errors(sentences[0], map(astuple, error_rates_of(alignment)))

    projected, lost_links = mend_links(source, Document(name, tuple(sentences), source.entity_fields))
    ledger = _rows(source, name, outcomes, targets, lost_links)
    links = _word_links(alignment, draft, kept)
    return Projection(
        projected, tuple(ledger), alignment.match_rate, tuple(unmatched), len(draft.removed), links
    )


def _word_links(alignment: Alignment, draft: Draft, kept: Sequence[int]) -> WordLinks:
    """`kept` has the node of each word of the projected document."""
    if len(kept) == len(draft.nodes) == len(alignment.target):
        return list(map(itemgetter(0, 1), alignment.links))
    positions = {node: position for position, node in enumerate(kept)}
    overt = [positions.get(index) for index, node in enumerate(draft.nodes) if node.parents is None]
    return [(link.source, at) for link in alignment.links if (at := overt[link.target]) is not None]


def refused(document: Document, reason: str) -> Iterator[LedgerRow]:
    """The ledger of a document that could not be projected at all."""
    return _rows(
        document, document.id or "", [Outcome.dropped(reason) for _ in document.mentions()], {}, set()
    )


def predicted_rows(document: Document, confidences: Sequence[float]) -> list[LedgerRow]:
    """The ledger of mentions that a resolver found. Each is its own source."""
    return [
        replace(
            row,
            target_sentence=row.source_sentence,
            target_span=row.source_span,
            target_text=row.source_text,
            fate=Fate.EXACT,
            confidence=round(confidence, 4),
        )
        for row, confidence in zip(refused(document, "predicted"), confidences, strict=True)
    ]


def _rows(
    source: Document,
    name: str,
    outcomes: Sequence[Outcome],
    targets: dict[int, Target],
    lost_links: set[EntityLink],
) -> Iterator[LedgerRow]:
    remaining = iter(outcomes)
    seen: dict[str, int] = {}
    for number, sentence in enumerate(source.sentences, 1):
        sentence_id = sentence.id or str(number)
        prefix = sentence_id if sentence_id.startswith(name) else f"{name}:{sentence_id}"
        for mention in sentence.mentions:
            outcome, span = next(remaining), sentence.span_of(mention)
            label = f"{prefix}:{span}"
            seen[label] = count = seen.get(label, 0) + 1
            reasons = outcome.reasons
            if lost_links:
                reasons = reasons + [
                    f"link-removed:{link}" for link in links_of(mention) if link in lost_links
                ]
            yield _row(
                name,
                label if count == 1 else f"{label}#{count}",
                mention.entity,
                sentence_id,
                span,
                sentence.text_of(mention),
                *targets.get(id(outcome.merged_into or outcome), ("", "", "")),
                outcome.fate,
                " ".join(reasons) or "same-words",
                round(outcome.confidence, 2),
            )
