"""`score`, and the list of the evaluation commands."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from asrcoref.cli import scoring_options as options
from asrcoref.cli.common import AsJson, LanguageCode, count, printable, say
from asrcoref.cli.explaining import compare, errors
from asrcoref.cli.projecting import MinMatch
from asrcoref.errors import AsrcorefError

if TYPE_CHECKING:
    from asrcoref.evaluation.aligned import AlignedScores
    from asrcoref.evaluation.scores import Scores
    from asrcoref.formats.layout import Style

_LOST_COLUMNS = ("document", "source_sentence", "source_span", "source_text", "entity", "fate", "reason")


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
    min_match: MinMatch = 0.3,
    as_json: AsJson = False,
    output_format: options.Format = "text",
) -> None:
    """Score a system's output with the official CorefUD metrics."""
    from asrcoref.evaluation import scorer
    from asrcoref.evaluation.matching import Settings

    key, response, chosen = _arguments(files, metrics)
    settings = Settings("exact" if exact_match else match, keep_singletons, zero_match)
    aligned = None
    if align:
        from asrcoref.evaluation.aligned import score_aligned

        aligned = score_aligned(key, response, **asdict(settings), language=language, min_match=min_match)
    scores = aligned.scores if aligned else scorer.score(key, response, **asdict(settings))

    rows = [(own.documents[0], own) for own in scores.by_document()] if per_document else []
    if as_json or output_format == "json":
        record = scores.as_dict(chosen)
        if aligned:
            record["alignment"] = _alignment_record(aligned, chosen)
        if per_document:
            record["documents"] = [{"document": name, **own.as_dict(chosen)} for name, own in rows]
        print(json.dumps(record, indent=2))
        return
    rows.append(("All documents" if per_document else response.stem, scores))
    if aligned:
        rows += [("Ceiling", aligned.ceiling), ("On surviving mentions", aligned.surviving)]
    if output_format == "csv":
        _print_csv(rows, chosen)
    elif output_format == "text" and not per_document:
        print(_by_metric(scores, aligned, chosen))
    else:
        print(_by_row(rows, chosen, options.table_style(output_format)))
    singletons = "with" if keep_singletons else "without"
    say(f"{count(len(scores.documents), 'document')}, {settings.match} matching, {singletons} singletons.")
    if aligned:
        lost = f"{len(aligned.lost):,} of {count(aligned.key_mentions, 'key mention')}"
        say(
            f"The response's transcript lacks {lost}, singletons included. That costs "
            f"{aligned.asr_loss():.2f} points of CoNLL; the resolver loses {aligned.resolver_loss():.2f}."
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


def _alignment_record(aligned: "AlignedScores", metrics: list[str]) -> dict[str, Any]:
    from asrcoref.evaluation.scores import JSON_DIGITS

    return {
        "asr_loss": {metric: round(aligned.asr_loss(metric), JSON_DIGITS) for metric in metrics},
        "resolver_loss": {metric: round(aligned.resolver_loss(metric), JSON_DIGITS) for metric in metrics},
        "ceiling": aligned.ceiling.as_dict(metrics),
        "surviving": aligned.surviving.as_dict(metrics),
        "key_mentions": aligned.key_mentions,
        "lost_mentions": len(aligned.lost),
        "lost": [{column: getattr(row, column) for column in _LOST_COLUMNS} for row in aligned.lost],
    }


def _by_metric(scores: "Scores", aligned: "AlignedScores | None", metrics: list[str]) -> str:
    from asrcoref.evaluation.scores import METRICS
    from asrcoref.formats.layout import Section, Table

    rows = []
    for metric in metrics:
        figures = [f"{share:.2f}" for share in scores[metric]]
        if metric == "conll":
            figures[:2] = "", ""
        if aligned:
            more = aligned.asr_loss(metric), aligned.resolver_loss(metric), aligned.surviving[metric].f1
            figures += (f"{figure:.2f}" for figure in more)
        rows.append([METRICS[metric], *figures])
    losses = ["ASR loss", "Resolver loss", "F1 on surviving"] if aligned else []
    return Table(["Metric", "Recall", "Precision", "F1", *losses], [Section("", rows)]).render("text")


def _by_row(rows: "list[tuple[str, Scores]]", metrics: list[str], style: "Style") -> str:
    from asrcoref.evaluation.tables import score_table

    named = dict(zip(options.distinct(name for name, _ in rows), (own for _, own in rows), strict=True))
    return score_table(named, style, columns=[""], metrics=metrics, digits=1, mark_best=False)


def _print_csv(rows: "list[tuple[str, Scores]]", metrics: list[str]) -> None:
    from asrcoref.evaluation.scores import JSON_DIGITS, Metric
    from asrcoref.formats.tables import table_writer

    columns = [(m, share) for m in metrics for share in (["f1"] if m == "conll" else Metric._fields)]
    write = table_writer(sys.stdout, ["name", *(m if m == "conll" else f"{m}_{s}" for m, s in columns)], ",")
    for name, own in rows:
        write((printable(name), *(round(getattr(own[m], share), JSON_DIGITS) for m, share in columns)))


COMMANDS = (score, compare, errors)
