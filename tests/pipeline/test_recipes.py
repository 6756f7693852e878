"""`init` and `run` in one process, on ready transcripts."""

import json
import os
import re
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from notation import document
from places import ROOT

from asrcoref import read_corefud, read_ledger, run_recipe, validate, verify_release, write_corefud
from asrcoref.corpus.recordings import Catalogue, NoRecordingError
from asrcoref.corpus.status import is_gold, is_human
from asrcoref.formats.corpora.corefud.index import index_corefud
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.pipeline.engine.store import Digests, Store
from asrcoref.pipeline.recipe.schema import read_recipe
from asrcoref.review.corrections.folder import corrections_file
from corpora import contents, make_corpus, write_recipe

WORK = Path("work/recipe")
DATASET = Path("releases/CorefUD_French-Test-1.0/CorefUD_French-Test")


@pytest.fixture
def recipe(cli):
    return make_corpus(documents=4)


def stages(summary):
    return Counter(step.stage for step in summary.steps if step.stage != "write")


def test_a_run_gives_valid_splits_a_ledger_a_report_and_a_release(cli, recipe, official_errors):
    status, out, err = cli("run", recipe)
    assert (status, out, "The release is" in err) == (0, "", True)
    splits = {
        name: list(read_corefud(DATASET / f"fr_test-corefud-{name}.conllu")) for name in ("train", "dev")
    }
    assert [len(documents) for documents in splits.values()] == [3, 1]
    assert (
        official_errors(DATASET / "fr_test-corefud-train.conllu")
        == official_errors(WORK / "corpus.conllu")
        == []
    )
    mentions = sum(1 for doc in read_corefud("human.conllu") for _ in doc.mentions())
    assert len(list(read_ledger(WORK / "ledger.tsv"))) == mentions
    assert "talk03" in (WORK / "report.html").read_text()
    assert verify_release(DATASET) == []
    cli("project-annotations", "human.conllu", "texts", "-o", "direct.conllu")
    assert Path("direct.conllu").read_bytes() == (WORK / "corpus.conllu").read_bytes()


def test_a_rerun_does_only_what_changed_and_says_why(cli, recipe):
    assert stages(run_recipe(recipe)) == {"project": 4, "validate": 4, "report": 4, "release": 1}
    assert run_recipe(recipe).steps == []

    Path("texts/talk01.txt").touch()
    shutil.copytree(".", "../moved", dirs_exist_ok=True)
    assert stages(run_recipe(recipe)) == {}
    assert stages(run_recipe("../moved/recipe.toml")) == {"release": 1}

    Path("texts/talk01.txt").write_text(Path("texts/talk01.txt").read_text() + " Voilà.")
    write_recipe(version="1.1")
    before = contents(".")
    status, out, _ = cli("run", recipe, "--dry-run")
    assert (status, contents(".")) == (0, before)
    assert "project    talk01: transcript changed\n" in out
    assert "talk02" not in out
    assert {step.subject for step in run_recipe(recipe).steps if step.stage == "project"} == {"talk01"}

    # The projections come out the same, so nothing after them is done again.
    write_recipe(version="1.2", project="min_match = 0.2")
    summary = run_recipe(recipe)
    assert (stages(summary), summary.steps[0].reason) == ({"project": 4, "release": 1}, "min_match changed")


def test_an_edit_to_one_human_document_redoes_that_one(recipe):
    run_recipe(recipe)
    human = Path("human.conllu")
    human.write_text(human.read_text().replace("# sent_id = talk00-1", "# speaker = A\n# sent_id = talk00-1"))
    assert {step.subject for step in run_recipe(recipe).steps if step.stage == "project"} == {"talk00"}


def test_a_dry_run_of_a_new_recipe_writes_nothing(cli, recipe):
    before = contents(".")
    status, out, _ = cli("run", recipe, "--dry-run", "--json")
    assert (status, contents("."), Path("work").exists()) == (0, before, False)
    assert {"stage": "project", "subject": "talk00", "reason": "new"} in json.loads(out)["steps"]


