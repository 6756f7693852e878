import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from notation import document
from places import ROOT

from asrcoref import (
    InputError,
    convert,
    read_corefud,
    read_transcript,
    run_recipe,
    statistics,
    verify_release,
)
from asrcoref.core.document import Bridge
from corpora import make_corpus, write_recipe

TALK = "[e1 Ann ] saw [e2 [e1 her ] old dog ]\n[e2 it ] ran"

ONTONOTES = """#begin document (bc/talk); part 001
bc/talk 1 0 Ann NNP (TOP* - - - Speaker#1 * (7)
bc/talk 1 1 saw VBD * see - - Speaker#1 * -
bc/talk 1 2 her PRP$ * - - - Speaker#1 * (3|(7)
bc/talk 1 3 dog NN * - - - Speaker#1 * 3)
bc/talk 1 4 /. . *) - - - Speaker#1 * -

bc/talk 1 0 it PRP (TOP* - - - Bob * (3)
bc/talk 1 1 ran VBD *) - - - Bob * -

#end document
"""
CONLLUA = """# global.columns = ID FORM IDENTITY BRIDGING
# newdoc id = Set/talk
# speaker = A
1 Ann (EntityID=1|MarkableID=m1|Min=1|SemType=dn|ElementOf=3) _
2 met _ _
3 a (EntityID=2|MarkableID=m2|Min=4|SemType=dn|ElementOf=3 _
4 friend _ _
5 there ) _

6 they (EntityID=3|MarkableID=m3|Min=6|SemType=do) _
7 shook _ _
8 hands (EntityID=4|MarkableID=m4|Min=8|SemType=dn) (MarkableID=m4|Rel=poss|MentionAnchor=m3)
"""
ANCOR = """<?xml version="1.0" encoding="UTF-8"?>
<ANCOR><Trans><Episode><Section>
<Turn startTime="1" endTime="3.5" speaker="spk1 spk2">
<Who nb="1"/><anchor id="a">la rue</anchor> euh <anchor id="b">Royale</anchor>
<Who nb="2"/>oui <anchor id="c">elle</anchor> a <anchor id="d">un numéro</anchor>
</Turn></Section></Episode></Trans>
<annotations>
<unit id="a"><feature name="EN">LOC</feature></unit><unit id="b"/><unit id="c"/><unit id="d"/>
<schema id="s"><embedded-unit id="a"/><embedded-unit id="b"/></schema>
<relation><characterisation><type>ANAPHORE</type></characterisation><term id="c"/><term id="s"/></relation>
<relation><characterisation><type>ASSOC</type></characterisation><term id="d"/><term id="s"/></relation>
</annotations></ANCOR>
"""
JSONLINES = {
    "doc_key": "talk",
    "sentences": [["Ann", "saw", "her", "dog"], ["it", "ran"]],
    "speakers": [["A"] * 4, ["B"] * 2],
    "clusters": [[[0, 0], [2, 2]], [[2, 3], [4, 4]]],
}
SAMPLES = {"a.conll": ONTONOTES, "a.conllua": CONLLUA, "a.xml": ANCOR, "a.jsonlines": json.dumps(JSONLINES)}


@pytest.fixture
def read(cli, official_errors):
    """The documents of a file, by way of CorefUD that the official validator accepts."""

    def documents(path, text=None):
        if text is not None:
            Path(path).write_text(text, encoding="utf-8", newline="")
        convert(path, "read.conllu")
        assert official_errors("read.conllu") == []
        return list(read_corefud("read.conllu"))

    return documents


def words(doc):
    return [word.form for sentence in doc.sentences for word in sentence.words]


def spans(doc):
    """Each mention, with the places of its words in the document."""
    start = 0
    for sentence in doc.sentences:
        yield from ((mention, tuple(start + word for word in mention.words)) for mention in sentence.mentions)
        start += len(sentence.words)


def chains(doc):
    found = {}
    for mention, places in spans(doc):
        found.setdefault(mention.entity, []).append(places)
    return sorted(map(sorted, found.values()))


def content(documents):
    return [(words(doc), chains(doc)) for doc in documents]


def test_ontonotes_columns_give_words_speakers_and_nested_mentions(read):
    [doc] = read("talk.v4_gold_conll", ONTONOTES)
    assert (doc.id, words(doc)) == ("bc/talk_001", "Ann saw her dog . it ran".split())
    assert chains(doc) == [[(0,), (2,)], [(2, 3), (5,)]]
    assert [sentence.get("speaker") for sentence in doc.sentences] == ["Speaker#1", "Bob"]


