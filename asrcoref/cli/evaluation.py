"""The commands that evaluate resolvers and recognisers."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import asrcoref
from asrcoref.cli.common import AsJson, LanguageCode, Manifest, fail_if
from asrcoref.cli.settings import AlignOptions
from asrcoref.core.defaults import MIN_MATCH
from asrcoref.core.errors import AsrcorefError, InputError, require_extra
from asrcoref.display.progress import name_bar
from asrcoref.display.terminal import count, distinct, say

OutputFormat = Literal["text", "json", "csv", "markdown", "latex"]
Key = Annotated[Path, typer.Argument(help="The gold annotation, in CorefUD.")]
Responses = Annotated[list[Path], typer.Argument(metavar="RESPONSE...", help="Each system's output.")]
Names = Annotated[
    list[str] | None, typer.Option("--name", help="A system's name; once for each response, in their order.")
]
Match = Annotated[
    Literal["exact", "partial", "head"] | None,
    typer.Option("--match", "-a", help="When two mentions are one. By default head, if all have heads."),
]
ExactMatch = Annotated[bool, typer.Option("--exact-match", "-x", help="The same as --match exact.")]
KeepSingletons = Annotated[
    bool, typer.Option("--keep-singletons", "-s", help="Score entities of one mention too.")
]
ZeroMatch = Annotated[
    Literal["dependent", "linear"],
    typer.Option("--zero-match", "--zero-match-method", "-z", help="Pair zeros by parents, or by place."),
]
Align = Annotated[
    bool, typer.Option("--align", help="The response is on another transcript of the recording.")
]
# Not from `AlignSettings`: importing pydantic would slow every `score`.
MinMatch = Annotated[float, typer.Option(min=0, max=1, help="The share of words that --align must find.")]
Format = Annotated[OutputFormat, typer.Option("--format", help="How to print the result.")]
DEFAULT_CASES = 2
Samples = Annotated[int, typer.Option(min=1, max=10**7, help="Resamples of the documents.")]
Seed = Annotated[int, typer.Option(min=0)]
Confidence = Annotated[float, typer.Option(min=0, max=1, help="Of the intervals and tests.")]


def score(
    files: Annotated[
        list[str],
        typer.Argument(metavar="KEY RESPONSE", help="The gold and the system's output, in CorefUD."),
    ],
    match: Match = None,
    exact_match: ExactMatch = False,
    keep_singletons: KeepSingletons = False,
    zero_match: ZeroMatch = "dependent",
    metrics: Annotated[
        list[str] | None,
        typer.Option(
            "--metrics",
            "-m",
            metavar="METRIC...",
            help="Of muc bcub ceafe ceafm blanc lea mor zero conll all.",
        ),
    ] = None,
    per_document: Annotated[bool, typer.Option("--per-document", help="Score each document too.")] = False,
    align: Align = False,
    language: LanguageCode = None,
    min_match: MinMatch = MIN_MATCH,
    as_json: AsJson = False,
    output_format: Format = "text",
) -> None:
    """Score a system's output with the official CorefUD metrics."""
    from asrcoref.display.scoring import print_scores
    from asrcoref.evaluation.matching import MatchSettings

    key, response, chosen = _arguments(files, metrics)
    match = "exact" if exact_match else match
    settings = MatchSettings(match or "head", keep_singletons, zero_match)
    options: dict[str, Any] = asdict(settings) | {"match": match}
    aligned = None
    if align:
        aligned = asrcoref.score_aligned(key, response, **options, language=language, min_match=min_match)
    scores = aligned.scores if aligned else asrcoref.score(key, response, **options)
    print_scores(
        scores, aligned, response.stem, chosen, settings, "json" if as_json else output_format, per_document
    )


def _arguments(words: list[str], metrics: list[str] | None) -> tuple[Path, Path, list[str]]:
    """The official `-m muc bcub` takes any number of values, and all but the first arrive among the files."""
    from asrcoref.evaluation.scores import CONLL_PARTS, METRICS, check_metric

    further = [word for word in words if metrics and len(words) > 2 and word in (*METRICS, "all")]
    if len(files := [Path(word) for word in words if word not in further]) != 2:
        raise AsrcorefError(
            f"give one KEY and one RESPONSE, not '{' '.join(map(str, files))}'. "
            "For several responses, use `asrcoref compare`."
        )
    asked = {name for value in (*(metrics or ["all"]), *further) for name in value.lower().split(",")}
    for name in sorted(asked - {"all"}):
        check_metric(name)
    if asked.issuperset(CONLL_PARTS):
        asked.add("conll")
    return files[0], files[1], [name for name in METRICS if name in asked or "all" in asked]