def test_a_damaged_store_is_mended(recipe):
    run_recipe(recipe)
    corpus = (WORK / "corpus.conllu").read_bytes()
    first, second, *_ = WORK.glob("store/project/*/text")
    first.unlink()
    second.write_text("cut short")
    (WORK / "corpus.conllu").unlink()
    assert stages(run_recipe(recipe)) == {"project": 2}
    assert (WORK / "corpus.conllu").read_bytes() == corpus


def test_a_store_from_a_later_version_is_refused(cli, recipe):
    cli("run", recipe)
    (WORK / "store/format_version").write_text("2\n")
    status, _, err = cli("run", recipe)
    assert (status, "Upgrade asrcoref" in err) == (2, True)


def test_a_file_that_changes_and_keeps_its_size_and_date_gets_a_new_digest(tmp_path, monkeypatch):
    monkeypatch.setattr("asrcoref.pipeline.engine.store._SETTLED_NANOSECONDS", -1)
    file, digests = tmp_path / "a", Digests(Store(tmp_path / "store"))
    file.write_text("one")
    first, status = digests(file).digest, file.stat()
    while file.stat().st_ctime_ns == status.st_ctime_ns:
        file.write_text("two")
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert digests(file).digest != first


def test_failures_and_documents_with_no_recording_do_not_stop_the_rest(cli, recipe):
    Path("texts/talk00.txt").unlink()
    Path("texts/talk01.txt").write_text("Le rapport annuel sera présenté demain.")
    Path("texts/talk02.txt").write_bytes(b"\xe9t\xe9")
    write_recipe(split="")
    for _ in range(2):
        status, _, err = cli("run", recipe)
        assert (status, Path("releases").exists()) == (1, False)
        for message in (
            "skipped: talk00",
            "error: talk01: match rate",
            "talk02.txt:1: this is not UTF-8",
            "allow_failures",
        ):
            assert message in err
    assert [doc.id for doc in read_corefud(WORK / "splits/train.conllu")] == ["talk03"]
    reasons = {
        row.document: row.reason for row in read_ledger(WORK / "ledger.tsv") if row.document != "talk03"
    }
    assert reasons == {
        "talk00": "no-transcript",
        "talk01": "document-not-found",
        "talk02": "unreadable-transcript",
    }
    assert (WORK / "problems.tsv").read_text().count("\n") == 4

    write_recipe(split="", more="allow_failures = true")
    assert cli("run", recipe).status == 1
    assert (
        "1 document-not-found, 1 no-transcript, 1 unreadable-transcript"
        in (DATASET / "README.md").read_text()
    )


def test_a_document_that_fails_after_projection_loses_its_mentions_in_the_ledger(cli, recipe):
    write_recipe(split="", more='[corrections]\nfolder = "corrections"')
    Path("corrections").mkdir()
    corrections_file(Path("corrections"), "talk01").write_text("not corrections")
    assert cli("run", recipe).status == 1
    rows = list(read_ledger(WORK / "ledger.tsv"))
    assert {row.fate for row in rows if row.document == "talk01"} == {"dropped"}
    assert {row.document for row in rows if row.reason == "document-failed"} == {"talk01"}
    kept = sum(row.fate in ("exact", "adjusted") for row in rows)
    assert kept == sum(len(list(doc.mentions())) for doc in read_corefud(WORK / "corpus.conllu"))
    assert "document-failed" not in (WORK / "silver-ledger.tsv").read_text()


def test_a_fault_in_one_source_document_is_reported_with_its_line(cli, recipe):
    lines = Path("human.conllu").read_text().splitlines()
    number = max(n for n, line in enumerate(lines, 1) if line.startswith("1\t"))
    lines[number - 1] = lines[number - 1].rpartition("\t")[0] + "\tEntity=(e999--1"
    Path("human.conllu").write_text("\n".join(lines))
    status, _, err = cli("run", recipe)
    assert (status, f"human.conllu:{number}: unclosed-mention" in err) == (1, True)
    assert len(list(read_corefud(WORK / "corpus.conllu"))) == 3


