"""Corrections of words, speakers and types: what follows them, and how they replay."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from notation import document, show

import asrcoref
from asrcoref import Fate, Transcript, project, read_corefud, read_transcript, write_corefud
from asrcoref.corpus.status import is_gold
from asrcoref.corpus.strict import map_mentions
from asrcoref.formats.clock import word_times
from asrcoref.languages import get_language
from asrcoref.projection.plain import plain_document
from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.file import Action, write_corrections
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.gold.apply import correct
from asrcoref.review.gold.journal import Journal
from asrcoref.review.gold.status import sign_off

FRENCH = get_language("fr")
STORY = """
A: [e1 le *garagiste] a changé [e2 les *routes] de+ [e3 le *camion] hier soir
B: et sont encore trop usées pour [e4 [e1 son] *client]
A: merci d' avoir regardé cette vidéo
"""


def retyped(text, *edits):
    patch = Patch(document(text) if isinstance(text, str) else text, FRENCH)
    for old, new in edits:
        forms, wanted = [word.form for word in patch.editor.words], old.split()
        start = next(at for at in range(len(forms)) if forms[at : at + len(wanted)] == wanted)
        patch.retype(tuple(range(start, start + len(wanted))), new)
    return patch


@pytest.fixture
def replay(tmp_path):
    def run(patch, silver=None, ledger=()):
        write_corrections(patch.corrections, tmp_path / "doc.tsv")
        return correct(
            document(silver) if silver else patch.editor.silver, tmp_path / "doc.tsv", "fr", ledger
        )

    return run


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("routes", "roues", "[e2 les roues] de+ [e3 le camion]"),
        ("routes", "deux roues,", "[e2 les deux roues] , de+"),
        ("les routes", "l'essieu", "[e2 l' essieu] de+"),
        ("les", "toutes les", "changé toutes [e2 les routes]"),
        ("les routes", "", "a changé de+ [e3 le camion]"),
        ("les routes", "route", "changé [e2 route] de+"),
        ("de le camion", "de la voiture", "routes] de [e3 la voiture] hier"),
        ("a changé", "parle au", "garagiste] parle à+ le [e2 les"),
        ("client", "", "pour [e1 son]\n"),
        ("merci d' avoir regardé cette vidéo", "", "client]"),
    ],
)
def test_mentions_follow_their_words(replay, official_errors, tmp_path, old, new, expected):
    result = replay(retyped(STORY, (old, new)))
    assert (expected in show(result.document), result.applied, result.stale) == (True, 1, ())
    assert len(result.document.sentences) == 3 - old.startswith("merci")
    write_corefud(result.document, tmp_path / "out.conllu")
    assert official_errors(tmp_path / "out.conllu") == []


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("l'", "cette", 'Il boit cette eau, dit "oui" et part.'),
        ("l' eau", "du thé", 'Il boit du thé, dit "oui" et part.'),
        ("eau", "air frais", 'Il boit l\'air frais, dit "oui" et part.'),
        (",", "", 'Il boit l\'eau dit "oui" et part.'),
        ("oui", "non", 'Il boit l\'eau, dit "non" et part.'),
        ("et", ", puis", 'Il boit l\'eau, dit "oui", puis part.'),
        (".", "", 'Il boit l\'eau, dit "oui" et part'),
    ],
)
def test_spaces_are_as_a_typist_would_leave_them(old, new, text):
    silver = plain_document(Transcript.from_text('Il boit l\'eau, dit "oui" et part.'), "fr")
    assert retyped(silver, (old, new)).editor.sentences[0].text == text


def timed(text):
    """Each word lasts 0.6 s, and starts on the second."""
    words = [asrcoref.TimedWord(word, n, n + 0.6) for n, word in enumerate(text.split())]
    return plain_document(Transcript((asrcoref.Segment(text, 0, len(words), tuple(words)),), "doc"), "fr")


def test_new_words_take_the_time_of_the_old_or_the_pause_between_them():
    edits = ("routes", "deux roues"), ("sont", "elles sont"), ("auto route", "autoroute")
    (sentence,) = retyped(timed("les routes sont sur auto route"), *edits).editor.sentences
    assert dict(zip((word.form for word in sentence.words), word_times(sentence), strict=True)) == {
        "les": (0, 0.6),
        "deux": (1, 1.3),
        "roues": (1.3, 1.6),
        "elles": (1.6, 2),
        "sont": (2, 2.6),
        "sur": (3, 3.6),
        "autoroute": (4, 5.6),
    }


def test_a_document_keeps_its_header_when_its_first_sentence_goes():
    silver = plain_document(Transcript.from_text("Sous-titres gratuits. Elle arrive.", "tape"), "fr")
    patch = retyped(silver, ("Sous-titres gratuits .", ""))
    result, _ = patch.editor.result()
    assert (result.text, result.get("newdoc id"), result.get("recording")) == ("Elle arrive.", "tape", "tape")
    with pytest.raises(EditError, match="at least one word"):
        patch.retype((0, 1, 2), "")


def test_a_new_word_can_be_a_mention_and_earlier_corrections_still_fit(replay):
    patch = Patch(document(STORY), FRENCH)
    patch.edit(Action.DELETE, (7, 8))
    patch.retype((5,), "roues")
    patch.retype((12,), "elles sont")
    patch.edit(Action.ADD, (12,), (4, 5))
    patch.edit(Action.SPLIT, (15,))
    patch.edit(Action.JOIN, (15,))
    sign_off(patch)
    result = replay(patch)
    assert (is_gold(result.document), result.stale) == (True, ())
    assert "[e2 les roues] de+ le camion hier soir\net [e2 elles] sont encore" in show(result.document)


@pytest.mark.parametrize(("old", "new"), [("routes", "roues"), ("sont", "elles sont"), ("hier soir", "hier")])
def test_what_a_better_transcript_has_mended_is_not_mended_twice(replay, old, new):
    patch = retyped(STORY, (old, new))
    better = replay(patch, STORY.replace(old, new))
    assert (show(better.document), better.stale) == (show(replay(patch).document), ())


def test_a_word_that_is_now_heard_otherwise_makes_its_correction_stale(replay):
    result = replay(retyped(STORY, ("routes", "roues")), STORY.replace("routes", "rues"))
    assert ("rues" in result.document.text, "“routes” is no longer" in result.stale[0]) == (True, True)


def test_the_ledger_tells_a_corrected_word_from_a_moved_mention(replay):
    heard = Transcript.from_text("Alors le garagiste a changé les routes du camion hier soir.")
    silver = project(document(STORY.splitlines()[1].replace("routes", "roues")), heard)
    patch = retyped(silver.document, ("le", "oui le"), ("routes", "roues"), ("de le camion", ""))
    assert [
        (row.target_text, row.reason.split()[-1]) for row in replay(patch, ledger=silver.ledger).ledger
    ] == [
        ("le garagiste", "same-words"),
        ("les roues", "reviewer-reworded"),
        ("", "reviewer-deleted"),
    ]
    assert replay(patch, ledger=silver.ledger).ledger[0].fate == Fate.EXACT


@pytest.mark.parametrize(
    "edit",
    [
        (Action.REPLACE, (5,), None, "roues"),
        (Action.SPEAKER, (12,), None, "C"),
        (Action.TYPE, (0, 1), None, "person"),
    ],
)
def test_each_reopens_a_gold_document_and_is_undone_after_a_restart(tmp_path, edit):
    journal = Journal(document(STORY), tmp_path, "fr")
    with journal.editing() as patch:
        sign_off(patch)
    with journal.editing(step="tab-key") as patch:
        patch.edit(*edit)
    journal = Journal(document(STORY), tmp_path, "fr")
    assert not journal.is_gold
    journal.undo(journal.revision, "tab-undo", lambda line: None)
    assert (journal.is_gold, journal.patch.editor.result()[0]) == (True, document(STORY))


def corrected_copy():
    text = STORY.replace("routes", "roues").replace("et sont", "[e2 elles] sont").replace("B:", "C:")
    copy = document(text.rpartition("A: merci")[0].replace("[e1 le", "bon\nA: [e1 le"))
    return map_mentions(
        copy,
        lambda m: replace(m, fields={"etype": "object"}) if len(m.words) == 2 and m.entity == "e2" else m,
    )


def test_they_are_derived_from_a_copy_and_written_out_as_a_transcript(cli):
    write_corefud(document(STORY), "silver.conllu")
    write_corefud(copy := corrected_copy(), "copy.conllu")
    assert cli("derive-corrections", "silver.conllu", "copy.conllu", "-o", "c", "--sign-off").status == 0
    for _ in range(2):
        assert (
            cli("apply-corrections", "silver.conllu", "c", "-o", "out.conllu", "--transcripts", "t").status
            == 0
        )
    (result,) = read_corefud("out.conllu")
    assert (show(result), is_gold(result)) == (show(copy), True)
    assert [m.fields.get("etype") for _, m in result.entities()["e2"]] == ["object", "object"]
    said = [(segment.speaker, segment.text) for segment in read_transcript("t/doc.json").segments]
    assert said == [(sentence.get("speaker"), sentence.text) for sentence in copy.sentences]
    Path("t/doc.json").write_text(heard := json.dumps({"segments": [{"text": "les routes"}]}))
    run = cli("apply-corrections", "silver.conllu", "c", "-o", "out.conllu", "--transcripts", "t")
    assert (run.status, Path("t/doc.json").read_text()) == (2, heard)


def test_they_count_in_agreement(cli):
    write_corefud(document(STORY), "silver.conllu")
    asrcoref.derive_corrections("silver.conllu", corrected_copy(), "anne")
    other = document(STORY.replace("routes", "roues").replace("changé", "bien changé"))
    asrcoref.derive_corrections("silver.conllu", other, "bruno")
    found = asrcoref.agreement("silver.conllu", ["anne", "bruno"])
    assert [(own["kind"], *(reading["has"] for reading in own["readings"])) for own in found.differences] == [
        ("words", "“bon”", "no words"),
        ("break", "a sentence starts here, said by A", "no sentence starts here"),
        ("words", "no words", "“bien”"),
        ("type", "“les roues” has the type object", "“les roues” has no type"),
        ("words", "“elles”", "“et”"),
        ("mention", "“et”, with “les roues” (e2)", "no mention"),
        ("speaker", "said by C", "said by B"),
        ("words", "no words", "“merci d' avoir regardé cette vidéo”"),
    ]
    # Words that only one of them has shift no mention: five of Anne's six are Bruno's five.
    assert found.mention_f1 == pytest.approx(100 * 10 / 11, abs=1e-3)
