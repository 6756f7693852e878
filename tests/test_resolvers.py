"""Both architectures, for real, on an encoder of two small layers that the tests make themselves."""

import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from notation import document, show
from training import flags, kill_at

from asrcoref import (
    Mention,
    Resolver,
    Transcript,
    read_corefud,
    read_transcript,
    run_experiment,
    run_recipe,
    score,
    statistics,
    train,
    validate,
    verify_release,
    write_corefud,
)
from asrcoref.demo.run import SAMPLE
from asrcoref.languages import get_language
from asrcoref.resolvers import tags
from asrcoref.resolvers.baseline import link_same_lemmas
from asrcoref.resolvers.examples import Example, WordSpan, to_example, with_spans, without_mentions
from asrcoref.resolvers.restyle import is_unpunctuated, restyle
from asrcoref.resolvers.windows import SubwordText
from corpora import make_corpus

ARCHITECTURES = ["corpipe", "wl-coref"]
HUMAN = SAMPLE / "human.conllu"
FRENCH = get_language("fr")
# The window is shorter than the documents, so some antecedents are only in the memory.
QUICK = {"window": 96, "batch_tokens": 1, "learning_rate": 3e-3, "encoder_learning_rate": 3e-3, "hidden": 64}

spans = st.sets(
    st.tuples(st.integers(0, 11), st.integers(0, 11)).map(lambda pair: tuple(sorted(pair))), max_size=8
)


@given(spans)
def test_any_mentions_survive_tagging_and_decoding(gold):
    words = range(12)
    encoded = tags.encode(gold, words)
    assert tags.decode(encoded, words) == gold
    classes = sorted({"", *encoded, "PUSH", "POP:3"})
    scores = np.array([[float(tag == own) for tag in classes] for own in encoded], np.float32)
    assert tags.Viterbi(classes, 8)(scores) == encoded


@given(st.integers(0, 999), st.integers(1, 9))
def test_any_scores_decode_to_balanced_tags(seed, length):
    classes = ["", "PUSH", "PUSH PUSH", "POP:1", "POP:2", "POP:1 POP:1", "PUSH POP:1", "POP:1 PUSH"]
    depth = 0
    for tag in tags.Viterbi(classes, 3)(
        np.random.default_rng(seed).normal(size=(length, 8)).astype(np.float32)
    ):
        depth = tags.depth_after(tag, depth)
        assert 0 <= depth <= 3
    assert depth == 0


def test_tags_pop_from_the_top_unless_mentions_cross():
    assert tags.encode([(0, 2), (0, 0), (1, 3)], range(4)) == ["PUSH PUSH POP:1", "PUSH", "POP:2", "POP:1"]


@given(
    st.lists(st.lists(st.integers(1, 30), min_size=1, max_size=60), min_size=1, max_size=6),
    st.booleans(),
    st.floats(0.25, 1),
)
def test_any_document_is_covered_by_windows_that_fit(lengths, with_context, first_share):
    ends = np.cumsum([len(sentence) for sentence in lengths]).tolist()
    sentences = [range(end - len(own), end) for own, end in zip(lengths, ends, strict=True)]
    text = SubwordText(
        Example(["a"] * ends[-1], sentences, []), [[7] * n for own in lengths for n in own], 2, 62
    )
    windows = list(text.windows(with_context=with_context, first_share=first_share))
    assert [word for window in windows for word in window.own] == list(range(ends[-1]))
    for window in windows:
        assert len(text.tokens(window.seen)[0]) == window.size <= 62
        assert [word for segment in text.segments_in(window.own) for word in segment] == list(window.own)


