"""How outputs reach the disk, and what a failure leaves there."""

import json
import os
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from notation import document
from places import STORED
from training import DEV, flags

from asrcoref import read_corefud, run_recipe, write_corefud
from asrcoref.pipeline.demo import SAMPLE
from corpora import BICYCLE, BICYCLE_HEARD, contents, make_corpus

PROJECT = ("project-annotations", "human.conllu", "velo.txt")
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX's modes, limits and /dev")


@pytest.fixture(autouse=True)
def _inputs(cli):
    write_corefud(BICYCLE, "human.conllu")
    Path("velo.txt").write_text(BICYCLE_HEARD, encoding="utf-8")


def process(*arguments, **options):
    command = [sys.executable, "-m", "asrcoref", *arguments]
    return subprocess.run(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_a_run_that_projects_nothing_leaves_the_corpus_and_its_ledger(cli):
    cli(*PROJECT, "-o", "out.conllu", "--ledger", "ledger.tsv")
    Path("velo.txt").write_text("Demain, pluie sur toute la Bretagne.", encoding="utf-8")
    before = contents(".")
    status, _, err = cli(*PROJECT, "-o", "out.conllu", "--ledger", "ledger.tsv")
    assert (status, contents("."), "nothing is written to out.conllu" in err) == (1, before, True)


def test_a_recipe_that_builds_nothing_leaves_its_corpus_and_then_recovers(cli):
    make_corpus("c", documents=4)
    run_recipe("c/recipe.toml")
    texts, work = contents("c/texts"), Path("c/work/recipe")
    built = contents(work / "splits"), (work / "corpus.conllu").read_bytes()
    for name in texts:
        Path("c/texts", name).write_text("Xylophone.")
    assert cli("run", "c/recipe.toml").status == 1
    assert (contents(work / "splits"), (work / "corpus.conllu").read_bytes()) == built
    assert (work / "problems.tsv").read_text(encoding="utf-8").count("\tfailed\t") == 4
    for name, text in texts.items():
        Path("c/texts", name).write_bytes(text)
    assert cli("run", "c/recipe.toml").status == 0
    assert "failed" not in (work / "problems.tsv").read_text(encoding="utf-8")


@on_posix
def test_standard_output_may_be_appended_to_a_file():
    write_corefud(document("[e9 il] pleut", "premier"), "all.conllu")
    with Path("all.conllu").open("ab") as file:
        assert process(*PROJECT, "-o", "/dev/stdout", stdout=file).returncode == 0
    assert [own.id for own in read_corefud("all.conllu")] == ["premier", "velo"]


@on_posix
def test_a_protected_output_is_refused_and_a_replaced_one_keeps_its_mode(cli):
    for name, own in (("out.conllu", 0o444), ("ledger.tsv", 0o600)):
        Path(name).write_text("old")
        Path(name).chmod(own)
    before = contents(".")
    status, _, err = cli(*PROJECT, "-o", "out.conllu", "--ledger", "ledger.tsv")
    assert (status, "out.conllu: it is write-protected" in err, contents(".")) == (2, True, before)
    Path("out.conllu").chmod(0o664)
    assert cli(*PROJECT, "-o", "out.conllu", "--ledger", "ledger.tsv").status == 0
    assert (mode("out.conllu"), mode("ledger.tsv")) == (0o664, 0o600)


@on_posix
def test_a_write_that_fails_names_its_file_and_leaves_nothing():
    import resource

    before = contents(".")
    run = process(
        *PROJECT, "-o", "out.conllu", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))
    )
    assert (run.returncode, contents(".")) == (2, before)
    assert b"error: out.conllu: File too large" in run.stderr


def test_results_are_utf_8_whatever_the_console_s_code_page():
    write_corefud(document("[e1 Łódź] [e2 est] loin"), "old.conllu")
    write_corefud(document("[e1 Łódź est] loin"), "new.conllu")
    run = process("diff", "old.conllu", "new.conllu", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (run.returncode, "est → Łódź est" in run.stdout.decode()) == (0, True)


@on_posix
@pytest.mark.models
def test_a_model_s_weights_can_be_read_by_whoever_reads_its_record(cli, encoder):
    human = SAMPLE / "human.conllu"
    options = ("--architecture", "corpipe", *flags(encoder, epochs=1, hidden=16))
    assert cli("train", human, "--dev", DEV, "-o", "model", *options).status == 0
    assert mode("model/model.safetensors") == mode("model/model.json") == mode("velo.txt")


@pytest.mark.models
def test_chains_are_not_named_json_twice():
    with zipfile.ZipFile(STORED / "models-v1.zip") as archive:
        archive.extractall()
    heard = json.dumps({"segments": [{"text": BICYCLE_HEARD}]})
    for name in ("texts/journal.json", "texts/old/journal.json"):
        Path(name).parent.mkdir()
        Path(name).write_text(heard)
    Path("recipe.toml").write_text('[source]\ntranscripts = "texts"\n[predict]\nmodel = "corpipe"')
    summary = run_recipe("recipe.toml", threads=1)
    assert sorted(contents(summary.work / "chains")) == ["journal.json", "old/journal.json"]