@pytest.mark.parametrize(
    "record",
    [
        JSONLINES,
        {
            "doc_key": "talk",
            "sentences": [["[CLS]", "An", "##n", "saw", "her", "dog", "it", "ran", "[SEP]"]],
            "subtoken_map": [0, 0, 0, 1, 2, 3, 4, 5, 5],
            "sentence_map": [0, 0, 0, 0, 0, 0, 1, 1, 1],
            "clusters": [[[1, 2], [4, 4]], [[4, 5], [6, 6]]],
        },
        {
            "document_id": "talk",
            "cased_words": ["Ann", "saw", "her", "dog", "it", "ran"],
            "sent_id": [0, 0, 0, 0, 1, 1],
            "clusters": [[[0, 1], [2, 3]], [[2, 4], [4, 5]]],
        },
    ],
    ids=["words", "subwords", "exclusive ends"],
)
def test_each_dialect_of_jsonlines_gives_the_same_document(read, record):
    [doc] = read("talk.json", json.dumps(record))
    assert (doc.id, len(doc.sentences), words(doc)) == ("talk", 2, "Ann saw her dog it ran".split())
    assert chains(doc) == [[(0,), (2,)], [(2, 3), (4,)]]


def test_universal_anaphora_keeps_heads_types_split_antecedents_and_bridging(read):
    [doc] = read("talk.CONLLUA", CONLLUA)
    ann, friend, they, hands = (mention for mention, _ in spans(doc))
    assert (doc.id, [sentence.get("speaker") for sentence in doc.sentences]) == ("talk", ["A", "A"])
    assert (friend.words, friend.head, they.fields["other"]) == ((2, 3, 4), 3, "SemType:do")
    assert they.split_antecedents == (ann.entity, friend.entity)
    assert hands.bridges == (Bridge(they.entity, "poss"),)


def test_ancor_keeps_overlaps_discontinuous_mentions_types_and_associations(read):
    [doc] = read("talk.xml", ANCOR)
    street, _, number = (mention for mention, _ in spans(doc))
    assert [sentence.get("speaker") for sentence in doc.sentences] == ["spk1", "spk2"]
    assert chains(doc) == [[(0, 1, 3), (5,)], [(7, 8)]]
    assert (street.head, street.fields["etype"]) == (1, "place")
    assert number.bridges == (Bridge(street.entity, "assoc"),)
    convert("talk.xml", "talk.jsonl")
    assert {(s["start"], s["end"]) for s in json.loads(Path("talk.jsonl").read_text())["sentences"]} == {
        (1, 3.5)
    }


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_saved_on_windows_under_another_suffix_reads_like_a_clean_one(read, name):
    clean = content(read(name, SAMPLES[name]))
    assert content(read("a.txt", "\ufeff" + SAMPLES[name].replace("\n", "\r\n"))) == clean


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("a.conll", "* 3)", "* -", "a.conll:4: '(3' opens a mention that is never closed"),
        ("a.conll", "(3|(7)", "(7)", "a.conll:5: '3)' closes a mention that is not open"),
        ("a.conll", "#end document\n", "", "may be cut short"),
        ("a.conllua", "there )", "there _", "a.conllua:6: a markable of IDENTITY opens here"),
        ("a.jsonlines", "[4, 4]", "[4, 6]", "the mention [4, 6] is not within its 6 words"),
        ("a.jsonlines", '"clusters"', '"other"', "holds no annotation"),
        ("a.xml", "</Turn>", "", "a.xml:6"),
    ],
)
def test_a_broken_file_is_refused_with_its_place_and_nothing_is_written(cli, name, old, new, message):
    Path(name).write_text(SAMPLES[name].replace(old, new), encoding="utf-8")
    status, _, err = cli("convert", name, "-o", "out.conllu")
    assert (status, Path("out.conllu").exists()) == (2, False)
    assert message in err


def test_xml_whose_entities_expand_is_refused(read):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    text = ANCOR.replace("<ANCOR>", f'<!DOCTYPE ANCOR [<!ENTITY e0 "ha">{entities}]>\n<ANCOR>')
    with pytest.raises(InputError, match="entit"):
        read("a.xml", text.replace("euh", "&e9;"))


