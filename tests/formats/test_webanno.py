"""WebAnno TSV: as INCEpTION exports it, and there and back."""

import re
from itertools import islice
from pathlib import Path

import pytest
from notation import document

from asrcoref import InputError, apply_corrections, convert, derive_corrections, read_corefud, write_corefud
from asrcoref.formats.corpora import as_document

RELATIONS = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=webanno.custom.Referent|entity|infstat
#T_RL=webanno.custom.Coref|type|BT_webanno.custom.Referent


#Text=😊 l'ami voit son toit_ il rit
1-1\t0-2\t😊\tSYM\t_\t_\t_\t_\t
1-2\t3-8\tl'ami\tNOUN\t_\t_\t_\t_\t
1-2.1\t5-8\tami\t_\tperson\tnew\tana|bridge:poss\t1-4[1_0]|1-4[2_0]\t
1-3\t9-13\tvoit\tVERB\t_\t_\t_\t_\t
1-4\t14-17\tson\tDET\tperson[1]|object[2]\t*[1]|*[2]\tana\t1-6[0_1]\t
1-5\t18-23\ttoit\\_\tNOUN\tobject[2]\t*[2]\t_\t_\t
1-6\t24-26\til\tPRON\tperson\t*\t_\t_\t
1-7\t27-30\trit\tVERB\t_\t_\t_\t_\t
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def chains(doc):
    return sorted([sentence.text_of(mention) for sentence, mention in own] for own in doc.entities().values())


def test_relations_join_spans_that_may_be_stacked_or_part_of_a_token():
    Path("a.tsv").write_text(RELATIONS, "utf-8")
    doc = as_document("a.tsv")
    assert (doc.text, chains(doc)) == (
        "😊 l'ami voit son toit_ il rit",
        [["ami", "son", "il"], ["son toit_"]],
    )
    friend, roof, *_ = doc.sentences[0].mentions
    assert friend.fields == {"etype": "person", "other": "infstat:new"}
    assert [(link.antecedent, link.relation) for link in roof.bridges] == [(friend.entity, "poss")]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ana\t1-6": "sister\t1-6"}, ":12: the relation 'sister' is unknown"),
        ({"\tVERB": ""}, ":11: this line has 7 columns"),
        ({"TSV 3.3": "TSV 2"}, "version 3.3"),
        ({"Referent": "Thing", "Coref": "Arrow", "ana": "x"}, "Thing may or may not be coreference"),
    ],
    ids=range(4),
)
def test_what_cannot_be_told_is_refused(changes, message):
    Path("a.tsv").write_text(re.sub("|".join(changes), lambda match: changes[match[0]], RELATIONS), "utf-8")
    with pytest.raises(InputError, match=message):
        as_document("a.tsv")


def test_the_offsets_that_are_written_point_into_the_text_as_java_counts():
    convert(document("[e1 😊 a_b] dort\n[e1 il] a\\b"), "a.tsv")
    lines = Path("a.tsv").read_text("utf-8").splitlines()
    assert (lines[2:4], lines[4][0]) == (["", ""], "#")
    assert [line.split("\t")[1:5] for line in lines if line[:1].isdecimal()] == [
        ["0-2", "😊", "*->1-1", "*[1]"],
        ["3-6", "a\\_b", "*->1-1", "*[1]"],
        ["7-11", "dort", "_", "_"],
        ["12-14", "il", "*->1-2", "*[1]"],
        ["15-18", "a\\\\b", "_", "_"],
    ]


@pytest.mark.parametrize("folder", ["gum", "czech", "formats/ancor-tei"])
def test_real_documents_come_back_with_no_correction_and_what_is_lost_is_counted(data, folder):
    convert(min((data / folder).glob("*.[ct][oe][ni]*")), "all.conllu")
    write_corefud(doc := next(islice(read_corefud("all.conllu"), 1)), "silver.conllu")
    summary = convert("silver.conllu", "inception", target_format="webanno")
    back = as_document(summary.files[0])
    left_out = sum(number for what, number in summary.losses.items() if "mentions left out" in what)
    assert len(list(back.mentions())) == len(list(doc.mentions())) - left_out
    cut = summary.losses.get("discontinuous mentions cut to the part with their head", 0)
    assert left_out or cut or chains(back) == chains(doc)
    derived = derive_corrections("silver.conllu", "inception", "corrections")
    assert (derived.documents, derived.corrections, derived.problems) == (1, 0, [])


def test_an_annotator_s_changes_come_back_as_corrections():
    write_corefud(document("[e1 le chat] dort\n[e2 il] voit la souris", "tape/1"), "silver.conllu")
    (file,) = convert("silver.conllu", "inception", target_format="webanno").files
    text = re.sub(r"#asrcoref\..*\n", "", file.read_text("utf-8")).replace("*->2-1\t*[2]", "*->1-2\t*[1]")
    (export := Path("export/annotation", file.name, "anne.tsv")).parent.mkdir(parents=True)
    export.write_text(re.sub(r"(la|souris)\t_\t_", r"\1\t*->2-1\t*[2]", text), "utf-8")
    assert derive_corrections("silver.conllu", "export", "corrections").problems == []
    apply_corrections("silver.conllu", "corrections", "gold.conllu")
    assert chains(as_document("gold.conllu")) == [["la souris"], ["le chat", "il"]]


def test_a_stray_blank_line_does_not_end_a_sentence():
    convert(document("[e1 la voisine] dort\n[e1 elle] rêve"), "a.tsv")
    Path("b.tsv").write_text(Path("a.tsv").read_text("utf-8").replace("\n1-2\t", "\n\t\n1-2\t"), "utf-8")
    assert [s.text for s in as_document("b.tsv").sentences] == ["la voisine dort", "elle rêve"]
