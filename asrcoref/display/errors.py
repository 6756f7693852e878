"""Error cases in context, for a terminal and as one HTML page."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files

from asrcoref.core.errors import StrPath, printable
from asrcoref.display.terminal import print_json, print_rows, table_style
from asrcoref.evaluation.analysis import WORDINGS, ErrorAnalysis, ErrorCase
from asrcoref.evaluation.excerpts import Piece, in_characters
from asrcoref.evaluation.tables import error_layout, error_table
from asrcoref.evaluation.taxonomy import ErrorKind
from asrcoref.files.markup import RowGroup, Table, ansi, colour
from asrcoref.files.plain import write_whole

MEANINGS = {
    ErrorKind.HEAD_ERROR: "The right words, with another head.",
    ErrorKind.SPAN_ERROR: "The right mention, with other edges.",
    ErrorKind.CONFLATED_ENTITIES: "The response links mentions of another entity to an anchor.",
    ErrorKind.EXTRA_MENTION: "The response links a mention that the key lacks, or has as a singleton.",
    ErrorKind.EXTRA_ENTITY: "The response has an entity that the key lacks.",
    ErrorKind.DIVIDED_ENTITY: "The response does not link some mentions to the anchor of their entity.",
    ErrorKind.MISSING_MENTION: "The key links a mention that the response lacks, or has as a singleton.",
    ErrorKind.MISSING_ENTITY: "The key has an entity that the response lacks.",
}
_WORDING_NOTES = {
    "changed": "the ASR changed its words",
    "unchanged": "same words",
    "unlisted": "not in the ledger",
}


def print_errors(
    systems: Mapping[str, ErrorAnalysis], output_format: str, kinds: Sequence[ErrorKind], limit: int
) -> None:
    """The counts, and as text also the first `limit` cases of each of the `kinds`."""
    if output_format == "json":
        records = {name: analysis.as_dict() for name, analysis in systems.items()}
        print_json({"systems": records} if len(records) > 1 else records.popitem()[1])
        return
    if output_format == "csv":
        _print_errors_csv(systems)
        return
    style = table_style(output_format)
    print(error_table(systems, style))
    if by_asr := asr_layout(systems):
        print(f"\n{by_asr.render(style)}")
    for name, analysis in systems.items() if output_format == "text" and limit else ():
        if len(systems) > 1:
            print(f"\n== {printable(name)} ==")
        for line in case_lines(analysis, kinds, limit, is_coloured=style == "ansi"):
            print(line)


def _print_errors_csv(systems: Mapping[str, ErrorAnalysis]) -> None:
    rows = (
        (name, wording, *counts.values())
        for name, analysis in systems.items()
        for wording, counts in (("all", analysis.counts), *(analysis.counts_by_asr or {}).items())
    )
    print_rows(("system", "asr", *ErrorKind), rows)


def asr_layout(systems: Mapping[str, ErrorAnalysis]) -> Table | None:
    """The counts by what the ASR did to the mention, beside the number of such mentions in the key."""
    sections = []
    for name, analysis in systems.items():
        if (counts := analysis.counts_by_asr) and (mentions := analysis.key_mentions_by_asr):
            rows = [[w.capitalize(), str(mentions[w]), *map(str, counts[w].values())] for w in WORDINGS]
            sections.append(RowGroup(name if len(systems) > 1 else "", rows))
    header = ["ASR wording", "Key Mentions", *(kind.label for kind in ErrorKind)]
    return Table(header, sections) if sections else None


def where(case: ErrorCase) -> str:
    place = (case.key or case.response)[0]
    sentence = place.sentence_id or str(place.sentence)
    is_enough = place.sentence_id and sentence.startswith(case.document)
    notes = [sentence if is_enough else f"{case.document}, sentence {sentence}"]
    notes += [_WORDING_NOTES[case.asr]] if case.asr else []
    notes += [f"mentions not shown: {case._excerpt.omitted}"] if case._excerpt.omitted else []
    return "; ".join(notes)


def case_lines(
    analysis: ErrorAnalysis, kinds: Sequence[ErrorKind], limit: int, *, is_coloured: bool
) -> Iterator[str]:
    """The first `limit` cases of each kind."""
    for kind in kinds:
        cases = [case for case in analysis.cases if case.kind == kind]
        if shown := cases[:limit]:
            yield f"\n{kind.label} ({len(shown)} of {len(cases)}). {MEANINGS[kind]}"
        for case in shown:
            yield f"  {printable(where(case))}"
            sides = map(_coloured, case._excerpt[:2]) if is_coloured else map(printable, case.context)
            yield from (
                f"    {side:<10}{text}" for side, text in zip(("Key", "Response"), sides, strict=True)
            )


def _coloured(pieces: Sequence[Piece]) -> str:
    colours = {"": "", "right": "green", "wrong": "red"}
    return "".join(
        ansi(
            printable(in_characters(p, stars=False)),
            colours[p.verdict] + " bold underline" * (p.role == "head"),
        )
        for p in pieces
    )


def write_error_page(
    systems: Mapping[str, ErrorAnalysis], path: StrPath, key: str, responses: Mapping[str, str]
) -> None:
    """One HTML file that needs no other: the counts of each system, and every case in context."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "errors.html.jinja").read_text(encoding="utf-8"))
    with write_whole(path) as file:
        file.writelines(
            template.generate(
                systems=systems,
                key=key,
                responses=responses,
                counts=error_layout(systems, ["System"]),
                by_asr=asr_layout(systems),
                meanings=MEANINGS,
                colour=colour,
                printable=printable,
                where=where,
            )
        )
