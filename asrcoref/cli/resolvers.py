"""The commands that train resolvers and use them."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import (
    Backend,
    Device,
    Diarize,
    Diarizer,
    LanguageCode,
    SpeakerModel,
    Speakers,
    Threads,
    fail_if,
    given,
    setting,
    speaker_options,
)
from asrcoref.cli.recipes import DryRun, Jobs, RecipeFile, Scheduler, WorkOption
from asrcoref.display.progress import name_bar, share_bar, stage_bar
from asrcoref.display.terminal import count, say

ModelOutput = Annotated[Path, typer.Option("--output", "-o", help="The model's folder.")]
Layers = Annotated[int | None, typer.Option(help="Use only so many of the encoder's lowest layers.")]
FrozenLayers = Annotated[
    int | None, typer.Option(help="Do not train the embeddings, nor so many of the lowest layers.")
]
AttentionDropout = Annotated[bool, typer.Option(help="Without it, a CPU trains much faster.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the model that is in the folder.")]


def train(
    files: Annotated[list[Path], typer.Argument(metavar="TRAIN...", help="CorefUD files, which are mixed.")],
    dev: Annotated[Path, typer.Option(help="A CorefUD file whose CoNLL score picks the epoch to keep.")],
    output: ModelOutput,
    architecture: Annotated[Literal["corpipe", "wl-coref"], typer.Option()] = "corpipe",
    encoder: Annotated[
        str | None, setting("A Hugging Face name, or a folder.", "almanach/camembertav2-base")
    ] = None,
    epochs: Annotated[int | None, setting("Passes over the data.", 40, min=1)] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    restyle: Annotated[
        bool, typer.Option("--restyle", help="Also learn from human transcripts rewritten as Whisper writes.")
    ] = False,
    start_at_article: Annotated[
        bool, typer.Option("--start-at-article", help="Predict `de [le pain]` for `du pain`.")
    ] = False,
    revision: Annotated[
        str | None, typer.Option(help="The encoder's branch, tag or commit on the hub.")
    ] = None,
    adapters: Annotated[
        int | None, typer.Option(help="Train adapters of this rank, such as 16, and not the encoder itself.")
    ] = None,
    train_embeddings: Annotated[
        bool, typer.Option("--train-embeddings", help="Also train the encoder's table of subwords.")
    ] = False,
    average: Annotated[int | None, typer.Option(help="Also try the mean of so many last epochs.")] = None,
    checkpoint_minutes: Annotated[
        float | None, typer.Option(min=0, help="Between saves; 5 by default.")
    ] = None,
    bfloat16: Annotated[bool, typer.Option(help="Use mixed precision on a CPU that is made for it.")] = True,
    same_speaker: Annotated[bool, typer.Option(help="Tell WL-Coref when two words have one speaker.")] = True,
    adapter_learning_rate: Annotated[float | None, typer.Option()] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Above the encoder.")] = None,
    encoder_learning_rate: Annotated[float | None, typer.Option()] = None,
    batch_tokens: Annotated[int | None, typer.Option(help="Subwords in a step.")] = None,
    window: Annotated[int | None, typer.Option(help="Subwords that are encoded at once.")] = None,
    horizon: Annotated[
        int | None, typer.Option(help="Words before a window that may hold an antecedent.")
    ] = None,
    layers: Layers = None,
    frozen_layers: FrozenLayers = None,
    attention_dropout: AttentionDropout = True,
    same_word: Annotated[bool, typer.Option(help="Tell the model when two head words are the same.")] = True,
    antecedents: Annotated[int | None, typer.Option(help="WL-Coref's candidates for each word.")] = None,
    hidden: Annotated[int | None, typer.Option(help="The width of WL-Coref's fine scorer.")] = None,
    language: LanguageCode = "fr",
    device: Device = "auto",
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Train a resolver. The same command again resumes a run that was stopped."""
    options = given(**locals())
    from asrcoref.resolvers import training
    from asrcoref.resolvers.folder import read_model_record

    with share_bar("Training") as advance:
        training.train(options.pop("files"), on_progress=advance, **options)
    say(f"{output}: dev CoNLL F1 {read_model_record(output).dev:.2f}, with exact matching and no singletons.")


def predict(
    model: Annotated[
        Path, typer.Argument(help="An installed model, such as fr-spoken, or a model's folder.")
    ],
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="CoNLL-U, transcripts, audio, or folders.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="CorefUD, or chains if it ends in .json, .csv or .html.")
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Write chains, whatever the output's name.")
    ] = False,
    parser: Annotated[str | None, typer.Option(help="A Stanza model with which to parse first.")] = None,
    whisper: Annotated[str | None, setting("The Whisper model, for audio.", "large-v3")] = None,
    backend: Backend = None,
    diarize: Diarize = False,
    diarizer: Diarizer = None,
    speakers: Speakers = None,
    speaker_model: SpeakerModel = None,
    singletons: Annotated[bool, typer.Option(help="Keep the entities that are mentioned only once.")] = True,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Find the mentions of new text and link them.

    A model that was trained on ANCOR never links je, vous or nous, for ANCOR does not.
    """
    from asrcoref.pipeline.predict_settings import PredictSettings
    from asrcoref.pipeline.stages.predict_files import predict_files
    from asrcoref.speech.settings import TranscribeSettings

    with name_bar("Resolving") as show:
        summary = predict_files(
            inputs,
            output,
            PredictSettings.given(model=model, device=device, singletons=singletons),
            whisper=TranscribeSettings.given(
                model=whisper,
                backend=backend,
                device=device,
                **speaker_options(diarize, diarizer=diarizer, speakers=speakers, speaker_model=speaker_model),
            ),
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
    from asrcoref.pipeline.experiment.run import run_experiment

    with stage_bar() as advance:
        summary = run_experiment(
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
