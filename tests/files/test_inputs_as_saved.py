"""Inputs as other programs and other systems leave them."""

import ntpath
import os
import sys
import tomllib
import unicodedata
from pathlib import Path

import pytest
from notation import document
from places import ROOT

from asrcoref import read_corefud, run_recipe, write_corefud
from asrcoref.core.conllu import reading
from asrcoref.core.errors import InputError
from asrcoref.corpus.recordings import Catalogue
from asrcoref.formats.corpora.corefud import reader
from corpora import BICYCLE, BICYCLE_HEARD

PROJECT = ("project-annotations", "human.conllu")


@pytest.mark.parametrize("decomposed", ["silver.conllu", "copy.conllu"])
def test_decomposed_accents_are_no_correction(cli, decomposed):
    for name in ("silver.conllu", "copy.conllu"):
        write_corefud(BICYCLE, name)
    file = Path(decomposed)
    file.write_text(unicodedata.normalize("NFD", file.read_text("utf-8")), "utf-8")
    run = cli("derive-corrections", "silver.conllu", "copy.conllu", "-o", "made")
    assert run.status == 0
    assert "0 corrections" in run.err


@pytest.fixture
def bicycle(cli):
    write_corefud(BICYCLE, "human.conllu")
    Path("velo.txt").write_text(BICYCLE_HEARD, encoding="utf-8")
    Path("velo.srt").write_text(f"1\n00:00:01,000 --> 00:00:09,000\n{BICYCLE_HEARD}\n", encoding="utf-8")
    Path("recipe.toml").write_text('[source]\nhuman = "human.conllu"\ntranscripts = "velo.txt"\n')


def test_windows_1252_that_is_declared_as_latin_1_is_refused_at_its_line(cli, bicycle):
    said = BICYCLE_HEARD.replace(". ", ".\n")
    trs = f'<?xml version="1.0" encoding="ISO-8859-1"?>\n<Trans><Turn>\n{said}\n\n</Turn></Trans>'
    Path("velo.trs").write_text(trs, encoding="windows-1252")
    status, _, err = cli(*PROJECT, "velo.trs", "-o", "out.conllu")
    assert (status, "velo.trs:4:" in err, '“œ”: if so, declare encoding="windows-1252"' in err) == (
        2,
        True,
        True,
    )
    Path("velo.trs").write_text(trs.replace("ISO-8859-1", "windows-1252"), encoding="windows-1252")
    assert cli(*PROJECT, "velo.trs", "-o", "out.conllu").status == 0
    assert next(read_corefud("out.conllu")).sentences[-1].text.endswith("sa sœur.")


def test_text_that_was_converted_as_latin_1_is_mended(cli, bicycle):
    Path("velo.txt").write_text(BICYCLE_HEARD.encode("windows-1252").decode("latin-1"), encoding="utf-8")
    assert cli(*PROJECT, "velo.txt", "-o", "out.conllu").status == 0
    assert next(read_corefud("out.conllu")).sentences[-1].text.endswith("sa sœur.")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_whose_name_is_not_utf_8_goes_from_init_to_a_release(cli, bicycle):
    name = os.fsdecode(b"v\xe9lo")
    Path("texts").mkdir()
    heard = Path("velo.txt").rename(f"texts/{name}.txt")
    assert cli(*PROJECT, heard, "-o", "out.conllu").status == 0
    assert next(read_corefud("out.conllu")).get("recording") == "v%E9lo"

    Path(f"{name}.conllu").write_bytes(
        Path("human.conllu").read_bytes().replace(b"# newdoc id = velo\n", b"")
    )
    for command in ("stats", "validate"):
        assert cli(command, f"{name}.conllu").status == 0
    assert cli("convert", f"{name}.conllu", "-o", "named.conllu").status == 0
    assert cli("init", "texts", "named.conllu", "-o", "new.toml").status == 0
    Path("new.toml").write_text(Path("new.toml").read_text().replace('[reparse]\nmodel = "default"', ""))
    summary = run_recipe("new.toml")
    assert (summary.splits, summary.failures) == ({"train": ["v%E9lo"]}, {})
    status, _, err = cli("init", "texts", f"{name}.conllu", "-o", "other.toml")
    assert (status, "its name is not UTF-8" in err) == (2, True)


