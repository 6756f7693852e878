"""The sheet's round trip."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from notation import document, show
from places import STORED
from strategies import documents

from asrcoref import read_corefud, write_corefud
from asrcoref.languages import get_language
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.sheet.cells import read_cell, write_cell

V1 = STORED / "corrections-v1"
STORY = """
[e1 le voisin] a vendu [e2 la maison] de+ le notaire
[e3 il] habite [e4 ici] mais [e5 elle] reste vide
=1+1 - @home #1 star 'oui
"""


class Sheet:
    def __init__(self, cli, *options):
        self.cli = cli
        self.exported = cli(
            "export-sheet", "silver.conllu", "--corrections", "c", "-o", "s.csv", "--force", *options
        )
        with Path("s.csv").open(encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))

    def save_and_import(self, delimiter=","):
        with Path("s.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, self.rows[0], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(self.rows)
        return self.cli("import-sheet", "silver.conllu", "s.csv", "--corrections", "c")

    def result(self):
        Path("c").mkdir(exist_ok=True)
        assert self.cli("apply-corrections", "silver.conllu", "c", "-o", "out.conllu").status == 0
        return next(read_corefud("out.conllu"))


@pytest.fixture
def sheet(cli):
    doc = document(STORY)
    *rest, last = doc.sentences
    words = tuple(replace(w, form=w.form.replace("star", "*[a b]")) for w in last.words)
    write_corefud([replace(doc, sentences=(*rest, replace(last, words=words)))], "silver.conllu")
    return Sheet(cli, "--all")


def test_every_kind_of_edit_comes_back(sheet):
    sheet.rows[0]["text"] = "[#e1 le voisin] a vendu [#e2 la *maison de [#A le notaire]]"
    sheet.rows[1]["text"] = "<< [#e1 il] habite ici // [#A mais] [#e2 elle] [reste] vide"
    assert sheet.save_and_import(";").status == 0
    result = sheet.result()
    new = [entity for entity in result.entities() if entity[0] == "n"]
    assert show(result).splitlines()[:2] == [
        f"[e1 le voisin] a vendu [e2 la maison de+ [{new[0]} le notaire]] [e1 il] habite ici",
        f"[{new[0]} mais] [e2 elle] [{new[1]} reste] vide",
    ]
    assert [(m.head, m.fields) for _, m in result.mentions() if m.fields] == [(5, {"other": "head:fixed"})]


def test_text_that_a_spreadsheet_would_run_stays_text(sheet):
    assert sheet.rows[2]["text"] == "'=1+1 - %40home %231 %2A%5Ba%20b%5D %27oui"
    assert not any(cell.startswith(("=", "-", "+", "@")) for row in sheet.rows for cell in row.values())
    # LibreOffice keeps the apostrophe in what it saves, and a user who edits the cell may not.
    sheet.rows[2]["text"] = "=1+1 [-] %40home %231 [%2A%5Ba%20b%5D] %27oui"
    assert sheet.save_and_import().status == 0
    last = sheet.result().sentences[2]
    assert [last.text_of(mention) for mention in last.mentions] == ["-", "*[a b]"]


def test_an_untouched_sheet_changes_nothing_even_after_autocorrection(sheet):
    sheet.rows[0]["text"] = sheet.rows[0]["text"].replace("le voisin", "Le\u00a0voisin ")
    assert "0 corrections made, 0 sentences accepted, 0 rows refused" in sheet.save_and_import().err
    assert not Path("c").exists()


def test_work_goes_on_in_a_sheet_that_has_been_imported(sheet):
    sheet.rows[0]["text"] = "[#e1 le voisin] a vendu [#e2 la maison] de [#A le notaire]"
    sheet.rows[2]["done"] = "VRAI"
    assert "1 correction made, 2 sentences accepted" in sheet.save_and_import().err
    assert "0 corrections made, 0 sentences accepted, 0 rows refused" in sheet.save_and_import().err
    sheet.rows[1]["text"] = sheet.rows[1]["text"].replace("#e3", "#A")
    sheet.rows.reverse()
    assert sheet.save_and_import().status == 0
    chains = [[s.text_of(m) for s, m in own] for own in sheet.result().entities().values()]
    assert ["le notaire", "il"] in chains


def test_a_row_never_undoes_newer_work(sheet, cli):
    sheet.rows[0]["text"] = "le voisin a vendu [#e2 la maison] de le notaire"
    sheet.save_and_import()
    sheet.rows[0]["text"] = "[#e1 le voisin] a vendu la maison de le notaire"
    run = sheet.save_and_import()
    assert (run.status, "s.csv:2: this sentence has been corrected since" in run.err) == (1, True)
    assert show(sheet.result()).startswith("le voisin a vendu [e2 la maison]")


def test_a_sheet_of_an_older_transcript_is_refused(sheet):
    write_corefud([document("alors " + STORY.strip())], "silver.conllu")
    sheet.rows[1]["done"] = "x"
    assert "s.csv:3: the transcript has changed" in sheet.save_and_import().err


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("text", "[le voisin a vendu la maison de le notaire", "a `[` is not closed"),
        ("text", "le voisin] a vendu la maison de le notaire", "a `]` closes no words"),
        ("text", "il habite ici mais elle reste vide", "most of its words are not the sentence's"),
        ("text", "", "most of its words are not"),
        ("text", "le cousin] a vendu la maison de le notaire", "a `]` closes no words"),
        ("types", "#e1=persn", "“persn” is not a type"),
        ("types", "#e4=place", "`types` names #e4"),
        ("types", "person", "`types` cannot be read"),
        ("text", "[[le voisin]] a vendu la maison de le notaire", "“le voisin” is a mention twice"),
        ("text", "[le // voisin] a vendu la maison de le notaire", "`//` must stand"),
        ("text", "le voisin a vendu la maison de // le notaire", "the break would cut the contraction"),
        ("text", "<< le voisin a vendu la maison de le notaire", "no sentence comes before"),
        ("text", "le *voisin a vendu la maison de le notaire", "`*voisin` must mark the one head"),
        ("text", "[le #e1 voisin] a vendu la maison de le notaire", "the label `#e1` must be"),
        ("done", "maybe", "`done` is 'maybe'"),
        ("key", "", "this row has no key"),
    ],
)
def test_a_bad_row_is_named_and_the_others_are_imported(sheet, column, value, message):
    sheet.rows[0][column] = value
    sheet.rows[1]["text"] = "il habite ici mais elle reste vide"
    run = sheet.save_and_import()
    assert (run.status, f"s.csv:2: {message}" in run.err) == (1, True)
    assert show(sheet.result()).splitlines()[:2] == [STORY.splitlines()[1], sheet.rows[1]["text"]]


def test_words_speakers_and_types_come_back_over_several_sittings(sheet):
    sheet.rows[0] |= {"text": "[#e1 le cousin] a [#e2 la petite maison] de le notaire", "speaker": "Anne"}
    sheet.rows[0]["types"] = "#e2=place"
    assert "5 corrections made" in sheet.save_and_import().err
    # The words of this row have moved since the export.
    sheet.rows[1]["text"] = "[#A l'oncle] [#e3 il] habite [#e4 ici] mais [#e2 elle] reste vide"
    sheet.rows[1]["types"] = "#A=person"
    assert sheet.save_and_import().status == 0
    run = sheet.save_and_import()
    assert (run.status, "0 corrections made" in run.err) == (0, True), run.err
    result = sheet.result()
    assert [(own.text, own.get("speaker")) for own in result.sentences[:2]] == [
        ("le cousin a la petite maison du notaire", "Anne"),
        ("l'oncle il habite ici mais elle reste vide", None),
    ]
    typed = {own.text_of(m): m.fields["etype"] for own, m in result.mentions() if m.fields.get("etype")}
    assert typed == {"la petite maison": "place", "elle": "place", "l' oncle": "person"}
    again = Sheet(sheet.cli, "--all")
    assert [(row["speaker"], row["types"]) for row in again.rows[:1]] == [("Anne", "#e2=place")]


def test_a_row_never_undoes_a_newer_speaker_or_type(sheet):
    newer = Sheet(sheet.cli, "--all")
    newer.rows[0] |= {"speaker": "Anne", "types": "#e1=person"}
    newer.save_and_import()
    sheet.rows[0]["done"] = "x"
    assert sheet.save_and_import().status == 0
    for edit in ({"speaker": "Luc"}, {"speaker": "", "types": "#e1=place"}):
        sheet.rows[0] |= edit
        assert "corrected since" in sheet.save_and_import().err
    first = sheet.result().sentences[0]
    assert (first.get("speaker"), first.mentions[0].fields["etype"]) == ("Anne", "person")


def test_export_keeps_a_sheet_that_may_hold_work(sheet, cli):
    run = cli("export-sheet", "silver.conllu", "--corrections", "c", "-o", "s.csv")
    assert (run.status, "--force" in run.err) == (2, True)


def test_the_sheet_is_the_queue_less_what_is_accepted(cli):
    Path("silver.conllu").write_bytes((V1 / "silver.conllu").read_bytes())
    options = "--human", V1 / "human.conllu", "--ledger", V1 / "silver-ledger.tsv"
    sheet = Sheet(cli, *options)
    assert sheet.rows[0]["human"] == "elles elles connaissent tous les clients"
    assert "“elles” was dropped: none of its words was heard (#e12)" in sheet.rows[0]["doubts"]
    sheet.rows[0]["done"] = "x"
    sheet.save_and_import()
    assert Sheet(cli, *options).rows == sheet.rows[1:]


def test_a_sheet_of_the_first_format_still_imports(cli):
    run = cli("import-sheet", V1 / "silver.conllu", V1 / "sheet.csv", "--corrections", "c")
    assert (run.status, "2 corrections made, 2 sentences accepted" in run.err) == (0, True)
    cli("apply-corrections", V1 / "silver.conllu", "c", "-o", "out.conllu")
    assert "Et [e12 le zèle] connaissent" in show(next(read_corefud("out.conllu")))


@given(documents())
def test_any_sentence_reads_back_from_its_cell(doc):
    editor = Editor(doc, get_language("fr"))
    for index, start in enumerate(editor.starts):
        span = range(start, start + len(editor.sentences[index].words))
        cell = read_cell(write_cell(editor, index), editor.words, span)
        assert {(m.entity, m.words) for m in cell.mentions.values()} == {
            (m.entity, m.words) for m in editor.neighbours(start)
        }


def chains_of(sheet):
    return [[s.text_of(m) for s, m in own] for own in sheet.result().entities().values()]


@pytest.mark.parametrize("version", [1, 2])
def test_a_label_of_a_silver_that_was_rebuilt_with_other_ids_is_refused(sheet, version):
    for row in sheet.rows if version == 1 else ():
        row |= {"key": row["key"].rsplit("-", 3)[0], "format_version": "1"}
    text = Path("silver.conllu").read_text(encoding="utf-8")
    swapped = re.sub(r"e([12])(?=[-)])", lambda found: f"e{3 - int(found[1])}", text)
    Path("silver.conllu").write_text(swapped, encoding="utf-8")
    sheet.rows[1]["text"] = sheet.rows[1]["text"].replace("#e3", "#e1")
    sheet.rows = sheet.rows[version - 1 :]
    run = sheet.save_and_import()
    assert (run.status, "#e1 may be another entity" in run.err, ["il"] in chains_of(sheet)) == (1, True, True)


def test_an_imported_edit_that_is_changed_back_is_reported(sheet):
    exported = sheet.rows[1]["text"]
    sheet.rows[1]["text"] = exported.replace("#e3", "#e1")
    sheet.save_and_import()
    sheet.rows[1]["text"] = exported
    run = sheet.save_and_import()
    assert (run.status, "s.csv:3: an edit of this row was imported" in run.err) == (1, True)


def test_a_new_label_holds_over_two_sittings_but_not_in_another_sheet(sheet, cli):
    first, second, _ = sheet.rows
    sheet.rows = [first | {"text": first["text"].replace("le notaire", "[#A le notaire]")}]
    assert "#A starts a new entity" in sheet.save_and_import().err
    sheet.rows = [second | {"text": second["text"].replace("#e3", "#a")}]
    assert "starts a new" not in sheet.save_and_import().err
    later = Sheet(cli, "--all")
    later.rows[1]["text"] = later.rows[1]["text"].replace("#e4", "#A")
    later.save_and_import()
    assert {("le notaire", "il"), ("ici",)} <= set(map(tuple, chains_of(sheet)))


def test_a_mistyped_label_is_refused(sheet):
    sheet.rows[1]["text"] = sheet.rows[1]["text"].replace("#e3", "#e33")
    assert "s.csv:3: there is no entity #e33" in sheet.save_and_import().err
