"""On the review page, an edit lands where it was meant: with the mouse, on a slow line, in a small window."""

import re
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from browsing import AUDIO, hosting, saved, visit
from notation import document
from playwright.sync_api import expect

from asrcoref import MultiwordToken, apply_corrections, derive_corrections, read_corefud, write_corefud
from asrcoref.core.trees import is_parsed
from asrcoref.corpus.strict import map_mentions

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("cli")]

STORY = """
[e1 le voisin] a vendu [e2 la maison] hier soir
[e1 il] habite [e4 ici] mais [e2 elle] reste vide et [e5 sa soeur] attend
[e6 elle] trouve [e3 ce quartier] trop calme
"""


def write(*texts):
    made = (document(text, name) for name, text in zip("abc", texts, strict=False))
    write_corefud(list(made), "s.conllu")


def word(page, text):
    return page.locator("#sentence").get_by_text(text, exact=True).first


def button(page, name):
    return page.get_by_role("button", name=name).first


def test_delete_and_link_take_the_mention_that_was_pointed_at_last(page):
    write(STORY)
    with hosting() as address:
        press = visit(page, address)
        word(page, "hier").drag_to(word(page, "soir"))
        press("a")
        word(page, "la").drag_to(word(page, "maison"))
        button(page, "Delete").click()
        assert press() == "Saved: delete “la maison”"
        assert press("m" + " ArrowLeft" * 5 + " d") == "Saved: delete “le voisin”"
        press("m")
        word(page, "a").drag_to(word(page, "vendu"))
        assert "not a mention" in press("d")
        press("Escape End l")
        word(page, "soir").click()
        assert "cannot be linked to itself" in press()
    assert saved("a") == ["add", "delete", "delete"]


def test_w_withdraws_the_stale_correction_of_the_sentence_that_is_shown(page):
    write(STORY)
    fewer = STORY.replace("[e1 le voisin]", "le voisin").replace("[e5 sa soeur]", "sa soeur")
    derive_corrections("s.conllu", document(fewer, "a"), "c")
    write(STORY.replace("voisin", "cousin").replace("soeur", "mère"))
    with hosting() as address:
        press = visit(page, address)
        assert "every correction of this sentence fits" in press("ArrowDown ArrowDown w")
        assert press("ArrowUp w") == "Saved: withdraw: delete “sa soeur”"


def test_undo_takes_the_last_edit_of_any_document_in_any_tab(page):
    write(STORY, STORY.replace("[e", "[f"))
    with hosting(reviewer="Anne") as address:
        press = visit(page, address)
        press("d ] d m d ArrowDown d m d [")
        page.reload()
        assert press() == "Every edit is saved as you make it. The last one, in b: delete “ici”."
        assert press("u") == "Undone: delete “ici”"
        button(page, "Undo").click(click_count=3)
        assert press() == "Undone: delete “le voisin”"
        assert (saved("a"), saved("b")) == (["delete"], [])
        assert press("Enter").startswith("Saved: accept")
    with hosting(reviewer="Anne") as address:
        press = visit(page, address)
        assert press("u u") == "Undone: delete “le voisin”"
    assert (saved("a"), saved("b")) == ([], [])


def test_without_a_name_a_new_tab_asks_once(page):
    write(STORY)
    with hosting() as address:
        visit(page, address)("d m d")
        press = visit(page, address)
        press("u")
        expect(page.locator("#question")).to_contain_text("may be someone else's")
        assert press("Enter u") == "Undone: delete “le voisin”"


def test_what_is_typed_or_dragged_during_a_slow_save_goes_where_it_was_meant(page):
    write(STORY)
    held = []

    def during_a_save(key, action):
        page.route("**/documents/0?*", lambda route: held.append(route), times=1)
        with page.expect_request("**/documents/0?*"):
            page.keyboard.press(key)
        expect(page.locator("#status")).to_have_text("Saving…")
        action()
        held.pop().continue_()
        return press()

    with hosting() as address:
        press = visit(page, address)
        assert during_a_save("d", lambda: page.keyboard.type("fsa soeur\n")).startswith("“sa soeur”: 1 of 1")
        press("Escape")
        during_a_save("d", lambda: word(page, "ici").click())
        assert press("d") == "Saved: delete “ici”"
        press("Home")
        # With the mention gone, the picker cannot open.
        assert "no mention is chosen" in during_a_save("d", lambda: page.keyboard.type("lsous"))
    assert saved("a") == ["delete"] * 4