def test_a_coordination_stands_on_its_conjunction_and_what_is_left_out_is_counted():
    (sentence,) = document("[e1 [e2 Paul] et [e3 Léa]] [e4 *la [e5 *ville] même] a b c").sentences
    mentions = [replace(m, head={"e1": 0, "e4": 4}.get(m.entity, m.head)) for m in sentence.mentions]
    doc = replace(
        document("a"), sentences=(replace(sentence, mentions=(*mentions, Mention("e6", (6, 8), 6))),)
    )
    example = to_example(doc, FRENCH, left_out := Counter())
    assert [(s.first, s.last, s.anchor) for s in example.spans] == [
        (0, 2, 1),
        (0, 0, 0),
        (2, 2, 2),
        (3, 5, None),
        (4, 4, 4),
    ]
    assert left_out == {"discontinuous": 1}


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 1)), max_size=7))
def test_any_predicted_spans_make_valid_corefud(tmp_path_factory, found):
    predicted = [WordSpan(min(a, b), max(a, b), a, entity) for a, b, entity in found]
    write_corefud(
        [result := with_spans(document("a b c d e f"), predicted)],
        path := tmp_path_factory.getbasetemp() / "p.conllu",
    )
    assert [problem for problem in validate(path) if problem.severity == "error"] == []
    assert {(m.words[0], m.words[-1]) for _, m in result.mentions()} == {span[:2] for span in predicted}


def test_restyling_writes_as_whisper_does_and_keeps_the_mentions():
    human = document(
        """
        euh oui [e1 j'] [e2 je] vais à+ le [e3 marché] avec
        [e4 ma ma soeur] mais [e4 elle] n' aime pas ça
        hm hm
        est -ce que [e5 vous] [e6 vous] plaisez [e3 là] ?
        """
    )
    restyled = restyle(human, FRENCH)
    assert [sentence.text for sentence in restyled.sentences] == [
        "Oui, je vais au marché avec ma soeur, mais elle n'aime pas ça.",
        "Est-ce que vous vous plaisez là ?",
    ]
    assert "[e4 ma soeur] , mais [e4 elle]" in show(restyled)
    assert (is_unpunctuated(human), is_unpunctuated(restyled)) == (True, False)


def test_the_baseline_links_noun_phrases_by_their_heads_lemmas():
    found = link_same_lemmas(next(read_corefud(HUMAN)))
    chains = [[s.words[m.head].lemma for s, m in own] for own in found.entities().values() if len(own) > 1]
    assert chains == [[lemma] * 2 for lemma in ("quartier", "boulangerie", "boutique")]
    assert "[e1 combien de [e2 temps]] est -ce que vous habitez [e3 ce quartier] ?" in show(found)


def options(encoder, **more):
    return flags(encoder, **QUICK | more)


