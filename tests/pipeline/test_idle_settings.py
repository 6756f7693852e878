"""An option or a section that would have no effect is refused."""

from pathlib import Path

import pytest

from asrcoref import InputError, run_recipe, write_corefud
from corpora import BICYCLE, BICYCLE_HEARD

PREDICTING = '[source]\ntranscripts = "velo.txt"\n{}\n[predict]\nmodel = "{{model}}"\n'
PROJECTING = '[source]\nhuman = "human.conllu"\ntranscripts = "velo.txt"\n'
READY = '[split.ready]\ndev = {{ file = "human.conllu" }}\n'


@pytest.fixture(autouse=True)
def bicycle(cli):
    write_corefud(BICYCLE, "human.conllu")
    Path("velo.txt").write_text(BICYCLE_HEARD, encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "idle"),
    [
        (PREDICTING.format("[project]\nmin_confidence = 0.5"), "[project]"),
        (PREDICTING.format('patterns = "velo.txt"'), "source.patterns"),
        (PROJECTING + '[transcribe]\nmodel = "small"', "[transcribe]"),
        (READY + '[reparse]\nmodel = "small"', "[reparse]"),
        (READY + '[corrections]\nfolder = "corrections"', "[corrections]"),
    ],
)
def test_a_recipe_names_the_section(first_models, text, idle):
    Path("recipe.toml").write_text(text.format(model=(first_models / "wl-coref").as_posix()))
    with pytest.raises(InputError) as caught:
        run_recipe("recipe.toml")
    assert f"{idle} does nothing" in str(caught.value)


@pytest.mark.parametrize(
    ("arguments", "idle"),
    [
        ("init --predict velo.txt --language en", "--language"),
        ("init --predict velo.txt --name Radio", "--name"),
        ("init --predict velo.txt --patterns missing.csv", "--patterns"),
        ("init velo.txt human.conllu --model mine", "--model"),
        ("predict fr-spoken velo.txt -o out.json --whisper small", "--whisper"),
    ],
)
def test_a_command_names_the_option(cli, arguments, idle):
    status, _, err = cli(*arguments.split())
    assert (status, idle in err, "nothing" in err, Path("recipe.toml").exists()) == (2, True, True, False)


@pytest.mark.models
def test_a_recipe_that_predicts_applies_its_corrections(cli, first_models):
    text = PREDICTING.format('[corrections]\nfolder = "corrections"')
    Path("recipe.toml").write_text(text.format(model=(first_models / "wl-coref").as_posix()))
    work = run_recipe("recipe.toml").work
    assert cli("sign-off", work / "silver.conllu", "velo", "--corrections", "corrections").status == 0
    assert run_recipe("recipe.toml").failures == {}
    assert "meta::annotation = gold" in (work / "corpus.conllu").read_text(encoding="utf-8")
