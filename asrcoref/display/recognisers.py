"""The table and the plot that rank recognisers."""

from pathlib import Path

from asrcoref.display.projection import tell_failures
from asrcoref.display.terminal import count, print_json, print_rows, say, table_style
from asrcoref.evaluation.compare_asr import AsrComparison
from asrcoref.evaluation.recognisers import MEASURES
from asrcoref.evaluation.significance import Difference
from asrcoref.files.figures import svg_figure
from asrcoref.files.markup import RowGroup, Table, plain_table

# Every pair is tested on every measure. The JSON has them all.
_TESTS_SHOWN = ("wer", "mentions_kept", "best_conll")
_PANELS_IN_A_ROW = 4


def print_ranking(result: AsrComparison, output_format: str) -> None:
    if output_format == "json":
        print_json(result.as_records())
    elif output_format == "csv":
        print_rows(
            ("name", "rank", *MEASURES),
            ([own[key] for key in ("name", "rank", *MEASURES)] for own in result.as_records()),
        )
    else:
        print(_tables(result, output_format))
    tell_failures(result.failures)
    for name, words in (+result.invented).items():
        say(f"{name} has {count(words, 'word')} beyond the edges of its recordings. They count as errors.")
    for name, documents in result.not_found.items():
        lost = f"{count(len(documents), 'document')} too unlike the human text, such as {documents[0]}"
        remedy = "Check that the recordings are the right ones"
        say(f"warning: {name} has {lost}. Their mentions count as lost. {remedy}.")
    say(
        f"{count(result.documents, 'document')}. The best is {result.ranked()[0]}."
        if len(result.names) > 1
        else f"{count(result.documents, 'document')}."
    )
    if not all(own.can_be_significant for own in result.measures.values()) or result.documents == 1:
        say("warning: with so few documents, no difference can be significant, and intervals are too narrow.")


def _tables(result: AsrComparison, output_format: str) -> str:
    style, ranked = table_style(output_format), result.ranked()
    rows = [
        [MEASURES[key], *(own.systems[name].written(digits=1) for name in ranked)]
        for key, own in result.measures.items()
    ]
    tests = [
        RowGroup(MEASURES[key], list(map(_test_row, own.differences)))
        for key, own in result.measures.items()
        if key in _TESTS_SHOWN and own.differences
    ]
    tables = [plain_table([["In percent", *ranked], *rows], style)]
    if tests:
        header = ["Transcripts", "Minus", "Difference", "p (Holm)", "Significant"]
        tables.append(Table(header, tests, names=2).render(style))
    return "\n\n".join(tables)


def _test_row(test: Difference) -> list[str]:
    verdict = "yes" if test.is_significant else "no"
    p = "none" if test.p_holm is None else f"{test.p_holm:.4f}"
    return [test.first, test.second, test.estimate.written("+", 1), p, verdict]


def plot_ranking(result: AsrComparison, path: Path) -> None:
    """A panel for each measure, with each recogniser's interval."""
    ranked, rows = result.ranked(), -(-len(result.measures) // _PANELS_IN_A_ROW)
    with svg_figure(path, 11, rows * (1 + 0.3 * len(ranked))) as figure:
        panels = list(figure.subplots(rows, _PANELS_IN_A_ROW, sharey=True, squeeze=False).flat)
        for (key, comparison), panel in zip(result.measures.items(), panels, strict=False):
            for row, estimate in enumerate(comparison.systems[name] for name in ranked):
                if estimate.low is not None:
                    panel.hlines(row, estimate.low, estimate.high, f"C{row}")
                panel.plot(estimate.value, row, "o", color=f"C{row}")
            panel.set(title=f"{MEASURES[key]} (%)", ylim=(len(ranked) - 0.5, -0.5))
            panel.grid(axis="x", alpha=0.3)
            panel.spines[["top", "right"]].set_visible(False)
        panels[0].set_yticks(range(len(ranked)), ranked)
        for unused in panels[len(result.measures) :]:
            unused.set_visible(False)
