"""The `gtm` commands: which of two given candidates a pronoun refers to."""

from pathlib import Path
from typing import Annotated

import typer

import asrcoref
from asrcoref.cli.common import AsJson, Device, LanguageCode, Threads, fail_if
from asrcoref.cli.resolvers import Force, ModelOutput
from asrcoref.cli.settings import ExtractOptions, GtmOptions
from asrcoref.core.errors import printable
from asrcoref.display.progress import share_bar
from asrcoref.display.terminal import count, print_json, say

ModelFolder = Annotated[Path, typer.Argument(help="A folder that `gtm train` wrote.")]
_FORMATS = "In GAP's, DPR's or Winogender's format."


def train(
    files: Annotated[list[Path], typer.Argument(metavar="TRAIN...", help=_FORMATS)],
    output: ModelOutput,
    settings: GtmOptions,
    dev: Annotated[Path | None, typer.Option(help="Its score picks the epoch to keep.")] = None,
    device: Device = "auto",
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Train Coref-MTL. The same command again resumes a run that was stopped."""
    from asrcoref.gtm.curves import CURVES
    from asrcoref.gtm.scores import MEASURE_NAMES
    from asrcoref.resolvers.folder import read_model_record

    with share_bar("Training") as advance:
        scores = asrcoref.train_gtm(
            files,
            output,
            dev=dev,
            device=device,
            threads=threads,
            force=force,
            on_progress=advance,
            **dict(settings),
        )
    measure = MEASURE_NAMES[read_model_record(output).data["dev_measure"]]
    say(f"{output}: {measure} {max(scores):.2f} on dev. {CURVES} there plots the losses and the weights.")


def evaluate(
    model: ModelFolder,
    test: Annotated[Path, typer.Argument(help=_FORMATS)],
    against: Annotated[
        Path | None, typer.Option(help="The same examples on another text, as `gtm extract` pairs them.")
    ] = None,
    as_json: AsJson = False,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Score a model, beside the baseline that takes the nearer candidate."""
    from asrcoref.gtm.examples import nearest_candidate
    from asrcoref.gtm.files import read_twins
    from asrcoref.gtm.tables import BASELINE, as_records, evaluation_tables

    examples = asrcoref.read_gtm(test, need_answers=True)
    texts = {"Model": examples} | ({"Model, other text": read_twins(against, examples)} if against else {})
    resolver = asrcoref.GtmResolver(model, device=device, threads=threads)
    with share_bar("Resolving") as advance:
        systems = {name: asrcoref.score_gtm(resolver.predict(own, advance)) for name, own in texts.items()}
    systems[BASELINE] = asrcoref.score_gtm(map(nearest_candidate, examples))
    if not (comparison := asrcoref.compare_gtm(systems)).can_be_significant:
        say(
            f"warning: with {count(comparison.documents, 'group')}, no lead can be significant, and "
            "intervals are too narrow. Add documents, or empty the URL column to resample each text."
        )
    if as_json:
        own, *other, baseline = as_records(systems, comparison).values()
        print_json(own | {"baseline": baseline} | ({"against": other[0]} if other else {}))
    else:
        print(evaluation_tables(systems, comparison))


def predict(
    model: ModelFolder,
    examples: Annotated[Path, typer.Argument(metavar="INPUT", help=f"{_FORMATS} It needs no answers.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="GAP's submission format, or probabilities in a .json.")
    ],
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Decide for A and for B in each example of a file."""
    from asrcoref.files.plain import refuse_overwriting
    from asrcoref.gtm.choices import write_probabilities
    from asrcoref.gtm.files import write_submission

    refuse_overwriting([output], [examples, *model.glob("**/*")])
    asked = asrcoref.read_gtm(examples)
    with share_bar("Resolving") as advance:
        choices = asrcoref.GtmResolver(model, device=device, threads=threads).predict(asked, advance)
    (write_probabilities if output.suffix.lower() == ".json" else write_submission)(choices, output)
    say(f"{output}: {count(len(choices), 'example')}.")


def resolve(
    model: ModelFolder,
    text: str,
    pronoun: str,
    a: Annotated[str, typer.Argument(help="A candidate, as the text spells it.")],
    b: Annotated[str, typer.Argument(help="The other.")],
    as_json: AsJson = False,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Say which of two candidates a pronoun refers to, in a sentence of yours."""
    from asrcoref.gtm.choices import choice_record

    example = asrcoref.GtmExample.from_words(text, pronoun, a, b)
    if example.repeated:
        starts = ", ".join(
            f"'{words}' at {start}" for words, (start, _) in zip(example.words, example.spans, strict=True)
        )
        say(f"warning: the text has the {' and a '.join(example.repeated)} twice or more. Taken: {starts}.")
    (choice,) = asrcoref.GtmResolver(model, device=device, threads=threads).predict([example])
    if as_json:
        print_json(choice_record(choice))
        return
    print(printable(choice.antecedent))
    for words, probability in zip(example.words[1:], choice.probabilities, strict=True):
        say(f"{probability:.2f}  {words}")
    if not any(choice.decisions):
        say("warning: the model finds neither candidate likely.")


def extract(
    corpora: Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="CorefUD files.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The examples, in GAP's format.")],
    settings: ExtractOptions,
    projection: Annotated[
        Path | None,
        typer.Option(help="The same documents on ASR text. Only examples that both have are kept."),
    ] = None,
    projection_output: Annotated[Path | None, typer.Option(help="The examples on that text.")] = None,
    language: LanguageCode = None,
) -> None:
    """Make examples of a corpus's third-person pronouns, each with its antecedent and a wrong candidate."""
    from asrcoref.gtm.extract import extract_files

    summary = extract_files(corpora, output, projection, projection_output, language, settings)
    for failure in summary.failures:
        say(f"error: {failure}")
    written = f"{output} and {projection_output}" if projection_output else output
    say(f"{written}: {count(summary.examples, 'example')}.")
    if reasons := ", ".join(f"{number:,} {reason}" for reason, number in summary.left_out.most_common()):
        say(f"Pronouns left out: {reasons}.")
    fail_if(summary.failures)
