import doctest
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from places import ROOT

import asrcoref


@pytest.mark.parametrize("page", ["api.md", "evaluation.md"])
def test_the_examples_run(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / page), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)


def review_in_the_page(arguments):
    """Start the real server, and delete a mention as the page's key `d` does."""
    command = [sys.executable, "-m", "asrcoref", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, direct = server.stdout.readline().strip() + "documents/0", build_opener(ProxyHandler({}))
            state = json.load(direct.open(address))["state"]
            start, sentence = next(
                (int(at), own) for at, own in state["sentences"].items() if own["mentions"]
            )
            words = [start + word for word in sentence["mentions"][0][0]]
            order = json.dumps({"action": "delete", "words": words, "revision": state["revision"]}).encode()
            direct.open(Request(address, order, {"Content-Type": "application/json"})).close()
        finally:
            server.terminate()


@pytest.mark.models
def test_the_tutorial_leads_to_a_gold_release_and_a_score(cli):
    page, printed = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"), []
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "toml":
            with Path("recipe.toml").open("a", encoding="utf-8") as recipe:
                recipe.write(block)
            continue
        for _, *arguments in map(shlex.split, block.replace("\\\n", "").splitlines()):
            if arguments[0] == "review":
                review_in_the_page(arguments)
            else:
                printed.append(run := cli(*arguments))
                assert run.status == 0, run.err
    assert ["transcribe" in run.err for run in printed if "Ran:" in run.err] == [True, True, False]
    (dataset,) = Path("releases").glob("*/*")
    assert (dataset / "README.md").read_text(encoding="utf-8").count(".conllu | gold |") == 2
    assert "reviewer-deleted" in (dataset / "ledger.tsv").read_text(encoding="utf-8")
    assert re.fullmatch(r"CoNLL +\d+\.\d\d", printed[-1].out.splitlines()[-1])


def test_every_public_name_is_on_the_api_page():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in asrcoref.__all__ if not re.search(rf"`{name}\b", page)] == []


def test_the_version_is_the_package_s():
    assert f'\nversion = "{asrcoref.__version__}"' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")


def test_every_link_between_the_pages_leads_somewhere():
    broken = []
    pages = ("*.md", "docs/*.md", "corpora/*/*.md", "models/*/*.md")
    for page in (page for pattern in pages for page in ROOT.glob(pattern)):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            titles = re.findall("(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
