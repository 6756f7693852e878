"""`split` writes no splits that leak, and leaves none behind."""

from dataclasses import replace
from pathlib import Path

import pytest
from notation import document

from asrcoref import read_corefud, write_corefud
from asrcoref.corpus.splits import splits_by_name

SPLIT = ("split", "all.conllu", "-o", "splits")
STORY = "[e{} la voisine] a acheté un vélo et le prête à sa sœur"


def talk(number, recording, text="[e{} il] dort"):
    own = document(text.format(number), f"d{number}")
    return replace(own, sentences=(own.sentences[0].with_comment("recording", recording),))


@pytest.fixture(autouse=True)
def talks(cli):
    write_corefud(own := [talk(number, f"r{number % 4}") for number in range(24)], "all.conllu")
    return own


def recordings():
    files = sorted(Path("splits").glob("*.conllu"))
    return {file.stem: {own.get("recording") for own in read_corefud(file)} for file in files}


def test_a_recording_stays_in_one_split_unless_it_may_be_shared(cli):
    assert cli(*SPLIT, "--ratio", 2, 1, 1, "--allow-shared-recordings").status == 0
    assert sum(map(len, recordings().values())) > 4
    assert cli(*SPLIT, "--ratio", 2, 1, 1).status == 0
    assert list(map(len, recordings().values())) == [1, 1, 2]


def test_to_allow_shared_recordings_moves_nothing(cli):
    cli(*SPLIT, "--ratio", 2, 1, 1)
    together = recordings()
    cli(*SPLIT, "--ratio", 2, 1, 1, "--allow-shared-recordings")
    assert recordings() == together


def test_one_recording_cannot_fill_two_splits(cli):
    write_corefud([talk(1, "tape"), talk(2, "tape")], "all.conllu")
    status, _, err = cli(*SPLIT, "--ratio", 1, 1)
    assert (status, "1 recording cannot fill 2 splits" in err, "--allow-shared" in err) == (2, True, True)


def test_a_manifest_that_divides_a_recording_is_refused(cli):
    Path("m.csv").write_text(
        "document,split\n" + "".join(f"d{n},{'train' if n else 'dev'}\n" for n in range(24))
    )
    status, _, err = cli(*SPLIT, "--manifest", "m.csv")
    assert (status, "are from one recording, r0" in err, Path("splits").exists()) == (1, True, False)
    assert cli(*SPLIT, "--manifest", "m.csv", "--allow-shared-recordings").status == 0


def test_a_manifest_names_the_recordings_that_the_corpus_does_not(cli):
    write_corefud([talk(1, None), talk(2, None)], "all.conllu")
    Path("m.csv").write_text("document,recording,split\nd1,tape,train\nd2,tape,test")
    status, _, err = cli(*SPLIT, "--manifest", "m.csv")
    assert (status, "from one recording, tape" in err) == (1, True)


def test_the_same_text_in_two_splits_is_refused_whatever_the_setting(cli):
    write_corefud([talk(1, "a", STORY), talk(2, "b", STORY)], "all.conllu")
    status, _, err = cli(*SPLIT, "--ratio", 1, 1, "--allow-shared-recordings")
    assert (status, "much the same text" in err, Path("splits").exists()) == (1, True, False)


@pytest.mark.parametrize("has_record", [True, False])
def test_splitting_again_into_two_leaves_no_old_test(cli, has_record):
    cli(*SPLIT, "--ratio", 2, 1, 1)
    if not has_record:
        Path("splits/assignment.tsv").unlink()
    assert cli(*SPLIT, "--ratio", 3, 1).status == 0
    assert {file.name for file in Path("splits").iterdir()} == {
        "assignment.tsv",
        "dev.conllu",
        "train.conllu",
    }


def test_an_old_split_that_was_edited_is_set_aside(cli):
    cli(*SPLIT, "--ratio", "train=3", "extra=1")
    edited = Path("splits/extra.conllu").read_text().replace("dort", "lit")
    Path("splits/extra.conllu").write_text(edited)
    cli(*SPLIT, "--ratio", 3, 1)
    assert (list(recordings()), Path("splits/extra.conllu.kept-1").read_text()) == (["dev", "train"], edited)


def test_an_input_and_a_split_from_elsewhere_are_left_alone(cli, talks):
    write_corefud(talk(99, "other"), "splits/test.conllu")
    write_corefud(talks, "splits/unassigned.conllu")
    assert cli("split", "splits/unassigned.conllu", "-o", "splits", "--ratio", 3, 1).status == 0
    assert list(recordings()) == ["dev", "test", "train", "unassigned"]


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        ("train.conllu valid.conllu Test.conllu", ["train", "dev", "test"]),
        ("Training_2.xml myDevSet.xml x-minitest.xml x_val.xml", ["train", "dev", "test", "dev"]),
        ("train/a.conllu test/b.conllu", ["train", "test"]),
        ("test/a.conllu test/val-de-loire.conllu test/latest.conllu", ["train"] * 3),
        ("corpus.conllu dev.conllu", ["train", "dev"]),
        ("train.conllu heldout.conllu", ["train", ""]),
    ],
)
def test_a_source_goes_to_the_split_that_its_name_means(names, splits):
    assert list(splits_by_name(map(Path, names.split())).values()) == splits