def compare(
    key: Key,
    responses: Responses,
    names: Names = None,
    match: Match = None,
    exact_match: ExactMatch = False,
    keep_singletons: KeepSingletons = False,
    zero_match: ZeroMatch = "dependent",
    metric: Annotated[str, typer.Option("--metric", "-m", help="The metric whose F1 is tested.")] = "conll",
    samples: Samples = 10_000,
    seed: Seed = 0,
    confidence: Confidence = 0.95,
    against_first: Annotated[
        bool, typer.Option("--against-first", help="Test only the pairs with the first response.")
    ] = False,
    align: Align = False,
    language: LanguageCode = None,
    min_match: MinMatch = MIN_MATCH,
    as_json: AsJson = False,
    output_format: Format = "text",
) -> None:
    """Score several systems, with confidence intervals and paired tests."""
    from asrcoref.display.scoring import print_comparison
    from asrcoref.evaluation.scores import check_metric

    check_metric(metric)
    match = "exact" if exact_match else match
    settings: dict[str, Any] = {"match": match, "keep_singletons": keep_singletons, "zero_match": zero_match}
    systems = {
        name: asrcoref.score_aligned(key, path, **settings, language=language, min_match=min_match).scores
        if align
        else asrcoref.score(key, path, **settings)
        for name, path in system_names(responses, names).items()
    }
    result = asrcoref.compare(
        systems, metric=metric, samples=samples, seed=seed, confidence=confidence, against_first=against_first
    )
    print_comparison(result, systems, "json" if as_json else output_format)


def errors(
    key: Key,
    responses: Responses,
    names: Names = None,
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
    zero_match: ZeroMatch = "dependent",
    language: LanguageCode = None,
    as_json: AsJson = False,
    output_format: Format = "text",
) -> None:
    """Sort each system's errors into eight classes, and show them in context."""
    from asrcoref.display.errors import print_errors, write_error_page
    from asrcoref.evaluation.taxonomy import ErrorKind
    from asrcoref.files.plain import refuse_overwriting

    try:
        chosen = [ErrorKind(kind.lower().replace("-", "_")) for kind in kinds or ErrorKind]
    except ValueError:
        raise AsrcorefError(f"--kind must be one of {', '.join(ErrorKind)}.") from None
    refuse_overwriting([html], [key, *responses, ledger])
    paths = system_names(responses, names)
    systems = {
        name: asrcoref.analyse_errors(key, path, ledger=ledger, zero_match=zero_match, language=language)
        for name, path in paths.items()
    }
    if html:
        write_error_page(systems, html, key.name, {name: path.name for name, path in paths.items()})
        say(f"{html}: {count(sum(len(analysis.cases) for analysis in systems.values()), 'case')}.")
    limit = DEFAULT_CASES * bool(kinds or len(systems) == 1) if cases is None else cases
    print_errors(systems, "json" if as_json else output_format, chosen, limit)


def compare_asr(
    human: Annotated[Path, typer.Argument(help="The annotated human transcripts.")],
    transcripts: Annotated[
        list[Path], typer.Argument(help="A transcript or a folder of them, for each recogniser.")
    ],
    settings: AlignOptions,
    names: Annotated[
        list[str] | None, typer.Option("--name", help="Once for each of TRANSCRIPTS, in their order.")
    ] = None,
    manifest: Manifest = None,
    language: LanguageCode = None,
    plot: Annotated[Path | None, typer.Option(help="An SVG file to draw the measures in.")] = None,
    samples: Samples = 10_000,
    seed: Seed = 0,
    confidence: Confidence = 0.95,
    as_json: AsJson = False,
    output_format: Format = "text",
) -> None:
    """Rank recognisers by their word errors, and by how much of the annotation their text keeps."""
    from asrcoref.display.recognisers import plot_ranking, print_ranking
    from asrcoref.evaluation import compare_asr as stage

    if plot:
        if plot.suffix.lower() != ".svg":
            raise InputError(plot, "a plot is written as SVG. End its name in .svg.")
        require_extra("plot", "A plot")
    with name_bar("Projecting") as show:
        result = stage.compare_asr(
            human,
            system_names(transcripts, names),
            settings,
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


def system_names(responses: list[Path], names: list[str] | None) -> dict[str, Path]:
    """The names that were given, or the files' stems, or their paths where stems repeat."""
    if names:
        if not len(names) == len(set(names)) == len(responses):
            raise AsrcorefError("give --name once for each response, with names that differ.")
        return dict(zip(names, responses, strict=True))
    stems = Counter(path.stem for path in responses)
    made = distinct(path.stem if stems[path.stem] == 1 else str(path) for path in responses)
    return dict(zip(made, responses, strict=True))
