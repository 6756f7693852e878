"""What the report and the page of errors say, on a screen and on paper."""

import io
import re
from pathlib import Path

import pytest
from notation import document
from playwright.sync_api import expect
from pypdf import PdfReader

from asrcoref import Document, read_corefud, read_ledger, write_corefud

pytestmark = pytest.mark.browser


def open_report(page, cli, documents, transcripts="h.conllu", anchor=""):
    write_corefud(documents, "h.conllu")
    cli("project-annotations", "h.conllu", transcripts, "-o", "s.conllu", "--ledger", "l.tsv")
    cli("report", "s.conllu", "--human", "h.conllu", "--ledger", "l.tsv")
    page.goto(Path("report.html").resolve().as_uri() + anchor)


def many(count, sentences=3):
    def text(number):
        lines = [f"[e{number}x{n % 7} le chat] numéro {n} dort en {number}" for n in range(sentences)]
        return "\n".join([*lines, "il vient de+ le quartier" if number % 2 else "les chats du quartiers"])

    return [document(text(number), f"doc{number}") for number in range(count)]


def test_a_recipe_s_totals_are_the_ledger_s_and_each_failure_has_its_reason(page, cli):
    write_corefud(
        [document(f"[e{n} le chat] dort sur [f{n} le lit]", name) for n, name in enumerate("abc")], "h.conllu"
    )
    Path("t").mkdir()
    Path("t/a.txt").write_text("Le chat dort sur le lit.", encoding="utf-8")
    Path("t/b.txt").write_text("Une tout autre histoire commence ici.", encoding="utf-8")
    Path("r.toml").write_text('work = "w"\n[source]\nhuman = "h.conllu"\ntranscripts = "t"\n')
    cli("run", "r.toml")
    page.goto(Path("w/report.html").resolve().as_uri())
    assert [row.fate for row in read_ledger("w/ledger.tsv")].count("exact") == 2
    expect(page.locator(".figures dd")).to_contain_text(["3", "0", "6", "33.3%"])
    expect(page.locator("#failures li")).to_have_text(
        [re.compile("b: .*match rate"), re.compile("c: .*no file")]
    )


def test_a_row_shows_each_transcript_s_speakers_and_why_a_mention_was_dropped(page, cli):
    first, second = document("[e1 le chat] dort sur [e2 mon lit]\noui [e1 il] dort bien").sentences
    spoken = Document("d", (first.with_comment("speaker", "Anne"), second.with_comment("speaker", "Bruno")))
    write_corefud([document("Z: le chat dort sur oui il dort bien")], "t.conllu")
    open_report(page, cli, [spoken], "t.conllu")
    expect(page.locator(".sides tbody th")).to_have_text("1")
    expect(page.locator("td.human .speaker")).to_have_text(["Anne:", "Bruno:"])
    expect(page.locator("td.asr .speaker")).to_have_text(
        [next(read_corefud("s.conllu")).get("speaker") + ":"]
    )
    expect(page.locator(".why")).to_have_text("✗ “mon lit”: none of its words was heard")


def test_words_are_found_whole_in_every_document_and_back_restores_the_filters(page, cli):
    open_report(page, cli, many(6))
    page.fill("[name=words]", "du quartier")
    expect(page.locator("[name=found]")).to_have_text("3 sentences in 3 documents")
    expect(page.locator("#document-5 .asr .hit")).to_have_text(["de", "le", "quartier"])
    expect(page.locator("#document-4")).to_be_hidden()
    page.goto(Path("l.tsv").resolve().parent.as_uri())
    page.go_back()
    expect(page.locator("[name=words]")).to_have_value("du quartier")
    expect(page.locator(".sides tbody tr:visible")).to_have_count(3)


