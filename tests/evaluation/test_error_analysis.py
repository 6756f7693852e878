import json
import shutil
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from notation import document
from test_score import with_zero
from test_score_properties import pairs_of_documents

from asrcoref import Transcript, project, read_corefud, write_corefud
from asrcoref.corpus.strict import map_mentions
from asrcoref.display.errors import case_lines
from asrcoref.evaluation.analysis import analyse_errors
from asrcoref.evaluation.tables import error_table
from asrcoref.evaluation.taxonomy import ErrorKind
from asrcoref.projection.ledger import ledger_writer


def found(key, response, **options):
    cases = analyse_errors(document(key), document(response), **options).cases
    return [(case.kind, *(place.text for place in case.response or case.key)) for case in cases]


@pytest.mark.parametrize(
    ("key", "response", "errors"),
    [
        ("[e1 le *chat gris] [e1 il]", "[e1 le chat *gris] [e1 il]", [("head_error", "le chat gris")]),
        ("[e1 le *chat gris] [e1 il]", "[e1 le *chat] gris [e1 il]", [("span_error", "le chat")]),
        ("[e1 le *chat gris] , [e1 il]", "le [e1 chat *gris ,] [e1 il]", [("span_error", "chat gris ,")]),
        (
            "[e1 Anne] [e1 elle] [e2 Zoé] [e2 elle]",
            "[e1 Anne] [e1 elle] [e1 Zoé] [e1 elle]",
            [("conflated_entities", "Zoé", "elle")],
        ),
        ("[e1 Anne] [e1 elle] [e2 ça]", "[e1 Anne] [e1 elle] [e1 ça]", [("extra_mention", "ça")]),
        ("pluie et vent", "[e1 pluie] et [e1 vent]", [("extra_entity", "pluie", "vent")]),
        (
            "[e1 Anne] [e1 elle] [e1 madame] [e1 lui]",
            "[e1 Anne] [e1 elle] [e2 madame] [e2 lui]",
            [("divided_entity", "madame", "lui")],
        ),
        ("[e1 Anne] [e1 elle] [e1 lui]", "[e1 Anne] [e1 elle] lui", [("missing_mention", "lui")]),
        ("[e1 Anne] [e1 elle]", "[e1 Anne] [e2 elle]", [("missing_entity", "Anne", "elle")]),
        ("[e1 Anne] [e1 elle] [e2 Zoé]", "[e7 Anne] [e7 elle] Zoé", []),
    ],
)
def test_each_class(key, response, errors):
    assert found(key, response) == errors


def test_the_anchor_is_the_first_mention_that_is_no_pronoun():
    key, response = "[e1 elle] [e1 sa] [e1 Anne] [e1 lui]", "[e1 elle] [e1 sa] [e2 Anne] [e2 lui]"
    assert found(key, response) == [("divided_entity", "elle", "sa")]
    assert found(key, response, language="en") == [("divided_entity", "Anne", "lui")]


def test_tags_outrank_the_word_lists():
    def tagged(text):
        (sentence,) = document(text).sentences
        words = tuple(replace(w, upos="PRON" if w.form == "ona" else "PROPN") for w in sentence.words)
        return replace(document(text), sentences=(replace(sentence, words=words),))

    key, response = tagged("[e1 ona] [e1 ona] [e1 Ma] [e1 ona]"), tagged("[e1 ona] [e1 ona] [e2 Ma] [e2 ona]")
    assert [case.anchor.text for case in analyse_errors(key, response).cases] == ["Ma"]


def test_an_entity_that_only_pronouns_tie_to_the_key_is_extra():
    key, response = (
        "[e1 Anne] [e1 elle] [e1 lui] pluie vent",
        "[e1 Anne] [e1 elle] [e2 lui] [e2 pluie] [e2 vent]",
    )
    assert found(key, response) == [
        ("conflated_entities", "lui"),
        ("extra_entity", "pluie", "vent"),
        ("divided_entity", "lui"),
    ]


def test_a_head_that_two_mentions_share_pairs_neither():
    key, response = "[e1 *chat a b c] [e1 il] [e1 Tom]", "[e1 [e1 *chat] *a] b c [e1 il] [e1 Tom]"
    shared = map_mentions(document(response), lambda m: replace(m, head=m.words[0]))
    assert analyse_errors(document(key), shared).counts["span_error"] == 0
    assert analyse_errors(document(key), document(response)).counts["span_error"] == 1


