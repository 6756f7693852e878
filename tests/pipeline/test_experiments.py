"""Experiments: grids of resolvers, and leaving one recording out."""

import json
import random
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import pytest
from notation import document

from asrcoref import InputError, read_corefud, run_experiment, score, score_aligned, write_corefud
from asrcoref.corpus.strict import UniqueIds
from asrcoref.evaluation.scores import pooled
from asrcoref.evaluation.spans import spans_of
from asrcoref.evaluation.stretches import score_stretches
from asrcoref.evaluation.sure import read_sure, sure_spans
from asrcoref.pipeline.engine.work import RunOptions
from asrcoref.pipeline.experiment.run import carry_out_experiment, read_experiment

pytestmark = pytest.mark.models

WORDS = "alors bien toujours ici dans avec pour très mais donc aussi beaucoup".split()


def talk(name, sentences=10):
    """Eight words a sentence, five of them drawn by its name."""
    chance = random.Random(name)
    line = "[e{0} mon fils] {1} {2} [e{0} il] {3} {4} {5}"
    lines = (line.format(n, *chance.sample(WORDS, 5)) for n in range(sentences))
    return document("\n".join(lines), name)


def parsed(text):
    def tagged(word):
        head = {"1": "2", "2": "0"}.get(word.id, "2")
        upos, relation = {"1": ("DET", "det"), "2": ("NOUN", "root")}.get(word.id, ("ADV", "advmod"))
        return replace(word, lemma=word.form, upos=upos, head=head, deprel=relation)

    sentences = (replace(s, words=tuple(map(tagged, s.words))) for s in text.sentences)
    return replace(text, sentences=tuple(s.with_comment("syntax", None) for s in sentences))


def of_recording(text, recording):
    first, *rest = text.sentences
    return replace(text, sentences=(first.with_comment("recording", recording), *rest))


def write(path, *documents):
    Path(path).parent.mkdir(exist_ok=True)
    write_corefud(map(UniqueIds(), documents), path)


def write_transcripts(*documents):
    Path("texts").mkdir(exist_ok=True)
    for own in documents:
        Path("texts", f"{own.id}.txt").write_text(own.text, encoding="utf-8")


@pytest.fixture
def experiment(cli, encoder):
    def run(text, *flags, **settings):
        quick = {"epochs": 1, "batch_tokens": 1, "window": 64, "learning_rate": 3e-3, "hidden": 16}
        chosen = quick | {"encoder": str(encoder)} | settings
        lines = (f"{name} = {json.dumps(value)}" for name, value in chosen.items())
        Path("x.toml").write_text("\n".join([text, "[settings]", *lines]), encoding="utf-8")
        return cli("experiment", "x.toml", "--threads", 1, *flags)

    for name in "abcd":
        write(f"{name}.conllu", parsed(talk(name)))
    return run


def results():
    return json.loads(Path("work/x/results.json").read_bytes())["results"]


def test_an_experiment_writes_its_tables_and_resumes(experiment, cli):
    write("tests/c.conllu", parsed(talk("c")))
    write("tests/e.conllu", parsed(talk("e")))
    text = """
        dev = "d.conllu"
        train."Hum.".data = "a.conllu"
        train."H+A & <b>" = { data = ["a.conllu", "b.conllu"], settings.epochs = 1 }
        test.One = { file = "tests", without = "e" }
        test.Folder = "tests"
        """
    status, out, err = experiment(text, epochs=2)
    assert (status, out.count("WL-Coref"), "Head Error" in out) == (0, 12, True), err
    rows = results()
    assert [len(row["training"].get("dev", ())) for row in rows] == [2, 1, 2, 1, 0] * 2
    predicted = "work/x/predictions/one/corpipe-hum.conllu"
    assert rows[2]["scores"] == score("c.conllu", predicted, match="exact").as_dict()
    # One document gives no test, and two do.
    assert [row["against_baseline"]["p"] is None for row in (rows[0], rows[5])] == [True, False]
    assert "no test" in out
    assert "H+A &amp; &lt;b&gt;" in Path("work/x/conll.svg").read_text()
    assert r"H+A \& \textless{}b" in Path("work/x/results.tex").read_text()
    assert "Nothing to do" in cli("experiment", "x.toml").err

    err = experiment(text.replace("test.Folder", "# "), epochs=2).err
    assert (err.count("trained already"), "Epoch" in err) == (4, False)