@pytest.mark.parametrize(
    ("transcript", "times", "status", "message"),
    [
        ("velo.srt", "05:00:00,55:30:00", 1, "its start, 5:00:00, lies past the end of the transcript"),
        ("velo.srt", "0,0.5", 1, "Only 0:00:00 to 0:00:00 was searched"),
        ("velo.txt", "05:00:00,55:30:00", 1, "the transcript 'velo' has no times"),
    ],
)
def test_times_of_a_manifest_that_cannot_be_used_are_named(cli, bicycle, transcript, times, status, message):
    Path("m.csv").write_text(f"document,recording,start,end\nvelo,velo,{times}\n")
    recipe = Path("recipe.toml")
    recipe.write_text(recipe.read_text().replace("velo.txt", transcript) + 'manifest = "m.csv"')
    for command in ((*PROJECT, transcript, "-o", "out.conllu", "--manifest", "m.csv"), ("run", recipe)):
        run = cli(*command)
        assert (run.status, message in run.err) == (status, True), run.err


def test_an_endless_sentence_is_refused_before_it_is_read_whole(monkeypatch):
    monkeypatch.setattr(reading, "MAX_DOCUMENT_WORDS", 100)
    lines = ((n, f"{n}\ta\t_\t_\t_\t_\t1\tdep\t_\t_") for n in range(1, 1000))
    with pytest.raises(InputError, match=r"big\.conllu:1: a sentence of over 100 words"):
        list(reader.scan_lines(lines, "big.conllu"))
    assert next(lines)[0] == 102


@pytest.mark.parametrize("work", ["l'enquête", "essai(2)", "R&D", "$HOME", "50%j"])
def test_a_work_folder_that_a_job_script_would_misread_is_refused(cli, bicycle, monkeypatch, work):
    pytest.importorskip("dask_jobqueue")
    Path("sbatch").write_text("#!/bin/sh\nexit 1\n")
    Path("sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}")
    Path("recipe.toml").write_text(Path("recipe.toml").read_text() + '[slurm]\ninterface = "lo"')
    status, _, err = cli("run", "recipe.toml", "--work", work)
    assert (status, "job scripts cannot name" in err) == (2, True)


def test_crac_s_small_sets_are_dev_and_test_and_the_one_other_file_goes_to_train(cli, bicycle):
    files = ["fr-corefud-minidev.conllu", "fr-corefud-minitest.conllu", "fr-holdout.conllu"]
    for name, file in zip("abc", files, strict=True):
        write_corefud(document("[e1 la voisine] a acheté un vélo", name), file)
    assert (
        "The documents of fr-holdout.conllu go to train"
        in cli("init", "velo.txt", *files, "-o", "new.toml").err
    )
    assert [row.split(",")[-1] for row in Path("new.csv").read_text().split()[1:]] == ["dev", "test", "train"]


def test_a_recipe_names_files_on_another_drive_by_their_whole_paths(cli, bicycle, monkeypatch):
    monkeypatch.setattr(os.path, "relpath", lambda path, start: ntpath.relpath(f"D:{path}", f"C:{start}"))
    assert cli("init", "velo.txt", "human.conllu", "-o", "new.toml").status == 0
    source = tomllib.loads(Path("new.toml").read_text(encoding="utf-8"))["source"]
    assert source["transcripts"] == Path("velo.txt").resolve().as_posix()
    assert cli("run", "recipe.toml").status == 0


@pytest.mark.parametrize("number", ["001", "002", "003"])
def test_ancor_s_co2_documents_are_found_in_eslo_s_first_interviews(tmp_path, number):
    (audio := tmp_path / f"ESLO1_ENT_{number}_C.wav").touch()
    patterns = ROOT / "corpora" / "ancor-asr" / "patterns.csv"
    found = Catalogue(tmp_path, [".wav"], patterns=patterns).find(f"corpus_ESLO_CO2-CO2_ESLO_{number}_C")
    assert found.file == audio
