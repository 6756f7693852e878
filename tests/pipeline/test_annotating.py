"""A recipe with no human source: predict, correct, release, train, and again."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from notation import document

import asrcoref
from asrcoref import read_corefud, run_recipe, write_corefud
from asrcoref.core.transcript import Token
from asrcoref.corpus.status import is_gold
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.review.page import views
from asrcoref.review.queue.files import RunFiles, open_reviews

pytestmark = pytest.mark.models

WORK = Path("work/r")
RELEASE = '[release]\nname = "A"\nversion = "1"\nlicence = "CC0"\nauto_version = true\n'


@pytest.fixture
def human(cli, small_resolver):
    """Four recordings, each half of a document of the demo, with what a reviewer would make of them."""
    shutil.copytree(small_resolver, "first")
    Path("texts").mkdir()
    halves = [
        part
        for own in read_corefud(SAMPLE / "human.conllu")
        for part in (own.sentences[:4], own.sentences[4:])
    ]
    documents = [asrcoref.Document(name, own) for name, own in zip("abcd", halves, strict=True)]
    for own in documents:
        write_corefud(own, f"texts/{own.id}.conllu")
    return {own.id: own for own in documents}


def recipe(model="first", more=""):
    text = (
        f'[source]\ntranscripts = "texts"\n[predict]\nmodel = "{model}"\n[corrections]\nfolder = "c"\n{more}'
    )
    Path("r.toml").write_text(text)
    return "r.toml"


def check(*documents, folder="c"):
    assert (
        asrcoref.derive_corrections(WORK / "silver.conllu", documents, folder, sign_off=True).problems == []
    )


def predicted_anew(summary):
    return [step.subject for step in summary.steps if step.stage == "predict"]


def test_the_queue_has_the_resolver_s_doubts_and_its_second_choices(human, cli):
    run_recipe(recipe())
    files = RunFiles(WORK / "silver.conllu", ledger=WORK / "silver-ledger.tsv", corrections=Path("c"))
    *_, review = open_reviews(files)
    expected = sum(1 - entry.row.confidence for entry in review.entries)
    assert sum(place.errors for place in review.places()) == pytest.approx(expected) != 0
    assert views.overview(review)["errorsPerMinute"] > 0
    doubts = [doubt for doubt in review.doubts if doubt.second and doubt.second.target]
    entity = {mention.words: mention.entity for mention in review.patch.editor.mentions()}
    assert {entity[doubt.words] == entity[doubt.second.target] for doubt in doubts} == {False}
    with review.editing() as patch:
        patch.insert(0, [Token("bon")])
    moved = next(doubt for doubt in review.doubts if doubt.row == doubts[0].row)
    assert (moved.words[0], moved.second.target[0]) == (
        doubts[0].words[0] + 1,
        doubts[0].second.target[0] + 1,
    )

    run = cli("export-sheet", "r.toml", "-o", "s.csv")
    with Path("s.csv").open(encoding="utf-8-sig") as sheet:
        assert any("second choice" in row["doubts"] for row in csv.DictReader(sheet))
    assert "warning" not in run.err


def test_its_corpus_chains_transcripts_splits_and_card_show_what_was_corrected(human):
    run_recipe(recipe(more="[split]\nratio = { train = 3, test = 1 }\n"))
    first, *rest = human["a"].sentences
    words = (*first.words[:-1], replace(first.words[-1], form="village"))
    check(replace(human["a"], sentences=(replace(first, words=words), *rest)))
    summary = run_recipe(recipe(more=f"[split]\nratio = {{ train = 3, test = 1 }}\n{RELEASE}"))
    assert (summary.failures, sorted(map(len, summary.splits.values()))) == ({}, [1, 3])
    (chains,) = json.loads((WORK / "chains/a.json").read_bytes())["documents"]
    assert "village" in chains["text"]
    # The rule for speakers adds a possessive.
    listed = [own for entity in chains["entities"] for own in entity["mentions"] if own["text"] != "mon"]
    assert len(listed) == len(list(human["a"].mentions()))
    assert [path.name for path in (WORK / "corrected-transcripts").iterdir()] == ["a.json"]
    assert "village" in asrcoref.read_transcript(WORK / "corrected-transcripts/a.json").text
    card = " ".join(next(summary.release.glob("*/README.md")).read_text(encoding="utf-8").split())
    assert ("human transcripts" in card, asrcoref.verify_release(summary.release)) == (False, [])
    assert "The resolver first has the licence MIT." in card
    assert "| 4 | 1 |" in card
    assert ": 1 of " in card


def test_a_new_model_learns_from_gold_and_predicts_only_what_nobody_has_started(human, cli):
    run_recipe(recipe())
    assert "no gold document" in cli("train", "r.toml", "-o", "second").err
    check(human["a"], human["b"])
    # A reviewer's own folder counts too, though the recipe does not name it.
    assert cli("sign-off", "r.toml", "c", "--corrections", "anne").status == 0
    done = asrcoref.train_from_recipe("r.toml", "second", epochs=1)
    assert sorted((*done.trained_on, *done.held_out)) == ["a", "b"]
    (key,) = (own for own in read_corefud(WORK / "corpus.conllu") if own.id in done.held_out)
    for model, figure in (("first", done.before), ("second", done.after)):
        assert figure == asrcoref.score(key, asrcoref.Resolver(model).resolve(key), match="exact").conll

    before = list(read_corefud(WORK / "silver.conllu"))
    summary = run_recipe(recipe("second", RELEASE))
    assert (predicted_anew(summary), summary.failures) == (["d"], {})
    assert list(read_corefud(WORK / "silver.conllu"))[:3] == before[:3]
    assert list(map(is_gold, read_corefud(WORK / "corpus.conllu"))) == [True, True, False, False]
    record = json.loads(next(summary.release.glob("*/release.json")).read_bytes())
    assert [own["resolver"]["name"] for own in record["documents"]] == ["first"] * 3 + ["second"]
    assert cli("prune", "r.toml").status == 0
    assert run_recipe("r.toml").steps == []

    # What the second model has learnt is not kept apart for the third, whatever the splits say.
    write_corefud(document("mot", done.trained_on[0]), "test.conllu")
    write_corefud([document("mot", name) for name in "abcd" if name not in done.trained_on], "train.conllu")
    recipe("second", '[split]\nlike = ["train.conllu", "test.conllu"]\n')
    run = cli("train", "r.toml", "-o", "third", "--epochs", 1)
    assert (run.status, "There is no score" in run.err) == (0, True)
