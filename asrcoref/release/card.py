"""The data card of a release, in Markdown."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from asrcoref.core.annotated import UNANNOTATED
from asrcoref.corpus.statistics import TABLE_ROWS, Statistics
from asrcoref.files.markup import markdown_escaped as escape
from asrcoref.files.markup import plain_table
from asrcoref.projection.ledger import Fate
from asrcoref.release.record import (
    AGREEMENT,
    CHECKSUMS,
    FORMATS,
    LEDGER,
    NOT_IN_WER,
    PREDICTED,
    RECORD,
    DocumentRecord,
    ReleaseRecord,
)

_BySplit = dict[str, list[DocumentRecord]]


def data_card(record: ReleaseRecord) -> str:
    about, splits = record.about, record.splits()
    parts = [
        f"# {escape(about.dataset(record.language))}, version {escape(about.version)}",
        about.description or "Coreference annotation on ASR transcripts, in the CorefUD format.",
        *_splits(record, splits),
        *_statistics(splits),
        *_projection(record, splits),
        *_prediction(record),
        *_corrected_words(record),
        *_agreement(record),
        *_formats(record),
        "## Licence",
        about.licence,
        *_licences_of_models(record),
        *(["## Citation", _verbatim(about.citation)] if about.citation else []),
        "## Provenance",
        _verbatim(
            json.dumps(
                {k: v for k, v in record.provenance.items() if k not in (FORMATS, AGREEMENT)},
                indent=2,
                ensure_ascii=False,
            )
        ),
        f"`{RECORD}` lists each document with the digests of its inputs. Check the files with "
        f"`asrcoref verify .`, or with `sha256sum -c {CHECKSUMS}`.",
    ]
    return "\n\n".join(part.strip() for part in parts)


def _splits(record: ReleaseRecord, splits: _BySplit) -> Iterator[str]:
    yield "## Splits"
    rows = [[name, record.file_name(name), _status(documents)] for name, documents in splits.items()]
    yield plain_table([["Split", "File", "Annotation"], *rows], "markdown", 3)
    origins = {document.origin for document in record.documents}
    how = "made by a program"
    if PREDICTED in origins:
        how = "predicted by a resolver"
    elif any(document.fates for document in record.documents):
        how = "moved from human transcripts by a program"
    yield (
        f"Silver annotation was {how}. A gold document has been checked by a person "
        "and signed off, and has the comment `# meta::annotation = gold`."
    )
    for name, documents in splits.items():
        if 0 < sum(document.gold for document in documents) < len(documents):
            yield f"Gold in {escape(name)}: {escape(', '.join(d.id for d in documents if d.gold))}."
    if removed := sum(len(document.removed_links) for document in record.documents):
        yield f"Links removed for want of an antecedent: {removed:,}. `{RECORD}` lists them."
    if shared := record.shared_recordings():
        names = ", ".join(f"{recording} ({', '.join(own)})" for recording, own in shared.items())
        yield (
            "The splits share speakers, but no text, for this release sets `allow_shared_recordings`. "
            f"These recordings have documents in more than one split: {escape(names)}."
        )
    elif record.allow_shared_recordings:
        yield "This release sets `allow_shared_recordings`, so its splits may share speakers, but no text."


def _prediction(record: ReleaseRecord) -> Iterator[str]:
    groups: dict[tuple[str, str], list[DocumentRecord]] = {}
    for document in record.documents:
        if model := document.resolver:
            resolver = f"{model['name']} ({(model['sha256'] or '')[:8]})"
            groups.setdefault((document.recogniser or "not stated by the transcript", resolver), []).append(
                document
            )
    if groups:
        yield "## Prediction"
        rows = [[*names, f"{len(own):,}", f"{sum(d.gold for d in own):,}"] for names, own in groups.items()]
        yield plain_table(
            [["Recogniser", "Resolver", "Documents", "Checked by a person"], *rows], "markdown", 2
        )
        yield (
            "A resolver keeps to the conventions of its training data. One that was trained on ANCOR never "
            "links deictic pronouns (`je`, `vous`, `nous`)."
        )


def _corrected_words(record: ReleaseRecord) -> Iterator[str]:
    """Only a gold document was read whole, so only those give a rate."""
    counted = [(document, own) for document in record.documents if (own := document.corrected_words)]
    if not any(errors or document.resolver for document, (errors, _) in counted):
        return
    yield "## Corrected words"
    if gold := [own for document, own in counted if document.gold]:
        errors, words = map(sum, zip(*gold, strict=True))
        yield (
            f"In the gold documents, the WER that was corrected is {_rate(gold)}: {errors:,} of {words:,} "
            "words, without regard to case or punctuation. The corpus has the corrected words."
        )
    if others := sum(errors for document, (errors, _) in counted if not document.gold):
        yield f"Words that were corrected in silver documents: {others:,}."


def _licences_of_models(record: ReleaseRecord) -> Iterator[str]:
    models = (document.resolver for document in record.documents if document.resolver)
    for name, licence in dict.fromkeys((model["name"] or "", model["licence"]) for model in models):
        terms = f"has the licence {escape(licence)}" if licence else "states no licence"
        yield f"The resolver {escape(name)} {terms}. Its terms may apply to the annotation that it drafted."


def _agreement(record: ReleaseRecord) -> Iterator[str]:
    if found := record.provenance.get(AGREEMENT):
        yield "## Agreement between reviewers"
        yield (
            f"Documents that were corrected apart: {found['documents']:,}. Reviewers: {found['reviewers']}. "
            f"Places where they differed: {found['differences']:,}. They started from the same silver "
            "annotation, so the second row is the stricter one. Alpha is Krippendorff's, with MASI distances."
        )
        rows = [
            [
                name,
                f"{own['mentions']:,}",
                f"{own['mention_f1']:.2f}",
                f"{own['conll']:.2f}",
                f"{own['alpha']:.3f}",
            ]
            for name, own in (("All mentions", found), ("In changed sentences", found["changed"]))
        ]
        yield plain_table([["", "Mentions", "Mention F1", "CoNLL", "Alpha"], *rows], "markdown")


def _formats(record: ReleaseRecord) -> Iterator[str]:
    if exported := record.provenance.get(FORMATS):
        yield "## Other formats"
        yield "The CorefUD files are the corpus. These hold as much of it as their formats can."
        rows = [
            [
                name,
                f"*{Path(own['files'][0]).suffix}",
                "; ".join(f"{what}: {n:,}" for what, n in own["not_held"].items()) or "none",
            ]
            for name, own in exported.items()
        ]
        yield plain_table([["Format", "Files", "Differences"], *rows], "markdown", 3)


def _status(documents: Sequence[DocumentRecord]) -> str:
    if documents[0].origin == "human":
        return "the source's, on its human transcripts"
    gold = sum(document.gold for document in documents)
    status = {0: "silver", len(documents): "gold"}.get(gold, f"{gold} gold, {len(documents) - gold} silver")
    return status + ", brought in ready" * (documents[0].origin == "ready")


def _statistics(splits: _BySplit) -> Iterator[str]:
    totals = [sum((d.statistics for d in documents), Statistics()) for documents in splits.values()]
    yield "## Statistics"
    rows = [[label, *(total.cell(key) for total in totals)] for key, label in TABLE_ROWS.items()]
    marked = [sum(d.unannotated_words or 0 for d in documents) for documents in splits.values()]
    shares = (f"{n / max(total.words, 1):.1%}" for n, total in zip(marked, totals, strict=True))
    yield plain_table([["Statistics", *splits], *rows, ["%unannotated words", *shares]], "markdown")
    if any(marked):
        yield (
            f"An unannotated word has `{UNANNOTATED}` in its MISC, or is in an `# unmatched` sentence. "
            "The human annotation says nothing of it, so a trainer should not learn that it is no mention."
        )


def _projection(record: ReleaseRecord, splits: _BySplit) -> Iterator[str]:
    columns = {
        name: _figures(own) for name, own in splits.items() if any(d.fates or d.word_errors for d in own)
    }
    if columns or record.left_out:
        yield "## Projection" if columns else "## Documents left out"
    if columns:
        labels = next(iter(columns.values()))
        rows = [[label, *(column[label] for column in columns.values())] for label in labels]
        yield plain_table([["", *columns], *rows], "markdown")
        yield (
            "WER compares the ASR text with the human text, without case or punctuation; the normalised one "
            "also removes fillers and spells out numerals."
            + f" `{LEDGER}` gives the fate of each source mention."
            * any(d.fates for d in record.documents)
        )
    if words := record.provenance.get(NOT_IN_WER):
        yield f"Sentences were dropped, and the WER leaves out the {words:,} human words opposite them."
    if record.left_out:
        reasons = ", ".join(
            f"{n:,} {reason}" for reason, n in sorted(Counter(record.left_out.values()).items())
        )
        yield f"Documents of the source that are not in this release: {reasons}."


def _figures(documents: Sequence[DocumentRecord]) -> dict[str, str]:
    fates = sum((Counter(document.fates) for document in documents), Counter[str]())
    counts = {
        "Source mentions": fates.total(),
        **{fate.capitalize(): fates[fate] for fate in Fate},
        "Corrections applied": sum(document.corrections for document in documents),
        "Mentions with no source": sum(document.added_mentions for document in documents),
    }
    return {
        "WER": _rate(document.word_errors for document in documents),
        "Normalised WER": _rate(document.normalised_word_errors for document in documents),
        **{label: f"{number:,}" if fates else "–" for label, number in counts.items()},
    }


def _rate(counts: Iterable[tuple[int, int] | None]) -> str:
    known = list(filter(None, counts))
    words = sum(words for _, words in known)
    return f"{sum(errors for errors, _ in known) / words:.1%}" if words else "–"


def _verbatim(text: str) -> str:
    return "\n".join(["~~~~~~", text.strip(), "~~~~~~"])