def test_after_a_restart_a_saved_edit_is_never_called_lost(page):
    def lose(route):
        route.fetch()
        route.abort()

    write(STORY)
    with hosting() as address:
        press = visit(page, address)
        page.route("**/documents/0?*", lose)
        assert press("d").startswith("Not confirmed")
        # From here on the tab has the token of an earlier server.
        page.evaluate("history.replaceState(null, '', '?token=earlier')")
        page.unroute_all(behavior="wait")
        expect(page.locator("#away")).to_contain_text("That page shows whether your last edit was saved")
        assert press().startswith("Not confirmed")
    with hosting() as address:
        assert visit(page, address)().endswith("The last one, in a: delete “le voisin”.")


def test_only_a_document_s_own_recording_plays_and_a_shared_passage_is_named(page):
    def timed(name, recording):
        own = document(STORY.replace("[e", f"[{name}"), name)
        first, *rest = (sentence.with_comment("turn_time", "0.000 28.000") for sentence in own.sentences)
        return replace(own, sentences=(first.with_comment("recording", recording), *rest))

    write_corefud([timed("a", "interview"), timed("b", "interview-b")], "s.conllu")
    Path("audio").mkdir()
    shutil.copy(AUDIO, "audio")
    with hosting(audio=Path("audio")) as address:
        press = visit(page, address)
        expect(page.locator("#about")).to_contain_text("the whole passage of 28 s, which holds 3 sentences")
        expect(button(page, "From here")).to_be_hidden()
        assert "has no audio" in press("] Space")


def test_an_english_corpus_keeps_its_types_and_trees_and_its_gold(page):
    plain = map_mentions(
        document("[e1 I] do n't know why [e1 I] left", "a"), lambda m: replace(m, fields={"etype": "person"})
    )
    (sentence,) = plain.sentences
    words = tuple(replace(own, head=str(at)) for at, own in enumerate(sentence.words))
    sentence = replace(sentence, words=words, multiword_tokens=(MultiwordToken(2, 3, "don't"),))
    write_corefud(replace(plain, sentences=(sentence.with_comment("syntax", None),)), "s.conllu")
    with hosting(language="en") as address:
        press = visit(page, address)
        page.keyboard.type("fdon't")
        assert press("Enter").startswith("“don't”: 1 of 1")
        press("Escape End ArrowLeft o s j g Enter d")
        expect(page.locator("#question")).to_contain_text("makes it silver")
        press("Escape")
        expect(page.locator("#badge")).to_have_text("gold")
        press("d")
        assert press("Enter").endswith("The document is silver now: u takes that back")
        press("u")
    assert apply_corrections("s.conllu", "c", "out.conllu", language="en").gold == ["a"]
    (result,) = next(read_corefud("out.conllu")).sentences
    assert (is_parsed(result), result.words) == (True, words)
    assert [m.fields["etype"] for m in result.mentions] == ["person"] * 2
    assert saved("a") == ["unlink", "split", "join", "sign-off"]


def test_a_long_chain_keeps_its_place_and_the_picker_has_every_entity(page):
    write("".join(f"[e0 il] dort avec [s{n} chat{n}]\n" for n in range(140)))
    with hosting() as address:
        press = visit(page, address)
        member = page.locator("#entity li").nth(100)
        member.get_by_role("button").click()
        press()
        expect(member).to_be_in_viewport()
        press("c " * 5 + "o c")
        expect(page.locator("#about")).to_contain_text("Sentence 7")
        press("l")
        for drawn in (60, 120, 142):
            expect(page.locator("#choices li")).to_have_count(drawn)
            page.evaluate("choices.scrollTop = choices.scrollHeight")


def test_the_buttons_stay_on_a_small_screen_beside_a_long_sentence_and_stale_corrections(page):
    text = " ".join(f"[e{n} chat{n}] dort" for n in range(60)) + "\n" + STORY.strip().replace("[e", "[f")
    write(text)
    derive_corrections("s.conllu", document(re.sub(r"\[e1\d* (\w+)]", r"\1", text), "a"), "c")
    write(text.replace("chat1", "loup1"))
    page.set_viewport_size({"width": 1366, "height": 650})
    with hosting() as address:
        press = visit(page, address)
        expect(page.locator("#stale")).to_be_visible()
        for key in ("Home", "End"):
            press(key)
            for shown in ("[data-command=accept]", "[data-command=toggle]", "#sentence .cursor"):
                expect(page.locator(shown)).to_be_in_viewport(ratio=0.9)


def test_the_page_and_the_terminal_say_how_to_write_the_result(page):
    write(STORY)
    command = [sys.executable, "-m", "asrcoref", "review", "s.conllu", "--corrections", "my c", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            visit(page, server.stdout.readline().strip())
            shown = page.inner_text("#next-command")
        finally:
            server.send_signal(signal.SIGINT)
        assert shown.startswith("asrcoref apply-corrections s.conllu 'my c' -o s-corrected.conllu")
        assert server.stderr.read().endswith(f"{shown}\n")
