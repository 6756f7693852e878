"""What a release says of its corpus must be so, and programs must be able to read it."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from notation import document

import asrcoref
from asrcoref import Transcript, read_corefud, read_ledger, run_recipe, verify_release, write_corefud
from asrcoref.core.document import Bridge
from asrcoref.corpus.status import is_gold, with_status
from asrcoref.corpus.strict import map_mentions
from asrcoref.files.plain import file_digest
from asrcoref.projection.ledger import write_ledger
from corpora import BICYCLE, BICYCLE_HEARD, make_corpus

DATASET = Path("releases/CorefUD_French-A-1/CorefUD_French-A")
RELEASE = ("release", "train.conllu", "--name", "A", "--version", "1", "--licence", "CC0")


@pytest.fixture(autouse=True)
def _silver(cli):
    write_corefud(BICYCLE, "human.conllu")
    Path("velo.txt").write_text(BICYCLE_HEARD, encoding="utf-8")
    asrcoref.project_annotations("human.conllu", "velo.txt", "train.conllu", ledger="ledger.tsv")


def of_a_failed_run():
    other = Transcript.from_text("Xylophone.")
    asrcoref.project_annotations("human.conllu", other, "none.conllu", ledger="wrong.tsv")


def with_rows(change):
    return lambda: write_ledger(map(change, list(read_ledger("ledger.tsv"))), "wrong.tsv")


WRONG_LEDGERS = {
    "was left out": of_a_failed_run,
    "no such mention": with_rows(lambda row: replace(row, target_span=row.target_span.replace("1-2", "2"))),
    "another chain": with_rows(lambda row: replace(row, entity="e9") if row.source_text == "elle" else row),
    "every mention was dropped": with_rows(
        lambda row: replace(row, fate="dropped", target_sentence="", target_span="", target_text="")
    ),
}


@pytest.mark.parametrize("cause", WRONG_LEDGERS)
def test_a_ledger_of_other_mentions_is_refused_and_fails_verify(cli, cause):
    WRONG_LEDGERS[cause]()
    status, _, err = cli(*RELEASE, "--ledger", "wrong.tsv")
    assert (status, cause in err, DATASET.exists()) == (1, True, False)

    assert cli(*RELEASE, "--ledger", "ledger.tsv").status == 0
    sums, right = DATASET / "SHA256SUMS", file_digest(DATASET / "ledger.tsv")
    sums.write_text(sums.read_text().replace(right, file_digest(Path("wrong.tsv"))))
    Path("wrong.tsv").replace(DATASET / "ledger.tsv")
    assert [(p.code, cause in p.message) for p in verify_release(DATASET)] == [("ledger-mismatch", True)]


def test_a_corrected_corpus_needs_its_own_ledger_in_which_an_added_mention_has_no_row(cli):
    Path("train.conllu").rename("silver.conllu")
    copy = "La voisine [e7 a] acheté [e2 un vélo] .\n[e1 Elle] [e2 le] prête à [e3 sa sœur] ."
    write_corefud(document(copy, "velo"), "copy.conllu")
    asrcoref.derive_corrections("silver.conllu", "copy.conllu", "fixes")
    asrcoref.apply_corrections(
        "silver.conllu", "fixes", "train.conllu", silver_ledger="ledger.tsv", ledger="corrected.tsv"
    )
    status, _, err = cli(*RELEASE, "--ledger", "ledger.tsv")
    assert (status, "it has “La voisine” in velo-s1" in err) == (1, True)
    status, _, err = cli(*RELEASE, "--ledger", "corrected.tsv")
    assert (status, "warning" in err, verify_release(DATASET)) == (0, False, [])
    assert "| Mentions with no source | 1 |" in (DATASET / "README.md").read_text(encoding="utf-8")


def test_run_writes_no_release_that_verify_would_fail(cli):
    """Each document is valid alone. But in one file, either all have DEPS or none has."""
    recipe = '[source]\nhuman = "human.conllu"\ntranscripts = "velo.txt"\n[deps]\n'
    Path("recipe.toml").write_text(recipe + '[release]\nname = "A"\nversion = "1"\nlicence = "CC0"')
    write_corefud([BICYCLE, document("[e5 la voisine] a acheté un vélo", "autre")], "human.conllu")
    Path("plugin.py").write_text(DEPS)
    run = subprocess.run([sys.executable, "plugin.py"], capture_output=True, text=True)
    assert (run.returncode, "it fails `verify`" in run.stderr, DATASET.exists()) == (1, True, False), (
        run.stderr
    )


DEPS = """
from dataclasses import replace
import asrcoref, asrcoref.cli, asrcoref.core.trees

def with_deps(document):
    sentences = map(asrcoref.core.trees.with_deps, document.sentences)
    return replace(document, sentences=tuple(sentences)) if document.id == "velo" else document

