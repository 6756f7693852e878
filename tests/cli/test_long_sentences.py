"""A transcript with no punctuation may be one sentence."""

import sys
from pathlib import Path

import pytest
from notation import document

from asrcoref import write_corefud


def write_talk(path, clauses, shift=0):
    """Three words a clause. With a `shift`, the pronouns go to the wrong entities."""
    text = " ".join(f"[e{n} personne{n}] parle [e{n + shift} lui]" for n in range(clauses))
    write_corefud(document(text), path)


def test_import_sheet_reads_the_cell_that_export_sheet_wrote(cli):
    write_talk("silver.conllu", 5_500)
    exported = cli("export-sheet", "silver.conllu", "--corrections", "made", "-o", "sheet.csv", "--all")
    assert "Sentence 1 of doc is too long for a cell of Excel" in exported.err
    sheet = Path("sheet.csv")
    sheet.write_text(sheet.read_text("utf-8").replace("[#e7 lui]", "lui"), "utf-8")
    run = cli("import-sheet", "silver.conllu", "sheet.csv", "--corrections", "made")
    assert run.status == 0
    assert "1 correction made" in run.err


def lines_run(cli, command):
    """Unlike a time, it is the same on a busy machine."""
    lines = 0

    def trace(frame, event, argument):
        nonlocal lines
        lines += 1
        return trace if "asrcoref" in frame.f_globals.get("__name__", "") else None

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        assert cli(*command.split()).status == 0
    finally:
        sys.settrace(before)
    return lines


@pytest.mark.parametrize(
    "command",
    ["errors key.conllu response.conllu", "export-sheet key.conllu --corrections c -o s.csv --all --force"],
)
def test_the_work_grows_no_faster_than_the_sentence(cli, command):
    counts = []
    # The first run is for the imports.
    for clauses in (2, 80, 320):
        write_talk("key.conllu", clauses)
        write_talk("response.conllu", clauses, shift=1)
        counts.append(lines_run(cli, command))
    assert counts[2] < 4.4 * counts[1]