def test_a_changed_corpus_needs_a_new_version(cli, recipe):
    cli("run", recipe)
    released = contents("releases")
    write_recipe(project='policy = "published"')
    status, _, err = cli("run", recipe)
    assert (status, "never overwritten" in err, contents("releases")) == (1, True, released)


def test_an_output_that_a_user_edited_is_kept_and_a_former_split_goes(cli, recipe):
    cli("run", recipe)
    (WORK / "corpus.conllu").write_text("my corrections")
    write_recipe(split="", version="2")
    assert "corpus.conllu.kept-1" in cli("run", recipe).err
    assert (WORK / "corpus.conllu.kept-1").read_text() == "my corrections"
    assert [file.name for file in (WORK / "splits").glob("*.conllu")] == ["train.conllu"]


def test_corrections_of_a_document_that_is_not_built_are_named(cli, recipe):
    Path("mine").mkdir()
    Path("mine/gone.corrections.tsv").touch()
    run = cli("run", write_recipe(more='[corrections]\nfolder = "mine"'))
    assert (run.status, "gone.corrections.tsv: no document has that name" in run.err) == (1, True)
    assert (WORK / "corpus.conllu").stat().st_size


def test_an_input_is_never_an_output(cli, recipe):
    Path("human.conllu").rename("corpus.conllu")
    recipe.write_text(recipe.read_text().replace("human.conllu", "corpus.conllu"))
    status, _, err = cli("run", recipe, "--work", ".")
    assert (status, "would be overwritten" in err) == (2, True)


def test_ready_splits_and_the_human_subset(cli, recipe):
    human = list(read_corefud("human.conllu"))
    write_corefud(human[:2], "x-train.conllu")
    write_corefud(human[2:], "x-dev.conllu")
    write_corefud([document("[e1 Elle] dit [e1 elle] .", "talk02")], "gold.conllu")
    like = 'like = ["x-train.conllu", "x-dev.conllu"]\nhuman = ["dev"]\n'
    summary = run_recipe(write_recipe(split=like + 'ready.dev = { file = "gold.conllu", gold = true }'))
    assert summary.splits == {"train": ["talk00", "talk01"], "dev": ["talk02"], "dev-human": ["talk02"]}
    assert (summary.failures, list(summary.skipped)) == ({}, ["talk03"])
    (gold,), (subset,) = (read_corefud(DATASET / f"fr_test-corefud-{s}.conllu") for s in ("dev", "dev-human"))
    assert (is_gold(gold), is_gold(subset), is_human(subset)) == (True, False, True)
    assert subset.sentences[0].mentions == human[2].sentences[0].mentions
    assert (
        "| dev | fr_test-corefud-dev.conllu | gold, brought in ready |" in (DATASET / "README.md").read_text()
    )
    assert validate(DATASET) == []


