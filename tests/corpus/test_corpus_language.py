"""Files state their language, later commands take it from there, and another language is refused."""

from pathlib import Path

import pytest
from notation import document

from asrcoref import MismatchError, read_corefud, run_recipe, write_corefud
from asrcoref.corpus.language import language_of
from asrcoref.corpus.status import with_language
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.review.queue.files import RunFiles

HEARD = "The neighbour bought a bike and she says that it was cheap. You know what they are like with this."
ENGLISH = document(
    "[e1 the neighbour] bought [e2 a bike] and [e1 she] says that [e2 it] was cheap\n"
    "you know what they are like with this",
    "bike",
)
SHORT = document("[e1 Anna] radelt", "rad")


@pytest.fixture(autouse=True)
def english(cli):
    write_corefud(ENGLISH, "human.conllu")
    Path("bike.txt").write_text(HEARD)


def test_the_words_count_first_then_the_stated_language_and_then_the_default():
    assert [language_of(own) for own in (ENGLISH, with_language(SHORT, "de"), SHORT)] == ["en", "de", "fr"]
    write_corefud(with_language(SHORT, "de"), "short.conllu")
    assert (language_of("short.conllu"), language_of(SHORT, "German")) == ("de", "de")


def test_a_corpus_in_two_languages_is_refused():
    with pytest.raises(MismatchError, match=r"human\.conllu is in the language 'en', not 'fr'"):
        language_of([SAMPLE / "human.conllu", "human.conllu"])


def test_english_is_projected_reviewed_and_released_as_english(cli):
    assert cli("project-annotations", "human.conllu", "bike.txt", "-o", "train.conllu").status == 0
    assert next(read_corefud("train.conllu")).get("meta::language") == "en"
    assert RunFiles(Path("train.conllu")).language == "en"
    assert cli("release", "train.conllu", "--name", "A", "--version", "1", "--licence", "CC0").status == 0
    assert Path("releases/CorefUD_English-A-1").is_dir()


def test_a_recipe_takes_the_language_of_its_annotation(cli):
    assert cli("init", "bike.txt", "human.conllu", "-o", "new.toml").status == 0
    assert 'language = "en"' in Path("new.toml").read_text()
    Path("recipe.toml").write_text('[source]\nhuman = "human.conllu"\ntranscripts = "bike.txt"')
    assert next(read_corefud(run_recipe("recipe.toml").work / "silver.conllu")).get("meta::language") == "en"


@pytest.mark.parametrize(
    "command",
    [
        "project-annotations human.conllu bike.txt -o out.conllu",
        "release human.conllu --name A --version 1 --licence CC0 -o out.conllu",
        "export-sheet human.conllu --corrections fixes -o out.conllu",
        "gtm extract human.conllu -o out.conllu",
    ],
)
def test_english_is_refused_as_french(cli, command):
    status, _, err = cli(*command.split(), "--language", "fr")
    assert (status, "language 'en', not 'fr'" in err, Path("out.conllu").exists()) == (2, True, False)