def test_a_mention_across_sentences_is_reported(read, caplog):
    [doc] = read("a.jsonlines", json.dumps(JSONLINES | {"clusters": [[[2, 4], [0, 0]]]}))
    assert chains(doc) == [[(0,), (2, 3)]]
    assert "mentions across sentences, cut to the sentence of their head: 1" in caplog.text


@pytest.mark.parametrize("suffix", [".conll", ".jsonlines"])
def test_flat_formats_come_back_with_the_same_words_and_chains(read, suffix):
    assert convert(document(TALK), f"out{suffix}").losses == {}
    assert content(read(f"out{suffix}")) == content([document(TALK)])


@pytest.mark.parametrize("suffix", [".conll", ".jsonlines"])
def test_zeros_and_discontinuous_mentions_are_counted_when_a_format_cannot_hold_them(read, data, suffix):
    source = next((data / "czech").glob("*.conllu"))
    mentions = [(s, m) for doc in read_corefud(source) for s in doc.sentences for m in s.mentions]
    zeros = sum(all(s.words[word].is_empty for word in m.words) for s, m in mentions)
    losses = convert(source, f"out{suffix}").losses
    left_out = sum(number for what, number in losses.items() if "mentions left out" in what)
    assert losses["zero mentions left out"] == zeros > 0
    assert losses["discontinuous mentions cut to the part with their head"] > 0
    assert statistics(read(f"out{suffix}")).mentions == len(mentions) - left_out


def test_democrat_s_two_files_agree_and_come_back_in_their_own_format(read, data):
    found = {}
    for suffix in (".conll", ".jsonlines"):
        documents = read(data / "formats/democrat" / f"dem1921_sg_cut2000.dev{suffix}")
        assert (len(documents), statistics(documents).mentions) == (52, 7032)
        convert(documents, f"back{suffix}")
        found[suffix] = content(documents)
        assert content(read(f"back{suffix}")) == found[suffix]
    assert found[".conll"] == found[".jsonlines"]
    original = (data / "formats/democrat/dem1921_sg_cut2000.dev.jsonlines").read_text().splitlines()
    for before, after in zip(original, Path("back.jsonlines").read_text().splitlines(), strict=True):
        before, after = json.loads(before), json.loads(after)
        assert before["sentences"] == after["sentences"]
        assert sorted(map(sorted, before["clusters"])) == sorted(map(sorted, after["clusters"]))


def test_the_ami_file_gives_the_benchmark_s_mentions(read, data):
    documents = read(data / "ami/AMI_dev_v2.2022.CONLLUA")
    assert content(documents) == content(read_corefud(data / "ami/human.conllu"))


def test_ancor_s_xml_gives_nearly_the_mentions_of_its_corefud_copy(read, data):
    def texts(doc):
        return Counter("".join(s.words[w].form for w in m.words) for s, m in doc.mentions())

    copies = [doc for file in (data / "ancor-human").glob("*.conllu") for doc in read_corefud(file)]
    documents, shared = read(data / "formats/ancor"), 0
    for doc in documents:
        shared += (texts(doc) & texts(next(own for own in copies if own.id.endswith(f"-{doc.id}")))).total()
    # The copy cuts up mentions that run across turns, and leaves `auquel` whole.
    assert (len(documents), statistics(documents).mentions) == (5, 1035)
    assert shared >= 1015


def test_datasets_loads_the_export(cli, tmp_path):
    datasets = pytest.importorskip("datasets")
    convert([document("no mention", "bare"), document(TALK)], "out.jsonl")
    rows = datasets.Dataset.from_json("out.jsonl", cache_dir=str(tmp_path / "cache"))
    assert list(rows["id"]) == ["bare", "doc"]
    assert [mention["text"] for mention in rows[1]["mentions"]] == ["Ann", "her old dog", "her", "it"]


def test_pympi_opens_the_eaf_with_a_tier_for_each_speaker_on_the_audio_s_clock(cli):
    from pympi import Eaf

    Path("a.xml").write_text(ANCOR, encoding="utf-8")
    convert("a.xml", "a.eaf")
    eaf = Eaf("a.eaf")
    assert sorted(eaf.get_tier_names()) == ["spk1", "spk1 mentions", "spk2", "spk2 mentions"]
    assert eaf.get_annotation_data_for_tier("spk1") == [(1000, 3500, "la rue euh Royale")]
    mentions = sorted(eaf.get_annotation_data_for_tier("spk2 mentions"))
    assert [(start, end, text.partition(": ")[2]) for start, end, text in mentions] == [
        (1500, 2000, "elle"),
        (2500, 3500, "un numéro"),
    ]


