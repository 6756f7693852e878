"""The report's data and its HTML. `test_review_browser.py` opens the page."""

import base64
import json
import re
import zlib

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from notation import document
from strategies import documents, garbled

from asrcoref import MismatchError, Transcript, project
from asrcoref.projection.project import refused
from asrcoref.review.report.html import write_report
from asrcoref.review.report.section import report_section

HUMAN = document(
    """
    euh [e1 le voisin] a vendu [e2 la maison verte] hier
    [e1 il] [e1 il] habite avec [e3 sa soeur] maintenant
    """
)
HEARD = "Le voisin a vendu la maison vert hier. Alors il habite avec maintenant."


def detail_of(section):
    return json.loads(zlib.decompress(base64.b64decode(section["detail"])))


@pytest.fixture
def section():
    projection = project(HUMAN, Transcript.from_text(HEARD))
    return report_section(HUMAN, projection.document, projection.ledger, "fr")


def test_a_section_counts_what_the_ledger_says(section):
    assert json.loads(json.dumps(section)) == section
    assert section["fates"] == {"exact": 2, "adjusted": 1, "merged": 1, "dropped": 1}
    assert (section["reasons"]["dropped not-heard"], sum(section["confidence"])) == (1, 4)
    # euh, verte, il, sa and soeur; the second rate leaves the filler out.
    assert section["wer"] == [[5, 16], [4, 15]]


def test_a_section_pairs_the_words_and_the_sentences(section):
    detail = detail_of(section)
    assert [row[:2] for row in detail["rows"]] == [[0, 0], [9, 9]]
    assert detail["asr"]["matches"] == "======~=.+====."
    assert detail["human"]["matches"][:9] == "+======~="
    assert [m[:3] for m in detail["asr"]["mentions"]] == [
        [[[0, 1]], "e1", "exact"],
        [[[4, 6]], "e2", "adjusted"],
        [[[10, 10]], "e1", "exact"],
    ]


def test_the_page_totals_every_document_and_needs_nothing_else(section, tmp_path):
    missing = report_section(HUMAN, None, list(refused(HUMAN, "no-transcript")), "fr")
    write_report(iter([section, {**missing, "document": "<b>&"}]), tmp_path / "r.html", "</title><i>")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert re.findall(r"<dd>(.*?)</dd>", page) == ["2", "0", "10", "30.0%", "31.2%", "26.7%"]
    assert ("documents, 1 not projected" in page, "✗ no-transcript" in page) == (True, True)
    assert ("<b>&" in page, "</title><i>" in page, "&lt;b&gt;&amp;" in page) == (False, False, True)
    assert re.findall(r'\b(?:src|href)="(?!#|data:)[^"]*"|https?://|url\(', page) == []


def test_a_run_with_no_document_has_a_page(tmp_path):
    write_report([], tmp_path / "r.html", "empty")
    assert "No document was projected" in (tmp_path / "r.html").read_text(encoding="utf-8")


@given(documents(), st.data())
def test_any_projection_shows_every_word_and_mention_once(doc, data):
    try:
        projection = project(doc, data.draw(garbled(doc)), min_match=0)
    except MismatchError:
        reject()
    detail = detail_of(report_section(doc, projection.document, projection.ledger, "fr"))
    for column, (name, source) in enumerate((("human", doc), ("asr", projection.document))):
        side, cuts = detail[name], [row[column] for row in detail["rows"]]
        assert (cuts[0], cuts, cuts[-1] <= len(side["words"])) == (0, sorted(cuts), True)
        assert len(side["words"]) == sum(len(sentence.words) for sentence in source.sentences)
        assert [len(mention) for mention in side["mentions"]] == [5 for _ in source.mentions()]
