"""`compare`, `compare-asr` and `errors`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from asrcoref.cli import scoring_options as options
from asrcoref.cli.common import AsJson, LanguageCode, Manifest, MinMatch, fail_if, given
from asrcoref.core.errors import AsrcorefError, InputError, require_extra
from asrcoref.display.progress import name_bar
from asrcoref.display.terminal import count, say

DEFAULT_CASES = 2

Samples = Annotated[int, typer.Option(min=1, max=10**7, help="Resamples of the documents.")]
Seed = Annotated[int, typer.Option(min=0)]
Confidence = Annotated[float, typer.Option(min=0, max=1, help="Of the intervals and tests.")]


def compare(
    key: options.Key,
    responses: options.Responses,
    names: options.Names = None,
    match: options.Match = "head",
    exact_match: options.ExactMatch = False,
    keep_singletons: options.KeepSingletons = False,
    zero_match: options.ZeroMatch = "dependent",
    metric: Annotated[str, typer.Option("--metric", "-m", help="The metric whose F1 is tested.")] = "conll",
    samples: Samples = 10_000,
    seed: Seed = 0,
    confidence: Confidence = 0.95,
    against_first: Annotated[
        bool, typer.Option("--against-first", help="Test only the pairs with the first response.")
    ] = False,
    align: options.Align = False,
    language: LanguageCode = "fr",
    min_match: MinMatch = None,
    as_json: AsJson = False,
    output_format: options.Format = "text",
) -> None:
    """Score several systems, with confidence intervals and paired tests."""
    from asrcoref.display.scoring import print_comparison
    from asrcoref.evaluation import significance
    from asrcoref.evaluation.aligned import score_aligned
    from asrcoref.evaluation.matching import MatchSettings
    from asrcoref.evaluation.scorer import score
    from asrcoref.evaluation.scores import check_metric

    check_metric(metric)
    settings = asdict(MatchSettings("exact" if exact_match else match, keep_singletons, zero_match))
    systems = {
        name: score_aligned(key, path, **settings, language=language, **given(min_match=min_match)).scores
        if align
        else score(key, path, **settings)
        for name, path in options.system_names(responses, names).items()
    }
    result = significance.compare(
        systems, metric=metric, samples=samples, seed=seed, confidence=confidence, against_first=against_first
    )
    print_comparison(result, systems, "json" if as_json else output_format)


def compare_asr(
    human: Annotated[Path, typer.Argument(help="The annotated human transcripts.")],
    transcripts: Annotated[
        list[Path], typer.Argument(help="A transcript or a folder of them, for each recogniser.")
    ],
    names: Annotated[
        list[str] | None, typer.Option("--name", help="Once for each of TRANSCRIPTS, in their order.")
    ] = None,
    manifest: Manifest = None,
    language: LanguageCode = "fr",
    min_match: MinMatch = None,
    plot: Annotated[Path | None, typer.Option(help="An SVG file to draw the measures in.")] = None,
    samples: Samples = 10_000,
    seed: Seed = 0,
    confidence: Confidence = 0.95,
    as_json: AsJson = False,
    output_format: options.Format = "text",
) -> None:
    """Rank recognisers by their word errors, and by how much of the annotation their text keeps."""
    from asrcoref.display.recognisers import plot_ranking, print_ranking
    from asrcoref.pipeline.stages import compare_asr as stage
    from asrcoref.projection.settings import AlignSettings

    if plot:
        if plot.suffix.lower() != ".svg":
            raise InputError(plot, "a plot is written as SVG. End its name in .svg.")
        require_extra("plot", "A plot")
    with name_bar("Projecting") as show:
        result = stage.compare_asr(
            human,
            options.system_names(transcripts, names),
            AlignSettings.given(min_match=min_match),
            manifest=manifest,
            language=language,
            samples=samples,
            seed=seed,
            confidence=confidence,
            on_document=show,
        )
    print_ranking(result, "json" if as_json else output_format)
    if plot:
        plot_ranking(result, plot)
    fail_if(result.failures)


def errors(
    key: options.Key,
    responses: options.Responses,
    names: options.Names = None,
    cases: Annotated[
        int | None, typer.Option(min=0, help=f"Cases to print of each class: {DEFAULT_CASES} for one system.")
    ] = None,
    kinds: Annotated[
        list[str] | None, typer.Option("--kind", help="Print cases of this class only, such as span_error.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="An HTML page to write, with every case.")] = None,
    ledger: Annotated[
        Path | None, typer.Option(help="The key's ledger: split the errors by whether the ASR changed words.")
    ] = None,
    zero_match: options.ZeroMatch = "dependent",
    language: LanguageCode = "fr",
    as_json: AsJson = False,
    output_format: options.Format = "text",
) -> None:
    """Sort each system's errors into eight classes, and show them in context."""
    from asrcoref.display.errors import print_errors, write_error_page
    from asrcoref.evaluation.analysis import analyse_errors
    from asrcoref.evaluation.taxonomy import ErrorKind
    from asrcoref.files.plain import refuse_overwriting

    try:
        chosen = [ErrorKind(kind.lower().replace("-", "_")) for kind in kinds or ErrorKind]
    except ValueError:
        raise AsrcorefError(f"--kind must be one of {', '.join(ErrorKind)}.") from None
    refuse_overwriting([html], [key, *responses, ledger])
    paths = options.system_names(responses, names)
    systems = {
        name: analyse_errors(key, path, ledger=ledger, zero_match=zero_match, language=language)
        for name, path in paths.items()
    }
    if html:
        write_error_page(systems, html, key.name, {name: path.name for name, path in paths.items()})
        say(f"{html}: {count(sum(len(analysis.cases) for analysis in systems.values()), 'case')}.")
    limit = DEFAULT_CASES * bool(kinds or len(systems) == 1) if cases is None else cases
    print_errors(systems, "json" if as_json else output_format, chosen, limit)
