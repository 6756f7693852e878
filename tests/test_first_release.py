"""What the first release wrote from the demo, and its work folders in today's asrcoref."""

import re
import shutil
from pathlib import Path

import pytest

from asrcoref import run_recipe, verify_release
from asrcoref.demo.run import SAMPLE
from corpora import contents

pytestmark = pytest.mark.usefixtures("first_release")

RECIPES = [("recipe.toml", "."), ("published.toml", "published")]


def without_versions(files):
    """The checksums of the card and the record follow from the version in them."""
    version = rb'"asrcoref": "[^"]*"|\w{64}(?=  README.md|  release.json)'
    return {name: re.sub(version, b"", content) for name, content in files.items()}


@pytest.mark.parametrize(("recipe", "work"), RECIPES)
def test_the_demo_gives_the_same_release_ledger_and_splits(recipe, work):
    Path("new").mkdir()
    for name in ("human.conllu", "interview.json", "manifest.csv"):
        shutil.copy(SAMPLE / name, "new")
    summary = run_recipe(shutil.copy(Path("shipped", recipe), "new"))
    pinned = contents(Path("shipped/releases", summary.release.name))
    assert (len(pinned), without_versions(contents(summary.release))) == (7, without_versions(pinned))
    assert list(summary.splits) == ["train", "dev"]
    # The published policy drops a sentence, so one document has a note of its word errors.
    note = b"# meta::word_errors = 10/104 6/100\n" if work == "published" else b""
    for name in (
        "splits/train.conllu",
        "splits/dev.conllu",
        "corpus.conllu",
        "ledger.tsv",
        "silver-ledger.tsv",
    ):
        written = Path("new", work, name).read_bytes()
        assert written.replace(note, b"") == Path("shipped", work, name).read_bytes()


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
