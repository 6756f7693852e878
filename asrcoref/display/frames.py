"""Results as pandas tables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter

from pandas import DataFrame

from asrcoref.core.document import Document
from asrcoref.evaluation.analysis import ErrorAnalysis
from asrcoref.evaluation.scores import METRICS, Metric, Scores
from asrcoref.projection.alignment import pairs
from asrcoref.projection.alignment.aligner import Alignment
from asrcoref.projection.ledger import COLUMNS, LedgerRow


def _frame(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> DataFrame:
    return DataFrame(list(rows), columns=list(columns))


def mention_frame(document: Document) -> DataFrame:
    sizes = Counter(mention.entity for _, mention in document.mentions())
    rows = (
        (
            document.id,
            sentence.id,
            sentence.span_of(mention),
            sentence.text_of(mention),
            None if mention.head is None else sentence.words[mention.head].form,
            mention.entity,
            sizes[mention.entity],
            mention.fields.get("etype"),
            sentence.get("speaker"),
        )
        for sentence, mention in document.mentions()
    )
    return _frame(
        ("document", "sentence", "span", "text", "head", "entity", "entity_size", "etype", "speaker"), rows
    )


def alignment_frame(alignment: Alignment) -> DataFrame:
    rows = ([None if cell == "" else cell for cell in pair] for pair in pairs.word_pairs(alignment))
    return _frame(pairs.COLUMNS, rows).astype({"target_index": "Int64", "confidence": float})


def ledger_frame(ledger: Iterable[LedgerRow]) -> DataFrame:
    cells = attrgetter(*("fate.value" if column == "fate" else column for column in COLUMNS))
    return _frame(COLUMNS, map(cells, ledger))


def score_frame(scores: Scores) -> DataFrame:
    return _frame(("metric", *Metric._fields), ((name, *scores[name]) for name in METRICS)).set_index(
        "metric"
    )


def error_frame(analysis: ErrorAnalysis) -> DataFrame:
    rows = (
        (
            case.document,
            (case.key or case.response)[0].sentence_id,
            case.kind.value,
            case.repair,
            *(" | ".join(place.text for place in side) for side in (case.key, case.response)),
            case.anchor and case.anchor.text,
            case.asr,
            *case.context,
        )
        for case in analysis.cases
    )
    return _frame(
        (
            "document",
            "sentence",
            "kind",
            "repair",
            "key",
            "response",
            "anchor",
            "asr",
            "key_context",
            "response_context",
        ),
        rows,
    )
