"""The commands that train resolvers and use them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import asrcoref
from asrcoref.cli.common import Device, LanguageCode, SharedRecordings, Threads, fail_if, given
from asrcoref.cli.recipes import DryRun, Jobs, RecipeFile, Scheduler, WorkOption
from asrcoref.cli.settings import PredictOptions, TrainingOptions, WhisperOptions
from asrcoref.core.errors import AsrcorefError
from asrcoref.display.progress import name_bar, share_bar, stage_bar
from asrcoref.display.terminal import count, say

if TYPE_CHECKING:
    from asrcoref.pipeline.recipe.training import Retraining

ModelOutput = Annotated[Path, typer.Option("--output", "-o", help="The model's folder.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the model that is in the folder.")]


def train(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="TRAIN...", help="CorefUD files, which are mixed, or one RECIPE.toml."),
    ],
    output: ModelOutput,
    settings: TrainingOptions,
    dev: Annotated[
        Path | None, typer.Option(help="A CorefUD file whose CoNLL score picks the epoch to keep.")
    ] = None,
    work: WorkOption = None,
    start: Annotated[
        Path | None,
        typer.Option(
            "--from", help="A model to train further. It gives the defaults, at lower learning rates."
        ),
    ] = None,
    architecture: Annotated[
        Literal["corpipe", "wl-coref"] | None, typer.Option(show_default="corpipe")
    ] = None,
    allow_shared_recordings: SharedRecordings = False,
    checkpoint_minutes: Annotated[
        float | None, typer.Option(min=0, help="Between saves; 5 by default.")
    ] = None,
    language: LanguageCode = None,
    device: Device = "auto",
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Train a resolver. The same command again resumes a run that was stopped.

    A recipe gives its gold documents, and its resolver to start from. Some are kept apart for a score.
    """
    from asrcoref.resolvers.folder import read_model_record

    options = given(architecture=architecture, language=language, checkpoint_minutes=checkpoint_minutes)
    options |= {"device": device, "threads": threads, "force": force, "start": start}
    options |= {"allow_shared_recordings": allow_shared_recordings, **settings.model_dump(exclude_unset=True)}
    if any(file.suffix.lower() == ".toml" for file in files):
        if files[1:] or dev or language:
            raise AsrcorefError("a recipe gives all the data and its language. Name it alone, without --dev.")
        with share_bar("Training") as advance:
            done = asrcoref.train_from_recipe(files[0], output, work=work, on_progress=advance, **options)
        _tell_retraining(done, output)
        return
    if not dev or work:
        raise AsrcorefError("CorefUD files need --dev, and take no --work. Give that, or a RECIPE.toml.")
    with share_bar("Training") as advance:
        asrcoref.train(files, dev, output, on_progress=advance, **options)
    say(f"{output}: dev CoNLL F1 {read_model_record(output).dev:.2f}, with exact matching and no singletons.")


def _tell_retraining(done: "Retraining", model: Path) -> None:
    say(f"{model}: trained on {count(len(done.trained_on), 'gold document')}.")
    if done.after is None:
        say("There is no score, for no gold recording could be kept apart. Sign off another.")
    else:
        before = "" if done.before is None else f"{done.before:.2f} before, and "
        held_out = count(len(done.held_out), "document")
        print(f"CoNLL F1 on {held_out} kept apart: {before}{done.after:.2f} after.")
    if done.before and done.after is not None and done.after <= done.before:
        say("The new model is no better there. Keep the old one, and correct more.")
    else:
        say(f"To use it, name {model} in the recipe's predict.model. Started documents keep their silver.")


def export(model: Annotated[Path, typer.Argument(help="A folder that `train` wrote.")]) -> None:
    """Make a model light: on a CPU it then predicts in int8, faster and with no torch."""
    from asrcoref.resolvers import resolver

    resolver.export(model)
    say(f"{model}: exported. On a CPU it now needs only the predict extra.")


def predict(
    settings: PredictOptions,
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="CoNLL-U, transcripts, audio, or folders.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="CorefUD, or chains if it ends in .json, .csv or .html.")
    ],
    whisper: WhisperOptions,
    as_json: Annotated[
        bool, typer.Option("--json", help="Write chains, whatever the output's name.")
    ] = False,
    parser: Annotated[str | None, typer.Option(help="A Stanza model with which to parse first.")] = None,
    threads: Threads = None,
) -> None:
    """Find the mentions of new text and link them.

    Chains give `I` and `you` to the speakers. CorefUD keeps to the conventions of the model's training data.
    """
    from asrcoref.pipeline.commands.predict import predict_files

    with name_bar("Resolving") as show:
        summary = predict_files(
            inputs,
            output,
            settings,
            whisper=whisper,
            stanza=parser,
            threads=threads,
            as_chains=as_json,
            on_document=show,
        )
    for file in summary.silent:
        say(f"warning: {file} has no words.")
    for failure in summary.failures:
        say(f"error: {failure}")
    say(f"{output}: {count(summary.documents, 'document')}, {count(summary.mentions, 'mention')}.")
    fail_if(summary.failures)


def experiment(
    recipe: RecipeFile,
    work: WorkOption = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    threads: Threads = None,
    dry_run: DryRun = False,
) -> None:
    """Train each system on each training set, and write the tables of their scores. It resumes."""
    from asrcoref.display.runs import print_steps, tell_run
    from asrcoref.evaluation.results import TEXT

    with stage_bar() as advance:
        summary = asrcoref.run_experiment(
            recipe,
            work=work,
            jobs=jobs,
            scheduler=scheduler,
            threads=threads,
            dry_run=dry_run,
            on_progress=advance,
        )
    if dry_run:
        print_steps(summary.steps)
    elif not summary.failures:
        print((summary.work / TEXT).read_text(encoding="utf-8"), end="")
        say(f"{summary.work} has the models, their predictions, these tables and plots.")
    tell_run(summary, dry_run)
    fail_if(summary.failures)
