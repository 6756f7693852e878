"""The review page over weeks: several tabs and people, restarts, new transcripts, the mouse, any keyboard."""

import io
import wave
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from browsing import FIRST, V1, hosting, reviewing, saved, serving, visit
from notation import document, show
from playwright.sync_api import expect

from asrcoref import read_corefud, write_corefud
from asrcoref.review.corrections.file import read_corrections

pytestmark = pytest.mark.browser

STORY = """
[e1 le voisin] a vendu [e2 la maison] de+ [e3 le quartier] hier soir
[e1 il] habite [e4 ici] mais [e2 elle] reste vide et [e5 sa soeur] attend
[e6 elle] trouve [e3 ce quartier] trop calme
"""


@pytest.fixture(autouse=True)
def story(cli):
    write_corefud([document(STORY, "story")], "s.conllu")


def port_of(address):
    return urlsplit(address).port


def word(page, text):
    return page.locator("#sentence").get_by_text(text, exact=True).first


def test_a_tab_of_an_earlier_server_cannot_write_into_the_next_reviewer_s_folder(page):
    with serving("s.conllu", "--reviewer", "Anne", folder="anne") as address:
        press = visit(page, address)
    with serving("s.conllu", "--reviewer", "Bruno", port=port_of(address)) as new:
        assert press("d").startswith("Not done: this tab belongs to an earlier server")
        expect(page.locator("#away")).to_contain_text("Open the address")
        page.reload()
        expect(page.locator("body")).to_contain_text("Open the whole address")
        assert saved("story") == []
        Path("start.html").write_text(f'<meta http-equiv="refresh" content="0; url={new}">')
        page.goto(Path("start.html").resolve().as_uri())
        expect(page.locator("#reviewer")).to_contain_text("Bruno")


def test_a_tab_never_edits_a_text_that_it_has_not_shown(page):
    with reviewing(page, "s.conllu") as press:
        page.route("**/documents?*", lambda route: route.abort())
        write_corefud([document(STORY.replace("voisin", "cousin"), "other")], "s.conllu")
        assert "another document or text" in press("d")
        assert "another document or text" in press("g Enter")
        page.unroute("**/documents?*")
        expect(page.locator("#question")).to_contain_text("no longer has story")
        assert press("Enter d") == "Saved: delete “le cousin”"
        write_corefud([document("alors " + STORY.strip(), "other")], "s.conllu")
        expect(page.locator("#question")).to_contain_text("has a new text of other")
        expect(page.locator("#sentence")).to_contain_text("alors [le voisin]")
    assert (saved("story"), saved("other")) == ([], ["delete"])


def test_two_tabs_follow_each_other_and_undo_only_their_own(page, browser):
    with hosting() as address, browser.new_page() as other:
        press, press_other = visit(page, address), visit(other, address)
        press("d")
        expect(other.locator("#sentence")).to_contain_text("le voisin a")
        press_other("ArrowDown Enter")
        expect(page.locator("#accepted")).to_have_text("1 of 3 sentences accepted")
        assert press("ArrowDown ArrowDown u") == "Undone: delete “le voisin”"
        expect(page.locator("#sentence .in-mention")).to_have_text(["le", "voisin"])
        press("u")
        expect(page.locator("#question")).to_contain_text("may be someone else's: accept")
        press("Escape")
        assert saved("story") == ["accept"]
        page.reload()
        assert press("Control+y") == "Redone: delete “le voisin”"


def test_an_edit_whose_answer_was_lost_is_told_as_it_was(page):
    def lose(route):
        route.fetch()
        route.abort()

    with reviewing(page, "s.conllu") as press:
        for fault, done in ((lose, "le voisin"), (lambda route: route.abort(), "la maison")):
            page.route("**/documents/0?*", fault, times=1)
            page.keyboard.press("d")
            expect(page.locator("#status")).to_have_text(f"Saved: delete “{done}”")
            press("m")
    assert press("d").startswith("Not confirmed: the last edit may be saved or not")
    expect(page.locator("#away")).to_be_visible()
    assert saved("story") == ["delete", "delete"]


