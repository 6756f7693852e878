"""`validate` and `filter`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import AsJson, InputCorpus, LanguageCode, OutputCorpus, fail_if
from asrcoref.display.terminal import count


def validate(
    paths: Annotated[list[Path], typer.Argument(help="CorefUD files, or folders of them.")],
    as_json: AsJson = False,
    style: Annotated[
        Literal["text", "json", "github"],
        typer.Option("--format", help="github prints annotations for GitHub Actions."),
    ] = "text",
    language: LanguageCode = "fr",
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, help="Processes that check at once.")] = 1,
) -> None:
    """List every fault of a corpus, with its file and line."""
    from asrcoref.corpus.validation.validator import find_conllu
    from asrcoref.display.problems import print_problems
    from asrcoref.pipeline.stages import validate as stage

    files = find_conllu(paths)
    problems = stage.validate(files, language=language, jobs=jobs)
    print_problems(problems, "json" if as_json else style, count(len(files), "file"))
    fail_if(any(strict or problem.severity == "error" for problem in problems))


def filter_sentences(
    source: InputCorpus,
    output: OutputCorpus,
    ledger: Annotated[Path | None, typer.Option(help="The projection's ledger, to bring up to date.")] = None,
    as_json: AsJson = False,
) -> None:
    """Drop the sentences with invalid annotation, and list them with the reasons."""
    from asrcoref.display.problems import print_filtered
    from asrcoref.pipeline.stages.filter import filter_corpus

    summary = filter_corpus(source, output, ledger=ledger)
    print_filtered(summary, output, as_json)
    fail_if(not summary.is_written)
