import doctest
import re
from pathlib import Path

import pytest

import asrcoref

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["api.md", "evaluation.md"])
def test_the_examples_run(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / page), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)


def test_every_public_name_is_on_the_api_page():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in asrcoref.__all__ if not re.search(rf"`{name}\b", page)] == []


def test_the_version_is_the_package_s():
    assert f'\nversion = "{asrcoref.__version__}"' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")


def test_every_link_between_the_pages_leads_somewhere():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("corpora/*/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            titles = re.findall("(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