def test_stale_work_has_its_place_and_a_double_click_withdraws_one(page):
    with reviewing(page, "s.conllu") as press:
        press("d ArrowDown End M d Enter g Enter")
        text = STORY.replace("voisin", "cousin").replace("soeur", "mère")
        write_corefud([document(text, "story")], "s.conllu")
        expect(page.locator("#stale li")).to_have_count(2)
        press("Enter")
        expect(page.locator("#lapsed")).to_contain_text("signed this document off, but it has changed")
        page.get_by_role("button", name="Go there").last.click()
        expect(page.locator("#sentence")).to_contain_text("sa mère")
        assert "no longer fits" in press("Enter")
        press("ArrowLeft ArrowRight")
        expect(page.locator("#refusals")).to_contain_text("no longer fits")
        press("Escape")
        expect(page.locator("#refusals")).to_be_hidden()
        page.get_by_role("button", name="Withdraw").first.dblclick(delay=150)
        press()
        expect(page.locator("#stale li")).to_have_count(1)


def test_the_end_of_one_document_is_not_the_end_of_the_review(page):
    write_corefud([document("[e1 il] dort", "a"), document("[e2 elle] lit", "b")], "two.conllu")
    with reviewing(page, "two.conllu") as press:
        assert "1 other document to go" in press("Enter")
        # News from before the sign-off arrives after it, as on a busy machine.
        page.evaluate("""async () => {
          const old = { ...(await server.get("documents", { run: server.run })), since: -1 };
          server.progress = () => new Promise((resolve) => (window.arrive = () => resolve(old)));
        }""")
        page.wait_for_function("() => window.arrive")
        press("g Enter ] Enter g Enter")
        page.evaluate("arrive()")
        assert "Every document is gold." in press("Enter")


def test_an_edit_takes_the_mention_that_is_shown(page):
    with reviewing(page, "s.conllu") as press:
        assert "no mention is chosen" in press("ArrowDown m ArrowRight s d")
        assert press("u Escape ArrowUp ArrowUp").startswith("Undone")
        assert press("Escape m k" + " ArrowRight" * 3 + " x") == "Saved: move “la maison” to “la maison le”"
    assert saved("story") == ["move"]


def test_restore_takes_the_dropped_mention_that_is_shown(page, cli):
    write_corefud(
        [document("[e1 Paul] et [e2 Anne] sont partis avec [e3 eux]\n[e2 elle] dort bien", "h")], "h.conllu"
    )
    Path("h.txt").write_text("Bon, sont partis avec.\nElle dort bien.", encoding="utf-8")
    cli("project-annotations", "h.conllu", "h.txt", "-o", "p.conllu", "--ledger", "l.tsv")
    with reviewing(page, "p.conllu", "--human", "h.conllu", "--ledger", "l.tsv") as press:
        page.locator("#doubts li", has_text="Anne").click()
        assert press("Home r") == "Saved: add “Bon”, linked to “Elle”"
        assert "choose the mention to restore" in press("ArrowRight ArrowRight r")
        page.locator("#doubts li", has_text="“eux”").click()
        assert press("r") == "Saved: add “avec”"


def test_the_mouse_does_everything(page, cli):
    def click(name):
        page.get_by_role("button", name=name).first.click()
        return press()

    with reviewing(page, "s.conllu") as press:
        word(page, "hier").drag_to(word(page, "soir"))
        assert click("Add") == "Saved: add “hier soir”"
        assert click("[ →") == "Saved: move “hier soir” to “soir”"
        page.locator("#sentence .bracket").nth(3).drag_to(word(page, "quartier"))
        assert press() == "Saved: move “la maison” to “la maison de le quartier”"
        assert click("Undo").startswith("Undone")
        page.locator("#after").get_by_text("elle", exact=True).last.click()
        click("Link…")
        click("Cancel")
        expect(page.locator("#picker")).to_be_hidden()
        click("Link…")
        page.locator("#before").get_by_text("soeur").click()
        assert press() == "Saved: link “elle” to “sa soeur”"
        click("Merge with…")
        page.keyboard.type("du quartier")
        expect(page.locator("#choices li")).to_have_count(1)
        page.click("#choices li")
        assert press().startswith("Saved: merge")
        expect(page.locator("#entity li")).to_have_count(4)
        assert click("Move out") == "Saved: give “le quartier” an entity of its own"
    cli("apply-corrections", "s.conllu", "c", "-o", "out.conllu")
    assert "[e3 elle] trouve [e3 ce quartier]" in show(next(read_corefud("out.conllu")))


def test_a_long_chain_is_shown_whole_and_stepped_through_under_its_own_label(page):
    write_corefud(
        [document("[e9 Marie] arrive\n" + "[e70 il] dort de+ le matin\n" * 100, "long")], "l.conllu"
    )
    with reviewing(page, "l.conllu") as press:
        press("t")
        expect(page.locator("#entity h2")).to_have_text("Entity e70 · 100 mentions")
        expect(page.locator("#entity li")).to_have_count(100)
        press("c c c Shift+C")
        expect(page.locator("#about")).to_contain_text("Sentence 4")
        press("f")
        page.keyboard.type("du matin")
        assert press("Enter").startswith("“du matin”: 3 of 100")


