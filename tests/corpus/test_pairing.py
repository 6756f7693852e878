"""A recording and its transcripts are one document, for `init`, a recipe and `predict` alike."""

import hashlib
import json
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from asrcoref import Transcript, run_recipe, write_transcript
from asrcoref.corpus.pairing import paired
from asrcoref.corpus.recordings import Catalogue, any_suffixes
from asrcoref.pipeline.demo import SAMPLE
from corpora import BICYCLE_HEARD


def touch(names):
    for name in names.split():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(BICYCLE_HEARD, encoding="utf-8")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("a.wav a.txt a.srt", [("a.srt", "a.wav")]),
        ("a.mp3.txt a.mp3.words.json", [("a.mp3.words.json", None)]),
        ("a.mp3 a.mp3.json b.wav", [("a.mp3.json", "a.mp3"), ("b.wav", "b.wav")]),
        ("a.1.txt a.2.txt", [("a.1.txt", None), ("a.2.txt", None)]),
        ("sound/a.wav text/a.txt", [("text/a.txt", "sound/a.wav")]),
        ("1968/a.txt 1968/a.wav 1969/a.txt", [("1968/a.txt", "1968/a.wav"), ("1969/a.txt", None)]),
        ("a.txt work/r/store/format_version work/r/chains/a.json", [("a.txt", None)]),
    ],
)
def test_each_recording_counts_once(cli, names, expected):
    touch(names)
    found = paired(Catalogue("in", any_suffixes()).groups())
    assert [tuple(own and own.relative_to("in").as_posix() for own in pair) for pair in found] == expected


@pytest.mark.parametrize(
    ("names", "keys"), [("a.wav a.txt", ["transcripts"]), ("a.wav a.txt b.wav", ["audio", "transcripts"])]
)
def test_init_transcribes_only_what_has_no_transcript(cli, first_models, names, keys):
    touch(names)
    status, _, err = cli("init", "--predict", "in", "--model", first_models / "wl-coref")
    assert (status, "a.txt, of a.txt, a.wav" in err, f"{len(keys)} recording" in err) == (0, True, True)
    assert list(tomllib.loads(Path("recipe.toml").read_text())["source"]) == keys


@pytest.mark.models
def test_the_chains_of_a_transcript_lead_to_its_audio(cli, first_models):
    touch("a.ogg.txt")
    shutil.copy(SAMPLE / "interview.ogg", "in/a.ogg")
    provenance = {"audio": "tape.wav", "audio_sha256": "0" * 64}
    write_transcript(replace(Transcript.from_text(BICYCLE_HEARD), provenance=provenance), "in/b.json")
    cli("init", "--predict", "in", "--model", first_models / "wl-coref")
    chains = run_recipe("recipe.toml").work / "chains"
    assert cli("predict", first_models / "wl-coref", "in", "-o", "all.json").status == 0
    digest = hashlib.sha256(Path("in/a.ogg").read_bytes()).hexdigest()
    for files in ([chains / "a.json", chains / "b.json"], [Path("all.json")]):
        documents = [own for file in files for own in json.loads(file.read_bytes())["documents"]]
        assert {own["id"]: own["audio"] for own in documents} == {
            "a": {"path": "in/a.ogg", "sha256": digest},
            "b": {"path": "in/tape.wav", "sha256": "0" * 64},
        }
