"""The command line. It only parses: a command imports its stage when it runs, so that `--help` is instant."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

import asrcoref
from asrcoref.cli import evaluation, gtm, recipes, releases, resolvers, review, stages
from asrcoref.cli.common import USAGE_ERROR
from asrcoref.cli.groups import CommandGroup, application
from asrcoref.core.errors import AsrcorefError
from asrcoref.display.terminal import MessageHandler, say

_GTM = CommandGroup(
    "Pick a pronoun's antecedent from two given candidates, with Coref-MTL.",
    {
        "Commands": {
            "train": gtm.train,
            "evaluate": gtm.evaluate,
            "predict": gtm.predict,
            "resolve": gtm.resolve,
            "extract": gtm.extract,
        }
    },
)
COMMANDS = CommandGroup(
    "Move coreference annotation from human transcripts onto ASR transcripts, as valid CorefUD.\n\n"
    "Exit status: 0 done; 1 a check or some documents failed; 2 wrong usage or unreadable input.",
    {
        "Build a corpus from a recipe": {
            "demo": recipes.demo,
            "init": recipes.init,
            "run": recipes.run,
            "prune": recipes.prune,
            "download": recipes.download,
            "doctor": recipes.doctor,
        },
        "Run one stage": {
            "convert": stages.convert,
            "transcribe": stages.transcribe,
            "align": stages.align,
            "project-annotations": stages.project_annotations,
            "filter": stages.filter_sentences,
            "reparse": stages.reparse,
            "move-heads": stages.move_heads,
            "split": stages.split,
        },
        "Review and correct": {
            "report": review.report,
            "review": review.review,
            "export-sheet": review.export_sheet,
            "import-sheet": review.import_sheet,
            "sign-off": review.sign_off,
            "agreement": review.agreement,
            "derive-corrections": review.derive_corrections,
            "apply-corrections": review.apply_corrections,
        },
        "Check and release": {
            "validate": releases.validate,
            "stats": releases.stats,
            "release": releases.release,
            "verify": releases.verify,
            "diff": releases.diff,
        },
        "Train and use resolvers": {
            "train": resolvers.train,
            "export": resolvers.export,
            "predict": resolvers.predict,
            "experiment": resolvers.experiment,
            "gtm": _GTM,
        },
        "Evaluate": {
            "score": evaluation.score,
            "compare": evaluation.compare,
            "errors": evaluation.errors,
            "compare-asr": evaluation.compare_asr,
        },
    },
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"asrcoref {asrcoref.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write to a file or a pipe in its code page, which lacks most letters.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("asrcoref")
    log.handlers, log.propagate = [MessageHandler()], False
    log.setLevel(logging.INFO)
    try:
        application(COMMANDS, _root)(arguments, prog_name="asrcoref")
    except AsrcorefError as error:
        say(f"error: {error}")
        sys.exit(USAGE_ERROR)
    except MemoryError:
        say("error: memory ran out. Divide the input into smaller documents, or ask for fewer --jobs.")
        sys.exit(USAGE_ERROR)
    except OSError as error:
        say(f"error: {os.fspath(error.filename or 'input or output')}: {error.strerror or error}.")
        sys.exit(USAGE_ERROR)
