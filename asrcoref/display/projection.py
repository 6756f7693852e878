"""What alignment and projection did."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from asrcoref.display.terminal import count, print_json, print_rows, say
from asrcoref.pipeline.commands.project import ProjectionSummary
from asrcoref.projection.align import AlignmentSummary
from asrcoref.projection.alignment.wer import ErrorRate
from asrcoref.projection.ledger import Fate
from asrcoref.projection.settings import ProjectSettings

_COLUMNS = ("document", "recording", "words", "match_percent", "wer", "normalised_wer")


def print_alignments(summary: AlignmentSummary, as_json: bool) -> None:
    tell_failures(summary.failures)
    rows = [
        (
            name,
            recording,
            raw.words,
            *(round(x, 2) for x in (100 * match_rate, raw.percent, normalised.percent)),
        )
        for name, recording, match_rate, raw, normalised in summary.documents
    ]
    if as_json:
        print_json([dict(zip(_COLUMNS, row, strict=True)) for row in rows])
    else:
        print_rows(_COLUMNS, rows, "\t")
    raw = sum((document.raw for document in summary.documents), ErrorRate())
    normalised = sum((document.normalised for document in summary.documents), ErrorRate())
    say(f"{count(len(rows), 'document')}: WER {raw.percent:.1f}%, normalised {normalised.percent:.1f}%.")


def tell_projection(summary: ProjectionSummary, output: Path, settings: ProjectSettings) -> None:
    tell_failures(summary.failures)
    say(f"{output}: {count(summary.documents, 'document')}, {count(summary.sentences, 'sentence')}.")
    tell_fates(summary.fates)
    if summary.ledger and summary.documents:
        say(f"{summary.ledger} says what became of each.")
    if settings.policy == "published":
        say(f"{count(summary.dropped_sentences, 'sentence')} dropped for invalid annotation.")
    if summary.unmatched:
        kinds = ", ".join(f"{number} {kind}" for kind, number in sorted(summary.unmatched.items()))
        fate = (
            "left out"
            if settings.drop_unmatched
            else "marked `# unmatched`; --drop-unmatched leaves them out"
        )
        say(f"{count(summary.unmatched.total(), 'sentence')} with no human counterpart ({kinds}), {fate}.")


def tell_failures(failures: Mapping[str, str]) -> None:
    for name, why in failures.items():
        say(f"error: {name}: {why}")


def tell_fates(fates: Mapping[Any, int]) -> None:
    counts = ", ".join(f"{fates.get(fate, 0):,} {fate}" for fate in Fate)
    say(f"{count(sum(fates.values()), 'source mention')}: {counts}.")
