import os
import shutil
import subprocess
import sys
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from notation import document

from asrcoref import Document, Parser, Word, move_heads, read_corefud, validate, write_corefud
from asrcoref.core.errors import ModelError
from asrcoref.core.trees import is_parsed, with_deps
from asrcoref.corpus.strict import map_mentions
from asrcoref.corpus.syntax.parser import MAX_WORDS, SMALL_MODEL

TEXT = "[e1 *Le patron de+ [e2 *le café]] a [e3 *deux chats] ."


@pytest.fixture(scope="module")
def parser():
    return Parser("small", device="cpu", threads=1)


def heads(doc):
    return [s.words[m.head].form for s, m in doc.mentions()]


@pytest.mark.models
def test_parsing_changes_only_the_syntax_and_heads_then_move(parser):
    before = document(TEXT)
    after = parser.parse(before)
    old, new = before.sentences[0], after.sentences[0]
    assert ([w.form for w in new.words], new.multiword_tokens, new.mentions) == (
        [w.form for w in old.words],
        old.multiword_tokens,
        old.mentions,
    )
    assert (new.words[1].upos, new.words[5].lemma, new.get("syntax")) == ("NOUN", "avoir", None)
    assert heads(move_heads(after)) == ["patron", "café", "chats"]


@pytest.mark.models
def test_a_very_long_sentence_stays_one_valid_tree(parser, tmp_path):
    doc = parser.parse(document("il a deux chats et le premier dort " * MAX_WORDS * 3))
    write_corefud([doc], tmp_path / "out.conllu")
    assert (len(doc.sentences), is_parsed(doc.sentences[0]), validate(tmp_path / "out.conllu")) == (
        1,
        True,
        [],
    )


@pytest.mark.models
def test_empty_nodes_survive_and_deps_follow_the_new_tree(parser, tmp_path):
    sentence = with_deps(document("le chat dort").sentences[0])
    zero = Word("3.1", "on", upos="PRON", deps="3:obl")
    doc = parser.parse(Document("d", (replace(sentence, words=(*sentence.words, zero)),)))
    assert (doc.sentences[0].words[0].deps, doc.sentences[0].words[3]) == ("2:det", zero)


@pytest.mark.models
def test_reparse_takes_a_folder_and_names_what_a_bad_one_lacks(cli, tmp_path):
    write_corefud([document(TEXT)], "in.conllu")
    shutil.copytree(SMALL_MODEL, "model", ignore=shutil.ignore_patterns("resources.json"))
    assert cli("reparse", "in.conllu", "-o", "out.conllu", "--model", "model", "--threads", 1).status == 0
    assert cli("move-heads", "out.conllu", "-o", "out.conllu").err == "out.conllu: 3 heads moved.\n"
    (tmp_path / "model" / "pos.pt").write_text("damaged")
    assert "did not load" in cli("reparse", "in.conllu", "-o", "x", "--model", "model").err
    (tmp_path / "model" / "pos.pt").unlink()
    assert "It lacks pos.pt" in cli("reparse", "in.conllu", "-o", "x", "--model", "model").err


@pytest.mark.models
def test_a_folder_that_was_trained_with_word_vectors_loads_wherever_they_are(tmp_path):
    import torch
    from stanza.models import tagger
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
    from stanza.models.common.vocab import VOCAB_PREFIX

    folder, vectors, text = tmp_path / "model", tmp_path / "vectors.pt", tmp_path / "train.conllu"
    shutil.copytree(SMALL_MODEL, folder, ignore=shutil.ignore_patterns("pos.pt"))
    words = PretrainedWordVocab(["le", "patron"], lower=True)
    Pretrain(vocab=words, emb=torch.ones(len(VOCAB_PREFIX) + 2, 4)).save(str(vectors))
    write_corefud([Parser("small", device="cpu", threads=1).parse(document(TEXT))], text)
    sizes = [f"--{name}_dim=4" for name in ("hidden", "char_hidden", "deep_biaff_hidden", "transformed")]
    files = f"--train_file={text}", f"--eval_file={text}", f"--wordvec_pretrain_file={vectors}"
    saved = f"--save_dir={folder}", "--save_name=pos.pt", "--lang=fr", "--shorthand=fr_test"
    tagger.main([*sizes, *files, *saved, "--max_steps=1", "--eval_interval=1", "--cpu"])

    def parse():
        return Parser(folder, device="cpu", threads=1).parse(document(TEXT))

    assert is_parsed((first := parse()).sentences[0])
    moved = vectors.rename(tmp_path / "moved.pt")
    with pytest.raises(ModelError, match=r"trained with .*vectors\.pt.* as pretrain\.pt"):
        parse()
    moved.rename(folder / "pretrain.pt")
    assert parse() == first


@pytest.mark.models
def test_stanza_asks_no_network_for_its_index_when_offline(tmp_path):
    asked = []

    class Index(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    write_corefud([document(TEXT)], tmp_path / "in.conllu")
    with HTTPServer(("127.0.0.1", 0), Index) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        variables = {
            "HF_HUB_OFFLINE": "1",
            "STANZA_RESOURCES_DIR": str(tmp_path / "empty"),
            "STANZA_RESOURCES_URL": f"http://127.0.0.1:{server.server_port}",
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-m", "asrcoref", "reparse", "in.conllu", "-o", "out.conllu"]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True)
        server.shutdown()
    assert (asked, done.returncode, b"HF_HUB_OFFLINE is set" in done.stderr) == ([], 2, True), done.stderr


@pytest.mark.models
@pytest.mark.gpu
def test_parsing_on_a_gpu():
    assert heads(move_heads(Parser("small", device="cuda").parse(document(TEXT)))) == [
        "patron",
        "café",
        "chats",
    ]


def test_move_heads_refuses_unparsed_text(cli, tmp_path):
    write_corefud([document(TEXT)], "in.conllu")
    status, _, err = cli("move-heads", "in.conllu", "-o", "out.conllu")
    assert (status, err) == (
        1,
        "error: in.conllu:1: sentence doc-1 is not parsed. Run `asrcoref reparse` first.\n",
    )
    assert not (tmp_path / "out.conllu").exists()


def test_the_gold_s_heads_come_back_after_a_reset(ancor_asr):
    gold = list(read_corefud(ancor_asr))
    assert list(map(move_heads, gold)) == gold
    restored = [move_heads(map_mentions(doc, lambda m: replace(m, head=m.words[0]))) for doc in gold]
    pairs = [
        pair for a, b in zip(gold, restored, strict=True) for pair in zip(heads(a), heads(b), strict=True)
    ]
    assert sum(a != b for a, b in pairs) <= 1


def test_a_corpus_with_no_head_field_gets_one_and_becomes_valid(cli, data, official_errors):
    cli("move-heads", data / "gum" / "GUM_vlog_portland.conllu", "-o", "out.conllu")
    assert heads(next(read_corefud("out.conllu")))[:3] == ["everyone", "channel", "my"]
    assert official_errors("out.conllu") == []