def test_a_zero_may_stand_anywhere_unless_zeros_match_by_place():
    key, response = with_zero(3, "4:nsubj"), with_zero(4, "4:nsubj")
    assert analyse_errors(key, response).cases == ()
    extra, missing = analyse_errors(key, response, zero_match="linear").cases
    assert extra.context[1] == "(Jan)₁ spí a sní (∅)₁"
    assert missing.context[0] == "[Jan]₁ spí a [∅]₁ sní"


def linked(doc):
    """The entities that are not singletons, as sets of (sentence, span, head)."""
    entities = {}
    for number, sentence in enumerate(doc.sentences, 1):
        for m in sentence.mentions:
            entities.setdefault(m.entity, set()).add((number, sentence.span_of(m), sentence.words[m.head].id))
    return {frozenset(entity) for entity in entities.values() if len(entity) > 1}


def repaired(response, cases):
    """Follows the JSON alone. Each repair must find what it acts on, and must change something."""

    def named(place):
        return place["sentence"], place["span"], place["head"]

    homes = {mention: entity for entity in linked(response) for mention in entity}
    for number, case in enumerate(cases):
        ours, theirs = (list(map(named, case[side])) for side in ("key", "response"))
        if case["repair"] in ("move_head", "alter_span"):
            assert ours != theirs
            homes[ours[0]] = homes.pop(theirs[0])
        elif case["repair"] == "remove":
            for mention in theirs:
                del homes[mention]
        elif case["repair"] == "split":
            assert len({homes[mention] for mention in ours}) == 1
            homes |= dict.fromkeys(ours, number)
        else:
            home = homes.setdefault(named(case["anchor"]), named(case["anchor"]))
            assert any(homes.get(mention) != home for mention in ours)
            if case["repair"] == "merge":
                merged = homes[ours[0]]
                homes = {mention: home if own == merged else own for mention, own in homes.items()}
            else:
                homes |= dict.fromkeys(ours, home)
    entities = {}
    for mention, home in homes.items():
        entities.setdefault(home, set()).add(mention)
    return {frozenset(entity) for entity in entities.values() if len(entity) > 1}


@given(pairs_of_documents)
def test_any_response_becomes_the_key_once_it_is_repaired(pair):
    key, response = pair
    cases = analyse_errors(key, response, zero_match="linear").as_dict()["cases"]
    assert repaired(response, cases) == linked(key)
    assert bool(cases) == (linked(response) != linked(key))


def test_a_real_response_becomes_the_key(data, ancor_asr):
    responses = read_corefud(data / "scorer-cases" / "real" / "ancor-asr-dev.response")
    for key, response in zip(read_corefud(ancor_asr), responses, strict=True):
        assert repaired(response, analyse_errors(key, response).as_dict()["cases"]) == linked(key)


def test_context_leaves_out_what_is_far_and_marks_singletons():
    filler = " ".join("abcdefghijkl")
    key = f"[e1 Anne] [e1 elle] {filler}\nloin\n[e2 ça] va"
    (case,) = analyse_errors(document(key), document(key.replace("e2", "e1"))).cases
    assert case.context == ("[Anne]₁ elle a b c d e f g … [ça]ₛ va", "(Anne)₁ elle a b c d e f g … (ça)₁ va")


def test_a_terminal_gets_colours_and_none_of_the_text_s_own():
    analysis = analyse_errors(document("[e1 a\x1bb] [e1 c]"), document("a\x1bb c"))
    plain, coloured = (
        "\n".join(case_lines(analysis, list(ErrorKind), 1, is_coloured=c)) for c in (False, True)
    )
    assert "\x1b" not in plain
    assert "\x1b[1;4;31ma\\x1bb\x1b[0m" in coloured


def test_table_3_runs_from_green_to_red_in_each_column():
    rows = {
        name: dict.fromkeys(ErrorKind, 7) | {"head_error": n} for name, n in (("a", 0), ("b", 5), ("c", 10))
    }
    assert [line.split(" & ")[1:3] for line in error_table(rows, "latex").splitlines()[5:8]] == [
        [r"\cellcolor[HTML]{8FD19E}0", "7"],
        [r"\cellcolor[HTML]{FFEB9C}5", "7"],
        [r"\cellcolor[HTML]{F4978E}10", "7"],
    ]
    assert "| c | 10 🟥 | 7 |" in error_table(rows, "markdown")
    assert "48;2;244;151;142m" in error_table(rows, "ansi")


