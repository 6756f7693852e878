"""What `convert` and `stats` say of what they could not hold or read."""

import json
from dataclasses import replace
from pathlib import Path

from notation import document

from asrcoref import write_corefud
from asrcoref.core.document import Bridge
from asrcoref.corpus.strict import map_mentions

HOUSE = document("[e1 la maison] a [e2 un toit]\n[e3 Anne] et [e4 Paul] , [e5 ils] dorment")


def test_chains_count_the_links_that_they_leave_out(cli):
    links = {"e2": {"bridges": (Bridge("e1"),)}, "e5": {"split_antecedents": ("e3", "e4")}}
    write_corefud(map_mentions(HOUSE, lambda m: replace(m, **links.get(m.entity, {}))), "in.conllu")
    run = cli("convert", "in.conllu", "-o", "out.json")
    assert run.status == 0
    assert "out.json: bridging and split-antecedent links left out: 3." in run.err
    assert "chains" in cli("convert", "--help").out


def test_convert_names_an_empty_file_even_among_others(cli):
    write_corefud(HOUSE, "in.conllu")
    Path("empty.conllu").touch()
    for inputs in (["empty.conllu"], ["in.conllu", "empty.conllu"]):
        run = cli("convert", *inputs, "-o", "out.conll")
        assert run.status == 2
        assert "empty.conllu: it holds no sentence" in run.err
        assert not Path("out.conll").exists()


def test_stats_counts_each_corpus_of_a_folder(cli):
    write_corefud(HOUSE, "splits/train.conllu")
    write_corefud(document("[e1 il] dort"), "splits/dev.conllu")
    assert [row["mentions"] for row in json.loads(cli("stats", "splits", "--json").out)] == [1, 5]
    Path("bare").mkdir()
    assert "bare: no corpus in this folder" in cli("stats", "bare").err
