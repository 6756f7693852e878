"""Whether a document is in a transcript at all, and the times that bound the search."""

import pytest
from notation import document
from test_alignment import words

from asrcoref import MismatchError, Transcript, align, project

QUESTION = "et à quelle heure ouvrez vous [e1 la boutique] le dimanche"
ANSWER = "vers sept heures quand [e2 mon frère] apporte le pain chaud"
OTHER_ANSWER = "jamais car nous partons toujours marcher loin dans les collines"


def interview(*middle):
    return Transcript.from_text("\n".join([" ".join(words(800, 1)), *middle, " ".join(words(800, 2))]))


def plain(line):
    return document(line).text


def test_the_same_question_with_another_answer_is_another_recording():
    doc = document(f"{QUESTION}\n{ANSWER}")
    wrong = interview(plain(QUESTION), OTHER_ANSWER)
    with pytest.raises(MismatchError, match=r"match rate [45]\d%.*by chance"):
        project(doc, wrong)
    assert project(doc, wrong, min_match=0.15).ledger[0].fate == "exact"


def test_an_answer_that_a_loop_replaced_is_no_other_answer():
    doc, heard = document(f"{QUESTION}\n{ANSWER}"), interview(plain(QUESTION), "non " * 40)
    assert project(doc, heard).ledger[0].fate == "exact"
    with pytest.raises(MismatchError, match="80% is needed"):
        project(doc, heard, min_match=0.8)


def test_a_loop_does_not_cut_a_document_in_two():
    loop = ["Je ne sais pas ce que je vais faire demain."] * 30
    result = project(document(f"{QUESTION}\n{ANSWER}"), interview(plain(QUESTION), *loop, plain(ANSWER)))
    assert [row.fate for row in result.ledger] == ["exact", "exact"]


@pytest.mark.parametrize("function", [align, project])
def test_times_are_refused_on_a_transcript_that_has_none(function):
    doc, heard = document(QUESTION), Transcript.from_text(plain(QUESTION))
    assert function(doc, heard, start=0).match_rate == 1
    with pytest.raises(MismatchError, match="has no times"):
        function(doc, heard, start=0, end=60)
