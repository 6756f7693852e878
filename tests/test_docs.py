import csv
import doctest
import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import get_args
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from places import ROOT

import asrcoref
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.pipeline.recipe.schema import Recipe

DOCS = ROOT / "docs"


@pytest.mark.parametrize("name", ["api.md", pytest.param("index-recordings.md", marks=pytest.mark.models)])
def test_the_examples_in_python_run(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(DOCS / name), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)


def review_in_the_page(arguments):
    """Start the real server, delete a mention as the page's key `d` does, and correct a word as `i` does."""
    command = [sys.executable, "-m", "asrcoref", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip().replace("/?", "/documents/0?")
            direct = build_opener(ProxyHandler({}))
            state = json.load(direct.open(address))["state"]
            start, sentence = next(
                (int(at), own) for at, own in state["sentences"].items() if own["mentions"]
            )
            words = [start + word for word in sentence["mentions"][0][0]]
            for order in (
                {"action": "delete", "words": words},
                {"action": "replace", "words": [0], "text": "Eh bien"},
            ):
                body = json.dumps(order | {"revision": state["revision"]}).encode()
                state = json.load(direct.open(Request(address, body, {"Content-Type": "application/json"})))[
                    "state"
                ]
        finally:
            server.terminate()


def follow(cli, guide, instead=()):
    """Do what a guide's blocks say, with `instead` as pairs such as a large model and a small one."""
    page, printed = (DOCS / guide).read_text(encoding="utf-8"), []
    for large, small in instead:
        assert large in page
        page = page.replace(large, small if isinstance(small, str) else small.as_posix())
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "toml":
            with Path(re.match(r"# (\S+)", block)[1]).open("a", encoding="utf-8") as file:
                file.write(block)
            continue
        if kind == "pycon":
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "mkdir":
                Path(*arguments).mkdir()
            elif program == "cp":
                for file in arguments[:-1]:
                    shutil.copy(file, arguments[-1])
            elif arguments[0] == "demo":
                # The demo has tests of its own, and a guide uses only the files that it copies.
                shutil.copytree(SAMPLE, arguments[-1])
            elif arguments[0] == "review":
                review_in_the_page(arguments)
            else:
                printed.append(run := cli(*arguments))
                assert run.status == 0, run.err
    return printed


def card_of_the_release():
    (card,) = Path("releases").glob("*/*/README.md")
    return card.read_text(encoding="utf-8")


@pytest.mark.models
def test_the_guide_to_building_leads_to_a_gold_release(cli):
    printed = follow(cli, "build-a-corpus.md")
    assert ["transcribe" in run.err for run in printed if "Ran:" in run.err] == [True, False]
    assert ".conllu | gold |" in card_of_the_release()
    (ledger,) = Path("releases").glob("*/*/ledger.tsv")
    assert "reviewer-deleted" in ledger.read_text(encoding="utf-8")


@pytest.mark.models
@pytest.mark.parametrize(
    ("model", "said", "name"),
    [
        ("fr-spoken", "Ma sœur habite à Marseille.", "Marseille"),
        ("en-spoken", "My sister lives in Boston.", "Boston"),
    ],
)
def test_the_guide_to_indexing_leads_to_the_archive_s_page(cli, model, said, name):
    Path("talk.srt").write_text(f"1\n00:00:04,000 --> 00:00:06,000\n{said}\n", encoding="utf-8")
    shutil.copy(SAMPLE / "interview.ogg", "talk.ogg")
    instead = [(" recordings\nasrcoref init", " talk.srt talk.ogg recordings\nasrcoref init")]
    if model == "en-spoken":
        instead += [("fr-spoken", model), ("sample/interview.json", "talk.srt"), ("sample/interview", "talk")]
    follow(cli, "index-recordings.md", instead)
    with Path("chains.csv").open(encoding="utf-8-sig") as table:
        assert {bool(row["start"]) for row in csv.DictReader(table)} == {True}
    with Path("work/archive/index.csv").open(encoding="utf-8-sig") as table:
        (row,) = (row for row in csv.DictReader(table) if row["name"] == name)
    assert (row["type"], row["document"], row["start"]) == ("place", "talk", "4.0")
    page, _, anchor = row["page"].partition("#")
    assert anchor in Path("work/archive/index.html").read_text(encoding="utf-8")
    assert re.search(
        rf'(?s)src="[./]*recordings/talk.ogg".*id="{anchor}"', Path("work/archive", page).read_text("utf-8")
    )


@pytest.mark.models
def test_the_guide_to_annotating_leads_to_a_corrected_release_and_a_new_model(cli, small_resolver):
    follow(cli, "annotate-from-nothing.md", [("fr-spoken", small_resolver)])
    (released,) = Path("releases").glob("*/*/*.conllu")
    assert next(asrcoref.read_corefud(released)).text.startswith("Eh bien")
    card = card_of_the_release()
    assert ".conllu | gold |" in card
    assert re.search(r"openai/whisper-base +\| model \(\w+\) +\| +1 \| +1 \|", card)
    assert re.search(r"the WER that was corrected is [\d.]+%: 2 of", card)
    recipe = Path("recipe.toml")
    recipe.write_text(recipe.read_text().replace(small_resolver.as_posix(), "my-model"))
    summary = asrcoref.run_recipe(recipe)
    assert (summary.failures, "predict" in {step.stage for step in summary.steps}) == ({}, False)
    assert any(asrcoref.Resolver("my-model").resolve(released).mentions())


@pytest.mark.models
def test_the_guide_to_experiments_leads_to_a_score_for_each_training_set(cli, encoder):
    # The reader brings a corpus. Here each document of the sample stands for a recording, and is cut so that
    # its last sentence, which chooses the best epoch, has a chain.
    first, second = asrcoref.read_corefud(SAMPLE / "human.conllu")
    corpus = [replace(first, sentences=first.sentences[:6]), replace(second, sentences=second.sentences[:7])]
    asrcoref.write_corefud(corpus, "human.conllu")
    Path("transcripts").mkdir()
    for human in corpus:
        heard = asrcoref.project(human, SAMPLE / "interview.json").document
        Path("transcripts", f"{human.id}.txt").write_text(heard.text, encoding="utf-8")
    large = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    printed = follow(cli, "run-an-experiment.md", [(large, encoder)])
    assert "Best CoNLL F1" in printed[1].out
    results = json.loads(Path("work/experiment/results.json").read_bytes())["results"]
    assert [row["train"] for row in results] == ["Human", "Silver"]


def test_every_public_name_is_on_the_api_page():
    page = (DOCS / "api.md").read_text(encoding="utf-8")
    assert [name for name in asrcoref.__all__ if not re.search(rf"`{name}\b", page)] == []


def keys_of(kind):
    """The keys of a section of settings, with those of the sections inside it."""
    for key, field in getattr(kind, "model_fields", {}).items():
        yield key
        yield from keys_of(field.annotation)
    for inner in get_args(kind):
        yield from keys_of(inner)


def test_every_key_of_a_recipe_is_on_its_page():
    page, keys = (DOCS / "recipes.md").read_text(encoding="utf-8"), set(keys_of(Recipe))
    assert {"min_match", "gold"} <= keys
    assert {key for key in keys if not re.search(rf"\b{key}\b", page)} == set()


def test_the_version_is_the_package_s():
    assert f'\nversion = "{asrcoref.__version__}"' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")


def test_every_link_between_the_pages_leads_somewhere():
    broken = []
    pages = ("*.md", "docs/*.md", "corpora/*/*.md", "models/*/*.md")
    for page in (page for pattern in pages for page in ROOT.glob(pattern)):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            is_read = anchor and target.exists()
            titles = re.findall("(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if is_read else []
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_page_that_the_code_names_exists():
    patterns = ("asrcoref/**/*.py", "asrcoref/**/*.jinja", "asrcoref/**/*.html", "pipelines/*.toml")
    texts = (path.read_text(encoding="utf-8") for pattern in patterns for path in ROOT.glob(pattern))
    named = {name for text in texts for name in re.findall(r"docs/([\w-]+\.md)", text)}
    assert named
    assert named - {page.name for page in DOCS.iterdir()} == set()
