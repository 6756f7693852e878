"""A release can never be changed, so none is made that leaks or lacks something."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from notation import document

import asrcoref
from asrcoref import read_corefud, read_ledger, run_recipe, verify_release, write_corefud
from asrcoref.core.annotated import UNANNOTATED
from asrcoref.corpus.leaks import LeakError
from asrcoref.corpus.strict import with_prefix
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.projection.ledger import write_ledger
from asrcoref.release import writing
from corpora import BICYCLE, make_corpus, write_recipe

pytestmark = pytest.mark.usefixtures("cli")
RELEASE = ("--name", "A", "--version", "1", "--licence", "CC0")
CARD = Path("releases/CorefUD_French-A-1/CorefUD_French-A/README.md")


def renamed(own, name):
    sentences = (s.with_comment("sent_id", f"{name}-{n}") for n, s in enumerate(own.sentences))
    return with_prefix(replace(own, id=name, sentences=tuple(sentences)), name)


def correct(old, new):
    """Derive a correction from an edited copy of the first silver document."""
    silver = next(read_corefud("work/recipe/silver.conllu"))
    first, *rest = silver.sentences
    write_corefud(
        replace(silver, sentences=(replace(first, mentions=first.mentions[1:]), *rest)), "copy.conllu"
    )
    asrcoref.derive_corrections("work/recipe/silver.conllu", "copy.conllu", "fixes")
    (file := Path("fixes/talk00.corrections.tsv")).rename(Path("fixes", file.name.replace(old, new)))


def test_the_same_text_in_two_splits_is_refused_and_fails_verify(cli, monkeypatch):
    write_corefud(BICYCLE, "train.conllu")
    write_corefud(renamed(BICYCLE, "copy"), "test.conllu")
    command = ("release", "train.conllu", "test.conllu", *RELEASE, "--allow-shared-recordings")
    status, _, err = cli(*command)
    assert (status, "velo in train and copy in test have much" in err, CARD.exists()) == (1, True, False)
    monkeypatch.setattr(writing, "objections", lambda *_: iter(()))  # As an earlier version would write it.
    cli(*command)
    assert [(own.code, own.severity) for own in verify_release("releases")] == [("shared-text", "error")]


def test_a_recording_in_two_splits_is_released_only_by_the_setting(cli):
    asrcoref.project_annotations(SAMPLE / "human.conllu", SAMPLE / "interview.json", "all.conllu")
    asrcoref.split_corpus("all.conllu", "splits", ratio=(1, 1), allow_shared_recordings=True)
    status, _, err = cli("release", "splits", *RELEASE)
    assert (status, "from one recording, interview" in err, CARD.exists()) == (1, True, False)
    assert cli("release", "splits", *RELEASE, "--allow-shared-recordings").status == 0
    assert verify_release("releases") == []


def interview_recipe(split=""):
    for name in ("human.conllu", "interview.json"):
        shutil.copy(SAMPLE / name, ".")
    Path("m.csv").write_text(
        "document,recording,split\ninterview-1,interview,train\ninterview-2,interview,dev"
    )
    return write_recipe(source='transcripts = "interview.json"\nmanifest = "m.csv"', split=split)


def test_a_recipe_refuses_a_shared_recording_before_any_work(cli):
    with pytest.raises(LeakError, match="allow_shared_recordings = true"):
        run_recipe(interview_recipe())
    assert not Path("work/recipe/store/project").exists()
    status, _, err = cli("run", interview_recipe("allow_shared_recordings = true\nhuman = ['dev']"))
    assert (status, "warning" in err) == (0, False)
    assert "The splits share speakers" in next(Path("releases").glob("*/*/README.md")).read_text()


def test_a_work_folder_keeps_splits_that_share_a_recording_but_makes_no_new_release():
    run_recipe(interview_recipe("allow_shared_recordings = true"))
    shutil.rmtree("releases")
    summary = run_recipe(interview_recipe())
    assert (list(summary.splits), summary.release) == (["train", "dev"], None)
    assert "from one recording" in summary.failures["release"]


def test_a_recipe_writes_no_splits_that_share_a_text():
    make_corpus(documents=2)
    run_recipe(write_recipe(split="", version="1"))
    silver = renamed(next(read_corefud("work/recipe/corpus.conllu")), "copy")
    first = silver.sentences[0].with_comment("recording", "elsewhere")
    write_corefud(replace(silver, sentences=(first, *silver.sentences[1:])), "ready.conllu")
    summary = run_recipe(write_recipe(split="ready.test = { file = 'ready.conllu' }", version="2"))
    assert "talk00 in train and copy in test have much the same text" in summary.failures["splits"]
    assert (summary.release, list(Path("work/recipe/splits").glob("*.conllu"))) == (None, [])


def test_a_recipe_s_sources_go_by_their_names_in_any_format():
    make_corpus(documents=3)
    names = ["train.conllu", "valid.conllu", "Test/a.jsonlines"]
    for name, own in zip(names, list(read_corefud("human.conllu")), strict=True):
        asrcoref.convert([own], name)
    Path("recipe.toml").write_text(f"[source]\nhuman = {names}\ntranscripts = 'texts'")
    assert list(run_recipe("recipe.toml").splits) == ["train", "dev", "test"]
    Path("valid.conllu").rename("heldout.conllu")
    Path("recipe.toml").write_text(Path("recipe.toml").read_text().replace("valid", "heldout"))
    with pytest.raises(asrcoref.InputError, match=r"heldout\.conllu: its name says no split"):
        run_recipe("recipe.toml")


@pytest.mark.parametrize("waiver", ["allow_failures = true", "may_lack = ['talk0[23]']"])
def test_a_recipe_releases_no_corpus_that_lacks_a_transcript(waiver):
    make_corpus(documents=4)
    Path("texts/talk03.txt").unlink()
    summary = run_recipe(write_recipe(more="may_lack = ['talk01']"))
    assert (summary.release, "talk03 (no-transcript)" in summary.failures["release"]) == (None, True)
    assert sum(summary.fates.values()) == len(list(read_ledger("work/recipe/ledger.tsv")))
    (card,) = run_recipe(write_recipe(more=waiver)).release.glob("*/README.md")
    assert "not in this release: 1 no-transcript" in card.read_text()


def test_the_command_releases_no_corpus_whose_ledger_has_a_failure(cli):
    make_corpus(documents=2)
    Path("texts/talk01.txt").write_text("Xylophone.")
    cli("project-annotations", "human.conllu", "texts", "-o", "train.conllu", "--ledger", "l.tsv")
    command = ("release", "train.conllu", *RELEASE, "--ledger", "l.tsv")
    status, _, err = cli(*command)
    assert (status, "talk01 (document-not-found)" in err, CARD.exists()) == (1, True, False)
    assert cli(*command, "--allow-failures").status == 0


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_a_recipe_releases_nothing_without_a_stale_correction(version):
    make_corpus(documents=2)
    run_recipe(write_recipe())
    correct("", "")
    header, row, *_ = (file := Path("fixes/talk00.corrections.tsv")).read_text().splitlines()
    action, _, *rest = row.split("\t")
    file.write_text("\n".join([header, "\t".join([action, "un [xylophone] bleu", *rest])]))
    summary = run_recipe(write_recipe(version=version, more="[corrections]\nfolder = 'fixes'"))
    assert (summary.release, "a correction of talk00" in summary.failures["release"]) == (None, True)


def test_nor_without_corrections_that_name_no_document():
    make_corpus(documents=2)
    run_recipe(write_recipe())
    correct("talk00", "talk0")
    summary = run_recipe(write_recipe(version="2", more="[corrections]\nfolder = 'fixes'"))
    assert (summary.release, "talk0.corrections.tsv" in summary.failures["release"]) == (None, True)


def test_auto_version_makes_one_release_for_each_change():
    make_corpus(documents=2)
    recipe = write_recipe(more="auto_version = true\n[corrections]\nfolder = 'fixes'")
    assert run_recipe(recipe).release.name.endswith("-1.0")
    correct("", "")
    assert [run_recipe(recipe).release.name[-4:] for _ in range(2)] == ["-1.1", "-1.1"]


@pytest.mark.parametrize("licence", [(), ("--licence", " ")])
def test_a_release_needs_a_licence(cli, licence):
    write_corefud(BICYCLE, "train.conllu")
    status, _, err = cli("release", "train.conllu", *RELEASE[:4], *licence)
    assert (status, "needs a licence" in err, CARD.exists()) == (1, True, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--ledger", "first.tsv"), "the ledger lacks talk01"),
        (("--human", "first.conllu"), "--human lacks talk01"),
        (("--human", "other.conllu"), "--human has none"),
        (("--human", "human.conllu", "--ledger", "cut.tsv"), "rows for talk01"),
    ],
)
def test_no_figure_of_the_card_rests_on_a_part_of_a_split(cli, options, message):
    make_corpus(documents=2)
    asrcoref.project_annotations("human.conllu", "texts", "train.conllu", ledger="l.tsv")
    rows = list(read_ledger("l.tsv"))
    write_ledger([row for row in rows if row.document == "talk00"], "first.tsv")
    write_ledger(rows[:-1], "cut.tsv")
    write_corefud(next(read_corefud("human.conllu")), "first.conllu")
    write_corefud(BICYCLE, "other.conllu")
    status, _, err = cli("release", "train.conllu", *RELEASE, *options)
    assert (status, message in err) == (1, True)


def test_the_card_gives_the_share_of_unannotated_words(cli):
    own = document("[e1 il] dort bien là\nmerci à vous\net [e1 il] part", "d")
    first, second, third = own.sentences
    first = replace(first, words=(*first.words[:3], replace(first.words[3], misc=(UNANNOTATED,))))
    write_corefud(
        replace(own, sentences=(first, second.with_comment("unmatched", "yes"), third)), "train.conllu"
    )
    cli("release", "train.conllu", *RELEASE)
    assert "| %unannotated words | 40.0% |" in CARD.read_text()
    assert json.loads(CARD.with_name("release.json").read_bytes())["documents"][0]["unannotated_words"] == 4
