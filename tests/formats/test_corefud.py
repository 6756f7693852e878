import codecs
from dataclasses import replace

import pytest
import udapi
from hypothesis import given
from notation import document
from strategies import documents

from asrcoref import AsrcorefError, Bridge, InputError, Mention, read_corefud, write_corefud

RICH = """\
# global.Entity = eid-etype-head-other-identity
# newdoc id = rich
# a remark, twice
# a remark, twice
# sent_id = rich-1
# text = du pain et elles
0.1	on	on	PRON	_	_	_	_	3:nsubj	Entity=(e9--1)
1-2	du	_	_	_	_	_	_	_	Odd
1	de	de	ADP	_	_	3	case	3:case	Entity=(e1[1/2]-object-3-k:v-Q7802
2	le	le	DET	_	_	3	det	3:det	Entity=(e2--1|Note=two  spaces
3	pain	pain	NOUN	_	_	0	root	0:root	Entity=e2)e1[1/2])|Zed=1|Alpha=2
4	et	et	CCONJ	_	_	5	cc	5:cc	Bridge=e2<e3:part|Entity=(e3--2|SplitAnte=e1<e3,e9<e3
5	elles	elles	PRON	_	_	3	conj	3:conj	Entity=(e1[2/2]-object-3-k:v-Q7802)e3)

"""


def read_text(tmp_path, content):
    path = tmp_path / "in.conllu"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_corefud(path))


def test_mentions_are_read_with_their_fields_and_links(tmp_path):
    (doc,) = read_text(tmp_path, RICH)
    assert doc.id == "rich"
    assert doc.sentences[0].mentions == (
        Mention("e9", (0,), 0),
        Mention("e1", (1, 2, 3, 5), 3, {"etype": "object", "other": "k:v", "identity": "Q7802"}),
        Mention("e2", (2, 3), 2),
        Mention("e3", (4, 5), 5, {}, (Bridge("e2", "part"),), ("e1", "e9")),
    )


def test_a_round_trip_gives_the_same_bytes(tmp_path):
    write_corefud(read_text(tmp_path, RICH), tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_bytes() == RICH.encode()


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + RICH.encode(),
        RICH.replace("\n", "\r\n"),
        RICH.rstrip(),
        "\n\n" + RICH + " \n\n",
        RICH.replace("# sent_id", "\n# sent_id"),
    ],
    ids=["bom", "crlf", "no-final-line", "blank-lines", "detached-comments"],
)
def test_files_as_people_save_them_read_like_the_clean_one(tmp_path, saved):
    assert read_text(tmp_path, saved) == read_text(tmp_path, RICH)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("e2)e1", "e1", 10, "unclosed-mention"),
        ("(e9--1)", "e9)", 7, "unopened-mention"),
        ("(e9--1)", "(e9--2)", 7, "mention-head-out-of-range"),
        ("\tcc\t", " cc ", 12, "10 tab-separated columns"),
        ("4\tet", "7\tet", 12, "should be 4"),
        ("# global.Entity", "# global", 7, "global.Entity"),
        ("(e9--1)", "(e9--1" * 201, 7, "nesting-too-deep"),
    ],
)
def test_what_cannot_be_read_whole_is_an_error_with_its_line(tmp_path, old, new, line, cause):
    with pytest.raises(InputError, match=rf"in\.conllu:{line}: .*{cause}"):
        read_text(tmp_path, RICH.replace(old, new))


def test_another_encoding_is_named_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r":2001: this is not UTF-8"):
        read_text(tmp_path, b"# a comment\n" * 2000 + "# été".encode("latin-1"))


def test_documents_are_streamed(tmp_path):
    (tmp_path / "in.conllu").write_text(RICH + RICH.replace("e2)", ""), encoding="utf-8")
    stream = read_corefud(tmp_path / "in.conllu")
    assert next(stream).id == "rich"
    with pytest.raises(InputError):
        next(stream)


def test_crossing_mentions_of_one_entity_are_refused_and_the_old_file_stays(tmp_path):
    doc = document("a b c d")
    crossing = replace(doc.sentences[0], mentions=(Mention("e1", (0, 1, 2), 0), Mention("e1", (1, 2, 3), 1)))
    (target := tmp_path / "out.conllu").write_text("before")
    with pytest.raises(AsrcorefError, match="cross"):
        write_corefud([doc, replace(doc, sentences=(crossing,))], target)
    assert target.read_text() == "before"
    assert list(tmp_path.iterdir()) == [target]


@given(documents())
def test_any_valid_document_reads_back_and_passes_the_official_validator(tmp_path, official_errors, doc):
    write_corefud([doc], path := tmp_path / "out.conllu")
    (back,) = read_corefud(path)
    assert [(s.words, s.multiword_tokens, set(s.mentions)) for s in back.sentences] == [
        (s.words, s.multiword_tokens, set(s.mentions)) for s in doc.sentences
    ]
    assert official_errors(path) == []


def as_udapi_reads_it(path):
    corpus = udapi.Document(str(path))

    def name(entity):
        return entity.eid_or_grp

    mentions = sorted(
        (
            m.words[0].address(),
            m.span,
            name(m.entity),
            m.entity.etype or "",
            m.head.address(),
            str(m.other),
            [(name(link.target), link.relation) for link in m.bridging],
            list(map(name, m.entity.split_ante)),
        )
        for m in corpus.coref_mentions
    )
    for node in corpus.nodes_and_empty:
        del node.misc["Entity"]
    words = [
        (
            n.address(),
            n.get_attrs(["form", "lemma", "upos", "xpos", "feats", "deprel", "raw_deps", "misc"]),
            n.parent and n.parent.ord,
        )
        for n in corpus.nodes_and_empty
    ]
    trees = [
        (t.newdoc, t.text, t.comment, [(m.ord_range, m.form, str(m.misc)) for m in t.multiword_tokens])
        for t in corpus.trees
    ]
    return mentions, words, trees


@pytest.mark.parametrize("corpus", ["ancor-asr", "ancor-human", "czech", "gum"])
def test_public_corpora_round_trip_as_udapi_reads_them(tmp_path, data, corpus):
    files = sorted((data / corpus).glob("*.conllu"))
    assert files
    for file in files:
        write_corefud(read_corefud(file), tmp_path / "out.conllu")
        assert as_udapi_reads_it(tmp_path / "out.conllu") == as_udapi_reads_it(file)


@pytest.mark.parametrize("name", ["Marie Curie", "e(1)", "a|b", "e-1", "e[1]", ""])
def test_an_entity_id_that_would_not_read_back_is_refused(tmp_path, name):
    doc = document("[e1 Paul] dort")
    (sentence,) = doc.sentences
    renamed = replace(sentence, mentions=(replace(sentence.mentions[0], entity=name),))
    with pytest.raises(AsrcorefError, match="cannot write the entity id"):
        write_corefud(replace(doc, sentences=(renamed,)), tmp_path / "a.conllu")
