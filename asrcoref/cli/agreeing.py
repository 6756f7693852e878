"""`agreement`."""

from pathlib import Path
from typing import Annotated

import typer

from asrcoref.cli.common import AsJson, fail_if
from asrcoref.cli.reviewing import RecipeLanguage, Silver, WorkOption, run_files
from asrcoref.display.terminal import count, print_json, say


def agreement(
    silver: Silver,
    corrections: Annotated[list[Path], typer.Argument(help="A folder of corrections for each reviewer.")],
    shared: Annotated[
        bool, typer.Option("--shared", help="Only the documents that two reviewers have worked on.")
    ] = False,
    brief: Annotated[bool, typer.Option("--brief", help="Only count the differences.")] = False,
    work: WorkOption = None,
    language: RecipeLanguage = None,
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
        say(
            f"Left out: {which}."
            if shared
            else f"warning: the scores include {which}. There, silver counts as a reviewer's choice. "
            "Give --shared to leave them out."
        )
    for problem in result.problems:
        say(f"error: {problem}")
    fail_if(result.problems)