def test_sources_that_reuse_ids_and_have_zeros_make_one_valid_file(cli, data, official_errors):
    files = [data / "gum" / "GUM_vlog_portland.conllu", data / "gum" / "GUM_conversation_risk.conllu"]
    Path("texts").mkdir()
    for doc in (doc for file in files for doc in read_corefud(file)):
        Path("texts", f"{doc.id}.txt").write_text("\n".join(s.text for s in doc.sentences))
    human = json.dumps(list(map(str, files)))
    Path("r.toml").write_text(
        f'language = "en"\n[source]\nhuman = {human}\ntranscripts = "texts"\n[split]\nhuman = ["train"]'
    )
    assert run_recipe("r.toml").failures == {}
    assert official_errors("work/r/splits/train.conllu") == []
    assert [p for p in validate("work/r/splits", language="en") if p.severity == "error"] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "[project]",
            "[project]\npolcy = 'repair'",
            "recipe.toml:7: project.polcy: no such key. Did you mean policy?",
        ),
        (
            "[project]",
            "[project]\npolicy = 'mine'",
            "project.policy: it should be 'repair' or 'published', and is 'mine'",
        ),
        ("[project]", "[project]\nmin_match = 30", "project.min_match: it should be less than or equal to 1"),
        ("[project]", "[project]\nbeam_size = 1", "Did you mean transcribe.beam_size?"),
        ("[project]", "[projection]", "recipe.toml:6: projection: no such key. Did you mean project?"),
        ("[project]", "[project]\npolicy = “repair”", "recipe.toml:7: not TOML"),
        ("[source]", "format_version = 2\n[source]", "upgrade asrcoref"),
        ("[source]", "reparse = true\n[source]", "reparse: it must be a table"),
        ('"1.0"', "1.0", "release.version: it should be a valid string"),
        ('name = "Test"', 'name = "../x"', "release.name"),
        ('name = "Test"', "", "release.name: it is missing"),
        ('"texts"', '"nowhere"', "source.transcripts: nowhere does not exist"),
        ('"human.conllu"', '"texts"', "source.human: texts: no corpus in this folder"),
        ('human = "human.conllu"', "", "source.human is missing"),
        ("[source]", "[source]\naudio = 'texts'", "source has both audio and transcripts"),
        ("[split]", "[split]\nhuman = ['test']", "split.human: there is no split 'test'"),
        ("dev = 1", "a = 1, b = 1, c = 1, d = 1", "split.ratio: 4 documents cannot fill 5 splits"),
        (
            "[split]",
            "[split]\nready.dev = { flie = 'x' }",
            "split.ready.dev.flie: no such key. Did you mean file?",
        ),
        (
            "[split]",
            "[corrections]\nfolder = 'human.conllu'\n[split]",
            "corrections.folder: human.conllu is a",
        ),
        ("[split]", "[slurm]\nmemory = 'lots'\n[split]", "slurm.memory"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_work_with_its_key(cli, recipe, old, new, message):
    recipe.write_text(recipe.read_text().replace(old, new))
    status, _, err = cli("run", recipe)
    assert (status, list(Path().glob("work/*/store/project"))) == (2, [])
    assert message in err


def test_init_writes_a_recipe_that_runs_from_anywhere(cli, recipe):
    Path("texts/talk03.txt").unlink()
    Path("texts").rename('a "b" \\ é')
    status, _, err = cli("init", 'a "b" \\ é', "human.conllu", "-o", "new")
    assert (status, "talk03 matches no recording" in err) == (0, True)
    assert Path("new/manifest.csv").read_text().splitlines()[1::3] == [
        "talk00,talk00.txt,,,train",
        "talk03,,,,train",
    ]
    assert cli("init", 'a "b" \\ é', "human.conllu", "-o", "new").status == 2

    text = Path("new/recipe.toml").read_text().replace('\n[reparse]\nmodel = "default"', "")
    Path("new/recipe.toml").write_text(text)
    summary = run_recipe(Path("new/recipe.toml").absolute())
    assert (summary.failures, list(summary.skipped), summary.release) == ({}, ["talk03"], None)
    text = re.sub(r"# (?=\[release|name =|version =|licence =)", "", text).replace(
        "# folder", "may_lack = ['*3']#"
    )
    Path("new/recipe.toml").write_text(text)
    assert run_recipe(Path("new/recipe.toml").absolute()).release.parent.name == "releases"


def test_the_settings_that_init_comments_out_are_real(cli, recipe):
    Path("audio").mkdir()
    for text in Path("texts").iterdir():
        Path("audio", text.name).with_suffix(".wav").touch()
    cli("init", "audio", "human.conllu", "-o", "new.toml")
    lines = [line.removeprefix("# ") for line in Path("new.toml").read_text().splitlines()]
    settings = tomllib.loads("\n".join(line for line in lines if line[:1] == "[" or " = " in line[:20]))
    fields = type(read_recipe("new.toml")).model_fields
    assert {"slurm", "work", "reparse"} <= set(settings) <= {"format_version", *fields}
    assert set(settings["transcribe"]) <= set(fields["transcribe"].annotation.model_fields)


def test_the_patterns_map_ancor_s_ids_to_eslo_s_recordings(tmp_path):
    for name in ("ESLO1_ENT_012_C.wav", "ESLO1_ENT_004.mp3", "ESLO1_ENT_001.wav", "CO2_ESLO_001_C.wav"):
        (tmp_path / name).touch()
    catalogue = Catalogue(tmp_path, [".wav", ".mp3"], patterns=ROOT / "corpora/ancor-asr/patterns.csv")
    ids = ("corpus_ESLO-012_C-3", "corpus_ESLO-004_-1", "corpus_ESLO_CO2-CO2_ESLO_001_C")
    assert [catalogue.find(name).file.stem for name in ids] == [
        "ESLO1_ENT_012_C",
        "ESLO1_ENT_004",
        "CO2_ESLO_001_C",
    ]
    for name in ("corpus_OTG-1AG0141", "corpus_UBS-018_00000013", "corpus_ESLO-025_C-2"):
        with pytest.raises(NoRecordingError):
            catalogue.find(name)


@pytest.fixture
def checkout(cli, data, ancor_asr):
    """The shipped recipes, with the public files that we have in the places that they name."""
    for name in ("pipelines", "corpora"):
        shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns("data", "work", "releases"))
    (folder := Path("corpora/ancor-asr/data")).mkdir()
    gold = [doc for doc in read_corefud(ancor_asr) if "006" in doc.id]
    write_corefud(gold, folder / "fr_ancorasr-corefud-dev.conllu")
    write_corefud(gold, folder / "fr_ancor-corefud-dev.conllu")
    for name in ("fr_ancor-corefud-train.conllu", "fr_ancorasr-corefud-train.conllu"):
        write_corefud(list(read_corefud(data / "ancor-human/dev.conllu"))[:3], folder / name)
    shutil.copytree(data / "eslo", folder / "audio")