def test_sets_with_like_names_keep_their_own_predictions_and_prune_spares_models(experiment, cli):
    text = """
        architectures = ["wl-coref"]
        dev = "d.conllu"
        train.A.data = "a.conllu"
        test = { "Hum." = "b.conllu", Hum = "c.conllu" }
        """
    assert [experiment(text, hidden=hidden).status for hidden in (16, 32)] == [0, 0]
    predicted = (read_corefud(f"work/x/predictions/{name}/wl-coref-a.conllu") for name in ("hum", "hum-2"))
    assert [doc.id for documents in predicted for doc in documents] == ["b", "c"]
    for more, left in (((), 2), (("--models", "--dry-run"), 2), (("--models",), 1)):
        assert (cli("prune", "x.toml", *more).status, len(list(Path("work/x/models").iterdir()))) == (0, left)
    assert run_experiment("x.toml").steps == []


def test_seeds_are_scored_on_transcripts_with_a_human_key_and_unparsed_text_has_no_baseline(experiment):
    write("bare.conllu", talk("c"))
    write_transcripts(*(replace(own, sentences=own.sentences[1:]) for own in map(talk, "bc")))
    text = """
        architectures = ["wl-coref"]
        seeds = [0, 1]
        dev = "d.conllu"
        train.A.data = "a.conllu"
        test.Heard = { key = ["b.conllu", "c.conllu"], transcripts = "texts" }
        test.Bare = "bare.conllu"
        test.Parsed = "c.conllu"
        """
    status, _, err = experiment(f"baseline = true\n{text}")
    assert (status, "test.Heard has none" in err) == (2, True)
    status, out, err = experiment(text, epochs=8)
    assert (status, "Each seed" in out, "documents and seeds" in out) == (0, True, True), err
    heard, *others = results()
    assert [(row["test"], row["architecture"]) for row in others] == [
        ("Bare", "WL-Coref"),
        ("Parsed", "WL-Coref"),
        ("Parsed", "Same lemma"),
    ]
    assert others[-1]["scores"]["conll"] > 0
    found = "work/x/predictions/heard/wl-coref-a-seed-1.conllu"
    expected = score_aligned([talk("b"), talk("c")], found, match="exact").scores.conll
    assert 0 < expected == heard["runs"][1]["conll"]
    assert heard["runs"][0]["model"] != heard["runs"][1]["model"]


FIXED = 'dev = "{}.conllu"\ntrain.A.data = "{}.conllu"\ntest.T = "{}.conllu"'
FOLDS = 'task = "leave-one-out"\ntrain.A.data = ["a.conllu", "b.conllu", "{}.conllu"]\ntest.key = "a.conllu"'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FIXED.format("d", "a", "a"), "the document a is in train.A and test.T"),
        (FIXED.format("a", "b", "a"), "the document a is in dev and test.T"),
        (FIXED.format("a", "a", "b"), "the document a is in train.A and dev"),
        (FIXED.format("d", "copy", "a"), "a-asr in train.A and a in test.T have much the same text"),
        (FIXED.format("d", "first", "second"), "are from one recording, tape"),
        (FOLDS.format("copy"), "a-asr in train.A and a in the test have much the same text"),
    ],
)
def test_a_leak_is_refused_before_any_training(experiment, text, message):
    write("copy.conllu", replace(talk("a"), id="a-asr"))
    for name in ("first", "second"):
        write(f"{name}.conllu", of_recording(talk(name), "tape"))
    status, _, err = experiment(text)
    assert (status, message in err, "Epoch" in err) == (2, True, False), err
    allowed = experiment(f"allow_shared_recordings = true\n{text}", "--dry-run")
    assert allowed.status == (0 if "recording" in message else 2)


