"""The commands that review and correct."""

import shlex
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from asrcoref.cli.common import AsJson, LanguageCode, OutputCorpus, fail_if
from asrcoref.core.errors import InputError
from asrcoref.display.terminal import count, print_json, say

if TYPE_CHECKING:
    from asrcoref.review.gold.apply import CorrectionSummary
    from asrcoref.review.queue.files import RunFiles


Silver = Annotated[
    Path,
    typer.Argument(help="The silver corpus before any correction, or a RECIPE.toml that has been run."),
]
Human = Annotated[
    list[Path] | None, typer.Option(help="The annotated human transcripts. It may be repeated.")
]
LedgerFile = Annotated[Path | None, typer.Option(help="The ledger that was written with the corpus.")]
Corrections = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of corrections.")]
Documents = Annotated[
    list[str] | None,
    typer.Option("--document", help="Only this id, or such ids as 'ESLO-01*'. It may be repeated."),
]
Reviewer = Annotated[str, typer.Option(metavar="NAME", help="Your name, to record with each correction.")]
WorkOption = Annotated[Path | None, typer.Option(metavar="DIR", help="The recipe's work folder.")]
SilverFile = Annotated[Path, typer.Argument(help="The silver corpus, before any correction.")]


def run_files(source: Path, work: Path | None, is_corrected: bool = False, **options: Any) -> "RunFiles":
    """An option that is given wins over the recipe."""
    from asrcoref.pipeline.recipe.outputs import files_of_run
    from asrcoref.review.queue.files import RunFiles

    is_recipe = source.suffix.lower() == ".toml"
    if work and not is_recipe:
        raise InputError(source, "--work goes with a recipe. Give a RECIPE.toml, or leave --work out.")
    own = options.get("corrections")
    files = files_of_run(source, work, is_corrected, own) if is_recipe else RunFiles(source)
    return replace(files, **{name: value for name, value in options.items() if value})


def report(
    corpus: Annotated[Path, typer.Argument(help="A projected corpus, or a RECIPE.toml that has been run.")],
    human: Human = None,
    ledger: LedgerFile = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML file to write.")] = Path(
        "report.html"
    ),
    title: Annotated[str | None, typer.Option(help="By default, the name of the first argument.")] = None,
    work: WorkOption = None,
    language: LanguageCode = None,
) -> None:
    """Write one HTML page with a run's totals, and the two transcripts side by side."""
    from asrcoref.review.report import command as stage

    files = run_files(corpus, work, is_corrected=True, human=human, ledger=ledger, language=language)
    if not (files.human and files.ledger):
        raise InputError(corpus, "a report compares it with its source. Give --human and --ledger.")
    stage.report(
        files.corpus, files.human, files.ledger, output, title=title or corpus.stem, language=files.language
    )
    say(f"{output}: open it in a browser.")


def review(
    silver: Silver,
    corrections: Corrections = None,
    human: Human = None,
    ledger: LedgerFile = None,
    audio: Annotated[Path | None, typer.Option(help="The recording, or a folder of them.")] = None,
    documents: Documents = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page, if this is run from a terminal.")] = True,
    reviewer: Reviewer = "",
    settle: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="Settle reviewers' differences. Give it once for each one's folder."
        ),
    ] = None,
    work: WorkOption = None,
    language: LanguageCode = None,
) -> None:
    """Check and correct a corpus in a local page, the doubtful places first."""
    import sys

    from asrcoref.review.page.browser import open_privately
    from asrcoref.review.page.documents import OpenDocuments
    from asrcoref.review.page.server import serve

    files = run_files(
        silver,
        work,
        corrections=corrections,
        human=human,
        ledger=ledger,
        audio=audio,
        language=language,
        reviewer=reviewer,
        settle=settle,
    )
    opened = OpenDocuments(files, documents or ())
    if not opened.is_settlement:
        _warn_of_blind_spots(files)
    next_command = _next_command(silver, work, corrections, files)

    def announce(address: str) -> None:
        left = "" if opened.doubtful is None else f", {count(opened.doubtful, 'doubtful place')}"
        say(f"{count(len(opened.names), 'document')}{left} to check.")
        say(f"Every edit is saved in {files.corrections}. Ctrl+C stops the server.")
        say(f"`{next_command}` then writes the corrected corpus.")
        say("Whoever has this address can read and edit the review:")
        print(address, flush=True)
        if browser and sys.stderr.isatty():
            open_privately(address)

    serve(opened, port, next_command, announce)
    say(f"To write the corrected corpus, run: {next_command}")


def _next_command(silver: Path, work: Path | None, corrections: Path | None, files: "RunFiles") -> str:
    """The one that applies the corrections. A recipe reads only those of its own folder."""
    if silver.suffix.lower() == ".toml" and not corrections:
        words: list[object] = ["run", silver, *(["--work", work] if work else [])]
    else:
        output = f"{files.corpus.stem}-corrected.conllu"
        words = ["apply-corrections", files.corpus, files.corrections, "-o", output]
        words += ["--language", files.language] if files.language else []
    return shlex.join(["asrcoref", *map(str, words)])


def _warn_of_blind_spots(files: "RunFiles") -> None:
    if not files.ledger:
        say("warning: without --ledger, the queue knows of no dropped, adjusted or unsure mention.")
    if not (files.human or files.is_predicted):
        say("warning: without --human, the queue knows of no word that the recogniser added.")


