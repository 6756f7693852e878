"""Nobody's split moves, unless they ask for another draw."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from notation import document

from asrcoref import AsrcorefError, read_corefud, run_recipe, split_corpus, write_corefud
from corpora import make_corpus, write_recipe

pytestmark = pytest.mark.usefixtures("cli")
RECORD = Path("splits/assignment.tsv")


def talk(number, recording=None):
    own = document(f"[e{number} il] dort", f"d{number}")
    return replace(own, sentences=(own.sentences[0].with_comment("recording", recording),))


def split(documents, ratio=(8, 1, 1), folder="splits", **options):
    talks = [talk(own) if isinstance(own, int) else own for own in documents]
    written = split_corpus(talks, folder, ratio=ratio, **options)
    return {name: split for split, names in written.items() for name in names}


def sizes(splits):
    return [list(splits.values()).count(name) for name in ("train", "dev", "test")]


def test_added_documents_fill_the_shares_and_move_no_other():
    before, after = split(range(10)), split(range(30))
    assert (before.items() <= after.items(), sizes(after)) == (True, [24, 3, 3])
    assert not before.items() <= split(range(30), folder="fresh").items()


def test_a_document_that_was_away_comes_back_to_its_split():
    before = split(range(30))
    away = min(name for name, own in before.items() if own == "dev")
    split(number for number in range(40) if f"d{number}" != away)
    assert before.items() <= split(range(40)).items()


def test_a_new_document_joins_its_recording():
    before = split([talk(n, f"r{n}") for n in range(10)], by_recording=True)
    after = split([talk(n, f"r{n % 10}") for n in range(20)], by_recording=True)
    assert after == {f"d{n}": before[f"d{n % 10}"] for n in range(20)}


@pytest.mark.parametrize("change", [{"seed": 1}, {"ratio": (1, 1, 1)}])
def test_another_seed_or_ratio_draws_anew_and_can_be_taken_back(change):
    split(range(10))
    grown = split(range(30))
    assert split(range(30), **change) == split(range(30), folder="fresh", **change) != grown
    assert split(range(30), ratio=(80, 10, 10)) == grown


def test_a_folder_with_no_record_keeps_its_splits_unless_the_ratio_is_another():
    before = split(range(20), seed=7)
    RECORD.unlink()
    shutil.copytree("splits", "copy")
    assert before.items() <= split(range(30)).items()
    assert split(range(20), (1, 1, 1), "copy") == split(range(20), (1, 1, 1), "fresh")


def test_a_split_that_would_be_left_empty_is_refused():
    before = split(range(10))
    with pytest.raises(AsrcorefError, match="the documents of test are gone"):
        split(number for number in range(10) if before[f"d{number}"] != "test")


def test_a_record_of_a_later_version_is_refused():
    split(range(10))
    RECORD.write_text(RECORD.read_text().replace("\t1\n", "\t2\n"))
    with pytest.raises(AsrcorefError, match=r"assignment.tsv:2: .*Upgrade asrcoref"):
        split(range(10))


def test_a_work_folder_that_was_drawn_in_another_order_keeps_its_splits():
    make_corpus()
    recipe = write_recipe(split="ratio = { train = 3, dev = 1 }\nseed = 3\nby_recording = true")
    talks = list(read_corefud("human.conllu"))
    write_corefud(talks[:9], "work/recipe/splits/train.conllu")
    write_corefud(talks[9:], "work/recipe/splits/dev.conllu")
    run_recipe(recipe, dry_run=True)
    assert not ("work/recipe" / RECORD).exists()
    assert run_recipe(recipe).splits["dev"] == ["talk09", "talk10", "talk11"]
    Path("work/recipe/splits/dev.conllu").unlink()
    assert run_recipe(recipe).splits["dev"] == ["talk09", "talk10", "talk11"]


def test_a_recipe_with_the_old_key_is_told_what_to_remove():
    make_corpus(documents=2)
    with pytest.raises(AsrcorefError, match=r"recording_key is gone\. Remove that line"):
        run_recipe(write_recipe(split="recording_key = 'file'"))
