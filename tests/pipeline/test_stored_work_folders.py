"""What the first release wrote from the demo, and its work folders in today's asrcoref."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from places import STORED

from asrcoref import apply_corrections, read_corefud, read_ledger, run_recipe, verify_release
from asrcoref.corpus.status import is_gold
from asrcoref.languages import get_language
from asrcoref.review.corrections.file import Action
from asrcoref.review.corrections.patch import Patch
from corpora import contents

pytestmark = pytest.mark.usefixtures("first_release")

V1 = STORED / "corrections-v1"
RECIPES = [("recipe.toml", "."), ("published.toml", "published")]


def fresh_copy(recipe):
    Path("new").mkdir()
    for name in ("human.conllu", "interview.json", "manifest.csv"):
        shutil.copy(Path("shipped", name), "new")
    text = Path("shipped", recipe).read_text(encoding="utf-8")
    Path("new", recipe).write_text(
        text.replace("[split]", "[split]\nallow_shared_recordings = true"), "utf-8"
    )
    return Path("new", recipe)


def unmarked(text):
    return text.replace("\tAnnotated=No\n", "\t_\n").replace("|Annotated=No", "").replace("Annotated=No|", "")


def fates(ledger):
    return [replace(row, confidence=0) for row in read_ledger(ledger)]


@pytest.mark.parametrize(("recipe", "work"), RECIPES)
def test_the_demo_gives_the_same_splits_but_for_a_pronoun_that_was_on_a_verb(recipe, work):
    summary = run_recipe(fresh_copy(recipe))
    assert list(summary.splits) == ["train", "dev"]
    pinned = contents(Path("shipped/releases", summary.release.name))
    assert set(pinned) <= set(contents(summary.release))
    for name in ("splits/train.conllu", "splits/dev.conllu", "corpus.conllu"):
        then, now = (Path(folder, work, name).read_text(encoding="utf-8") for folder in ("shipped", "new"))
        now = re.sub("# meta::(language|word_errors).*\n", "", now)
        if work == "published":
            assert now == then
        else:
            assert unmarked(now) == then.replace("AlignEnd=51750|Entity=(e30--1)", "AlignEnd=51750")
    for name in ("ledger.tsv", "silver-ledger.tsv"):
        both = zip(*(fates(Path(folder, work, name)) for folder in ("shipped", "new")), strict=True)
        changed = [(then.target_text, now.target_text, now.fate) for then, now in both if then != now]
        assert changed == ([] if work == "published" else [("est", "elle", "merged")])


def signed_off_recipe():
    """The demo as the first release left it, with no release, and with both documents signed off there."""
    recipe = Path("shipped/recipe.toml")
    recipe.write_text(recipe.read_text(encoding="utf-8").partition("[release]")[0], encoding="utf-8")
    shutil.copytree(V1, "shipped/corrections", ignore=shutil.ignore_patterns("s*", "human*"))
    (_, second), file = (
        read_corefud("shipped/silver.conllu"),
        Path("shipped/corrections/interview-2.corrections.tsv"),
    )
    patch = Patch(second, get_language("fr"), [])
    patch.edit(Action.SIGN_OFF)
    fingerprint = patch.corrections[-1].detail.split()[0]
    file.write_text(f"action\twords\ttarget\tdetail\tformat_version\nsign-off\t\t\t{fingerprint}\t1\n")
    return recipe


def statuses():
    return [is_gold(document) for document in read_corefud("shipped/corpus.conllu")]


def test_signed_off_silver_is_kept_until_it_is_asked_for_anew(cli):
    recipe, silver = signed_off_recipe(), Path("shipped/silver.conllu").read_bytes()
    for command in ("run", "prune", "run"):
        run = cli(command, recipe)
        assert (run.status, statuses()) == (0, [True, True])
        assert Path("shipped/silver.conllu").read_bytes() == silver
    assert "That silver is kept, since a sign-off rests on it" in " ".join(run.err.split())
    run = cli("run", recipe, "--force", "project")
    assert statuses() == [True, False]
    assert "signed off with asrcoref 0.1.0, and the upgrade to" in " ".join(run.err.split())
    assert "is kept" not in cli("run", recipe).err


@pytest.mark.parametrize("damage", [b"{ broken", None])
def test_signed_off_silver_outlasts_a_run_with_a_broken_transcript_and_a_prune(cli, damage):
    recipe, transcript = signed_off_recipe(), Path("shipped/interview.json")
    silver, sound = Path("shipped/silver.conllu").read_bytes(), transcript.read_bytes()
    transcript.write_bytes(damage or sound.replace(b"quartier", b"village"))
    cli("run", recipe)
    assert cli("prune", recipe).status == 0
    transcript.write_bytes(sound)
    assert (cli("run", recipe).status, statuses()) == (0, [True, True])
    assert Path("shipped/silver.conllu").read_bytes() == silver


def test_a_new_setting_projects_signed_off_documents_anew(cli):
    recipe = signed_off_recipe()
    recipe.write_text(recipe.read_text().replace("[project]", "[project]\nmin_match = 0.31"))
    assert "project 2" in cli("run", recipe).err


def test_without_the_old_silver_a_lapsed_sign_off_names_the_upgrade(cli):
    recipe = signed_off_recipe()
    shutil.rmtree("shipped/store")
    assert "the upgrade to" in " ".join(cli("run", recipe).err.split())
    assert statuses() == [True, False]


def test_the_first_release_s_corrections_replay_whole_on_today_s_silver():
    run_recipe(fresh_copy("recipe.toml"))
    then, now = (apply_corrections(s, V1, "out.conllu") for s in (V1 / "silver.conllu", "new/silver.conllu"))
    assert (now, now.problems, now.gold) == (then, [], ["interview-1"])


def test_without_its_store_a_release_that_differs_is_said_to_be_older():
    shutil.rmtree("shipped/store")
    assert "made by asrcoref 0.1.0" in run_recipe("shipped/recipe.toml").failures["release"]


@pytest.mark.parametrize(
    "recipe",
    [
        "shipped/recipe.toml",
        "shipped/published.toml",
        pytest.param("heard/recipe.toml", marks=pytest.mark.models),
    ],
)
def test_a_work_folder_reruns_with_no_model_and_keeps_its_release(recipe):
    releases = Path(recipe).with_name("releases")
    before = contents(releases)
    summary = run_recipe(recipe)
    assert summary.failures == {}
    assert not {"transcribe", "reparse"} & {step.stage for step in summary.steps}
    assert contents(releases) == before | {".lock": b""}
    assert [p for p in verify_release(summary.release) if p.severity == "error"] == []
    assert not list(Path().rglob("*.kept-*"))
    assert run_recipe(recipe).steps == []


@pytest.mark.parametrize("lost", ["", ".zip"])
def test_a_release_s_lost_half_is_made_from_the_other(lost):
    before = contents("shipped/releases")
    path = Path(f"shipped/releases/CorefUD_French-Demo-1-shipped-unparsed{lost}")
    path.unlink() if lost else shutil.rmtree(path)
    assert run_recipe("shipped/recipe.toml").failures == {}
    assert contents("shipped/releases") == before | {".lock": b""}


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("recipe.toml", "GPL-3.0-or-later", "CC0"), ("releases/*unparsed/*/README.md", "11.2%", "1.2%")],
)
def test_a_release_with_another_licence_or_an_edited_card_is_not_done(file, old, new):
    path = next(Path("shipped").glob(file))
    path.write_text(path.read_text().replace(old, new))
    assert "never overwritten" in run_recipe("shipped/recipe.toml").failures["release"]
