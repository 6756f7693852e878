"""`run --force STAGE`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from asrcoref import read_corefud, register_stage, run_recipe
from asrcoref.pipeline import stage_list as registry
from corpora import contents, make_corpus, write_recipe


def stages(summary):
    return Counter(step.stage for step in summary.steps if step.stage != "write")


def stamp(document):
    """A stage whose result depends on something that is not in its key."""
    first, *rest = document.sentences
    return replace(document, sentences=(first.with_comment("mark", Path("mark").read_text()), *rest))


@pytest.fixture
def stamping(cli, monkeypatch):
    monkeypatch.setattr(registry, "_added", {})
    register_stage("stamp", stamp)
    make_corpus(documents=2)
    Path("mark").write_text("old")
    recipe = Path("recipe.toml")
    recipe.write_text('[source]\nhuman = "human.conllu"\ntranscripts = "texts"\n[stamp]\n')
    run_recipe(recipe)
    return recipe


def marks():
    return {document.sentences[0].get("mark") for document in read_corefud("work/recipe/corpus.conllu")}


@pytest.mark.parametrize("jobs", [1, 2])
def test_only_the_forced_stage_is_done_again_when_its_result_is_the_same(cli, jobs):
    make_corpus(documents=2)
    run_recipe(recipe := write_recipe(split=""))
    released = contents("releases")
    summary = run_recipe(recipe, force="project", jobs=jobs)
    assert (stages(summary), summary.failures) == ({"project": 2}, {})
    assert max(Path("work/recipe/logs").iterdir()).read_text().count(": started") >= 2
    assert contents("releases") == released
    assert run_recipe(recipe).steps == []


def test_a_new_result_replaces_the_stored_one_and_reaches_the_outputs(cli, stamping):
    Path("mark").write_text("new")
    assert (cli("run", stamping).status, marks()) == (0, {"old"})
    before = contents(".")
    assert "stamp      talk00: forced" in cli("run", stamping, "--force", "stamp", "--dry-run").out
    assert contents(".") == before
    assert (cli("run", stamping, "--force", "stamp").status, marks()) == (0, {"new"})
    assert (run_recipe(stamping).steps, marks()) == ([], {"new"})


def test_a_forced_stage_that_fails_keeps_its_stored_results(cli, stamping):
    Path("mark").unlink()
    assert cli("run", stamping, "--force", "stamp").status != 0
    assert (stages(run_recipe(stamping)), marks()) == ({}, {"old"})


def test_a_wrong_or_idle_stage_is_named(cli, stamping):
    status, _, err = cli("run", stamping, "--force", "projection")
    assert (status, "Choose among convert, transcribe, diarize, project, tokenise" in err) == (2, True)
    status, _, err = cli("run", stamping, "--force", "transcribe", "--force", "validate")
    assert (status, "transcribe was to be done again" in err, "validate 2" in err) == (0, True, True)
