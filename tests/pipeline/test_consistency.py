"""A recipe, the single commands and the public functions give the same results."""

import inspect
import json
import logging
import re
import shutil
from pathlib import Path

import pytest

import asrcoref
from asrcoref import cli as commands
from asrcoref import read_corefud, read_gtm, run_recipe
from asrcoref.cli import groups
from asrcoref.evaluation.results import file_names
from asrcoref.languages import get_language, language_code
from asrcoref.pipeline.demo import SAMPLE
from corpora import contents, make_corpus, write_recipe

HUMAN, HEARD = SAMPLE / "human.conllu", SAMPLE / "interview.json"
BY_RECORDING = "ratio = { train = 2, dev = 1, test = 1 }\nseed = 3\nby_recording = true\n"


@pytest.mark.parametrize(
    ("split", "options"),
    [
        ("ratio = { train = 2, dev = 1, test = 1 }\nseed = 3", ()),
        (BY_RECORDING, ("--by-recording",)),
    ],
)
def test_a_recipe_and_the_chain_of_commands_give_the_same_splits(cli, split, options):
    make_corpus()
    run_recipe(write_recipe(split=split))
    cli("project-annotations", "human.conllu", "texts", "-o", "all.conllu")
    assert cli("split", "all.conllu", "-o", "splits", "--ratio", 2, 1, 1, "--seed", 3, *options).status == 0
    assert (len(contents("splits")), contents("splits")) == (4, contents("work/recipe/splits"))


def test_the_word_errors_outlast_a_filter_that_drops_a_sentence(cli):
    cli("project-annotations", HUMAN, HEARD, "-o", "whole.conllu")
    whole = Path("whole.conllu").read_text(encoding="utf-8")
    Path("broken.conllu").write_text(re.sub(r"(Entity=\(e\d+--1)\)", r"\1", whole, count=1), encoding="utf-8")
    cli("filter", "broken.conllu", "-o", "filtered.conllu")
    assert Path("filtered.conllu").read_text(encoding="utf-8").count("# sent_id") < whole.count("# sent_id")
    for name in ("whole", "filtered"):
        Path(f"{name}.conllu").replace("train.conllu")
        cli("release", "train.conllu", "--name", name, "--version", 1, "--licence", "CC0", "--human", HUMAN)
    before, after = (word_errors(f"releases/CorefUD_French-{name}-1") for name in ("whole", "filtered"))
    assert before == after


def word_errors(release):
    record = json.loads(next(Path(release).glob("*/release.json")).read_bytes())
    return [(own["word_errors"], own["normalised_word_errors"]) for own in record["documents"]]


@pytest.mark.parametrize("policy", ["repair", "published"])
def test_a_dropped_sentence_is_not_the_recogniser_s_error(cli, policy):
    for file in (HUMAN, HEARD):
        shutil.copy(file, ".")
    source = "transcripts = 'interview.json'"
    built = run_recipe(write_recipe(source=source, split="", project=f"policy = '{policy}'")).release
    cli("project-annotations", HUMAN, HEARD, "-o", "train.conllu", "--ledger", "l.tsv", "--policy", policy)
    assert (
        cli(
            "release", "train.conllu", "--name", "Test", "--version", 2, "--licence", "CC0", "--human", HUMAN
        ).status
        == 0
    )
    made = Path("releases/CorefUD_French-Test-2")
    assert word_errors(made) == word_errors(built)
    assert "| WER | 10.3% |" in next(made.glob("*/README.md")).read_text()
    assert next(made.glob("*/*.conllu")).read_bytes() == next(built.glob("*/*.conllu")).read_bytes()
    cli("report", "train.conllu", "--human", HUMAN, "--ledger", "l.tsv")
    assert ["10.3" in Path(page).read_text() for page in ("report.html", "work/recipe/report.html")] == [
        True
    ] * 2


@pytest.mark.parametrize("ledger", [(), ("--ledger", "l.tsv")])
def test_without_projection_s_note_the_rate_is_that_of_the_released_sentences(cli, ledger):
    cli(
        "project-annotations",
        HUMAN,
        HEARD,
        "-o",
        "train.conllu",
        "--ledger",
        "l.tsv",
        "--policy",
        "published",
    )
    Path("train.conllu").write_text(re.sub("# meta::word_errors.*\n", "", Path("train.conllu").read_text()))
    cli(
        "release",
        "train.conllu",
        "--name",
        "T",
        "--version",
        1,
        "--licence",
        "CC0",
        "--human",
        HUMAN,
        *ledger,
    )
    assert "leaves out the 13 human words" in next(Path("releases").glob("*/*/README.md")).read_text()
    assert word_errors("releases/CorefUD_French-T-1")[1][0] == [6, 92]


def test_a_source_with_no_document_id_pairs_with_its_projection(cli):
    first = HUMAN.read_text(encoding="utf-8").split("# newdoc id = interview-2")[0]
    Path("mine.conllu").write_text(first.replace("# newdoc id = interview-1\n", ""), encoding="utf-8")
    cli("project-annotations", "mine.conllu", HEARD, "-o", "asr.conllu")
    run = cli(
        "gtm",
        "extract",
        "mine.conllu",
        "-o",
        "a.tsv",
        "--projection",
        "asr.conllu",
        "--projection-output",
        "b.tsv",
    )
    ids = [example.id for example in read_gtm("a.tsv")]
    assert (run.status, ids) == (0, [example.id for example in read_gtm("b.tsv")])
    assert ids[0].startswith("mine-1:")


def test_names_that_differ_get_files_that_differ():
    assert file_names(["Hum.", "Hum", "hum-2", "HUM", "?", "!"]) == [
        "hum",
        "hum-3",
        "hum-2",
        "hum-4",
        "set",
        "set-2",
    ]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        *((name, "fr") for name in ("fra", "fre", "FR", "fr_CA", "fra-CA", "French", "Français")),
        ("eng", "en"),
        ("ger", "de"),
        ("Spanish", "es"),
        ("grc", "grc"),
        ("und", "und"),
    ],
)
def test_a_language_is_found_by_any_of_its_codes(name, code):
    assert language_code(name) == code


def test_fra_gets_the_french_rules_and_an_unknown_language_a_warning(caplog):
    human = next(read_corefud(HUMAN))
    with caplog.at_level(logging.WARNING):
        assert asrcoref.project(human, HEARD, language="fra") == asrcoref.project(human, HEARD)
        assert (caplog.text, get_language("frnch").fillers) == ("", frozenset())
    assert "no rules for the language 'frnch'" in caplog.text


def every_command(group=commands.COMMANDS, above=()):
    for name, command in group.commands.items():
        if isinstance(command, groups.CommandGroup):
            yield from every_command(command, (*above, name))
        else:
            yield (*above, name), command


def test_help_lists_every_command_under_a_job_with_its_whole_summary(cli):
    for names, command in every_command():
        listing = " ".join(cli(*names[:-1], "--help").out.split())
        summary = " ".join(inspect.getdoc(command).partition("\n\n")[0].split())
        assert f" {names[-1]} {summary}" in listing.replace("- ", "-")
        assert cli(*names, "--help").status == 0
    assert re.findall(r"(?m)^(\w.*):$", cli("--help").out) == ["Options", *commands.COMMANDS.jobs]
