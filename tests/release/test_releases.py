import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from notation import document
from places import STORED

from asrcoref import diff_releases, read_corefud, read_ledger, verify_release, write_corefud
from asrcoref.files.plain import file_digest
from asrcoref.pipeline.demo import SAMPLE
from corpora import contents

FIRST_FORMAT = STORED / "CorefUD_French-Demo-1.0.zip"
FOLDER = Path("releases/CorefUD_French-Demo-1.0")
DATASET = FOLDER / "CorefUD_French-Demo"
ALLOW = "--allow-shared-recordings"
OPTIONS = (ALLOW, "--name", "Demo", "--version", "1.0", "--licence", "GPL-3.0-or-later")


@pytest.fixture
def splits(cli):
    cli(
        "project-annotations",
        SAMPLE / "human.conllu",
        SAMPLE / "interview.json",
        "-o",
        "all.conllu",
        "--ledger",
        "l.tsv",
    )
    Path("m.csv").write_text("document,split\ninterview-1,train\ninterview-2,dev\n")
    cli("split", "all.conllu", "-o", "splits", "--manifest", "m.csv", ALLOW)
    return Path("splits")


def test_a_release_has_corefud_s_layout_a_card_and_checksums(cli, splits):
    more = (
        "--ledger",
        "l.tsv",
        "--human",
        SAMPLE / "human.conllu",
        "--gold",
        "dev",
        "--citation",
        "@misc{a_b}",
    )
    status, _, err = cli("release", splits, *OPTIONS, *more)
    assert (status, "warning" in err) == (0, False)
    split = re.sub(b"# meta::word_errors.*\n", b"", (splits / "train.conllu").read_bytes())
    assert (DATASET / "fr_demo-corefud-train.conllu").read_bytes() == split
    card = (DATASET / "README.md").read_text()
    for line in (
        "| #mentions | 21 | 32 |",
        "| WER | 11.2% | 9.6% |",
        "| Dropped | 3 | 0 |",
        "@misc{a_b}",
        "GPL-3.0",
        "sets `allow_shared_recordings`. These recordings have documents in more than one split: interview",
    ):
        assert line in card
    assert "train.conllu | silver |\n| dev | fr_demo-corefud-dev.conllu | gold |" in card
    with zipfile.ZipFile(f"{FOLDER}.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == contents(FOLDER)
    assert [cli("verify", path).status for path in (FOLDER, DATASET, f"{FOLDER}.zip", "releases")] == [0] * 4


def test_a_version_is_never_overwritten_even_if_only_its_archive_is_left(cli, splits):
    cli("release", splits, *OPTIONS)
    released = contents("releases")
    assert (cli("release", splits, *OPTIONS).status, contents("releases")) == (1, released)
    shutil.rmtree(FOLDER)
    assert (cli("release", splits / "dev.conllu", *OPTIONS).status, FOLDER.exists()) == (1, False)
    assert (cli("release", splits, *OPTIONS).status, contents("releases")) == (0, released)


def test_invalid_data_and_a_document_in_two_splits_are_refused(cli, splits):
    shutil.copy(splits / "dev.conllu", splits / "test.conllu")
    status, _, err = cli("release", splits, *OPTIONS)
    assert (status, "duplicate-document" in err) == (1, True)
    (splits / "test.conllu").unlink()
    (splits / "dev.conllu").write_text((splits / "dev.conllu").read_text().replace("--1)", "--9)", 1))
    status, _, err = cli("release", splits, *OPTIONS)
    assert (status, "mention-head-out-of-range" in err, Path("releases").exists()) == (1, True, False)


@pytest.mark.parametrize("option", ["--name", "--version", "--language", "--gold"])
def test_an_option_cannot_name_a_path(cli, splits, option):
    status, _, err = cli("release", splits, *OPTIONS, option, "../x")
    assert (status, option in err) == (2, True)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def edit_with_checksum(path, old, new):
    before = file_digest(path)
    edit(path, old, new)
    edit(path.with_name("SHA256SUMS"), before, file_digest(path))


DEV = DATASET / "fr_demo-corefud-dev.conllu"


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda: edit(DEV, "AlignBegin=", "AlignBegin=1"), "checksum-mismatch"),
        (lambda: DEV.unlink(), "missing-file"),
        (lambda: (DATASET / "SHA256SUMS").unlink(), "missing-file"),
        (lambda: (DATASET / "release.json").unlink(), "missing-file"),
        (lambda: (DATASET / "release.json").write_text("{"), "unreadable-file"),
        (lambda: (DATASET / "notes.txt").touch(), "unlisted-file"),
        (lambda: edit(DATASET / "SHA256SUMS", "  README", "  ../README"), "malformed-checksum"),
        (lambda: edit_with_checksum(DEV, "--1)", "--9)"), "mention-head-out-of-range"),
        (lambda: edit_with_checksum(DEV, "id = interview-2\n", "id = other\n"), "missing-document"),
        (
            lambda: edit_with_checksum(DATASET / "release.json", '"gold": false', '"gold": true'),
            "record-mismatch",
        ),
        (
            lambda: edit_with_checksum(DATASET / "release.json", 'recordings": true', 'recordings": false'),
            "shared-recording",
        ),
    ],
)
def test_verify_finds_each_kind_of_damage(cli, splits, damage, code):
    cli("release", splits, *OPTIONS)
    damage()
    status, out, _ = cli("verify", FOLDER, "--json")
    assert (status, code in {problem["code"] for problem in json.loads(out)}) == (1, True)


