"""A setting is declared once, and a command and a call check it alike."""

import re
import subprocess
import sys

import pytest

from asrcoref import AsrcorefError
from asrcoref.projection.project import Policy
from asrcoref.projection.settings import ProjectSettings
from asrcoref.resolvers.settings import TrainingSettings
from asrcoref.speech.settings import TranscribeSettings


@pytest.mark.parametrize(
    ("command", "model"), [("train", TrainingSettings), ("project-annotations", ProjectSettings)]
)
def test_help_has_each_field_with_its_description_and_default(cli, command, model):
    entries = re.split(r"\n  (?=--)", cli(command, "--help").out)
    shown = {entry.split()[0]: "".join(entry.split()) for entry in entries}
    for name, field in model.model_fields.items():
        entry = shown[f"--{name.replace('_', '-')}"]
        assert "".join((field.description or "").split()) in entry
        is_shown = field.default not in (None, "") and not isinstance(field.default, bool)
        assert not is_shown or f"default:{field.default}" in entry


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("transcribe a -o b --diarizer pyannote", "--diarizer does nothing without --diarize. Add it."),
        ("transcribe a -o b --device gpu", "--device: 'gpu' is not a device."),
        ("transcribe a -o b --beam-size 0", "Invalid value for '--beam-size'"),
        ("train a --dev b -o c --learning-rate 0", "--learning-rate: it should be greater than 0"),
        ("reparse a -o b --model ./absent", "--model: absent does not exist. Check the path."),
    ],
)
def test_a_command_names_the_flag(cli, line, message):
    status, _, err = cli(*line.split())
    assert (status, message in err) == (2, True)


def test_a_call_names_the_argument():
    with pytest.raises(AsrcorefError, match="min_match: it should be less than or equal to 1, and is 30"):
        ProjectSettings.given(min_match=30)
    with pytest.raises(TypeError, match=r"polcy: no such setting. Did you mean policy"):
        ProjectSettings.given(polcy="repair")


def test_a_call_may_give_paths_enums_and_a_card(tmp_path):
    settings = TranscribeSettings.given(model=tmp_path, device="cuda:1", beam_size=None)
    assert (settings.model, settings.device, settings.beam_size) == (str(tmp_path), "cuda:1", 5)
    assert ProjectSettings.given(policy=Policy("published")).policy == "published"


def test_the_list_of_commands_loads_no_model_of_settings():
    command = [sys.executable, "-X", "importtime", "-m", "asrcoref", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert {"typer", "pydantic", "numpy"} & set(imported) == {"typer"}