def test_a_search_is_of_every_entity_and_a_fate_hides_and_counts_documents(page, cli):
    Path("t").mkdir()
    for name, text in (("a", "le chat dort sur mon lit"), ("b", "le chat dort sur")):
        Path(f"t/{name}.txt").write_text(f"{text}.\nOui il dort bien ce soir.")
    story = "[{0}1 le chat] dort sur [{0}2 mon lit]\noui [{0}1 il] dort bien ce soir"
    open_report(page, cli, [document(story.format(name), name) for name in "ab"], "t")
    page.locator("#document-0 .bracket").nth(2).click()
    expect(page.locator("#document-0 caption")).to_contain_text("1 of 2 sentences, for the entity a2 only")
    page.fill("[name=words]", "ce soir")
    expect(page.locator("[name=found]")).to_have_text("2 sentences in 2 documents")
    page.fill("[name=words]", "")
    page.select_option("[name=show]", "dropped")
    expect(page.locator("[name=found]")).to_have_text("1 sentence in 1 document")
    expect(page.locator("#documents > :visible strong")).to_have_text(["b"])


def test_following_an_entity_keeps_the_place_and_a_link_lands_in_a_narrow_window(page, cli):
    page.set_viewport_size({"width": 420, "height": 700})
    open_report(page, cli, many(40, 50), anchor="#document-30")
    expect(page.locator("#document-30 tbody tr")).to_have_count(51)
    assert abs(page.locator("#document-30").bounding_box()["y"]) < 5
    line = page.locator("#document-30 tr", has_text="numéro 41 ")
    line.scroll_into_view_if_needed()
    before = line.bounding_box()["y"]
    for rows in (7, 51):
        line.locator(".bracket").first.click()
        expect(page.locator("#document-30 tbody tr")).to_have_count(rows)
        assert line.bounding_box()["y"] == pytest.approx(before, abs=3)


def test_a_printed_report_has_the_whole_text(page, cli):
    def printed():
        return " ".join(
            "".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages).split()
        )

    open_report(page, cli, many(4, 130))
    expect(page.locator(".sides tbody tr")).to_have_count(60)
    assert "numéro 129 dort en 0" in printed()
    page.evaluate("window.print = () => { document.title = 'printed' }; null")
    page.click("[name=print]")
    expect(page).to_have_title("printed")
    assert "numéro 129 dort en 3" in printed()


def test_the_page_of_errors_names_its_files_and_spells_as_the_text_does(page, cli):
    write_corefud([document("[e1 Paul] vient de+ [e2 le port]\n[e1 il] aime [e2 ce port]")], "gold.conllu")
    write_corefud([document("[e1 Paul] vient de+ [e2 le port]\n[e1 il] aime [e3 ce port]")], "mine.conllu")
    cli("errors", "gold.conllu", "mine.conllu", "--html", "e.html")
    page.goto(Path("e.html").resolve().as_uri())
    expect(page.locator("body")).to_contain_text("The key is gold.conllu. The system mine is mine.conllu.")
    expect(page.locator("dd").first).to_contain_text("vient [du port]")


def test_the_page_of_errors_on_paper_after_a_jump_and_with_other_edges(page, cli):
    def corpus(name, line):
        write_corefud([document("\n".join(line.replace("#", str(n)) for n in range(60)))], f"{name}.conllu")

    corpus("gold", "[e# Paul] voit que [e# le *voisin du haut] part")
    corpus("first", "[e# Paul] voit que le [s# voisin du] haut part")
    corpus("a_second_system_with_a_long_name", "[e# Paul] voit que le voisin du haut [e# part]")
    cli(
        "errors", "gold.conllu", "first.conllu", "a_second_system_with_a_long_name.conllu", "--html", "e.html"
    )
    page.goto(Path("e.html").resolve().as_uri())
    page.locator("#counts tbody tr").first.locator("a").last.click()
    expect(page.locator("article:target dd").last).to_contain_text("le (voisin du)s haut")
    page.locator("#counts tbody tr").last.locator("a").last.click()
    page.mouse.wheel(0, 600)
    expect(page.locator("details:has(:target) summary").get_by_text("a_second_system")).to_be_in_viewport()

    sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    assert "Missing Mention Missing Entity" in " ".join(sheets[0].split())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    assert page.evaluate("counts.offsetWidth <= document.body.clientWidth")
    expect(page.locator("summary").first).to_have_css("position", "static")