def test_what_is_no_release_of_ours_exits_with_2(cli, splits):
    cli("release", splits, *OPTIONS)
    edit_with_checksum(DATASET / "release.json", '"format_version": 3', '"format_version": 4')
    Path("cut.zip").write_bytes(Path(f"{FOLDER}.zip").read_bytes()[:500])
    for path, message in (
        (FOLDER, "Upgrade asrcoref"),
        ("cut.zip", "not a whole zip"),
        (splits, "not a release"),
    ):
        status, _, err = cli("verify", path)
        assert (status, message in err) == (2, True)


def test_a_release_of_the_first_format_still_opens(tmp_path):
    assert [problem.code for problem in verify_release(FIRST_FORMAT)] == ["shared-recording"]
    assert list(diff_releases(FIRST_FORMAT, FIRST_FORMAT)) == []
    shutil.unpack_archive(FIRST_FORMAT, tmp_path)
    (dev,) = read_corefud(tmp_path / "CorefUD_French-Demo" / "fr_demo-corefud-dev.conllu")
    assert (dev.id, len(list(dev.mentions()))) == ("interview-2", 33)
    assert len(list(read_ledger(tmp_path / "CorefUD_French-Demo" / "ledger.tsv"))) == 57


@pytest.mark.parametrize(
    ("new", "changes"),
    [
        ("[x le chat] voit [y un rat] et [x il] court", []),
        ("[e1 le chat] voit un rat et [e1 il] court", [("mention-removed", "un rat", "")]),
        ("[e1 le chat] voit [e2 un rat] et [e1 il] [e3 court]", [("mention-added", "", "court")]),
        ("le [e1 chat] voit [e2 un rat] et [e1 il] court", [("mention-changed", "le chat", "chat")]),
        (
            "[e1 *le chat] voit [e2 un rat] et [e1 il] court",
            [("head-moved", "le chat (chat)", "le chat (le)")],
        ),
        (
            "[e1 le chat] voit [e2 un rat] et [e2 il] court",
            [("mention-relinked", "il (e1: le chat)", "il (e2: un rat)")],
        ),
        ("[e1 le chat] voit [e2 un rat]\net [e1 il] court", [("sentences", "1 sentences", "2 sentences")]),
        (
            "alors [e1 le chat] voit [e2 un ras] et [e1 il] court",
            [("text", "8 words", "9 words, 2 edited"), ("mention-changed", "un rat", "un ras")],
        ),
    ],
)
def test_diff_names_each_change_to_a_mention(tmp_path, new, changes):
    for name, text in (("old", "[e1 le chat] voit [e2 un rat] et [e1 il] court"), ("new", new)):
        write_corefud([document(text)], tmp_path / f"{name}.conllu")
    assert [
        (c.kind, c.old, c.new) for c in diff_releases(tmp_path / "old.conllu", tmp_path / "new.conllu")
    ] == changes


def test_diff_names_the_documents_and_settings_that_changed(cli, splits):
    write_corefud([document("[x1 a]", "gone")], "test.conllu")
    cli("release", splits, "test.conllu", *OPTIONS)
    write_corefud([document("[x1 a]", "new")], "dev.conllu")
    (splits / "dev.conllu").rename(splits / "test.conllu")
    cli(
        "release",
        splits,
        "dev.conllu",
        "--name",
        "Demo",
        "--version",
        "2",
        "--licence",
        "CC0",
        ALLOW,
        "--gold",
        "train",
    )
    status, out, err = cli("diff", f"{FOLDER}.zip", "releases/CorefUD_French-Demo-2")
    assert (status, "in 4 documents" in err) == (0, True)
    for line in (
        "licence = GPL-3.0-or-later → licence = CC0",
        "document-moved    dev → test",
        "silver → gold",
        "new: 1 document-added",
        "gone: 1 document-removed",
    ):
        assert line in out
