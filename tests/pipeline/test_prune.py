import json
import shutil
from pathlib import Path

import pytest

from asrcoref import run_recipe
from asrcoref.pipeline.engine.store import Store
from asrcoref.pipeline.engine.usage import running
from corpora import contents, make_corpus, write_recipe

STORE = Path("work/recipe/store")


@pytest.fixture
def changed(cli):
    """A recipe that has run with two settings, which give the same projections."""
    run_recipe(make_corpus(documents=4))
    run_recipe(write_recipe(project="min_match = 0.2"))


def removed(run):
    return {own["stage"]: own["results"] for own in json.loads(run.out)["removed"]}


def test_it_frees_what_is_unused_and_nothing_else(cli, changed):
    (STORE / "project/my notes").mkdir()
    before = contents(".")
    run = cli("prune", "recipe.toml", "--dry-run", "--json")
    assert (run.status, removed(run), contents(".")) == (0, {"project": 4}, before)
    status, out, err = cli("prune", "recipe.toml")
    gone = before.keys() - contents(".").keys()
    assert (status, out.split()[3:5], "freed" in err) == (0, ["project", "4"], True)
    assert {Path(name).parts[3] for name in gone} == {"project", "locks"}
    assert sum(len(before[name]) for name in gone) == json.loads(run.out)["removed"][0]["bytes"]
    assert (run_recipe("recipe.toml").steps, (STORE / "project/my notes").exists()) == ([], True)
    assert "nothing to remove" in cli("prune", "recipe.toml").err


def test_a_recipe_with_work_to_do_keeps_what_its_last_run_used(cli, changed):
    # The run that replaces released silver still holds on to it, and the next one lets it go.
    run_recipe("recipe.toml")
    write_recipe(project="min_match = 0.1")
    assert removed(cli("prune", "recipe.toml", "--json")) == {"project": 4}
    assert {step.stage for step in run_recipe("recipe.toml").steps} <= {"project", "release"}


def test_another_recipe_s_results_stay_until_its_file_is_gone(cli, changed):
    run_recipe(write_recipe(name="other.toml"), work="work/recipe")
    assert removed(cli("prune", "recipe.toml", "--json")) == {}
    Path("other.toml").unlink()
    assert removed(cli("prune", "recipe.toml", "--json")) == {"project": 4}


def test_a_folder_in_use_or_never_used_is_refused(cli, changed):
    with running(Store(STORE)):
        status, _, err = cli("prune", "recipe.toml")
    assert (status, "a run is using this folder" in err) == (2, True)
    status, _, err = cli("prune", "recipe.toml", "--work", "elsewhere")
    assert (status, "nothing has run here" in err, Path("elsewhere").exists()) == (2, True, False)


def test_a_folder_of_the_first_release_must_run_first(cli, first_release):
    status, _, err = cli("prune", "shipped/recipe.toml")
    assert (status, "Run it first" in err) == (2, True)
    run_recipe("shipped/recipe.toml")
    # The silver stays for as long as the recipe names the release that was made from it.
    assert removed(cli("prune", "shipped/recipe.toml", "--json")) == {"report": 2, "validate": 2}


def test_transcripts_go_only_when_they_are_asked_for(cli, first_release):
    recipe = shutil.copy("shipped/recipe.toml", "heard")
    run_recipe(recipe)
    err = cli("prune", recipe, "--models").err
    assert "transcribe has 1 unused result" in err
    assert [len(list(Path("heard/store", stage).iterdir())) for stage in ("transcribe", "reparse")] == [1, 0]
    assert removed(cli("prune", recipe, "--transcripts", "--json")) == {"transcribe": 1}
