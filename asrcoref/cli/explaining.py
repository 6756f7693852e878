"""`compare` and `errors`."""

import json
import sys
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from asrcoref.cli import scoring_options as options
from asrcoref.cli.common import AsJson, LanguageCode, count, printable, say
from asrcoref.cli.projecting import MinMatch
from asrcoref.errors import AsrcorefError

if TYPE_CHECKING:
    from asrcoref.evaluation.analysis import ErrorAnalysis
    from asrcoref.evaluation.significance import Comparison

DEFAULT_CASES = 2


def compare(
    key: options.Key,
    responses: options.Responses,
    names: options.Names = None,
    match: options.Match = "head",
    exact_match: options.ExactMatch = False,
    keep_singletons: options.KeepSingletons = False,
    zero_match: options.ZeroMatch = "dependent",
    metric: Annotated[str, typer.Option("--metric", "-m", help="The metric whose F1 is tested.")] = "conll",
    samples: Annotated[int, typer.Option(min=1, max=10**7, help="Resamples of the documents.")] = 10_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    confidence: Annotated[float, typer.Option(min=0, max=1, help="Of the intervals and tests.")] = 0.95,
    against_first: Annotated[
        bool, typer.Option("--against-first", help="Test only the pairs with the first response.")
    ] = False,
    align: options.Align = False,
    language: LanguageCode = "fr",
    min_match: MinMatch = 0.3,
    as_json: AsJson = False,
    output_format: options.Format = "text",
) -> None:
    """Score several systems, with confidence intervals and paired tests."""
    from asrcoref.evaluation import significance
    from asrcoref.evaluation.aligned import score_aligned
    from asrcoref.evaluation.matching import Settings
    from asrcoref.evaluation.scorer import score
    from asrcoref.evaluation.scores import check_metric
    from asrcoref.evaluation.tables import comparison_table, score_table

    check_metric(metric)
    settings = asdict(Settings("exact" if exact_match else match, keep_singletons, zero_match))
    systems = {
        name: score_aligned(key, path, **settings, language=language, min_match=min_match).scores
        if align
        else score(key, path, **settings)
        for name, path in options.system_names(responses, names).items()
    }
    result = significance.compare(
        systems, metric=metric, samples=samples, seed=seed, confidence=confidence, against_first=against_first
    )
    if as_json or output_format == "json":
        scores = {name: own.as_dict() for name, own in systems.items()}
        print(json.dumps({**asdict(result), "scores": scores}, indent=2))
    elif output_format == "csv":
        _print_comparison_csv(result)
    else:
        style = options.table_style(output_format)
        print(score_table(systems, style), comparison_table(result, style), sep="\n\n")
    say(f"{count(result.documents, 'document')}, {count(samples, 'sample')}, seed {seed}.")
    if result.documents == 1:
        say("warning: one document gives no interval and no test. Divide the text with `# newdoc`.")
    elif not result.can_be_significant:
        remedy = "Add documents or samples" + ", or test fewer pairs (--against-first)" * (len(systems) > 2)
        say(f"warning: with so few, no difference can be significant. {remedy}.")


def _print_comparison_csv(result: "Comparison") -> None:
    from asrcoref.formats.tables import table_writer

    write = table_writer(sys.stdout, ("system", "minus", result.metric, "low", "high", "p", "p_holm"), ",")
    for name, estimate in result.systems.items():
        write((printable(name), "", *astuple(estimate), "", ""))
    for pair in result.differences:
        write((printable(pair.first), printable(pair.second), *astuple(pair.estimate), pair.p, pair.p_holm))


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
    from asrcoref.evaluation.analysis import analyse_errors
    from asrcoref.evaluation.report import asr_layout, case_lines, write_error_page
    from asrcoref.evaluation.tables import error_table
    from asrcoref.evaluation.taxonomy import ErrorKind
    from asrcoref.formats.files import refuse_overwriting

    try:
        chosen = [ErrorKind(kind.lower().replace("-", "_")) for kind in kinds or ErrorKind]
    except ValueError:
        raise AsrcorefError(f"--kind must be one of {', '.join(ErrorKind)}.") from None
    refuse_overwriting([html], [key, *responses, ledger])
    systems = {
        name: analyse_errors(key, path, ledger=ledger, zero_match=zero_match, language=language)
        for name, path in options.system_names(responses, names).items()
    }
    if html:
        write_error_page(systems, html)
        say(f"{html}: {count(sum(len(analysis.cases) for analysis in systems.values()), 'case')}.")
    if as_json or output_format == "json":
        records = {name: analysis.as_dict() for name, analysis in systems.items()}
        print(json.dumps({"systems": records} if len(records) > 1 else records.popitem()[1], indent=2))
        return
    if output_format == "csv":
        _print_errors_csv(systems)
        return
    style = options.table_style(output_format)
    print(error_table(systems, style))
    if by_asr := asr_layout(systems):
        print(f"\n{by_asr.render(style)}")
    limit = DEFAULT_CASES * bool(kinds or len(systems) == 1) if cases is None else cases
    for name, analysis in systems.items() if output_format == "text" and limit else ():
        if len(systems) > 1:
            print(f"\n== {printable(name)} ==")
        for line in case_lines(analysis, chosen, limit, is_coloured=style == "ansi"):
            print(line)


def _print_errors_csv(systems: "dict[str, ErrorAnalysis]") -> None:
    from asrcoref.evaluation.taxonomy import ErrorKind
    from asrcoref.formats.tables import table_writer

    write = table_writer(sys.stdout, ("system", "asr", *ErrorKind), ",")
    for name, analysis in systems.items():
        for wording, counts in (("all", analysis.counts), *(analysis.counts_by_asr or {}).items()):
            write((printable(name), wording, *counts.values()))
