"""Both pages in Chromium, with the real command serving the review page."""

import re
import shutil
import signal
from pathlib import Path

import pytest
from browsing import AUDIO, SOURCES, V1, reviewing
from notation import document, show
from playwright.sync_api import expect

from asrcoref import Document, read_corefud, validate, write_corefud
from asrcoref.corpus.status import is_gold

pytestmark = pytest.mark.browser

MARKUP = "</script><img/src=x/onerror=alert(1)>&amp;{{7*7}}"


def test_every_edit_by_keyboard_outlasts_a_crash_and_ends_in_valid_gold(page, cli, official_errors):
    sentence, arguments = (
        page.locator("#sentence"),
        (V1 / "silver.conllu", *SOURCES, "--document", "interview-1"),
    )
    with reviewing(page, *arguments, stop=signal.SIGKILL) as press:
        expect(sentence).to_have_text("Et le zèle connaissent [tous les clients].")
        assert press("r") == "Saved: add “Et le zèle”, linked to “trois vendeuses”"
        assert press("B") == "Saved: move “Et le zèle” to “le zèle”"
        assert press("ArrowRight ArrowRight h") == "Saved: make “zèle” the head of “le zèle”"
        assert press("s") == "Not done: the mention “le zèle” would lie in two sentences."
        assert press("e E b B") == "Saved: move “Et le zèle” to “le zèle”"
        assert press("m d") == "Saved: delete “tous les clients”"
        assert press("u") == "Undone: delete “tous les clients”"
        assert press("U") == "Redone: delete “tous les clients”"
        assert press("ArrowRight Shift+ArrowRight a") == "Saved: add “les clients”"
        assert "already a mention" in press("Shift+ArrowRight a")
        press("Enter")
        expect(page.locator("#checked")).to_have_text("1 of 5 doubtful places checked")

        expect(sentence).to_contain_text("Alors eux depuis")
        assert press("a l v o u s Enter") == "Saved: link “eux” to “vous”"
        assert press("o") == "Saved: give “eux” an entity of its own"
        assert press("ArrowRight ArrowRight x") == "Saved: move “eux” to “eux combien”"
        press("ArrowDown Home m l")
        page.keyboard.type("vous")
        assert press("Shift+Enter") == "Saved: merge the entity of “je” with that of “vous”"
        assert press("Home" + " ArrowRight" * 6 + " s").startswith("Saved: start a sentence at “il y a dit")
        assert press("ArrowDown j").startswith("Saved: join “Il travaillait")
        assert press("Home m d") == "Saved: delete “XIX ans”"

    with reviewing(page, *arguments) as press:
        expect(page.locator("#checked")).to_have_text("1 of 6 doubtful places checked")
        press("u")
        assert press("Enter") == "Undone: delete “XIX ans”"
        page.click("#queue .done")
        expect(sentence).to_have_text("Et [le zèle]e12 connaissent tous [les clients].")
        press("Enter " * 9)
        assert press("g Enter") == "Saved: sign off as gold"
        expect(page.locator("#badge")).to_have_text("gold")
        expect(page.locator("#accepted")).to_have_text("8 of 8 sentences accepted")

    assert cli("apply-corrections", V1 / "silver.conllu", "c", "-o", "gold.conllu").status == 0
    gold, untouched = read_corefud("gold.conllu")
    assert (is_gold(gold), is_gold(untouched), validate("gold.conllu"), official_errors("gold.conllu")) == (
        (True, False, [], [])
    )
    lines, (eux, clients) = show(gold).splitlines(), (e for e in gold.entities() if e[0] == "n")
    assert lines[0].startswith(f"Alors [{eux} eux] depuis [{eux} combien] de temps est -ce que [e1 vous]")
    assert lines[1] == "Ben [e1 je] suis arrivée [e2 ici] ,"
    assert lines[2].startswith("il y a dit [e5 XIX ans] avec [e6 mon mari] . [e6 Il] travaillait")
    assert lines[-1] == f"Et [e12 le zèle] connaissent tous [{clients} les clients] ."
    assert (gold.sentences[-1].mentions[0].head, gold.sentences[-1].mentions[0].fields) == (
        2,
        {"other": "head:fixed"},
    )