@pytest.mark.parametrize("name", SAMPLES)
def test_commands_take_any_format_directly(cli, read, name):
    [doc] = read(name, SAMPLES[name])
    Path("heard.txt").write_text(" ".join(words(doc)), encoding="utf-8")
    assert cli("project-annotations", name, "heard.txt", "-o", "out.conllu").status == 0
    assert statistics("out.conllu").mentions == statistics(doc).mentions


def test_a_file_with_no_annotation_is_called_that(cli, data):
    transcript = next((data / "eslo").glob("*.trs"))
    Path("notes.txt").write_text("bonjour à tous\n", encoding="utf-8")
    for arguments in (("project-annotations", transcript, "notes.txt"), ("filter", "notes.txt")):
        status, _, err = cli(*arguments, "-o", "out.conllu")
        assert (status, Path("out.conllu").exists()) == (2, False)
        assert "holds no annotation" in err


def test_a_release_adds_other_formats_and_verify_covers_them(cli):
    make_corpus(documents=4)
    more = 'formats = ["conll2012", "jsonlines", "datasets", "eaf"]'
    release = run_recipe(write_recipe(more=more)).release
    assert {file.suffix for file in release.rglob("*")} >= {".conll", ".jsonlines", ".jsonl", ".eaf"}
    assert verify_release(release) == []
    (file := next(release.rglob("*train.jsonlines"))).write_text("{}")
    assert any(file.name in str(fault) for fault in verify_release(release))


@pytest.fixture
def recipes(cli):
    for name in ("pipelines", "corpora"):
        shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns("data", "work", "releases"))


def test_one_run_builds_the_ami_release(recipes, data, official_errors):
    shutil.copytree(data / "ami/speakers", "corpora/ami-asr/data/transcripts")
    shutil.copy(data / "ami/AMI_dev_v2.2022.CONLLUA", "corpora/ami-asr/data")
    summary = run_recipe("pipelines/ami-asr.toml")
    assert (summary.failures, len(summary.splits["dev"]), verify_release(summary.release)) == ({}, 3, [])
    assert official_errors(next(summary.release.rglob("*.conllu"))) == []
    assert "state no licence" in next(summary.release.rglob("README.md")).read_text()


def test_the_ancor_recipe_starts_from_its_tei(recipes, data):
    shutil.copytree(data / "formats/ancor-tei", "corpora/ancor-asr/data/tei")
    (audio := Path("corpora/ancor-asr/data/audio")).mkdir()
    said = read_transcript(data / "formats/ancor-tei/201_C.tei").text
    (audio / "ESLO1_ENT_201.txt").write_text(said, encoding="utf-8")
    text = (
        (recipe := Path("pipelines/ancor-asr-tei.toml")).read_text().replace("\naudio =", "\ntranscripts =")
    )
    text = re.sub(r"\[(transcribe|reparse)\]\n(.+\n)+", "", text)
    recipe.write_text(text.replace("train = 80, dev = 10, test = 10", "dev = 1"))
    summary = run_recipe(recipe)
    assert (summary.failures, list(summary.splits["dev"]), verify_release(summary.release)) == (
        {},
        ["201_C"],
        [],
    )


def test_the_ancor_recipe_takes_a_folder_of_xml(recipes, data):
    shutil.copytree(data / "formats/ancor", "corpora/ancor-asr/data/xml/corpus_ESLO")
    (audio := Path("corpora/ancor-asr/data/audio")).mkdir()
    convert(data / "formats/ancor/004_-3.xml", "004.conllu")
    (audio / "ESLO1_ENT_004.txt").write_text(next(read_corefud("004.conllu")).text, encoding="utf-8")
    text = (recipe := Path("pipelines/ancor-asr-xml.toml")).read_text()
    text = re.sub(r"\[(transcribe|reparse)\]\n(.+\n)+", "", text.replace("\naudio =", "\ntranscripts ="))
    # One recording cannot fill three splits.
    recipe.write_text(text.replace("train = 80, dev = 10, test = 10", "dev = 1"))
    summary = run_recipe(recipe)
    assert (summary.failures, len(summary.skipped), verify_release(summary.release)) == ({}, 4, [])
    assert list(summary.splits["dev"]) == ["corpus_ESLO-004_-3"]
