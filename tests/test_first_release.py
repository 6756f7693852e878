"""What the first release wrote from the demo, and its work folders in today's asrcoref.

`work-folders-v1.zip` holds them, less the audio and the logs. `shipped` starts from the shipped
transcript, with a recipe for each policy. `heard` was transcribed and parsed.
"""

import re
import shutil
import zipfile
from pathlib import Path

import pytest

from asrcoref import run_recipe, verify_release
from asrcoref.demo.run import SAMPLE
from corpora import contents

RECIPES = [("recipe.toml", "."), ("published.toml", "published")]


@pytest.fixture(autouse=True)
def folders(cli):
    with zipfile.ZipFile(Path(__file__).parent / "data" / "work-folders-v1.zip") as archive:
        archive.extractall()
    shutil.copy(SAMPLE / "interview.ogg", "heard")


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
