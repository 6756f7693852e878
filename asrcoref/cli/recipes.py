"""The commands that build a corpus from a recipe."""

import shlex
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

import asrcoref
from asrcoref.cli.common import USAGE_ERROR, AsJson, LanguageCode, Threads, fail_if, given
from asrcoref.display.progress import stage_bar
from asrcoref.display.terminal import count, print_json, say

RecipeFile = Annotated[Path, typer.Argument(metavar="RECIPE.toml")]
WorkOption = Annotated[
    Path | None, typer.Option(help="The work folder. work/RECIPE beside the recipe by default.")
]
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Workers on this machine.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be done and why.")]


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for its files.")] = Path(
        "asrcoref-demo"
    ),
    backend: Annotated[
        Literal["whisperx", "faster-whisper"], typer.Option(help="What runs Whisper.")
    ] = "faster-whisper",
    threads: Threads = None,
) -> None:
    """Run every stage on a one-minute French interview, and show the result."""
    from asrcoref.display.runs import tell_run
    from asrcoref.display.side_by_side import print_side_by_side
    from asrcoref.pipeline.demo import run_demo

    summary = run_demo(output, backend, threads)
    if not set(summary.failures) - {"release"}:
        print_side_by_side(output / "human.conllu", output / "corpus.conllu", output / "ledger.tsv")
    tell_run(summary)
    recipe = shlex.quote(str(output / "recipe.toml"))
    say(f"Open {output / 'report.html'} for an overview. To correct the annotation, and build it again:")
    say(f"  asrcoref review {recipe}")
    say(f"  asrcoref run {recipe}")
    fail_if(summary.failures)


def init(
    recordings: Annotated[
        Path,
        typer.Argument(
            metavar="AUDIO",
            help="A folder of audio, or of transcripts. Or a recipe, to write its experiment.",
        ),
    ],
    human: Annotated[
        list[Path] | None, typer.Argument(help="The annotated human transcripts, in CorefUD.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The file to write, or a folder for recipe.toml or experiment.toml."
        ),
    ] = None,
    patterns: Annotated[Path | None, typer.Option(help="A CSV that maps ids to recordings' names.")] = None,
    name: Annotated[
        str | None, typer.Option(help="The corpus's name, in letters and digits. It is ASR by default.")
    ] = None,
    language: LanguageCode = None,
    predict: Annotated[
        bool, typer.Option("--predict", help="There is no annotation: a resolver is to make it.")
    ] = False,
    model: Annotated[
        str | None, typer.Option(help="With --predict, the resolver. It is fr-spoken by default.")
    ] = None,
) -> None:
    """Write a commented recipe and its manifest, or the experiment for a recipe."""
    from asrcoref.display.runs import tell_new_recipe
    from asrcoref.pipeline.recipe.init import init_archive, init_recipe

    if recordings.suffix == ".toml":
        from asrcoref.pipeline.experiment.init import init_experiment

        if human or predict or given(patterns=patterns, name=name, language=language, model=model):
            raise typer.BadParameter(
                "the experiment takes everything from the recipe. Give only that and -o."
            )
        file = init_experiment(recordings, output)
        say(f"{file}: check its settings, and then: asrcoref experiment {file}")
        return
    output = output or Path()
    if bool(human) == predict:
        raise typer.BadParameter("give either the annotated human transcripts, or --predict.")
    for option in given(model=model) if human else given(language=language, name=name, patterns=patterns):
        raise typer.BadParameter(
            f"--{option} does nothing {'without' if human else 'with'} --predict. Remove it."
        )
    if human:
        tell_new_recipe(init_recipe(recordings, human, output, patterns, name or "ASR", language))
    else:
        recipe, found = init_archive(recordings, output, model or "fr-spoken")
        say(f"{recipe}: {count(found, 'recording')}. Check the file, and then: asrcoref run {recipe}")


def run(
    recipe: RecipeFile,
    work: WorkOption = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    threads: Threads = None,
    dry_run: DryRun = False,
    force: Annotated[
        list[str] | None,
        typer.Option(metavar="STAGE", help="Do a stage again, such as transcribe. It may be repeated."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Build a corpus from a recipe. Only what has changed is done again."""
    from asrcoref.display.runs import print_steps, tell_run

    with stage_bar() as advance:
        summary = asrcoref.run_recipe(
            recipe,
            work=work,
            jobs=jobs,
            scheduler=scheduler,
            threads=threads,
            dry_run=dry_run,
            on_progress=advance,
            force=force or (),
        )
    if as_json:
        print_json(asdict(summary))
    elif dry_run:
        print_steps(summary.steps)
    tell_run(summary, dry_run)
    fail_if(summary.failures)


def prune(
    recipe: RecipeFile,
    work: WorkOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be removed.")] = False,
    transcripts: Annotated[
        bool, typer.Option("--transcripts", help="Also remove unused transcripts.")
    ] = False,
    models: Annotated[
        bool, typer.Option("--models", help="Also remove an experiment's unused models.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Free what a work folder's recipe or experiment no longer uses."""
    from asrcoref.display.runs import print_pruned
    from asrcoref.pipeline.engine.work import RunOptions
    from asrcoref.pipeline.experiment.run import carry_out_experiment
    from asrcoref.pipeline.experiment.schema import is_experiment
    from asrcoref.pipeline.recipe import prune as pruning
    from asrcoref.pipeline.recipe.run import carry_out_recipe

    carry_out = carry_out_experiment if is_experiment(recipe) else carry_out_recipe
    _, planned = carry_out(recipe, work, RunOptions(jobs=1, dry_run=True))
    also = [pruning.TRANSCRIPTS] * transcripts + [pruning.MODELS] * models
    summary = pruning.prune(recipe, planned, also=also, dry_run=dry_run)
    print_pruned(summary, dry_run, as_json)


def download(recipe: RecipeFile, work: WorkOption = None, as_json: AsJson = False) -> None:
    """Fetch every model that a recipe or an experiment needs, so that it can run with no network."""
    from asrcoref.display.doctor import tell_download
    from asrcoref.pipeline.experiment.run import downloads_of
    from asrcoref.pipeline.recipe.download import fetch_all

    models = []
    for model in fetch_all(downloads_of(recipe, work)):
        tell_download(model)
        models.append(model)
    if as_json:
        print_json(list(map(asdict, models)))
    if any(model.status == "failed" for model in models):
        raise typer.Exit(USAGE_ERROR)
    say(f"{recipe} can now run with no network." if models else f"{recipe} needs no download.")


def doctor(
    recipe: Annotated[
        Path | None,
        typer.Argument(metavar="[RECIPE.toml]", help="Look for its models, not the default ones."),
    ] = None,
    work: WorkOption = None,
    as_json: AsJson = False,
) -> None:
    """Show the versions, devices and caches of this machine, and what is missing.

    With a recipe, the exit status is 1 if there is a problem.
    """
    from asrcoref.display.doctor import print_checkup
    from asrcoref.pipeline.experiment.run import downloads_of
    from asrcoref.pipeline.recipe.doctor import check_up

    checkup = check_up(partial(downloads_of, recipe, work) if recipe else None)
    print_json(asdict(checkup)) if as_json else print_checkup(checkup)
    fail_if(recipe and checkup.problems)
