"""Experiments: grids of resolvers, and leaving one recording out."""

import json
from itertools import accumulate
from pathlib import Path

import pytest
from notation import document
from training import HUMAN, QUICK

from asrcoref import (
    InputError,
    read_corefud,
    run_experiment,
    score,
    score_aligned,
    write_corefud,
)
from asrcoref.corpus.strict import UniqueIds
from asrcoref.evaluation.spans import spans_of
from asrcoref.evaluation.stretches import pooled, score_stretches
from asrcoref.evaluation.sure import read_sure, sure_spans
from corpora import make_corpus

pytestmark = pytest.mark.models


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


def meeting(name, times):
    lines = (f"[e{n} mon fils] travaille et [e{n} il] habite ce quartier" for n in range(times))
    return document("\n".join(lines), name)


def write_sure(key):
    """Every mention is sure, in a transcript that has the key's letters."""
    known = {}
    for own in key:
        mentions, before = {}, 0
        for sentence in own.sentences:
            ends = list(accumulate((len(word.form) for word in sentence.words), initial=before))
            for mention in sentence.mentions:
                place = ends[mention.words[0]], ends[mention.words[-1] + 1]
                mentions[f"{sentence.id} {sentence.span_of(mention)}"] = {"sure": place}
            before = ends[-1]
        known[own.id] = {"letters": "".join(own.text.split()), "mentions": mentions}
    Path("sure.json").write_text(json.dumps(known))


def test_each_recording_is_scored_by_models_that_have_not_seen_it(cli, encoder):
    write_corefud(key := list(map(UniqueIds(), [meeting("a", 10), meeting("b", 20)])), "key.conllu")
    Path("texts").mkdir()
    for own in key:
        Path("texts", f"{own.id}.txt").write_text(own.text, encoding="utf-8")
    write_sure(key)
    Path("x.toml").write_text(
        f"""
        task = "leave-one-out"
        seeds = [0, 1]
        train.Key.data = "key.conllu"
        train.Both.data = ["key.conllu", "key.conllu"]
        test = {{ key = "key.conllu", transcripts = "texts", sure = "sure.json", stretch = 40 }}
        [settings]
        encoder = {json.dumps(str(encoder))}
        epochs = 4
        batch_tokens = 1
        window = 64
        learning_rate = 3e-3
        hidden = 16
        """
    )
    status, out, err = cli("experiment", "x.toml", "--threads", 1)
    assert (status, "over 6 stretches" in out, "Key minus Both" in out) == (0, True, True), err
    rows = json.loads(Path("work/x/results.json").read_bytes())["results"]
    # Nine tenths of the other recording: 144 words, or 72.
    assert [(row["test"], row["train"], row["words"]) for row in rows] == [
        (test, *train)
        for test in ("The projected key", "Sure mentions")
        for train in (("Key", 108), ("Both", 216))
    ]
    found = [next(read_corefud(f"work/x/predictions/both-{own.id}-seed-1.conllu")) for own in key]
    expected = score_aligned(key, found, match="exact").scores.conll
    assert rows[1]["conll_by_seed"]["1"] == pytest.approx(expected, abs=0.01)
    assert expected > 0
    assert "Nothing to do" in cli("experiment", "x.toml").err

    Path("x.toml").write_text(Path("x.toml").read_text().replace('"texts"', '"texts/a.txt"'))
    status, _, err = cli("experiment", "x.toml")
    assert (status, "a and b are of one recording" in err) == (2, True)


def test_sure_mentions_are_found_by_their_letters_or_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sure([key := meeting("a", 2)])
    heard = document(
        "Mon fils travaille , et il habite ce quartier\nmonfils travaille etil habite ce quartier"
    )
    spans = sure_spans(read_sure(Path("sure.json")), key, heard)
    # The last `il` is only a part of a word.
    assert [len(span.nodes) for span in spans] == [2, 1, 1]
    for other, text, message in (
        (key, document("autre chose"), "only 0 of its 4"),
        (meeting("b", 1), key, "lacks"),
    ):
        with pytest.raises(InputError, match=message):
            sure_spans(read_sure(Path("sure.json")), other, text)
    Path("sure.json").write_text('{"a": 3}')
    with pytest.raises(InputError, match="not a file of sure mentions"):
        read_sure(Path("sure.json"))


def test_a_link_between_two_stretches_is_not_scored_and_seeds_add_no_stretch():
    key = document("[e1 a] [e1 b]\n[e1 c] [e1 d]")
    sides = spans_of(key), spans_of(document("[e1 a] [e1 b]\n[e2 c] [e2 d]")), key
    assert score_stretches(*sides, None).conll < 100 == (halves := score_stretches(*sides, 2)).conll
    nothing = score_stretches(spans_of(key), [], key, 2)
    assert (len((both := pooled([halves, nothing])).documents), round(both.conll, 1)) == (2, 66.7)
