"""`train` and `predict`."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import (
    DATA_FAILED,
    Device,
    LanguageCode,
    Threads,
    count,
    printable,
    progress_bar,
    say,
    share_bar,
)
from asrcoref.cli.transcribing import Backend

ModelOutput = Annotated[Path, typer.Option("--output", "-o", help="The model's folder.")]
Encoder = Annotated[str, typer.Option(help="A Hugging Face name, or a folder.")]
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
    encoder: Encoder = "almanach/camembertav2-base",
    epochs: Annotated[int, typer.Option(min=1)] = 40,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    restyle: Annotated[
        bool, typer.Option("--restyle", help="Also learn from human transcripts rewritten as Whisper writes.")
    ] = False,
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
    options = {name: value for name, value in locals().items() if value is not None}
    from asrcoref.resolvers import training

    with share_bar("Training") as advance:
        scores = training.train(options.pop("files"), on_progress=advance, **options)
    say(f"{output}: dev CoNLL F1 {max(scores):.2f}, with exact matching and no singletons.")


def predict(
    model: Annotated[Path, typer.Argument(help="A folder that `train` wrote.")],
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="CoNLL-U, transcripts, audio, or folders.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="CorefUD, or chains if it ends in .json.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Write chains, whatever the output's name.")
    ] = False,
    parser: Annotated[str | None, typer.Option(help="A Stanza model with which to parse first.")] = None,
    whisper: Annotated[str, typer.Option(help="The Whisper model, for audio.")] = "large-v3",
    backend: Backend = "whisperx",
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Find the mentions of new text and link them.

    A model that was trained on ANCOR never links je, vous or nous, for ANCOR does not.
    """
    from asrcoref.asr.transcriber import Transcriber
    from asrcoref.pipeline.predicting import find_inputs, predict_files
    from asrcoref.resolvers.resolver import Resolver
    from asrcoref.syntax.parser import Parser

    files = find_inputs(inputs, output)
    resolver = Resolver(model, device=device, threads=threads)

    @cache
    def transcriber() -> Transcriber:
        return Transcriber(
            whisper, backend=backend, language=resolver.language, device=device, threads=threads
        )

    with progress_bar() as bar:
        task = bar.add_task("Resolving", total=None)
        summary = predict_files(
            files,
            output,
            resolver,
            lambda audio: transcriber().transcribe(audio),
            Parser(parser, language=resolver.language, device=device, threads=threads) if parser else None,
            as_json or output.suffix.lower() == ".json",
            lambda name: bar.update(task, description=printable(name)),
        )
    for file in summary.silent:
        say(f"warning: {file} has no words.")
    for failure in summary.failures:
        say(f"error: {failure}")
    say(f"{output}: {count(summary.documents, 'document')}, {count(summary.mentions, 'mention')}.")
    if summary.failures:
        raise typer.Exit(DATA_FAILED)
