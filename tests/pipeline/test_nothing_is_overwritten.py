"""No command replaces or removes its input, or a file that it did not write and the user did not name."""

import shutil
from pathlib import Path

import pytest

from asrcoref import read_corefud, read_ledger, run_recipe, write_corefud
from asrcoref.pipeline.demo import SAMPLE
from corpora import BICYCLE, BICYCLE_HEARD


@pytest.fixture(autouse=True)
def bicycle(cli):
    write_corefud(BICYCLE, "human.conllu")
    Path("texts").mkdir()
    Path("texts/velo.txt").write_text(BICYCLE_HEARD, encoding="utf-8")


def test_a_recipe_that_is_switched_to_its_own_transcripts_keeps_them(first_release):
    recipe, transcript = Path("heard/recipe.toml"), Path("heard/transcripts/interview.json")
    before = transcript.read_bytes()
    recipe.write_text('work = "."\n[source]\nhuman = "human.conllu"\ntranscripts = "transcripts"')
    assert (run_recipe(recipe).failures, transcript.read_bytes()) == ({}, before)
    assert run_recipe(recipe).steps == []


def test_a_projection_leaves_its_ledger_beside_it(cli):
    for _ in range(2):
        status, _, err = cli("project-annotations", "human.conllu", "texts", "-o", "silver.conllu")
        assert (status, "silver.ledger.tsv" in err) == (0, True)
    assert [row.source_text for row in read_ledger("silver.ledger.tsv")][:2] == ["la voisine", "un vélo"]


def test_a_file_that_only_has_the_ledger_s_name_is_kept(cli):
    Path("silver.ledger.tsv").write_text("my\tnotes")
    status, _, err = cli("project-annotations", "human.conllu", "texts", "-o", "silver.conllu")
    assert (status, "someone's work" in err, Path("silver.ledger.tsv").read_text()) == (2, True, "my\tnotes")


def test_a_folder_of_eaf_keeps_what_was_edited_in_it(cli):
    cli("project-annotations", SAMPLE / "human.conllu", SAMPLE / "interview.json", "-o", "silver.conllu")
    command = "convert", "silver.conllu", "--to", "eaf", "-o", "elan"
    assert [cli(*command).status, cli(*command).status] == [0, 0]
    (file,) = Path("elan").iterdir()
    file.write_bytes(edited := file.read_bytes().replace(b"quartier", b"village"))
    status, _, err = cli(*command)
    assert (status, str(file) in err, file.read_bytes()) == (2, True, edited)


@pytest.mark.models
@pytest.mark.parametrize("name", ["lundi.json", "velo.conllu"])
def test_predict_never_replaces_a_file_of_the_folder_that_it_reads(cli, first_models, name):
    shutil.copy(SAMPLE / ("interview.json" if name == "lundi.json" else "human.conllu"), f"texts/{name}")
    before = Path("texts", name).read_bytes()
    assert cli("predict", first_models / "wl-coref", "texts", "-o", f"texts/{name}").status == 2
    assert Path("texts", name).read_bytes() == before


@pytest.mark.models
def test_predict_replaces_its_own_chains_in_that_folder(cli, first_models):
    command = "predict", first_models / "wl-coref", "texts", "-o", "texts/chains.json"
    assert [(run.status, "1 document" in run.err) for run in (cli(*command), cli(*command))] == [
        (0, True)
    ] * 2


@pytest.mark.models
@pytest.mark.parametrize("work", ["", 'work = "."\n'])
def test_an_archive_does_not_read_its_own_output(cli, first_models, work):
    cli("init", "--predict", "texts", "--model", first_models / "wl-coref", "-o", "texts")
    recipe = Path("texts/recipe.toml")
    recipe.write_text(work + recipe.read_text() + '[release]\nname = "A"\nversion = "1"\nlicence = "CC0"')
    first = run_recipe(recipe)
    assert [own.id for own in read_corefud(first.work / "corpus.conllu")] == ["velo"]
    assert run_recipe(recipe).steps == []
