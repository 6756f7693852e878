"""`score`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from asrcoref.cli import scoring_options as options
from asrcoref.cli.common import AsJson, LanguageCode, MinMatch, given
from asrcoref.core.errors import AsrcorefError


def score(
    files: Annotated[
        list[str],
        typer.Argument(metavar="KEY RESPONSE", help="The gold and the system's output, in CorefUD."),
    ],
    match: options.Match = "head",
    exact_match: options.ExactMatch = False,
    keep_singletons: options.KeepSingletons = False,
    zero_match: options.ZeroMatch = "dependent",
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
    align: options.Align = False,
    language: LanguageCode = "fr",
    min_match: MinMatch = None,
    as_json: AsJson = False,
    output_format: options.Format = "text",
) -> None:
    """Score a system's output with the official CorefUD metrics."""
    from asrcoref.display.scoring import print_scores
    from asrcoref.evaluation import scorer
    from asrcoref.evaluation.matching import MatchSettings

    key, response, chosen = _arguments(files, metrics)
    settings = MatchSettings("exact" if exact_match else match, keep_singletons, zero_match)
    aligned = None
    if align:
        from asrcoref.evaluation.aligned import score_aligned

        aligned = score_aligned(
            key, response, **asdict(settings), language=language, **given(min_match=min_match)
        )
    scores = aligned.scores if aligned else scorer.score(key, response, **asdict(settings))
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