def export_sheet(
    silver: Silver,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .csv or .tsv file to write.")],
    corrections: Corrections = None,
    human: Human = None,
    ledger: LedgerFile = None,
    documents: Documents = None,
    everything: Annotated[bool, typer.Option("--all", help="Every sentence, doubtful or not.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that exists.")] = False,
    work: WorkOption = None,
    language: LanguageCode = None,
) -> None:
    """Write the review queue as a table, to edit in a spreadsheet."""
    from asrcoref.files.plain import refuse_overwriting
    from asrcoref.review.queue.files import open_reviews
    from asrcoref.review.sheet.rows import write_sheet

    files = run_files(silver, work, corrections=corrections, human=human, ledger=ledger, language=language)
    refuse_overwriting([output], [silver, *files.inputs])
    if output.is_file() and not force:
        raise InputError(
            output, "it may hold edits that are not imported yet. Name another, or give --force."
        )
    rows = write_sheet(open_reviews(files, documents or ()), output, everything)
    _warn_of_blind_spots(files)
    say(f"{output}: {count(rows, 'sentence')}. Edit `text`, mark `done`, and run `asrcoref import-sheet`.")


def import_sheet(
    silver: Silver,
    sheet: Annotated[Path, typer.Argument(help="The edited sheet, saved as CSV or TSV in UTF-8.")],
    corrections: Corrections = None,
    reviewer: Reviewer = "",
    work: WorkOption = None,
    language: LanguageCode = None,
) -> None:
    """Turn an edited sheet into corrections, and list the rows that cannot be taken."""
    from asrcoref.review.queue.files import open_reviews
    from asrcoref.review.sheet import importing

    files = run_files(silver, work, corrections=corrections, language=language, reviewer=reviewer).alone()
    summary = importing.import_sheet(open_reviews(files), sheet)
    for error in summary.refused:
        say(f"error: {error}")
    done = f"{count(summary.corrections, 'correction')} made, {count(summary.accepted, 'sentence')} accepted"
    say(f"{files.corrections}: {done}, {count(len(summary.refused), 'row')} refused.")
    fail_if(summary.refused)


def sign_off(
    silver: Silver,
    documents: Annotated[list[str], typer.Argument(help="The ids of the documents that you have checked.")],
    corrections: Corrections = None,
    reviewer: Reviewer = "",
    work: WorkOption = None,
    language: LanguageCode = None,
) -> None:
    """Declare documents gold, as they stand with their corrections."""
    from asrcoref.review.gold import signing
    from asrcoref.review.queue.files import open_reviews

    files = run_files(silver, work, corrections=corrections, language=language, reviewer=reviewer).alone()
    summary = signing.sign_off(open_reviews(files, documents))
    conclude(summary, f"{files.corrections}: {count(len(summary.gold), 'document')} signed off.")


def agreement(
    silver: Silver,
    corrections: Annotated[list[Path], typer.Argument(help="A folder of corrections for each reviewer.")],
    # It names what is always done, and scripts may still give it.
    shared: Annotated[bool, typer.Option("--shared", hidden=True)] = True,
    brief: Annotated[bool, typer.Option("--brief", help="Only count the differences.")] = False,
    work: WorkOption = None,
    language: LanguageCode = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far reviewers agree, and list their differences."""
    from asrcoref.display.agreement import print_agreement
    from asrcoref.review.agreement import measure as stage

    files = run_files(silver, work, language=language)
    result = stage.agreement(files.corpus, corrections, language=files.language, shared=shared)
    if as_json:
        print_json(result.as_dict())
    else:
        print_agreement(result, brief)
    if names := result.unshared:
        shown = ", ".join(names[:5]) + ", …" * (len(names) > 5)
        which = f"{count(len(names), 'document')} on which fewer than two reviewers have worked ({shown})"
        say(f"Left out: {which}.")
    for problem in result.problems:
        say(f"error: {problem}")
    fail_if(result.problems)


def derive_corrections(
    silver: SilverFile,
    corrected: Annotated[Path, typer.Argument(help="A corrected copy of it.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder of corrections.")],
    heads: Annotated[bool, typer.Option(help="Record the heads that a person changed.")] = True,
    append: Annotated[
        bool, typer.Option("--append", help="Add to a document's existing corrections.")
    ] = False,
    sign_off: Annotated[bool, typer.Option("--sign-off", help="Sign off each document of the copy.")] = False,
    language: LanguageCode = None,
    as_json: AsJson = False,
) -> None:
    """Turn the differences between a silver file and a corrected copy into corrections."""
    from asrcoref.review.gold import copies

    summary = copies.derive_corrections(
        silver, corrected, output, language=language, heads=heads, append=append, sign_off=sign_off
    )
    conclude(summary, f"{output}: {_counts(summary, 'derived')}.", as_json)


def apply_corrections(
    silver: SilverFile,
    corrections: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of corrections.")],
    output: OutputCorpus,
    silver_ledger: Annotated[Path | None, typer.Option(help="The ledger of SILVER.")] = None,
    ledger: Annotated[
        Path | None, typer.Option(help="A TSV file for that ledger, brought up to date.")
    ] = None,
    transcripts: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for each document's corrected transcript.")
    ] = None,
    language: LanguageCode = None,
    as_json: AsJson = False,
) -> None:
    """Replay corrections, and list those that no longer fit."""
    from asrcoref.pipeline.commands import correct

    summary = correct.apply_corrections(
        silver,
        corrections,
        output,
        silver_ledger=silver_ledger,
        ledger=ledger,
        language=language,
        transcripts=transcripts,
    )
    conclude(summary, f"{output}: {_counts(summary, 'applied')}, {len(summary.problems):,} stale.", as_json)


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