@pytest.fixture(scope="module", params=ARCHITECTURES)
def trained(request, encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    scores = train(
        HUMAN,
        HUMAN,
        folder,
        architecture=request.param,
        encoder=encoder,
        epochs=60,
        threads=1,
        device="cpu",
        **QUICK,
    )
    return folder, scores


@pytest.mark.models
def test_it_learns_documents_by_heart_and_is_the_same_once_loaded(
    trained, tmp_path, cli, official_errors, monkeypatch
):
    folder, scores = trained
    assert scores[0] < 50 < 90 < max(scores)
    shutil.copytree(folder, "moved")
    assert sorted(p.name for p in Path("moved").glob("[!.]*")) == [
        "encoder",
        "model.json",
        "model.safetensors",
    ]
    assert str(tmp_path.parent) not in "".join(p.read_text() for p in Path("moved").rglob("*.json"))
    assert cli("predict", "moved", HUMAN, "-o", "out.conllu", "--threads", 1).status == 0
    assert official_errors("out.conllu") == []
    assert round(score(HUMAN, "out.conllu", match="exact").conll, 2) == max(scores)
    assert score(HUMAN, "out.conllu", match="head").conll > 90


@pytest.mark.models
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_saving_and_loading_changes_no_prediction(encoder, tmp_path, architecture):
    import torch
    from safetensors.torch import save_model

    from asrcoref.resolvers.architectures import build_network, load_network
    from asrcoref.resolvers.encoder import Encoder
    from asrcoref.resolvers.folder import ModelRecord
    from asrcoref.resolvers.settings import TrainingSettings

    vocabulary = (
        {"tags": ["", "POP:1", "PUSH", "PUSH POP:1"], "max_depth": 5} if architecture == "corpipe" else {}
    )
    record = ModelRecord(architecture=architecture, language="fr", settings=QUICK, vocabulary=vocabulary)
    network = build_network(record, Encoder.pretrained(str(encoder)), TrainingSettings(**QUICK)).eval()
    network.encoder.save_definition(tmp_path / "encoder")
    save_model(network, str(tmp_path / "model.safetensors"))
    example = without_mentions(next(read_corefud(HUMAN)))
    with torch.no_grad():
        assert load_network(record, tmp_path).resolve(example) == network.resolve(example) != []


@pytest.mark.models
def test_text_with_no_trees_gets_the_model_s_own_heads(trained):
    human = next(read_corefud(HUMAN))
    bare = replace(human, sentences=tuple(s.with_comment("syntax", "placeholder") for s in human.sentences))
    found = {(s.id, m.words): m.head for s, m in Resolver(trained[0], threads=1).resolve(bare).mentions()}
    heads = [found.get((s.id, m.words)) == m.head for s, m in human.mentions() if len(m.words) > 1]
    assert sum(heads) > 0.8 * len(heads)


@pytest.mark.models
def test_transcripts_and_audio_give_corefud_or_chains_with_times_and_speakers(trained, cli, official_errors):
    Path("in").mkdir()
    Path("in/talk.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:04.000\n<v A>mais mon fils il veut pas\n")
    Path("in/endless.txt").write_text("mon fils il préfère la musique " * 200 + "x" * 5000)
    Path("in/silent.txt").write_text("")
    Path("in/bad.json").write_text("{")
    shutil.copy(SAMPLE / "interview.json", "in")
    status, _, err = cli("predict", trained[0], "in", "-o", "out.conllu", "--threads", 1)
    assert (status, "bad.json:1: not JSON" in err, "silent.txt has no words" in err) == (1, True, True)
    assert [doc.id for doc in read_corefud("out.conllu")] == ["endless", "interview", "talk"]
    assert official_errors("out.conllu") == []

    whisper = ("--whisper", "openai/whisper-tiny", "--backend", "faster-whisper", "--threads", 1)
    assert (
        cli("predict", trained[0], "in/talk.vtt", SAMPLE / "interview.ogg", "-o", "out.json", *whisper).status
        == 0
    )
    talk, audio = (
        [mention for entity in doc["entities"] for mention in entity["mentions"]]
        for doc in json.loads(Path("out.json").read_bytes())["documents"]
    )
    assert {(m["start"], m["end"], m["times"], m["speaker"]) for m in talk} == {(1.0, 4.0, "sentence", "A")}
    assert any(m["times"] == "words" and 0 < m["end"] - m["start"] < 2 for m in audio)


@pytest.mark.models
def test_zeros_and_other_entity_fields_in_the_input_leave_the_output_valid(
    trained, cli, data, official_errors
):
    files = [data / "gum" / "GUM_vlog_portland.conllu", data / "czech" / "pdtc-sample.conllu"]
    assert cli("predict", trained[0], *files, "-o", "out.conllu", "--threads", 1).status == 0
    assert [p for p in validate("out.conllu") if p.severity == "error" and "feat" not in p.code] == []
    assert statistics(read_corefud("out.conllu")).words == sum(
        statistics(read_corefud(f)).words for f in files
    )


@pytest.mark.models
def test_a_recipe_resolves_recordings_that_have_no_annotation(trained, tmp_path):
    make_corpus(tmp_path, 3)
    (tmp_path / "texts" / "silent.txt").touch()
    (recipe := tmp_path / "archive.toml").write_text(
        f'[source]\ntranscripts = "texts"\n[predict]\nmodel = {json.dumps(str(trained[0]))}\n'
        '[release]\nname = "Archive"\nversion = "1"'
    )
    summary = run_recipe(recipe, threads=1)
    assert (summary.failures, list(summary.skipped), len(summary.splits["predicted"])) == ({}, ["silent"], 3)
    assert json.loads((summary.work / "chains" / "talk00.json").read_bytes())["documents"][0]["entities"]
    assert (verify_release(summary.release), run_recipe(recipe).steps) == ([], [])


@pytest.mark.models
def test_an_empty_transcript_and_a_damaged_model(trained, cli):
    assert Resolver(trained[0], threads=1).resolve(Transcript(())).sentences == ()
    shutil.copytree(trained[0], "model")
    for file, content, message in (
        ("model.safetensors", "cut", "damaged"),
        ("model.json", '{"format_version": 2}', "Upgrade asrcoref"),
    ):
        Path("model", file).write_text(content)
        status, _, err = cli("predict", "model", HUMAN, "-o", "out.conllu")
        assert (status, message in err) == (2, True)


@pytest.mark.models
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_killed_run_resumes_and_ends_with_the_same_weights(cli, encoder, architecture):
    command = [
        "train",
        str(HUMAN),
        "--dev",
        str(HUMAN),
        "--restyle",
        *options(encoder, architecture=architecture, epochs=12, frozen_layers=1),
    ]
    kill_at("Epoch 2/12", *command, "-o", "killed")
    assert "Resuming after epoch" in cli(*command, "-o", "killed").err
    assert "Epoch 1/12" in cli(*command, "-o", "whole").err
    for name in ("model.safetensors", "model.json"):
        assert Path("killed", name).read_bytes() == Path("whole", name).read_bytes()

    assert "trained already" in cli(*command, "-o", "whole").err
    status, _, err = cli(*command, "-o", "whole", "--seed", 1)
    assert (status, "differs in seed" in err) == (2, True)
    assert cli(*command, "-o", "whole", "--seed", 1, "--force").status == 0
    assert Path("killed/model.safetensors").read_bytes() != Path("whole/model.safetensors").read_bytes()


@pytest.mark.models
@pytest.mark.parametrize(
    ("more", "message"),
    [
        (("--encoder", "."), "did not load"),
        (("--window", "3"), "window: it should be greater"),
        (("--frozen-layers", "9"), "has 2 layers"),
        (("--dev", "plain.conllu"), "it has no mentions"),
        (("-o", "."), "is not a model"),
    ],
)
def test_bad_training_options_exit_with_2(cli, encoder, more, message):
    write_corefud([document("a b")], "plain.conllu")
    status, _, err = cli("train", HUMAN, "--dev", HUMAN, "-o", "model", *options(encoder), *more)
    assert (status, message in err, Path("model").exists()) == (2, True, False)


@pytest.mark.models
@pytest.mark.parametrize(
    "name", ["distilbert/distilgpt2", "google-t5/t5-small", "sentence-transformers/all-MiniLM-L6-v2"]
)
def test_each_kind_of_tokeniser_gives_each_word_its_own_subwords(name):
    from transformers import AutoTokenizer

    from asrcoref.resolvers.encoder import Encoder

    encoder, forms = (
        Encoder.pretrained(name, layers=1),
        ["l'", "eau", "-ce", "10 000", "anticonstitutionnel", "?"],
    )
    subwords = encoder.subwords([forms, ["\u200b"]])
    decoded = [AutoTokenizer.from_pretrained(name).decode(own).replace(" ", "") for own in subwords[:-1]]
    assert (decoded, len(subwords[-1]) > 0) == ([form.replace(" ", "") for form in forms], True)
    short, long = encoder.eval()([subwords[4] * 5, subwords[4] * 6])
    assert (len(long), long.shape[1]) == (6 * len(subwords[4]), encoder.width)
    assert short.allclose(encoder([subwords[4] * 5])[0], atol=1e-3)


@pytest.mark.models
def test_an_experiment_writes_its_tables_and_resumes(cli, encoder):
    make_corpus(documents=8)
    settings = "\n".join(f"{name} = {value}" for name, value in QUICK.items())
    Path("x.toml").write_text(
        f"""
        corpora = ["recipe.toml"]
        device = "cpu"
        dev = {json.dumps(str(HUMAN))}
        [settings]
        encoder = {json.dumps(str(encoder))}
        epochs = 2
        {settings}
        [train."Hum."]
        data = {json.dumps(str(HUMAN))}
        [train."H+A & <b>"]
        data = [{json.dumps(str(HUMAN))}, "work/recipe/splits/train.conllu"]
        settings.epochs = 1
        [test]
        Human = {{ file = "human.conllu", only = "talk", without = "LEAKED" }}
        ASR = "work/recipe/splits/dev.conllu"
        """
    )
    status, _, err = cli("experiment", "x.toml", "--threads", 1)
    assert (status, "and in test.Human" in err) == (2, True)
    trained_on = "|".join(doc.id for doc in read_corefud("work/recipe/splits/train.conllu"))
    Path("x.toml").write_text(Path("x.toml").read_text().replace("LEAKED", trained_on))
    status, out, err = cli("experiment", "x.toml", "--threads", 1)
    assert (status, out.count("WL-Coref"), "Head Error" in out) == (0, 12, True), err

    rows = json.loads(Path("work/x/results.json").read_bytes())["results"]
    assert [len(row["training"].get("dev", ())) for row in rows] == [2, 1, 2, 1, 0] * 2
    predicted = "work/x/predictions/asr/corpipe-hum.conllu"
    assert rows[7]["scores"] == score("work/recipe/splits/dev.conllu", predicted, match="exact").as_dict()
    assert "H+A &amp; &lt;b&gt;" in Path("work/x/conll.svg").read_text()
    assert r"H+A \& \textless{}b" in Path("work/x/results.tex").read_text()
    assert "Nothing to do" in cli("experiment", "x.toml").err

    Path("x.toml").write_text(Path("x.toml").read_text().replace('ASR = "', '# "'))
    err = cli("experiment", "x.toml", "--threads", 1).err
    assert (err.count("trained already"), "Epoch" in err) == (4, False)


@pytest.mark.models
def test_sets_with_like_names_keep_their_own_predictions_and_prune_spares_models(cli, encoder):
    make_corpus(documents=4)
    text = f"""
        architectures = ["wl-coref"]
        device = "cpu"
        dev = "human.conllu"
        settings = {{ encoder = {json.dumps(str(encoder))}, epochs = 1, hidden = 64 }}
        train.A.data = {json.dumps(str(HUMAN))}
        test."Hum." = {{ file = "human.conllu", only = "talk00" }}
        test.Hum = {{ file = "human.conllu", only = "talk01" }}
        """
    for hidden in ("32", "64"):
        Path("x.toml").write_text(text.replace("hidden = 64", f"hidden = {hidden}"))
        assert run_experiment("x.toml", threads=1).failures == {}
    predicted = (read_corefud(f"work/x/predictions/{name}/wl-coref-a.conllu") for name in ("hum", "hum-2"))
    assert [doc.id for documents in predicted for doc in documents] == ["talk00", "talk01"]
    for more, left in (((), 2), (("--models", "--dry-run"), 2), (("--models",), 1)):
        assert (cli("prune", "x.toml", *more).status, len(list(Path("work/x/models").iterdir()))) == (0, left)
    assert run_experiment("x.toml").steps == []


@pytest.mark.models
def test_a_model_is_not_resumed_in_another_language(cli, encoder):
    command = "train", HUMAN, "--dev", HUMAN, "-o", "model", *options(encoder, epochs=1)
    assert cli(*command).status == 0
    assert "trained already" in cli(*command, "--language", "fra").err
    status, _, err = cli(*command, "--language", "en")
    assert (status, "differs in language" in err) == (2, True)
    resolver, heard = Resolver("model", threads=1), SAMPLE / "interview.json"
    assert resolver.resolve(heard) == resolver.resolve(read_transcript(heard))


@pytest.mark.gpu
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_it_learns_in_mixed_precision_on_a_gpu(encoder, tmp_path, architecture):
    scores = train(
        HUMAN, HUMAN, tmp_path, architecture=architecture, encoder=encoder, epochs=60, device="cuda", **QUICK
    )
    on_cpu = Resolver(tmp_path, device="cpu")
    assert min(max(scores), score(HUMAN, map(on_cpu.resolve, read_corefud(HUMAN)), match="exact").conll) > 90


@pytest.mark.models
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_model_of_the_first_format_still_predicts_what_it_did(tmp_path, architecture):
    shutil.unpack_archive(Path(__file__).parent / "data" / "models-v1.zip", tmp_path)
    found = Resolver(tmp_path / architecture, threads=1).resolve(next(read_corefud(HUMAN)))
    assert show(found) == (tmp_path / f"{architecture}.txt").read_text(encoding="utf-8")
