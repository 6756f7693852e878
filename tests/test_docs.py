import doctest
import re
from pathlib import Path

import asrcoref

ROOT = Path(__file__).parents[1]


def test_the_examples_of_the_api_page_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(
        str(ROOT / "docs" / "api.md"), module_relative=False, encoding="utf-8"
    )
    assert (failed, attempted > 0) == (0, True)


def test_every_public_name_is_on_the_api_page():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in asrcoref.__all__ if not re.search(rf"`{name}\b", page)] == []


def test_the_version_is_the_package_s():
    assert f'\nversion = "{asrcoref.__version__}"' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")