def test_the_queue_runs_across_documents_and_a_sentence_plays_and_stops(page, cli):
    with reviewing(page, V1 / "silver.conllu", *SOURCES, "--audio", AUDIO) as press:
        press("ArrowUp Shift+Enter")
        expect(page.locator("#about")).to_contain_text("Sentence 8")
        press("Enter")
        expect(page.locator("#document")).to_have_value("1")
        assert press("u").startswith("Undone: accept the sentence at “Et le zèle")
        press("Space")
        expect(page.locator("#audio")).to_have_js_property("ended", True)
        start, end = map(
            float, next(read_corefud(V1 / "silver.conllu")).sentences[-1].get("turn_time").split()
        )
        assert page.evaluate("audio.duration") == pytest.approx(end - start, abs=0.5)


def test_a_stale_correction_is_shown_until_it_is_withdrawn(page, cli):
    shutil.copytree(V1, "c")
    Path("silver.conllu").write_text((V1 / "silver.conllu").read_text().replace("zèle", "sel"))
    with reviewing(page, "silver.conllu") as press:
        expect(page.locator("#stale")).to_contain_text("“le zèle” is no longer in the transcript")
        assert "no longer fit" in press("g Enter")
        assert press("w g Enter") == "Saved: sign off as gold"
        expect(page.locator("#stale")).to_be_hidden()
        press("u u")
        expect(page.locator("#stale")).to_be_visible()
    assert "the server does not answer" in press("Enter")


def test_markup_shows_as_text_on_both_pages(page, cli):
    first, second = document(f"[e1 le chat] voit [e2 {MARKUP}] ici\n[e1 il] dort bien").sentences
    write_corefud([Document(MARKUP, (first.with_comment("speaker", MARKUP), second))], "human.conllu")
    cli("project-annotations", "human.conllu", "human.conllu", "-o", "s.conllu", "--ledger", "l.tsv")
    sources = "s.conllu", "--human", "human.conllu", "--ledger", "l.tsv"
    with reviewing(page, *sources) as press:
        assert press("m l Enter") == f"Saved: link “{MARKUP}” to “le chat”"
        for place in ("#sentence", "#human", "#about", "#document", "#entity", "#picker"):
            expect(page.locator(place)).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0
    cli("report", *sources, "--title", MARKUP)
    page.goto(Path("report.html").resolve().as_uri())
    for place in ("h1", "#wer", "summary", ".sides .speaker", "td.human", "td.asr"):
        expect(page.locator(place).first).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_the_report_works_offline_and_filters(page, cli):
    cli("report", V1 / "silver.conllu", *SOURCES)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := Path("report.html").resolve().as_uri())
    rows = page.locator(".sides tbody tr")
    expect(rows).to_have_count(18)
    page.select_option("[name=show]", "dropped")
    expect(rows.locator("td.asr")).to_contain_text(["Ben [je] suis", "Et le zèle"])
    expect(rows.last.locator("td.human")).to_contain_text("[elles]e12✗ [elles]e12✗ connaissent")
    rows.last.get_by_text("clients").first.hover()
    expect(page.locator(".paired")).to_have_text(["clients", "clients"])
    page.select_option("[name=show]", "all")
    page.fill("[name=words]", "MARCHE")
    expect(rows).to_have_count(2)
    page.fill("[name=words]", "")
    page.fill("[name=name]", "-1")
    page.locator(".sides .bracket", has_text=re.compile("e2$")).first.click()
    expect(page.locator(".sides tbody tr:visible")).to_have_count(3)
    assert requests == [address]


def test_a_long_document_is_drawn_as_it_is_scrolled(page, cli):
    write_corefud([document("\n".join(f"[e{n} le chat] numéro {n} dort" for n in range(200)))], "h.conllu")
    cli("project-annotations", "h.conllu", "h.conllu", "-o", "s.conllu", "--ledger", "l.tsv")
    cli("report", "s.conllu", "--human", "h.conllu", "--ledger", "l.tsv")
    page.goto(Path("report.html").resolve().as_uri())
    for drawn in (60, 120, 180, 200):
        expect(page.locator(".sides tbody tr")).to_have_count(drawn)
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