def test_keys_work_with_caps_lock_on_azerty_and_on_a_mac(page):
    def strike(**event):
        page.dispatch_event("#current", "keydown", event | {"bubbles": True})
        return press()

    with reviewing(page, *FIRST[:-2]) as press:
        press("End")
        strike(key="&", code="Digit1")
        expect(page.locator("#sentence .selected").first).to_have_text("Et")
        assert strike(key="R", code="KeyR").startswith("Saved: add")
        assert "lies in one sentence" in strike(key="B", code="KeyB", modifierCapsLock=True)
        assert (
            strike(key="b", code="KeyB", shiftKey=True, modifierCapsLock=True)
            == "Saved: move “Et le zèle” to “le zèle”"
        )
        assert strike(key="Backspace", code="Backspace").startswith("Saved: delete")
        assert strike(key="z", code="KeyW", metaKey=True).startswith("Undone: delete")
        strike(key="]", code="Minus", altKey=True, shiftKey=True)
        expect(page.locator("#document")).to_have_value("1")


def test_a_third_person_settles_each_difference(page, cli):
    for who, text in (
        ("anne", STORY.replace("e6", "e5")),
        ("bruno", STORY.replace("e6", "e2").replace("[e4 ici]", "ici")),
    ):
        write_corefud([document(text, "story")], f"{who}.conllu")
        cli("derive-corrections", "s.conllu", f"{who}.conllu", "-o", who)
    with reviewing(page, "s.conllu", "--settle", "anne", "--settle", "bruno", "--reviewer", "Chloé") as press:
        assert "not settled yet" in press("g Enter")
        for _ in range(2):
            who = "bruno" if "ici" in page.inner_text("#sentence") else "anne"
            page.get_by_role("button", name=f"As {who}").click()
            assert press().endswith(f"as {who} has it")
            press("Enter")
        assert press("g Enter") == "Saved: sign off as gold"
    cli("apply-corrections", "s.conllu", "c", "-o", "out.conllu")
    assert "habite ici mais [e2 elle] reste vide et [e5 sa soeur] attend\n[e5 elle]" in show(
        next(read_corefud("out.conllu"))
    )
    lines = read_corrections(Path("c/story.corrections.tsv"))
    assert {line.reviewer for line in lines if line.words} == {"anne", "Chloé"}


def test_the_clip_of_a_variable_bitrate_mp3_is_the_sentence_s_own_and_follows_the_cursor(page):
    import av

    # Silence costs few bits and noise many, so bytes say little of time. Each sentence has its own tone.
    rate, sentences = 32_000, next(read_corefud(V1 / "silver.conllu")).sentences
    sound = np.zeros(200 * rate, np.float32)
    sound[60 * rate :] = np.random.default_rng(0).uniform(-0.5, 0.5, 140 * rate)
    for number, sentence in enumerate(sentences):
        start, end = (round(float(time) * rate) for time in sentence.get("turn_time").split())
        sound[start:end] = np.sin(2 * np.pi * (400 + 200 * number) * np.arange(end - start) / rate) / 2
    with av.open("interview.mp3", "w") as container:
        stream = container.add_stream("libmp3lame", rate=rate, layout="mono", options={"abr": "1"})
        frame = av.AudioFrame.from_ndarray(sound[None], format="flt", layout="mono")
        frame.rate = rate
        container.mux([*stream.encode(frame), *stream.encode(None)])

    def tones(key):
        with page.expect_response("**/audio?*") as answer:
            press(key)
        with wave.open(io.BytesIO(page.request.get(answer.value.url).body())) as clip:
            samples = np.frombuffer(clip.readframes(clip.getnframes()), "<i2")[rate // 4 : -rate // 4]
        assert page.evaluate("audio.src").startswith("blob:")
        return {10 * int(np.abs(np.fft.rfft(part)).argmax()) for part in (samples[:3200], samples[-3200:])}

    with reviewing(page, *FIRST, "--audio", "interview.mp3") as press:
        page.evaluate("audio.loop = true")
        assert tones("Space") == {400 + 200 * (len(sentences) - 1)}
        assert tones("ArrowUp") == {400 + 200 * (len(sentences) - 2)}