@pytest.fixture
def projected(cli, tmp_path):
    human = document(
        "[e1 Anne] habite à [e2 la grande *ville] et [e1 elle] aime [e2 ce *lieu] pour [e1 elle]"
    )
    projection = project(
        human, Transcript.from_text("Anne habite à la ville et elle aime ce lieu pour elle.")
    )
    write_corefud([projection.document], "key.conllu")
    with (tmp_path / "ledger.tsv").open("w", encoding="utf-8") as file:
        list(map(ledger_writer(file), projection.ledger))
    response = "[e1 Anne] habite à la [e2 ville] et [e1 elle] [e2 aime] [e2 ce *lieu] pour elle ."
    (sentence,) = projection.document.sentences
    answer = replace(sentence, mentions=document(response).sentences[0].mentions)
    write_corefud([replace(projection.document, sentences=(answer,))], "system.conllu")
    return "errors", "key.conllu", "system.conllu"


def test_a_ledger_splits_the_errors(cli, projected):
    record = json.loads(cli(*projected, "--ledger", "ledger.tsv", "--json").out)
    assert [(case["kind"], case["asr"]) for case in record["cases"]] == [
        ("span_error", "changed"),
        ("extra_mention", "unlisted"),
        ("missing_mention", "unchanged"),
    ]
    assert record["key_mentions_by_asr"] == {"changed": 1, "unchanged": 4, "unlisted": 0}
    assert record["counts_by_asr"]["changed"] == dict.fromkeys(ErrorKind, 0) | {"span_error": 1}
    assert "Changed 1 0 1 0" in " ".join(cli(*projected, "--ledger", "ledger.tsv").out.split())
    assert "system,changed,0,1,0" in cli(*projected, "--ledger", "ledger.tsv", "--format", "csv").out


def test_a_ledger_in_another_unicode_form_is_the_same_ledger():
    projection = project(
        document("[e1 Zoé] dit que [e1 elle] part"), Transcript.from_text("Zoé dit qu'elle part.")
    )
    rows = [
        replace(row, target_text=unicodedata.normalize("NFD", row.target_text)) for row in projection.ledger
    ]
    analysis = analyse_errors(projection.document, projection.document, ledger=rows)
    assert analysis.key_mentions_by_asr == {"changed": 0, "unchanged": 2, "unlisted": 0}


def test_the_ledger_of_another_corpus_is_refused(cli, projected):
    write_corefud([document("[e1 a] [e1 b]")], "other.conllu")
    run = cli("errors", "other.conllu", "other.conllu", "--ledger", "ledger.tsv")
    assert (run.status, run.out, "lists none of the key's mentions" in run.err) == (2, "", True)


def test_the_command(cli, projected):
    record = json.loads(cli(*projected, "--json").out)
    assert (list(record), list(record["counts"])) == (["counts", "cases"], list(ErrorKind))
    out = cli(*projected, "--kind", "span-error").out
    assert ("Response  Anne habite à la (ville)₁ et" in out, "Extra Mention (" in out) == (True, False)
    both = json.loads(cli(*projected, "key.conllu", "--json").out)["systems"]
    assert {name: len(own["cases"]) for name, own in both.items()} == {"system": 3, "key": 0}
    assert len(cli(*projected, "key.conllu").out.splitlines()) == 3
    assert cli(*projected, "--kind", "typo").status == cli(*projected, "--html", "key.conllu").status == 2


@pytest.mark.browser
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_leads_from_a_count_to_its_cases_and_text_stays_text(cli, tmp_path):
    from playwright.sync_api import sync_playwright

    write_corefud([document("[e1 <img/src=x>] [e1 &amp;]")], "key.conllu")
    write_corefud([document("<img/src=x> &amp;")], "bare.conllu")
    cli(
        "errors",
        "key.conllu",
        "bare.conllu",
        "key.conllu",
        "--name",
        "<i>",
        "--name",
        "b",
        "--html",
        "page.html",
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "page.html").as_uri())
        assert not page.locator("article").is_visible()
        page.locator("#counts a").click()
        assert page.locator("article").is_visible()
        assert page.locator("dd").first.inner_text() == "[<img/src=x>]1 [&amp;]1"
        assert (page.locator("h2").first.inner_text(), page.locator("img").count()) == ("<i>", 0)
