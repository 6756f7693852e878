import json
from dataclasses import replace

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from notation import document
from strategies import documents, garbled

from asrcoref import (
    Fate,
    MismatchError,
    Transcript,
    project,
    project_annotations,
    read_corefud,
    read_ledger,
    write_corefud,
)
from asrcoref.evaluation.aligned import score_aligned
from asrcoref.evaluation.scorer import score
from asrcoref.evaluation.scores import METRICS

HUMAN = """
euh [e1 le *voisin] travaille à [e2 la *boulangerie] depuis dix-neuf ans
[e1 il] [e1 il] aime beaucoup [e2 cet *endroit] hein
et [e1 lui] [e1 il] y reste jusqu' à le soir
"""
ASR = """
Bonjour à tous .
[e1 Le *voisin] travaille à [e2 la *boulangerie] depuis 19 ans , [e1 il] aime beaucoup [e2 cet *endroit] .
Et [e1 il] y reste jusqu' à+ le soir .
"""


def test_a_faultless_resolver_loses_only_what_the_transcript_lacks():
    result = score_aligned(document(HUMAN), document(ASR), match="exact")
    assert [(row.source_text, row.fate) for row in result.lost] == [("il", "merged"), ("lui", "dropped")]
    assert result.scores["muc"][:2] == (60, 100)
    assert (result.key_mentions, result.surviving.conll, result.resolver_loss()) == (7, 100, 0)
    assert result.asr_loss("muc") == 25


def test_the_resolver_s_mistakes_are_its_own():
    faultless = score_aligned(document(HUMAN), document(ASR))
    result = score_aligned(document(HUMAN), document(ASR.replace("Et [e1 il]", "Et [e2 il]")))
    assert result.asr_loss() == faultless.asr_loss()
    assert result.surviving["muc"].recall == pytest.approx(200 / 3)
    assert result.scores.conll + result.asr_loss() + result.resolver_loss() == pytest.approx(100)
    assert (result + faultless).key_mentions == 14


def test_a_mention_in_speech_that_the_key_lacks_costs_precision():
    result = score_aligned(document(HUMAN), document(ASR.replace("à tous", "à [e1 tous]")))
    assert result.scores["muc"].precision == 75


def test_a_mention_that_the_response_s_sentences_cut_keeps_its_head_s_side():
    key = document("[e1 la *maison de mon voisin] est grande et [e1 elle] est belle")
    response = document("[e1 La *maison] .\nDe mon voisin est grande et [e1 elle] est belle .")
    assert score_aligned(key, response, match="exact").scores.conll == 100


@pytest.mark.parametrize("match", ["exact", "partial", "head"])
def test_the_same_text_gives_the_plain_score(data, ancor_asr, match):
    response = data / "scorer-cases" / "real" / "ancor-asr-dev.response"
    for pair in ((ancor_asr, response), (data / "czech" / "pdtc-sample.conllu",) * 2):
        pair = [next(read_corefud(path)) for path in pair]
        result = score_aligned(*pair, match=match)
        assert (result.scores, result.lost, result.asr_loss()) == (score(*pair, match=match), (), 0)


@pytest.mark.parametrize("transcripts", ["excerpts", "recordings"])
def test_a_projection_loses_what_its_ledger_says(data, tmp_path, transcripts):
    human, projected = data / "parallel" / "human.conllu", tmp_path / "projected.conllu"
    project_annotations(human, data / "parallel" / transcripts, projected, ledger=tmp_path / "ledger.tsv")
    rows = list(read_ledger(tmp_path / "ledger.tsv"))
    lost = [row.mention for row in rows if row.fate in (Fate.DROPPED, Fate.MERGED)]
    result = score_aligned(human, projected, match="exact", keep_singletons=True)
    assert [row.mention for row in result.lost] == lost
    assert result.scores["ceafm"][:2] == pytest.approx((100 - 100 * len(lost) / len(rows), 100))
    assert [result.resolver_loss(metric) for metric in METRICS] == [0] * len(METRICS)


def test_zeros_and_discontinuous_mentions_cross_to_another_text(data):
    key = next(read_corefud(data / "czech" / "pdtc-sample.conllu"))
    lines = [" ".join(["Ehm", *(form for form, _ in s.tokens())]) for s in key.sentences]
    response = project(key, Transcript.from_text("\n".join(lines)), language="cs").document
    result = score_aligned(key, response, match="exact", language="cs")
    assert (result.lost, result.scores["zero"].f1, result.scores.conll) == ((), 100, pytest.approx(100))


@given(documents().flatmap(lambda key: st.tuples(st.just(key), garbled(key))))
def test_any_key_mention_is_placed_or_lost(case):
    key, transcript = case
    try:
        response = project(key, transcript, min_match=0).document
        result = score_aligned(key, response, keep_singletons=True, zero_match="linear", min_match=0)
    except MismatchError:
        reject()
    assert result.key_mentions == len(list(key.mentions()))
    kept = result.key_mentions - len(result.lost)
    assert result.ceiling["ceafm"].recall * result.key_mentions == pytest.approx(100 * kept)


def test_documents_pair_by_id_or_else_in_order():
    other = "[e5 la *rivière] coule et [e5 elle] déborde"
    key = [document(HUMAN, "a"), document(other, "b")]
    response = [document(ASR, "a"), document(other, "b")]
    expected = score_aligned(key, response)
    assert score_aligned(key, response[::-1]) == expected
    assert score_aligned(key, [replace(d, id=f"{d.id}-asr") for d in response]) == expected
    with pytest.raises(MismatchError, match="the key has the document 'b', and the response does not"):
        score_aligned(key, response[:1])
    with pytest.raises(MismatchError, match="of its words are in the response's document 'a'"):
        score_aligned(key[:1], [document(other, "a")])


def test_the_command(cli):
    write_corefud([document(HUMAN)], "human.conllu")
    write_corefud([document(ASR)], "asr.conllu")
    assert "score --align" in cli("score", "human.conllu", "asr.conllu").err
    record = json.loads(cli("score", "human.conllu", "asr.conllu", "--align", "--json").out)
    alignment = record["alignment"]
    assert (record["muc"]["f1"], alignment["asr_loss"]["muc"], alignment["lost_mentions"]) == (75, 25, 2)
    assert alignment["lost"][1]["source_text"] == "lui"
    run = cli("score", "human.conllu", "asr.conllu", "--align")
    assert run.out.splitlines()[1].split() == ["MUC", "60.00", "100.00", "75.00", "25.00", "0.00", "100.00"]
    assert "lacks 2 of 7 key mentions" in run.err
    compared = json.loads(
        cli("compare", "human.conllu", "asr.conllu", "human.conllu", "--align", "--json").out
    )
    assert [own["muc"]["f1"] for own in compared["scores"].values()] == [75, 100]