asrcoref.register_stage("deps", with_deps, version="1")
asrcoref.cli.main(["run", "recipe.toml"])
"""


def test_a_document_that_loses_a_sentence_is_no_longer_gold(cli):
    documents = document("[e1 il] dort\n[e2 [e3 elle]] lit", "d1"), document("[e4 il] dort", "d2")
    write_corefud((with_status(own, True) for own in documents), "gold.conllu")
    status, _, err = cli("filter", "gold.conllu", "-o", "out.conllu")
    assert [(len(own.sentences), is_gold(own)) for own in read_corefud("out.conllu")] == [
        (1, False),
        (1, True),
    ]
    assert (status, "d1 has lost sentences since it was signed off" in err) == (0, True)


@pytest.mark.parametrize(
    ("human", "heard", "changed"),
    [
        ("euh [e1 la voisine] dort bien", "[e1 La voisine] dort bien .", ("la voisine", "La voisine")),
        ("bon euh [e1 elle] dort bien", "Bon [e1 Elle] , dort bien", ("elle", "Elle")),
        ("il a euh [e1 dix-neuf ans] demain", "il a [e1 19 ans] , demain", ("dix-neuf ans", "19 ans")),
    ],
)
def test_diff_follows_a_mention_past_a_filler(human, heard, changed):
    changes = list(asrcoref.diff_releases(document(human), document(heard)))
    assert [(own.kind, own.old, own.new) for own in changes[1:]] == [("mention-changed", *changed)]


@pytest.mark.parametrize("other", ["velo_1", "velo/1"])
def test_documents_whose_sentence_ids_would_be_alike_are_refused(cli, other):
    copy = map_mentions(BICYCLE, lambda mention: replace(mention, entity=mention.entity + "0"))
    write_corefud([replace(BICYCLE, id="velo 1"), replace(copy, id=other)], "human.conllu")
    clash = f"velo_1-s1 would be in both 'velo 1' and '{other}'"
    status, _, err = cli("project-annotations", "human.conllu", "velo.txt", "-o", "out.conllu")
    assert (status, clash in err, Path("out.conllu").exists()) == (2, True, False)
    Path("recipe.toml").write_text('[source]\nhuman = "human.conllu"\ntranscripts = "velo.txt"')
    summary = run_recipe("recipe.toml")
    assert (summary.splits, clash in summary.failures[other]) == ({"train": ["velo 1"]}, True)
    assert cli("validate", summary.work / "corpus.conllu").status == 0
    assert cli("convert", "human.conllu", "-o", "both.conllu").status == 2


def with_bridges(own):
    bridges = (Bridge("e1", ""), Bridge("e99", ""))
    return map_mentions(own, lambda m: replace(m, bridges=bridges) if m.entity == "e3" else m)


def test_a_bridge_with_no_antecedent_is_removed_from_a_recipe_s_release_and_recorded(cli):
    write_corefud(with_bridges(BICYCLE), "human.conllu")
    Path("recipe.toml").write_text(
        '[source]\nhuman = "human.conllu"\ntranscripts = "velo.txt"\n[split]\nhuman = ["train"]\n'
        '[release]\nname = "A"\nversion = "1"\nlicence = "CC0"'
    )
    status, _, err = cli("run", "recipe.toml")
    assert (status, "Bridge=e99<e3 had to be removed" in err, verify_release(DATASET)) == (0, True, [])
    documents = json.loads((DATASET / "release.json").read_bytes())["documents"]
    assert [own["removed_links"] for own in documents] == [[], ["Bridge=e99<e3"]]
    assert "link-removed:Bridge=e99<e3" in (DATASET / "ledger.tsv").read_text(encoding="utf-8")
    assert "Bridge=e1<e3" in (DATASET / "fr_a-corefud-train-human.conllu").read_text(encoding="utf-8")


def test_release_removes_such_a_bridge_too(cli):
    write_corefud(map(with_bridges, list(read_corefud("train.conllu"))), "train.conllu")
    assert (cli(*RELEASE).status, verify_release(DATASET)) == (0, [])
    assert "for want of an antecedent: 1." in (DATASET / "README.md").read_text(encoding="utf-8")


def test_the_citation_file_has_the_authors_and_the_licence(cli):
    authors = ("--author", "Martin, Zoé", "--author", "Équipe: ESLO")
    cli(*RELEASE, *authors, "--licence", "CC BY-NC-SA 4.0", "--citation", "@misc{a}")
    assert yaml.safe_load((DATASET / "CITATION.cff").read_bytes()) == {
        "cff-version": "1.2.0",
        "message": "If you use this corpus, please cite it as below. Please also cite: @misc{a}",
        "type": "dataset",
        "title": "CorefUD_French-A",
        "version": "1",
        "authors": [{"family-names": "Martin", "given-names": "Zoé"}, {"name": "Équipe: ESLO"}],
        "license": "CC-BY-NC-SA-4.0",
    }


@pytest.mark.parametrize(
    ("licence", "on_hub"),
    [("CC BY-NC-SA 4.0", "cc-by-nc-sa-4.0"), ("CC BY 4.0, but not the audio", "other")],
)
def test_the_hub_s_library_reads_the_card(cli, licence, on_hub):
    hub = pytest.importorskip("huggingface_hub")
    cli(*RELEASE, "--licence", licence)
    card = hub.DatasetCard.load(DATASET / "README.md")
    assert (card.data.license, card.data.language) == (on_hub, ["fr"])
    assert card.text.lstrip().startswith("# CorefUD")


def test_datasets_finds_the_splits_through_the_card(cli, tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    recipe = make_corpus("c", documents=4)
    text = recipe.read_text().replace("[split]", '[split]\nhuman = ["dev"]')
    recipe.write_text(text + 'formats = ["datasets"]')
    (folder,) = run_recipe(recipe).release.iterdir()
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert {split: len(own) for split, own in loaded.items()} == {"train": 3, "dev": 1, "dev_human": 1}
