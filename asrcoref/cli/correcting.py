"""`apply-corrections` and `derive-corrections`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from asrcoref.cli.common import AsJson, LanguageCode, OutputCorpus, fail_if
from asrcoref.display.terminal import count, print_json, say

if TYPE_CHECKING:
    from asrcoref.pipeline.stages.correct import CorrectionSummary

Silver = Annotated[Path, typer.Argument(help="The projected corpus, before any correction.")]


def apply_corrections(
    silver: Silver,
    corrections: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of corrections.")],
    output: OutputCorpus,
    silver_ledger: Annotated[Path | None, typer.Option(help="The ledger of SILVER.")] = None,
    ledger: Annotated[
        Path | None, typer.Option(help="A TSV file for that ledger, brought up to date.")
    ] = None,
    language: LanguageCode = "fr",
    as_json: AsJson = False,
) -> None:
    """Replay corrections, and list those that no longer fit."""
    from asrcoref.pipeline.stages import correct

    summary = correct.apply_corrections(
        silver, corrections, output, silver_ledger=silver_ledger, ledger=ledger, language=language
    )
    conclude(summary, f"{output}: {_counts(summary, 'applied')}, {len(summary.problems):,} stale.", as_json)


def derive_corrections(
    silver: Silver,
    corrected: Annotated[Path, typer.Argument(help="A corrected copy of it, with the same words.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder of corrections.")],
    heads: Annotated[bool, typer.Option(help="Record heads that differ. Not if a parser moved them.")] = True,
    append: Annotated[
        bool, typer.Option("--append", help="Add to a document's existing corrections.")
    ] = False,
    sign_off: Annotated[bool, typer.Option("--sign-off", help="Sign off each document of the copy.")] = False,
    language: LanguageCode = "fr",
    as_json: AsJson = False,
) -> None:
    """Turn the differences between a silver file and a corrected copy into corrections."""
    from asrcoref.pipeline.stages import derive

    summary = derive.derive_corrections(
        silver, corrected, output, language=language, heads=heads, append=append, sign_off=sign_off
    )
    conclude(summary, f"{output}: {_counts(summary, 'derived')}.", as_json)


def _counts(summary: "CorrectionSummary", verb: str) -> str:
    documents = f"{count(summary.documents, 'document')} ({len(summary.gold):,} gold)"
    return f"{documents}, {count(summary.corrections, 'correction')} {verb}"


def conclude(summary: "CorrectionSummary", message: str, as_json: bool = False) -> None:
    if as_json:
        print_json(asdict(summary))
    for warning in summary.warnings:
        say(f"warning: {warning}")
    for problem in summary.problems:
        say(f"error: {problem}")
    say(message)
    fail_if(summary.problems)