@pytest.mark.parametrize("name", ["ancor-asr", "ancor-asr-published"])
def test_the_shipped_recipes_run_on_eslo_s_transcripts_in_place_of_its_audio(checkout, name):
    recipe = Path("pipelines", f"{name}.toml")
    text = recipe.read_text().replace("\naudio =", "\ntranscripts =")
    recipe.write_text(re.sub(r"\[(transcribe|reparse)\]\n(.+\n)+", "", text))
    summary = run_recipe(recipe)
    assert (summary.failures, len(summary.skipped)) == ({}, 2)
    assert {split: len(names) for split, names in summary.splits.items()} == {
        "train": 1,
        "dev": 1,
        "dev-human": 1,
    }
    assert (summary.release / "CorefUD_French-ANCORASR/fr_ancorasr-corefud-train.conllu").exists()


def test_the_paper_s_files_come_in_as_ready_splits(checkout):
    summary = run_recipe("pipelines/ancor-asr-ready.toml")
    assert (summary.failures, list(summary.splits)) == ({}, ["train", "dev", "dev-human"])
    assert verify_release(summary.release) == []


HEADERS = st.lists(
    st.sampled_from(["# newdoc", "# newdoc id = é{}", "# global.Entity = eid-etype-head", "# a = b", ""]),
    max_size=3,
    unique=True,
)


@given(
    st.lists(HEADERS, min_size=1, max_size=5),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_any_file_s_index_gives_the_documents_that_the_reader_gives(tmp_path_factory, headers, newline, mark):
    word = "1\tçà\t_\t_\t_\t_\t0\troot\t_\tEntity=(e{}--1)"
    blocks = ("\n".join([*own, word, "", ""]).replace("{}", str(n)) for n, own in enumerate(headers))
    path = tmp_path_factory.getbasetemp() / "index.conllu"
    path.write_text(mark + "# global.Entity = eid-etype-head\n" + "".join(blocks), newline=newline)

    def gist(doc):
        return doc.id, doc.entity_fields, [(s.words, s.mentions) for s in doc.sentences], set(doc.entities())

    found = [(*gist(text.read())[:3], entities) for text, entities in index_corefud(path)]
    assert found == [gist(doc) for _, doc in named_documents(path)]
