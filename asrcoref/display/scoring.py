"""What `score` and `compare` print."""

from collections.abc import Mapping
from dataclasses import asdict, astuple
from typing import TYPE_CHECKING, Any

from asrcoref.display.terminal import count, distinct, print_json, print_rows, say, table_style
from asrcoref.evaluation.matching import MatchSettings
from asrcoref.evaluation.scores import JSON_DIGITS, METRICS, Metric, Scores
from asrcoref.evaluation.tables import comparison_table, score_table
from asrcoref.files.markup import RowGroup, Style, Table

if TYPE_CHECKING:
    from asrcoref.evaluation.aligned import AlignedScores
    from asrcoref.evaluation.significance import Comparison

_LOST_COLUMNS = ("document", "source_sentence", "source_span", "source_text", "entity", "fate", "reason")


def print_scores(
    scores: Scores,
    aligned: "AlignedScores | None",
    name: str,
    metrics: list[str],
    settings: MatchSettings,
    output_format: str,
    per_document: bool,
) -> None:
    rows = [(own.documents[0], own) for own in scores.by_document()] if per_document else []
    if output_format == "json":
        record = scores.as_dict(metrics)
        if aligned:
            record["alignment"] = _alignment_record(aligned, metrics)
        if per_document:
            record["documents"] = [{"document": title, **own.as_dict(metrics)} for title, own in rows]
        print_json(record)
        return
    rows.append(("All documents" if per_document else name, scores))
    if aligned:
        rows += [("Ceiling", aligned.ceiling), ("On surviving mentions", aligned.surviving)]
    if output_format == "csv":
        _print_csv(rows, metrics)
    elif output_format == "text" and not per_document:
        print(_by_metric(scores, aligned, metrics))
    else:
        print(_by_row(rows, metrics, table_style(output_format)))
    singletons = "with" if settings.keep_singletons else "without"
    say(f"{count(len(scores.documents), 'document')}, {settings.match} matching, {singletons} singletons.")
    if aligned:
        lost = f"{len(aligned.lost):,} of {count(aligned.key_mentions, 'key mention')}"
        say(
            f"The response's transcript lacks {lost}, singletons included. That costs "
            f"{aligned.asr_loss():.2f} points of CoNLL; the resolver loses {aligned.resolver_loss():.2f}."
        )


def _alignment_record(aligned: "AlignedScores", metrics: list[str]) -> dict[str, Any]:
    return {
        "asr_loss": {metric: round(aligned.asr_loss(metric), JSON_DIGITS) for metric in metrics},
        "resolver_loss": {metric: round(aligned.resolver_loss(metric), JSON_DIGITS) for metric in metrics},
        "ceiling": aligned.ceiling.as_dict(metrics),
        "surviving": aligned.surviving.as_dict(metrics),
        "key_mentions": aligned.key_mentions,
        "lost_mentions": len(aligned.lost),
        "lost": [{column: getattr(row, column) for column in _LOST_COLUMNS} for row in aligned.lost],
    }


def _by_metric(scores: Scores, aligned: "AlignedScores | None", metrics: list[str]) -> str:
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
    return Table(["Metric", "Recall", "Precision", "F1", *losses], [RowGroup("", rows)]).render("text")


def _by_row(rows: list[tuple[str, Scores]], metrics: list[str], style: Style) -> str:
    named = dict(zip(distinct(name for name, _ in rows), (own for _, own in rows), strict=True))
    return score_table(named, style, columns=[""], metrics=metrics, digits=1, mark_best=False)


def _print_csv(rows: list[tuple[str, Scores]], metrics: list[str]) -> None:
    columns = [(m, share) for m in metrics for share in (["f1"] if m == "conll" else Metric._fields)]
    print_rows(
        ["name", *(m if m == "conll" else f"{m}_{s}" for m, s in columns)],
        ((name, *(round(getattr(own[m], share), JSON_DIGITS) for m, share in columns)) for name, own in rows),
    )


def print_comparison(result: "Comparison", systems: Mapping[str, Scores], output_format: str) -> None:
    if output_format == "json":
        scores = {name: own.as_dict() for name, own in systems.items()}
        print_json({**asdict(result), "scores": scores})
    elif output_format == "csv":
        _print_comparison_csv(result)
    else:
        style = table_style(output_format)
        print(score_table(systems, style), comparison_table(result, style), sep="\n\n")
    say(f"{count(result.documents, 'document')}, {count(result.samples, 'sample')}, seed {result.seed}.")
    if result.documents == 1:
        say("warning: one document gives no interval and no test. Divide the text with `# newdoc`.")
    elif not result.can_be_significant:
        remedy = "Add documents or samples" + ", or test fewer pairs (--against-first)" * (len(systems) > 2)
        say(f"warning: with so few, no difference can be significant. {remedy}.")


def _print_comparison_csv(result: "Comparison") -> None:
    systems = [(name, "", *astuple(estimate), "", "") for name, estimate in result.systems.items()]
    pairs = [(d.first, d.second, *astuple(d.estimate), d.p, d.p_holm) for d in result.differences]
    print_rows(("system", "minus", result.metric, "low", "high", "p", "p_holm"), [*systems, *pairs])
