"""The public functions as a notebook uses them."""

import ast
import inspect
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import conllu
import pytest
from hypothesis import given
from notation import document
from strategies import documents

import asrcoref
from asrcoref import AsrcorefError, Document, Transcript, read_corefud
from asrcoref.pipeline.demo import SAMPLE

HUMAN, HEARD = SAMPLE / "human.conllu", SAMPLE / "interview.json"
BOTH = list(read_corefud(HUMAN))


def text_of(function):
    def run(corpus):
        function(corpus, "out")
        return Path("out").read_text(encoding="utf-8")

    return run


def released(corpus):
    version = str(len(list(Path().glob("releases/*.zip"))))
    folder = asrcoref.make_release({"dev": corpus}, name="T", version=version, licence="CC0")
    return next(folder.glob("*/*dev.conllu")).read_text(encoding="utf-8")


TAKE_A_CORPUS = {
    "statistics": asrcoref.statistics,
    "validate": asrcoref.validate,
    "write_corefud": text_of(asrcoref.write_corefud),
    "filter_corpus": text_of(asrcoref.filter_corpus),
    "project_annotations": text_of(lambda corpus, out: asrcoref.project_annotations(corpus, HEARD, out)),
    "apply_corrections": text_of(lambda corpus, out: asrcoref.apply_corrections(corpus, ".", out)),
    "derive_corrections": lambda corpus: asrcoref.derive_corrections(BOTH, corpus, "corrections"),
    "split_corpus": lambda corpus: asrcoref.split_corpus(corpus, "splits", ratio=[1]),
    "make_release": released,
    "diff_releases": lambda corpus: list(asrcoref.diff_releases(corpus, HUMAN)),
    "score": lambda corpus: asrcoref.score(corpus, BOTH[0]),
    "score_aligned": lambda corpus: asrcoref.score_aligned(BOTH[0], corpus),
    "analyse_errors": lambda corpus: asrcoref.analyse_errors(corpus, BOTH[0]),
    "extract_gtm": asrcoref.extract_gtm,
    "align": lambda corpus: asrcoref.align(corpus, HEARD),
    "project": lambda corpus: asrcoref.project(corpus, HEARD),
    "move_heads": asrcoref.move_heads,
}
TAKE_A_TRANSCRIPT = {
    "align": lambda transcript: asrcoref.align(BOTH[0], transcript),
    "project": lambda transcript: asrcoref.project(BOTH[0], transcript),
    "project_annotations": text_of(
        lambda transcript, out: asrcoref.project_annotations(HUMAN, transcript, out)
    ),
    "write_transcript": text_of(asrcoref.write_transcript),
}


@pytest.mark.parametrize("name", TAKE_A_CORPUS)
def test_a_corpus_is_a_path_a_document_or_several(cli, name):
    asrcoref.write_corefud(BOTH[0], "one.conllu")
    function = TAKE_A_CORPUS[name]
    expected = function("one.conllu")
    for corpus in (Path("one.conllu"), BOTH[0], [BOTH[0]], iter(BOTH[:1]), ["one.conllu"]):
        assert function(corpus) == expected
    for wrong in (None, 3, b"one.conllu", [BOTH[0].sentences[0]], Transcript(()), BOTH[0].to_frame()):
        with pytest.raises(
            AsrcorefError, match=r"expected a corpus: a path, a Document, or several.*got \w+"
        ):
            function(wrong)


@pytest.mark.parametrize("name", TAKE_A_TRANSCRIPT)
def test_a_transcript_is_a_path_too(cli, name):
    function = TAKE_A_TRANSCRIPT[name]
    assert function(HEARD) == function(str(HEARD)) == function(asrcoref.read_transcript(HEARD))
    with pytest.raises(AsrcorefError, match="expected a Transcript, or the path of one, and got Document"):
        function(BOTH[0])
    with pytest.raises(AsrcorefError):
        function("Some text that is not the name of a file. " * 20)


def test_a_function_of_one_document_refuses_several():
    with pytest.raises(AsrcorefError, match=r"expected one document, and .*human.conllu holds several"):
        asrcoref.project(HUMAN, HEARD)


def test_no_file_of_a_corpus_is_overwritten(cli):
    asrcoref.write_corefud(BOTH[1], "two.conllu")
    with pytest.raises(AsrcorefError, match="would be overwritten"):
        asrcoref.project_annotations([BOTH[0], "two.conllu"], HEARD, "two.conllu")
    with pytest.raises(AsrcorefError, match="expected a path, and got Document"):
        asrcoref.write_corefud("two.conllu", BOTH[0])


def test_a_report_from_objects_is_the_one_from_files(cli):
    projection = asrcoref.project(BOTH[0], HEARD)
    asrcoref.project_annotations(BOTH[0], HEARD, "asr.conllu", ledger="l.tsv")
    asrcoref.report("asr.conllu", HUMAN, "l.tsv", "a.html")
    asrcoref.report(projection.document, BOTH[0], projection.ledger, "b.html", title="asr")
    assert Path("a.html").read_text() == Path("b.html").read_text()