def test_the_documents_of_a_recording_are_left_out_together(experiment):
    write("key.conllu", *(of_recording(talk(name), tape) for name, tape in zip("abcd", "1123", strict=True)))
    text = 'task = "leave-one-out"\ntrain.A.data = ["a.conllu", "b.conllu", "c.conllu", "d.conllu"]\n'
    text += 'test.key = "key.conllu"'
    for more, folds in (("", ["a and 1 more", "c", "d"]), ("folds = 2\n", ["a and 2 more", "c"])):
        assert experiment(more + text, "--dry-run").status == 0
        steps = run_experiment("x.toml", dry_run=True).steps
        assert [s.subject for s in steps if s.stage == "fold"] == [
            f"A without {own}, seed 0" for own in folds
        ]


def test_the_language_is_the_key_s(experiment, cli):
    line = "and then [e1 she] said that it was not what [e1 she] would have done with the two of them"
    write("english.conllu", document("\n".join([line] * 10), "english"))
    text = FIXED.format("d", "a", "english")
    assert experiment(text, "--dry-run").status == 0
    work = carry_out_experiment(Path("x.toml"), None, RunOptions(dry_run=True))[1]
    trials = read_experiment(Path("x.toml")).grid(Path("x.toml"), work).trials
    assert {trial.options["language"] for trial in trials.values()} == {"en"}
    assert experiment(f'language = "fr"\n{text}', "--dry-run").status == 2
    for command in (["errors"], ["score", "--align"]):
        assert cli(*command, "english.conllu", "english.conllu").status == 0
        assert cli(*command, "english.conllu", "english.conllu", "--language", "fr").status == 2


def test_a_transcript_of_more_than_its_document_is_refused(experiment):
    write_transcripts(talk("a", 40))
    status, _, err = experiment(FOLDS.format("c") + '\ntest.transcripts = "texts"')
    assert (status, "a is only a part of" in err) == (2, True)


def test_init_writes_the_experiment_of_a_recipe(experiment, cli):
    write("human.conllu", *(texts := [talk("a-1"), talk("a-2"), talk("b")]))
    write_transcripts(texts[2], replace(texts[0], id="a", sentences=texts[0].sentences + texts[1].sentences))
    Path("recipe.toml").write_text('source = { human = "human.conllu", transcripts = "texts" }')
    assert cli("init", "recipe.toml", "-o", "own").status == 0
    assert "exists" in cli("init", "recipe.toml", "-o", "own").err
    assert "an experiment already" in cli("init", "own/experiment.toml").err
    head, _, rest = Path("own/experiment.toml").read_text().replace("../", "").partition("[settings]")
    status, out, err = experiment(head.replace("[0, 1, 2]", "[0]") + rest[rest.index("[train.") :])
    assert (status, "Human minus Silver" in out) == (0, True), err
    found = read_corefud("work/x/predictions/silver-a-1-and-1-more-seed-0.conllu")
    assert [own.id for own in found] == ["a-1", "a-2"]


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


def test_each_recording_is_scored_by_models_that_have_not_seen_it(experiment, cli):
    write("key.conllu", talk("a", 10), talk("b", 20))
    write_transcripts(*(key := list(read_corefud("key.conllu"))))
    write_sure(key)
    text = """
        task = "leave-one-out"
        seeds = [0, 1]
        train.Key.data = "key.conllu"
        train.Both.data = ["key.conllu", "key.conllu"]
        test = { key = "key.conllu", transcripts = "texts", sure = "sure.json", stretch = 40 }
        """
    status, out, err = experiment(text, epochs=4)
    assert (status, "over 6 stretches" in out, "Key minus Both" in out) == (0, True, True), err
    rows = results()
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

    status, _, err = experiment(text.replace('"texts"', '"texts/a.txt"'))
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
