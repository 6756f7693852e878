"""The commands that check a corpus and release it."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import asrcoref
from asrcoref.cli.common import (
    AsJson,
    LanguageCode,
    SharedRecordings,
    fail_if,
    failing_on,
    given,
)
from asrcoref.core.errors import AsrcorefError
from asrcoref.display.terminal import count, say


def validate(
    paths: Annotated[list[Path], typer.Argument(help="CorefUD files, or folders of them.")],
    as_json: AsJson = False,
    style: Annotated[
        Literal["text", "json", "github"],
        typer.Option("--format", help="github prints annotations for GitHub Actions."),
    ] = "text",
    language: LanguageCode = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, help="Processes that check at once.")] = 1,
) -> None:
    """List every fault of a corpus, with its file and line."""
    from asrcoref.corpus.validation.validator import find_conllu
    from asrcoref.display.problems import print_problems

    files = find_conllu(paths)
    problems = asrcoref.validate(files, language=language, jobs=jobs)
    print_problems(problems, "json" if as_json else style, count(len(files), "file"))
    fail_if(any(strict or problem.severity == "error" for problem in problems))


def stats(
    files: Annotated[list[Path], typer.Argument(help="CorefUD files, or folders of them.")],
    as_json: AsJson = False,
    style: Annotated[Literal["text", "markdown", "csv", "json"], typer.Option("--format")] = "text",
) -> None:
    """Count documents, words, entities and mentions, as in the paper's Table 1."""
    from asrcoref.display.corpus import print_statistics
    from asrcoref.formats.corpora import files_of

    files = [file for path in files for file in files_of(path)]
    print_statistics(files, list(map(asrcoref.statistics, files)), "json" if as_json else style)


def release(
    splits: Annotated[list[Path], typer.Argument(help="A CorefUD file for each split, or a folder of them.")],
    version: Annotated[str, typer.Option(help="Such as 1.0.")],
    name: Annotated[str, typer.Option(help="In letters and digits, such as ANCORASR.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default, the folder `releases`.")
    ] = None,
    licence: Annotated[
        str, typer.Option("--licence", "--license", help="Needed. Such as 'CC BY-NC-SA 4.0'.")
    ] = "",
    authors: Annotated[
        list[str] | None, typer.Option("--author", help="'Family, Given', or a group. Once for each.")
    ] = None,
    citation: Annotated[str, typer.Option(help="What users of the corpus should cite.")] = "",
    description: Annotated[str, typer.Option(help="The data card's first paragraph, in Markdown.")] = "",
    ledger: Annotated[Path | None, typer.Option(help="The projection's ledger.")] = None,
    human: Annotated[list[Path] | None, typer.Option(help="The human transcripts, for the WER.")] = None,
    gold: Annotated[list[str] | None, typer.Option(help="A split that was checked elsewhere.")] = None,
    formats: Annotated[
        list[str] | None, typer.Option("--format", help="Also write conll2012, jsonlines, datasets or eaf.")
    ] = None,
    language: LanguageCode = None,
    allow_failures: Annotated[
        bool, typer.Option("--allow-failures", help="Go without documents that the ledger says have failed.")
    ] = False,
    allow_shared_recordings: SharedRecordings = False,
) -> None:
    """Write a versioned release of split files.

    A recipe makes its own, through `run`.
    """
    from asrcoref.release.record import ReleaseError

    if recipe := next((path for path in splits if path.suffix == ".toml"), None):
        raise AsrcorefError(f"a recipe is released by its [release] section. Run `asrcoref run {recipe}`.")
    with failing_on(ReleaseError):
        folder = asrcoref.make_release(
            splits,
            name=name,
            version=version,
            licence=licence,
            citation=citation,
            description=description,
            ledger=ledger,
            language=language,
            allow_failures=allow_failures,
            allow_shared_recordings=allow_shared_recordings,
            **given(output=output, human=human, gold=gold, formats=formats, authors=authors),
        )
    say(f"The release is {folder}.")


def verify(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="A release, or its archive.")],
    as_json: AsJson = False,
) -> None:
    """Check a release: its checksums, its data, and what it says of itself."""
    from asrcoref.display.problems import print_problems

    print_problems(problems := asrcoref.verify_release(path), "json" if as_json else "text", str(path))
    fail_if(any(problem.severity == "error" for problem in problems))


def diff(
    old: Annotated[Path, typer.Argument(help="A release, its archive, or a CorefUD file.")],
    new: Annotated[Path, typer.Argument(help="The same.")],
    as_json: AsJson = False,
    brief: Annotated[bool, typer.Option("--brief", help="Only count the changes in each document.")] = False,
) -> None:
    """Say what changed between two releases, by document and by mention."""
    from asrcoref.display.corpus import print_changes

    print_changes(list(asrcoref.diff_releases(old, new)), as_json, brief)
