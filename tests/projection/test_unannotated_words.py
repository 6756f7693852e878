"""The mark `Annotated=No`: which words get it, what keeps it, and what removes it."""

from pathlib import Path

import pytest
from notation import document

from asrcoref import Transcript, project, read_corefud, write_corefud
from asrcoref.core.annotated import UNANNOTATED
from asrcoref.languages import get_language
from asrcoref.review.corrections.file import Action, write_corrections
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.gold.apply import correct
from asrcoref.review.queue.document import DocumentReview

HUMAN = """[e1 ma tante] cultive [e2 des poireaux] derrière [e3 la grange]
[e1 elle] attend [e4 le boulanger] depuis hier matin"""
HEARD = """Ma tante cultive des poireaux, tu vois, derrière la grange.
Abonnez-vous à la chaîne !
Elle attend le tracteur depuis hier matin."""
CREDITS = ["Abonnez", "-vous", "à", "la", "chaîne", "!"]
MARKED = ["tu", "vois", *CREDITS, "le", "tracteur"]


def silver(human=HUMAN, heard=HEARD, **options):
    source = document(human) if isinstance(human, str) else human
    return project(source, Transcript.from_text(heard), **options).document


def marked(*documents):
    return [w.form for doc in documents for s in doc.sentences for w in s.words if UNANNOTATED in w.misc]


@pytest.mark.parametrize(
    ("human", "heard", "language", "expected"),
    [
        (HUMAN, HEARD, "fr", MARKED),
        ("[e1 il] chantait dans [e2 le pré] vert", "Ils chantaient dans le prêt vert.", "fr", ["chantaient"]),
        ("il en a vingt-deux je crois", "Il en a 22, j'crois.", "fr", []),
        ("il dort le soir ici", "Il dort du soir ici.", "fr", ["de"]),
        ("well Ill go but I dont stay", "Well, I'll go, but I don't stay.", "en", []),
    ],
)
def test_words_on_which_the_source_is_silent_are_marked(human, heard, language, expected):
    assert marked(silver(human, heard, language=language)) == expected


def test_a_mention_dropped_for_its_confidence_leaves_its_words_marked():
    human = "[e1 mon oncle] répare des vélos puis [e2 il] range tout avant de fermer son atelier"
    heard = "Mon oncle répare des vélos, oui, elle mange beaucoup avant de fermer son atelier."
    assert "elle" not in marked(silver(human, heard))
    assert "elle" in marked(silver(human, heard, min_confidence=0.97))


def test_the_published_policy_marks_nothing():
    assert marked(silver(policy="published")) == []


def test_a_source_s_marks_pass_to_its_partners():
    assert marked(silver(silver(), HEARD)) == [form for form in MARKED if form != "!"]


@pytest.mark.models
def test_the_marks_outlast_every_step(cli, official_errors):
    write_corefud([silver()], "1.conllu")
    for command in (
        "reparse 1.conllu -o 2.conllu --model small --threads 1",
        "move-heads 2.conllu -o 3.conllu",
        "filter 3.conllu -o train.conllu",
        "split train.conllu -o splits --like train.conllu",
        "release splits -o release --name Test --version 1.0 --licence CC-BY-4.0",
    ):
        run = cli(*command.split())
        assert run.status == 0, run.err
    (released,) = Path("release").glob("**/*-train.conllu")
    assert (marked(*read_corefud(released)), official_errors(released)) == (MARKED, [])


@pytest.mark.parametrize(
    ("edits", "expected", "unmatched"),
    [
        ([(Action.DELETE, (0, 1)), (Action.SPLIT, (5,))], MARKED, 1),
        ([(Action.ACCEPT, (0,))], MARKED[2:], 1),
        ([(Action.ACCEPT, (13,))], ["tu", "vois", "le", "tracteur"], 0),
        ([(Action.SIGN_OFF,)], [], 0),
    ],
)
def test_only_a_reviewer_s_word_removes_the_marks(tmp_path, edits, expected, unmatched):
    patch = Patch(silver(), get_language("fr"))
    for edit in edits:
        patch.edit(*edit)
    write_corrections(patch.corrections, tmp_path / "doc.tsv")
    result = correct(silver(), tmp_path / "doc.tsv", "fr").document
    assert (marked(result), sum(bool(s.get("unmatched")) for s in result.sentences)) == (expected, unmatched)


def test_the_queue_offers_marked_words_that_look_like_mentions_without_the_human_text(tmp_path):
    review = DocumentReview(silver(), tmp_path, "fr")
    offered = [review.patch.editor.text(d.words) for d in review.doubts if "looks like" in d.message]
    assert offered == ["tu", "-vous", "la chaîne", "le tracteur"]
