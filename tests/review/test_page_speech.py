"""On the review page: correcting words, speakers and types, and working through a resolver's doubts."""

from dataclasses import replace
from pathlib import Path

import pytest
from browsing import AUDIO, V1, hosting, saved, visit
from notation import document, show
from playwright.sync_api import expect

from asrcoref import Fate, LedgerRow, apply_corrections, read_corefud, validate, write_corefud
from asrcoref.projection.ledger import write_ledger

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("cli")]

STORY = """
A: [e1 le voisin] a changé [e2 les routes] de+ [e3 le vélo]
B: euh euh
B: a fini hier
"""


def test_words_are_replaced_inserted_and_deleted_and_a_speaker_and_a_type_are_set(page):
    def typed(text):
        page.keyboard.type(text)
        return press()

    write_corefud([document(STORY, "a")], "s.conllu")
    with hosting() as address:
        press, sentence = visit(page, address), page.locator("#sentence")
        sentence.get_by_text("routes").click()
        assert typed("iroues\n") == "Saved: correct “routes” to “roues”"
        expect(sentence).to_contain_text("[les roues]")
        expect(sentence.locator(".cursor")).to_have_text("roues")
        press("ArrowRight i")
        expect(page.locator("#typing input")).to_have_value("du")
        assert press("Escape ArrowDown Shift+ArrowRight i Backspace Enter").startswith(
            "Saved: delete the words"
        )
        press("Home ArrowDown End Home")
        expect(sentence).to_have_text("a fini hier")
        press("i Home")
        typed("il \n")
        expect(sentence).to_have_text("il a fini hier")
        assert press("u").startswith("Undone")
        expect(sentence).to_have_text("a fini hier")
        press("U v")
        page.locator("#typing").get_by_role("button", name="A", exact=True).click()
        assert press().endswith("the speaker “A”")
        press("ArrowUp")
        assert typed("ypers\n") == "Saved: give “le voisin” the type “person”"
        expect(page.locator("#entity h2")).to_contain_text("person")
    apply_corrections("s.conllu", "c", "out.conllu")
    (result,) = read_corefud("out.conllu")
    assert show(result) == "[e1 le voisin] a changé [e2 les roues] de+ [e3 le vélo]\nil a fini hier"
    assert ([s.get("speaker") for s in result.sentences], validate("out.conllu")) == (["A", "A"], [])


def test_the_words_can_be_heard_while_they_are_typed_even_behind_a_slow_save(page):
    held = []
    with hosting(V1 / "silver.conllu", audio=AUDIO) as address:
        press = visit(page, address)
        page.route("**/documents/0?*", lambda route: held.append(route), times=1)
        with page.expect_request("**/documents/0?*"):
            for key in ("m", "d", "Home", "ArrowRight"):
                page.keyboard.press(key)
        page.keyboard.type("ieus")
        for key in ("Backspace", "h"):
            page.keyboard.press(key)
        held.pop().continue_()
        press()
        expect(page.locator("#typing input")).to_have_value("euh")
        with page.expect_response("**/audio?*") as answer:
            press("ArrowDown")
        assert (answer.value.ok, press("Enter")) == (True, "Saved: correct “eux” to “euh”")
    assert saved() == ["delete", "replace"]


def test_a_second_choice_is_one_key_away_and_the_worst_document_comes_first(page):
    text = "[{0}1 Anne] voit [{0}2 Marie]\n[{0}1 elle] sourit"
    documents = [document(text.format(name), name) for name in "abc"]

    def rows(own, confidence):
        for number, (sentence, mention) in enumerate(own.mentions()):
            place = sentence.id, sentence.span_of(mention), sentence.text_of(mention)
            row = LedgerRow(own.id, str(number), mention.entity, *place, *place, Fate.EXACT, "predicted", 1)
            second = f"predicted second-choice:0.3:{own.id}-1:3"
            yield replace(row, reason=second, confidence=confidence) if number == 2 else row

    write_corefud(documents, "s.conllu")
    write_ledger(
        [row for pair in zip(documents, (0.7, 0.99, 0.4), strict=True) for row in rows(*pair)], "l.tsv"
    )
    with hosting(ledger=Path("l.tsv")) as address:
        press, listed = visit(page, address), page.locator("#document option")
        assert [text[0] for text in listed.all_inner_texts()] == ["c", "a", "b"]
        expect(listed.first).to_contain_text("errors a minute")
        assert press("q") == "Saved: link “elle” to “Marie”"
        expect(page.get_by_role("button", name="Second choice")).to_be_disabled()
        press("N")
        page.get_by_role("button", name="Second choice").click()
        assert "no second choice" in press("ArrowUp q")
    assert (saved("a"), saved("b"), saved("c")) == (["link"], [], ["link"])
