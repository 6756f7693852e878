import sys
from dataclasses import replace
from pathlib import Path

import pytest

from asrcoref import derive_corrections, read_corefud, read_ledger, verify_release
from asrcoref.core.trees import is_parsed
from asrcoref.pipeline.demo import SAMPLE


@pytest.fixture
def core_install(monkeypatch):
    for module in ("whisperx", "stanza"):
        monkeypatch.setitem(sys.modules, module, None)


@pytest.mark.models
def test_every_stage_runs(cli, official_errors):
    status, out, err = cli("demo", "--threads", 1)
    assert (status, "skipped" in err) == (0, False)
    assert out.count("retraite]") == 2
    assert all(is_parsed(s) for doc in read_corefud("asrcoref-demo/corpus.conllu") for s in doc.sentences)
    assert official_errors("asrcoref-demo/corpus.conllu") == []
    fates = [row.fate for row in read_ledger("asrcoref-demo/ledger.tsv")]
    assert fates.count("dropped") < len(fates) / 5


def test_a_core_install_starts_from_the_shipped_transcript(cli, core_install):
    for _ in range(2):
        status, out, err = cli("demo", "-o", "here")
        assert (status, "Whisper transcript" in out) == (0, True)
        assert "needs the 'asr' extra" in err
        assert "needs the 'syntax' extra" in err
    assert "Nothing to do" in cli("run", "here/recipe.toml").err
    assert cli("verify", "here/releases").status == 0


def test_the_demo_leaks_nothing_and_its_advice_ends_in_a_new_release(cli, core_install):
    status, _, err = cli("demo", "-o", "here")
    assert (status, "warning" in err) == (0, False)
    silver = next(read_corefud("here/silver.conllu"))
    first, *rest = silver.sentences
    derive_corrections(
        "here/silver.conllu",
        replace(silver, sentences=(replace(first, mentions=()), *rest)),
        "here/corrections",
    )
    assert cli("run", "here/recipe.toml").status == 0
    assert [verify_release(own) for own in Path("here/releases").glob("*.zip")] == [[], []]


def test_commands_name_the_extra_that_they_lack(cli, core_install):
    for arguments, extra in (
        (("transcribe", SAMPLE / "interview.ogg"), "asr"),
        (("reparse", SAMPLE / "human.conllu"), "syntax"),
    ):
        status, _, err = cli(*arguments, "-o", "out")
        assert (status, f"uv sync --extra {extra}" in err) == (2, True)


def test_the_demo_leaves_a_user_s_files_alone(cli):
    Path("human.conllu").write_text("mine")
    assert (cli("demo", "-o", ".").status, Path("human.conllu").read_text()) == (2, "mine")
