"""`validate` and `filter`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import DATA_FAILED, AsJson, LanguageCode, Output, Source, count, printable, say
from asrcoref.errors import Problem


def validate(
    paths: Annotated[list[Path], typer.Argument(help="CorefUD files, or folders of them.")],
    as_json: AsJson = False,
    style: Annotated[
        Literal["text", "json", "github"],
        typer.Option("--format", help="github prints annotations for GitHub Actions."),
    ] = "text",
    language: LanguageCode = "fr",
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
) -> None:
    """List every fault, as file:line: code: message."""
    from asrcoref.validation import validator

    files = validator.find_conllu(paths)
    problems = validator.validate(files, language=language)
    print_problems(problems, "json" if as_json else style, count(len(files), "file"), strict)


def print_problems(problems: list[Problem], style: str, subject: str, strict: bool = False) -> None:
    """And exit with 1 if there is an error."""
    if style == "json":
        print(json.dumps([asdict(problem) for problem in problems], indent=2))
    else:
        for problem in problems:
            print(printable(_annotation(problem) if style == "github" else str(problem)))
    errors = sum(problem.severity == "error" for problem in problems)
    say(f"{subject}: {count(errors, 'error')}, {count(len(problems) - errors, 'warning')}.")
    if errors or (strict and problems):
        raise typer.Exit(DATA_FAILED)


def _annotation(problem: Problem) -> str:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in text)

    file, message = escaped(problem.file, "%\r\n:,"), escaped(problem.message, "%\r\n")
    return f"::{problem.severity} file={file},line={problem.line},title={problem.code}::{message}"


def filter_sentences(
    source: Source,
    output: Output,
    ledger: Annotated[Path | None, typer.Option(help="The projection's ledger, to bring up to date.")] = None,
    as_json: AsJson = False,
) -> None:
    """Drop the sentences with invalid annotation, and list them with the reasons."""
    from asrcoref.pipeline.filtering import filter_corpus

    summary = filter_corpus(source, output, ledger=ledger)
    if as_json:
        entries = [
            {
                "document": d.document,
                "sentence": d.sentence.id,
                "text": d.sentence.text,
                "problems": list(map(asdict, d.problems)),
            }
            for d in summary.dropped
        ]
        print(json.dumps(entries, indent=2))
    else:
        for dropped in summary.dropped:
            for problem in dropped.problems:
                print(printable(f"{problem} (sentence {dropped.sentence.id or 'with no id'})"))
    for link in summary.removed_links:
        say(f"{link} is removed, for it lost an end.")
    for name in summary.renamed_documents:
        say(f"{name}: its entity ids have a prefix now, for an earlier document had used them.")
    say(f"{output}: {count(summary.sentences, 'sentence')} kept, {len(summary.dropped):,} dropped.")
