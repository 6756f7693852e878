"""One document as each program writes it, and what every format must keep."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from notation import document

import asrcoref
from asrcoref import InputError, convert, read_corefud, read_transcript
from asrcoref.core.annotated import UNANNOTATED
from asrcoref.core.document import LANGUAGE_KEY
from asrcoref.formats import limits
from asrcoref.formats.corpora import as_documents

SENTENCES = [["Ann", "saw", "her", "dog"], ["it", "ran"]]
WORDS = [word for sentence in SENTENCES for word in sentence]
CHAINS = [["Ann", "her"], ["her dog", "it"]]
BRACKETS = ["(1)", "-", "(2|(1)", "2)", "(2)", "-"]
GOLD = {"doc_key": "talk_0", "sentences": SENTENCES, "clusters": [[[0, 0], [2, 2]], [[2, 3], [4, 4]]]}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="a.txt"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return name


def rows(layout, values):
    numbers = [1, 2, 3, 4, 1, 2]
    lines = [layout.format(n=n, word=w, value=v) for n, w, v in zip(numbers, WORDS, values, strict=True)]
    return "\n".join([*lines[:4], "", *lines[4:], "", ""]).replace(" ", "\t")


def conll(layout, end=""):
    return f"#begin document (talk); part 000\n{rows(layout, BRACKETS)}#end document{end}\n"


def conllu(*misc):
    return rows("{n} {word} _ X _ _ _ _ _ {value}", misc)


STANZA = conllu(
    *(
        f"coref_chains={own}" if own else "_"
        for own in ("unit-repr-id0", "", "unit-id0,start-id1", "end-id1", "unit-id1", "")
    )
)
DIALECTS = {
    "wl-coref": {
        "cased_words": WORDS,
        "span_clusters": [[[0, 1], [2, 3]], [[2, 4], [4, 5]]],
        "word_clusters": [[0]],
    },
    "preco": {
        "sentences": [SENTENCES[0], [" "], SENTENCES[1]],
        "mention_clusters": [[[0, 0, 1], [0, 2, 3]], [[0, 2, 4], [2, 0, 1]]],
    },
    "fastcoref": {"text": "Ann saw her dog\nit ran", "clusters": [[[0, 3], [8, 11]], [[8, 15], [16, 18]]]},
    "fastcoref-words": {
        "text": WORDS,
        "clusters": [[[0, 1], [2, 3]], [[2, 4], [4, 5]]],
        "clusters_strings": CHAINS,
    },
    "fastcoref-characters-beside-words": {
        "text": "Ann saw her dog it ran",
        "tokens": WORDS,
        "clusters": [[[0, 3], [8, 11]], [[8, 15], [16, 18]]],
        "clusters_strings": CHAINS,
    },
    "allennlp": {"document": WORDS, "clusters": GOLD["clusters"]},
    "maverick": {"tokens": WORDS, "clusters_token_offsets": GOLD["clusters"], "clusters_token_text": CHAINS},
    "only-predicted": GOLD | {"clusters": [], "predicted_clusters": GOLD["clusters"]},
    "indented-list": json.dumps([GOLD], indent=1),
    "four-columns": conll("talk {n} {word} {value}"),
    "four-columns-and-a-tag": conll("7 {n} {word} X {value}"),
    "three-columns": conll("{n} {word} {value}", " talk"),
    "two-columns": conll("{word} {value}"),
    "semeval": conll("{n} {word} x x N N _ _ 0 0 root root _ _ _ _ {value}", " talk"),
    "stanza": STANZA,
    "corefud-0": conllu(
        *("ClusterId=c1", "_", "ClusterId[1]=c1|MentionSpan[1]=3", "ClusterId=c2|MentionSpan=3-4"),
        *("Bridging=c1:Part|ClusterId=c2|ClusterType=animal|MentionSpan=1", "_"),
    ),
}


def chains(doc):
    return [[sentence.text_of(mention) for sentence, mention in own] for own in doc.entities().values()]


@pytest.mark.parametrize("name", DIALECTS)
def test_each_dialect_gives_the_same_words_and_chains(name):
    convert(saved(DIALECTS[name]), "out.conllu")
    (doc,) = read_corefud("out.conllu")
    assert ([word.form for s in doc.sentences for word in s.words], chains(doc)) == (WORDS, CHAINS)


def test_a_text_is_cut_by_its_language_and_at_the_edges_of_its_mentions():
    text = "M. Roy voit l'ex-maire. Il part."
    (doc,) = as_documents(saved({"text": text, "clusters": [[[17, 22], [24, 26]]]}))
    assert [[word.form for word in s.words][-4:] for s in doc.sentences] == [
        ["l'", "ex-", "maire", "."],
        ["Il", "part", "."],
    ]
    assert chains(doc) == [["maire", "Il"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOLD | {"sentences": [[11, 12, 13, 14], [15, 16]]}, "numbers of an encoder's subwords"),
        (GOLD | {"system_chains": [[[0, 0]]]}, "`system_chains` seems to hold annotation"),
        (GOLD | {"predicted_clusters": []}, "both `clusters` and `predicted_clusters`"),
        (GOLD | {"clusters_strings": [["Ann", "saw"], ["her dog", "it"]]}, "do not point at the words"),
        ({"text": "Ann saw her dog", "clusters": [[[1, 2], [5, 6]]]}, "do not count the characters"),
        (conllu("Coref=(1)", *"_____"), "`Coref` seems to hold annotation"),
        ("# global.Entity = eid\n" + STANZA.replace("\t_\n", "\tEntity=(e1)\n"), "`Entity` seems to hold"),
        (
            "# global.Entity = eid\n" + conllu("Entity=(e1)", "coref_chains=unit-id0", *"____"),
            "`coref_chains` holds",
        ),
        (STANZA.replace("end-id1", "middle-id1"), "does not end in its sentence"),
        (conll("talk 0 {n} {word} {value} -"), "not in the last column"),
    ],
    ids=range(10),
)
def test_annotation_that_would_not_be_read_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        convert(saved(content), "out.conllu")


def test_a_response_is_scored_by_its_predictions_and_a_key_by_its_gold(cli):
    both = saved(GOLD | {"predicted_clusters": [[[0, 0], [2, 2]]]}, "both.jsonlines")
    for key in (both, saved(conll("talk 0 {n} {word} {value}"), "key.conll")):
        scores = json.loads(cli("score", key, both, "--match", "exact", "--json").out)
        assert (scores["muc"]["recall"], scores["muc"]["precision"]) == (50, 100)
    convert(both, "out.conllu", source_format="jsonlines-predicted")
    assert chains(next(read_corefud("out.conllu"))) == CHAINS[:1]


def test_a_folder_s_corpora_are_found_by_their_content():
    for name in ("a.jsonlines", "b.jsonl", "c.json"):
        saved(GOLD | {"doc_key": name}, f"corpus/{name}")
    saved({"segments": []}, "corpus/heard.json")
    assert convert("corpus", "all.conllu").statistics.documents == 3


def marked_talk():
    """Luc says the last two words, and the annotation is silent on one."""
    doc = document("[e1 le chat] dort oui [e1 il]")
    sentence = doc.sentences[0].with_comment("speaker", "Anne").with_comment(LANGUAGE_KEY, "fr")
    misc = [(), (), (), (UNANNOTATED, "Speaker=Luc"), ("Speaker=Luc",)]
    words = tuple(replace(word, misc=own) for word, own in zip(sentence.words, misc, strict=True))
    return replace(doc, sentences=(replace(sentence, words=words),))


@pytest.mark.parametrize("suffix", [".conll", ".jsonlines", ".tsv"])
def test_a_word_s_speaker_its_mark_and_the_language_come_back(suffix):
    convert(marked_talk(), f"out{suffix}")
    (doc,) = as_documents(f"out{suffix}")
    assert (doc.get("speaker"), doc.get(LANGUAGE_KEY)) == ("Anne", "fr")
    assert [w.misc for w in doc.sentences[0].words] == [w.misc for w in marked_talk().sentences[0].words]


def test_datasets_and_eaf_hold_them_too():
    from pympi import Eaf

    convert(marked_talk(), "out.jsonl")
    (sentence,) = json.loads(Path("out.jsonl").read_bytes())["sentences"]
    assert (sentence["speakers"][2:4], sentence["annotated"][2:4]) == (["Anne", "Luc"], [True, False])
    convert(marked_talk(), "out.eaf")
    heard = read_transcript("out.eaf")
    assert [(s.speaker, s.text) for s in heard.segments] == [("Anne", "le chat dort"), ("Luc", "oui il")]
    assert (heard.language, Eaf("out.eaf").get_annotation_data_for_tier("Luc unannotated")[0][2]) == (
        "fr",
        "oui",
    )


def test_the_word_limit_holds_in_every_format(monkeypatch, data):
    convert(saved(GOLD), "a.tsv")
    monkeypatch.setattr(limits, "MAX_DOCUMENT_WORDS", 5)
    real = ("formats/ancor/1AP0230.xml", "formats/ancor-tei/201_C.tei", "ami/AMI_dev_v2.2022.CONLLUA")
    for path in ("a.txt", "a.tsv", saved(DIALECTS["four-columns"], "a.conll"), *(data / own for own in real)):
        with pytest.raises(InputError, match="over 5 words"):
            list(as_documents(path))
    with pytest.raises(InputError, match="over 5 words"):
        read_transcript(saved(" ".join(WORDS)))


def test_ancor_s_tei_has_its_mentions_speakers_times_and_types(data, official_errors):
    convert(data / "formats/ancor-tei", "out.conllu")
    documents = {doc.id: doc for doc in read_corefud("out.conllu")}
    counts = {
        name: (asrcoref.statistics(doc).mentions, len(doc.entities())) for name, doc in documents.items()
    }
    assert counts == {"201_C": (30, 25), "1AP0507": (79, 60), "048_00000031": (68, 40)}
    assert (documents["201_C"].get("speaker"), documents["201_C"].get("turn_time")) == ("spk2", "2.266 3.297")
    mentions = [mention for _, mention in documents["048_00000031"].mentions()]
    assert Counter(mention.fields.get("etype") for mention in mentions)["place"] == 8
    assert (sum(len(m.bridges) for m in mentions), sum(m.is_discontinuous for m in mentions)) == (3, 1)
    assert official_errors("out.conllu") == []
