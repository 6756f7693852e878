"""Both architectures, for real, on an encoder of two small layers that the tests make themselves."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from notation import document, show
from training import ARCHITECTURES, DEV, HUMAN, QUICK

from asrcoref import (
    Resolver,
    Transcript,
    read_corefud,
    run_recipe,
    score,
    statistics,
    train,
    validate,
    verify_release,
)
from asrcoref.pipeline.demo import SAMPLE
from corpora import make_corpus

pytestmark = pytest.mark.models


@pytest.fixture(scope="module", params=ARCHITECTURES)
def trained(request, encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    scores = train(
        HUMAN,
        DEV,
        folder,
        architecture=request.param,
        encoder=encoder,
        epochs=60,
        threads=1,
        device="cpu",
        **QUICK,
    )
    return folder, scores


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
    assert round(score(DEV, Resolver("moved").resolve(DEV), match="exact").conll, 2) == max(scores)
    assert score(HUMAN, "out.conllu", match="head").conll > 90


def test_text_with_no_trees_gets_the_model_s_own_heads(trained):
    human = next(read_corefud(HUMAN))
    bare = replace(human, sentences=tuple(s.with_comment("syntax", "placeholder") for s in human.sentences))
    found = {(s.id, m.words): m.head for s, m in Resolver(trained[0], threads=1).resolve(bare).mentions()}
    heads = [found.get((s.id, m.words)) == m.head for s, m in human.mentions() if len(m.words) > 1]
    assert sum(heads) > 0.8 * len(heads)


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


def test_zeros_and_other_entity_fields_in_the_input_leave_the_output_valid(
    trained, cli, data, official_errors
):
    files = [data / "gum" / "GUM_vlog_portland.conllu", data / "czech" / "pdtc-sample.conllu"]
    status, _, err = cli("predict", trained[0], files[0], "-o", "out.conllu")
    assert (status > 0, "in the language 'en', not 'fr'" in err) == (True, True)
    record = Path(shutil.copytree(trained[0], "model"), "model.json")
    record.write_text(record.read_text().replace('"fr"', '"en"'))
    assert cli("predict", "model", *files, "-o", "out.conllu", "--threads", 1).status == 0
    assert [p for p in validate("out.conllu") if p.severity == "error" and "feat" not in p.code] == []
    assert statistics(read_corefud("out.conllu")).words == sum(
        statistics(read_corefud(f)).words for f in files
    )


def test_a_recipe_resolves_recordings_that_have_no_annotation(trained, tmp_path):
    make_corpus(tmp_path, 3)
    (tmp_path / "texts" / "silent.txt").touch()
    (recipe := tmp_path / "archive.toml").write_text(
        f'[source]\ntranscripts = "texts"\n[predict]\nmodel = {json.dumps(str(trained[0]))}\n'
        '[release]\nname = "Archive"\nversion = "1"\nlicence = "CC0"'
    )
    summary = run_recipe(recipe, threads=1)
    assert (summary.failures, list(summary.skipped), len(summary.splits["predicted"])) == ({}, ["silent"], 3)
    assert json.loads((summary.work / "chains" / "talk00.json").read_bytes())["documents"][0]["entities"]
    assert (verify_release(summary.release), run_recipe(recipe).steps) == ([], [])


def test_an_empty_transcript_and_a_damaged_model(trained, cli):
    assert Resolver(trained[0], threads=1).resolve(Transcript(())).sentences == ()
    shutil.copytree(trained[0], "model")
    for file, content, message in (
        ("model.safetensors", "cut", "damaged"),
        ("model.json", '{"format_version": 4}', "Upgrade asrcoref"),
    ):
        Path("model", file).write_text(content)
        status, _, err = cli("predict", "model", HUMAN, "-o", "out.conllu")
        assert (status, message in err) == (2, True)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_model_of_the_first_format_still_predicts_what_it_did(first_models, architecture):
    found = Resolver(first_models / architecture, threads=1).resolve(next(read_corefud(HUMAN)))
    assert show(found) == (first_models / f"{architecture}.txt").read_text(encoding="utf-8")


def test_a_mention_that_was_learnt_has_more_confidence_than_one_in_unknown_text(trained):
    resolver, human = Resolver(trained[0], threads=1), next(read_corefud(HUMAN))
    found, sure = resolver.resolve_with_confidence(human)
    words = [word.form for sentence in human.sentences for word in sentence.words]
    _, unsure = resolver.resolve_with_confidence(document(" ".join(words[::-1])))
    assert len(sure) == len(list(found.mentions()))
    assert 0 <= min(unsure) < np.mean(unsure) < np.mean(sure) <= max(sure) <= 1