def test_the_faults_of_documents_are_found_even_if_they_cannot_be_written():
    doc = document("[e1 a b] c")
    (sentence,) = doc.sentences
    for words, code in (((0, 1), "same-span-entity-mentions"), ((1, 2), "crossing-mentions-same-entity")):
        broken = replace(sentence, mentions=(*sentence.mentions, asrcoref.Mention("e1", words, 1)))
        found = asrcoref.validate(replace(doc, sentences=(broken,)))
        assert [(problem.file, problem.code) for problem in found] == [("<documents>", code)]


def results(human, heard):
    projection = asrcoref.project(human, heard)
    response = replace(human, sentences=tuple(replace(s, mentions=s.mentions[1:]) for s in human.sentences))
    scored = asrcoref.score(human, response), asrcoref.analyse_errors(human, response)
    return human, asrcoref.align(human, heard), projection, *scored


def test_reprs_are_short_however_long_the_text(data):
    human = max(read_corefud(data / "ancor-human/train.conllu"), key=lambda doc: len(doc.sentences))
    shown = results(human, heard := Transcript.from_text(human.text))
    others = heard, heard.segments[0], human.sentences[0], asrcoref.extract_gtm(human)
    assert [own for own in (*shown, *others) if len(repr(own)) > 160] == []
    assert max(len(own._repr_html_()) for own in shown) < 150_000


def test_each_frame_has_a_row_for_each_thing():
    human, alignment, projection, scores, errors = results(BOTH[0], HEARD)
    assert human.to_frame().text.tolist() == [s.text_of(m) for s, m in human.mentions()]
    pairs = alignment.to_frame().dropna(subset="confidence")
    assert pairs.target_word.tolist() == [alignment.target[link.target] for link in sorted(alignment.links)]
    assert Counter(projection.to_frame().fate) == Counter(row.fate for row in projection.ledger)
    assert scores.to_frame().loc["conll", "f1"] == scores.conll < 100
    assert Counter(errors.to_frame().kind) == +Counter(errors.counts) != Counter()
    assert list(document("oui").to_frame().columns) == list(human.to_frame().columns)
    assert asrcoref.project(document("oui"), Transcript.from_text("Oui.")).to_frame().empty


def test_an_alignment_s_wer_is_the_command_s(cli):
    alignment = asrcoref.align(BOTH[0], HEARD)
    row = cli("align", HUMAN, HEARD).out.splitlines()[1].split("\t")
    assert [round(alignment.wer, 2), round(alignment.normalised_wer, 2)] == list(map(float, row[-2:]))


def test_users_text_stays_text_in_a_notebook():
    human = document("[e1 <script>x</script> y] dit que [e1 <script>x</script>] part", "<script>")
    for result in results(human, Transcript.from_text(human.text)):
        tags, parser = [], HTMLParser()
        parser.handle_starttag = lambda tag, _, tags=tags: tags.append(tag)
        parser.feed(html := result._repr_html_())
        assert ("div" in tags, "script" in tags) == (True, False)
        assert "script" in html or isinstance(result, asrcoref.Scores)


@given(documents())
def test_any_document_comes_back_from_the_conllu_package(tmp_path_factory, doc):
    asrcoref.write_corefud(doc, path := tmp_path_factory.getbasetemp() / "conllu.conllu")
    assert Document.from_conllu(doc.to_conllu()) == next(read_corefud(path))


def test_the_sentences_are_those_that_the_conllu_package_parses(data):
    for path in (HUMAN, next(data.glob("czech/*.conllu")), data / "gum/GUM_vlog_portland.conllu"):
        doc = next(read_corefud(path))
        theirs = conllu.parse(path.read_text(encoding="utf-8"))[: len(doc.sentences)]
        assert [[token["head"] for token in s] for s in doc.to_conllu()] == [
            [t["head"] for t in s] for s in theirs
        ]
        for back in (Document.from_conllu(doc.to_conllu()), Document.from_conllu(theirs)):
            assert [s.mentions for s in back.sentences] == [s.mentions for s in doc.sentences]


def test_what_the_conllu_package_cannot_hold_is_said(caplog):
    doc = document("oui")
    twice = replace(doc.sentences[0], comments=(*doc.sentences[0].comments, "# note = a", "# note = b"))
    assert (len(doc.to_conllu()), caplog.text) == (1, "")
    replace(doc, sentences=(twice,)).to_conllu()
    assert "1 sentences lose some" in caplog.text
    for wrong in (conllu.parse(HUMAN.read_text(encoding="utf-8")), "text", None):
        with pytest.raises(AsrcorefError, match="expected the sentences"):
            Document.from_conllu(wrong)


def test_pandas_and_conllu_are_imported_only_when_they_are_used():
    code = f"""
import sys, asrcoref
from asrcoref import *
doc = next(read_corefud({str(HUMAN)!r}))
project(doc, {str(HEARD)!r})._repr_html_(), doc._repr_html_()
print(sorted({{"pandas", "conllu", "torch"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_every_public_name_has_a_docstring_of_its_own():
    trees = (ast.parse(inspect.getsource(getattr(asrcoref, name))).body[0] for name in asrcoref.__all__)
    assert [tree.name for tree in trees if not ast.get_docstring(tree)] == []


def test_a_class_s_name_has_one_meaning():
    trees = (ast.parse(file.read_bytes()) for file in Path(asrcoref.__file__).parent.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, number in names.items() if number > 1 and name[0] != "_"] == []
