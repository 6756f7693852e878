"""`release`, `verify` and `diff`."""

import json
from collections import Counter
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from asrcoref.cli.checking import print_problems
from asrcoref.cli.common import DATA_FAILED, AsJson, LanguageCode, count, printable, say
from asrcoref.errors import AsrcorefError


def release(
    splits: Annotated[list[Path], typer.Argument(help="A CorefUD file for each split, or a folder of them.")],
    version: Annotated[str, typer.Option(help="Such as 1.0.")],
    name: Annotated[str, typer.Option(help="In letters and digits, such as ANCORASR.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder of releases.")] = Path(
        "releases"
    ),
    licence: Annotated[str, typer.Option("--licence", "--license", help="Such as 'CC BY-NC-SA 4.0'.")] = "",
    citation: Annotated[str, typer.Option(help="What users of the corpus should cite.")] = "",
    description: Annotated[str, typer.Option(help="The data card's first paragraph, in Markdown.")] = "",
    ledger: Annotated[Path | None, typer.Option(help="The projection's ledger.")] = None,
    human: Annotated[list[Path] | None, typer.Option(help="The human transcripts, for the WER.")] = None,
    gold: Annotated[list[str] | None, typer.Option(help="A split that was checked elsewhere.")] = None,
    language: LanguageCode = "fr",
) -> None:
    """Write a versioned release of split files. A recipe makes its own, through `run`."""
    from asrcoref.languages import language_code
    from asrcoref.release.from_files import release_files
    from asrcoref.release.record import ReleaseError, describe_release

    if recipe := next((path for path in splits if path.suffix == ".toml"), None):
        raise AsrcorefError(f"a recipe is released by its [release] section. Run `asrcoref run {recipe}`.")
    code = language_code(language)
    about = describe_release(
        code, name=name, version=version, licence=licence, citation=citation, description=description
    )
    try:
        folder = release_files(splits, output, about, code, ledger, human or (), gold or ())
    except ReleaseError as error:
        say(f"error: {error}")
        raise typer.Exit(DATA_FAILED) from None
    say(f"The release is {folder}.")


def verify(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="A release, or its archive.")],
    as_json: AsJson = False,
) -> None:
    """Check a release: its checksums, its data, and what it says of itself."""
    from asrcoref.release.reading import verify_release

    print_problems(verify_release(path), "json" if as_json else "text", str(path))


def diff(
    old: Annotated[Path, typer.Argument(help="A release, its archive, or a CorefUD file.")],
    new: Annotated[Path, typer.Argument(help="The same.")],
    as_json: AsJson = False,
    brief: Annotated[bool, typer.Option("--brief", help="Only count the changes in each document.")] = False,
) -> None:
    """Say what changed between two releases, by document and by mention."""
    from asrcoref.release.diff import diff_releases

    changes = list(diff_releases(old, new))
    if as_json:
        print(json.dumps(list(map(asdict, changes)), indent=2))
    for document, group in groupby([] if as_json else changes, lambda change: change.document):
        own = list(group)
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in Counter(c.kind for c in own).items())
        print(printable(f"{document or 'The release'}: {kinds}"))
        for change in () if brief else own:
            place = f"{change.sentence}:{change.span}  " if change.span else ""
            print(
                printable(f"  {change.kind:<17} {place}{' → '.join(filter(None, (change.old, change.new)))}")
            )
    documents = {change.document for change in changes} - {""}
    say(
        f"{count(len(changes), 'change')}, in {count(len(documents), 'document')}."
        if changes
        else "No change."
    )
