"""A stage and a format from outside the package. The modules are CONTRIBUTING.md's own examples."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from notation import document, show
from places import ROOT

import asrcoref
from asrcoref import read_corefud, read_ledger, run_recipe, verify_release
from asrcoref.corpus.status import is_gold
from asrcoref.formats import registry as formats
from asrcoref.languages import PROFILES
from asrcoref.pipeline import stage_list as stages
from corpora import make_corpus, write_recipe

GUIDE = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
STAGE, OWN_STAGE, FORMAT, LANGUAGE = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
WORK = Path("work/recipe")


@pytest.fixture(autouse=True)
def load(cli, monkeypatch, tmp_path):
    """Import some text as a module. What it registers is forgotten after the test."""
    monkeypatch.setattr(stages, "_added", {})
    monkeypatch.setattr(formats, "_added", {})
    monkeypatch.syspath_prepend(tmp_path)
    make_corpus(documents=4)

    def load(text):
        Path("mylab.py").write_text(text, encoding="utf-8")
        return __import__("mylab")

    yield load
    sys.modules.pop("mylab", None)


def as_turns():
    for file in Path("texts").iterdir():
        file.with_suffix(".turns").write_text(f"Anne\t{file.read_text()}", encoding="utf-8")
        file.unlink()


def ran(summary, stage):
    return [step.reason for step in summary.steps if step.stage == stage]


def test_a_stage_of_the_package_is_one_module_and_one_line(load, monkeypatch):
    monkeypatch.setattr(stages, "FROM_SILVER", [*stages.FROM_SILVER, load(OWN_STAGE).GENRE])
    summary = run_recipe(write_recipe(more='[genre]\nname = "talk"'))
    assert {own.get("meta::genre") for own in read_corefud(WORK / "corpus.conllu")} == {"talk"}
    assert (summary.failures, verify_release(summary.release)) == ({}, [])
    assert ran(run_recipe(write_recipe(version="2", more="[genre]")), "genre") == ["name changed"] * 4


@pytest.mark.parametrize("jobs", [None, 2])
def test_an_added_stage_runs_in_a_recipe_and_the_ledger_stays_true(load, jobs):
    load(STAGE)
    assert ran(run_recipe("recipe.toml"), "chains") == []
    before = asrcoref.statistics(WORK / "corpus.conllu")
    summary = run_recipe(write_recipe(version="2", more="[chains]"), jobs=jobs)
    after = asrcoref.statistics(WORK / "corpus.conllu")
    assert (summary.failures, after.singletons, after.mentions) == (
        {},
        0,
        before.mentions - before.singletons,
    )
    rows = list(read_ledger(WORK / "ledger.tsv"))
    assert sum(row.reason == "stage-removed:chains" for row in rows) == before.singletons > 0
    assert summary.fates["exact"] + summary.fates.get("adjusted", 0) == after.mentions > 0
    assert "a stage that was added to the recipe removed it" in (WORK / "report.html").read_text()
    assert verify_release(summary.release) == []
    record = json.loads(next(summary.release.glob("*/release.json")).read_bytes())
    assert record["provenance"]["chains"] == {"version": "1", "settings": {"shortest": 2}}


def test_an_added_stage_is_done_again_for_a_new_setting_or_version(load, cli):
    mylab = load(STAGE)
    run_recipe(write_recipe(more="[chains]"))
    assert run_recipe("recipe.toml").steps == []
    assert ran(run_recipe(write_recipe(more="[chains]\nshortest = 3")), "chains") == ["settings changed"] * 4
    asrcoref.register_stage("chains", mylab.drop_short_chains, version="2")
    assert ran(run_recipe("recipe.toml"), "chains") == ["stage version changed"] * 4
    for line, message in (
        ("shortest = 'a'", "chains.shortest: it should be"),
        ("shortst = 1", "mean shortest?"),
    ):
        status, _, err = cli("run", write_recipe(more=f"[chains]\n{line}"))
        assert (status, message in err) == (2, True)


def test_a_gold_document_that_a_stage_changes_is_silver_again(load, cli):
    load(STAGE)
    more = "[corrections]\nfolder = 'corrections'\n[chains]\nshortest = "
    run_recipe(write_recipe(more=more + "1"))
    cli("sign-off", "recipe.toml", "talk00")
    for shortest, gold in (("1", True), ("2", False)):
        run_recipe(write_recipe(more=more + shortest))
        assert is_gold(next(read_corefud(WORK / "corpus.conllu"))) == gold


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda doc: None, "must return a Document"),
        (lambda doc: replace(doc, id="x"), "must leave a document's id"),
    ],
)
def test_a_stage_that_breaks_the_contract_fails_its_documents(function, message):
    asrcoref.register_stage("mine", function)
    with pytest.raises(asrcoref.AsrcorefError, match="at the top of a module"):
        run_recipe(write_recipe(more="[mine]"), jobs=2)
    assert message in run_recipe("recipe.toml").failures["talk00"]


@pytest.mark.parametrize("name", ["project", "reparse", "notes", "../x", ""])
def test_a_stage_cannot_take_a_name_that_is_used_or_unsafe(name):
    with pytest.raises(asrcoref.AsrcorefError, match="cannot name a stage"):
        asrcoref.register_stage(name, lambda doc: doc)


@pytest.mark.parametrize("jobs", [None, 2])
def test_an_added_transcript_format_serves_functions_commands_and_recipes(load, cli, jobs):
    as_turns()
    assert cli("run", "recipe.toml").status == 2
    mylab = load(FORMAT)
    assert asrcoref.read_transcript("texts/talk00.turns").segments[0].speaker == "Anne"
    assert cli("project-annotations", "human.conllu", "texts", "-o", "out.conllu").status == 0
    assert run_recipe("recipe.toml", jobs=jobs).failures == {}
    assert (WORK / "corpus.conllu").read_text() == Path("out.conllu").read_text()
    assert "# speaker = Anne" in Path("out.conllu").read_text()
    asrcoref.register_format(asrcoref.TranscriptFormat("turns", [".turns"], mylab.read_turns, version="2"))
    assert ran(run_recipe("recipe.toml"), "project") == ["formats changed"] * 4


def test_a_format_that_shares_a_suffix_is_told_by_its_content():
    def read(path):
        return asrcoref.Transcript.from_text(json.loads(path.read_text())["said"])

    asrcoref.register_format(
        asrcoref.TranscriptFormat("said", [".json"], read, lambda p: "said" in p.read_text())
    )
    Path("a.json").write_text('{"said": "oui"}')
    Path("b.json").write_text('{"segments": [{"text": "non"}]}')
    assert [asrcoref.read_transcript(name).text for name in ("a.json", "b.json")] == ["oui", "non"]


def test_an_added_corpus_format_serves_functions_commands_and_recipes(cli):
    asrcoref.register_format(
        asrcoref.CorpusFormat("brackets", [".brackets"], lambda path: [document(path.read_text(), "talk")])
    )
    Path("x-dev.brackets").write_text("euh [e1 Anne] dit que [e1 elle] part")
    Path("texts/talk.txt").write_text("Anne dit qu'elle part.")
    assert asrcoref.statistics("x-dev.brackets").mentions == 2
    assert (
        cli("validate", "x-dev.brackets").status
        == cli("init", "texts", "x-dev.brackets", "-o", "new").status
        == 0
    )
    assert cli("project-annotations", "x-dev.brackets", "texts", "-o", "out.conllu").status == 0
    Path("r.toml").write_text("[source]\nhuman = 'x-dev.brackets'\ntranscripts = 'texts'")
    assert (ran(run_recipe("r.toml", dry_run=True), "project"), Path("work").exists()) == (["new"], False)
    assert run_recipe("r.toml").splits == {"dev": ["talk"]}
    assert show(next(read_corefud("work/r/corpus.conllu"))) == "[e1 Anne] dit qu' [e1 elle] part ."
    assert Path("work/r/corpus.conllu").read_text() == Path("out.conllu").read_text()
    assert ("nothing to remove" in cli("prune", "r.toml").err, run_recipe("r.toml").steps) == (True, [])


def test_an_installed_package_adds_both_to_the_command():
    Path("mylab.py").write_text(STAGE + FORMAT, encoding="utf-8")
    (record := Path("mylab-1.dist-info")).mkdir()
    (record / "METADATA").write_text("Name: mylab\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[asrcoref.plugins]\nmylab = mylab\n")
    as_turns()

    def run():
        command = [sys.executable, "-m", "asrcoref", "run", write_recipe(more="[chains]")]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": "."}, capture_output=True, text=True)

    assert ((done := run()).returncode, "chains 4" in done.stderr) == (0, True), done.stderr
    Path("mylab.py").write_text("import nothing_of_the_kind")
    assert ((done := run()).returncode, "the plug-in 'mylab' did not load" in done.stderr) == (2, True)


def test_a_language_is_one_profile(load, monkeypatch):
    monkeypatch.setitem(PROFILES, "de", load(LANGUAGE).GERMAN)
    human, heard = (
        document("äh sie wohnt in [e1 dem Haus]"),
        asrcoref.Transcript.from_text("Sie wohnt im Haus."),
    )
    (row,) = asrcoref.project(human, heard, language="German").ledger
    assert (row.target_text, row.fate) == ("dem Haus", "exact")
