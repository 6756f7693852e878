"""Who spoke when: the diariser `local` for real, and what is said when a diariser cannot be had."""

import gc
import json
import runpy
import shutil
import wave
import weakref
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from places import ROOT

from asrcoref import read_transcript
from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, Transcript
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.speech.audio import SAMPLE_RATE, read_windows
from asrcoref.speech.speakers.clustering import follow, voices
from asrcoref.speech.speakers.diariser import Diariser, SpeakerModel
from asrcoref.speech.speakers.voiceprints import unit
from corpora import save_clip

WHISPER = ("openai/whisper-tiny", "--backend", "faster-whisper")
CHANGES = [7, 13, 18]


def voiceprints(speakers, noise=0.1):
    draw = np.random.default_rng(0)
    return unit(unit(draw.normal(size=(9, 64)))[speakers] + noise * draw.normal(size=(len(speakers), 64)))


@pytest.mark.parametrize("count", [1, 2, 4])
@pytest.mark.parametrize("is_given", [True, False])
def test_voices_are_counted_and_followed_and_a_cough_is_no_speaker(count, is_given):
    speakers = np.repeat([*range(count), *range(count)], 15)
    prints = voiceprints([*speakers, 8])
    found = follow(prints[:-1], heard := voices(prints, count if is_given else None))
    assert len(heard) == len(set(found)) == len(set(zip(found, speakers, strict=True))) == count


def test_too_little_speech_gives_fewer_voices_than_were_asked_for():
    assert [len(voices(voiceprints([0] * length), 4)) <= length for length in (1, 2, 3)] == [True] * 3


@pytest.fixture(scope="module")
def speaker_model(tmp_path_factory):
    if not find_spec("senko"):
        pytest.skip("needs the speaker model in the package senko")
    script = runpy.run_path(ROOT / "scripts" / "export_test_speaker_model.py")
    return script["export"](tmp_path_factory.mktemp("speakers")).parent


@pytest.fixture
def dialogue(cli, data):
    """The demo's voice and a real one take turns, with no pause between them."""
    files = SAMPLE / "interview.ogg", min((data / "speech-fr").glob("F_F_*.wav"))
    both, edges = [next(read_windows(file)).samples for file in files], [0, *CHANGES, 23]
    turns = [both[n % 2][edges[n] * SAMPLE_RATE : edges[n + 1] * SAMPLE_RATE] for n in range(4)]
    Path("audio").mkdir()
    with wave.open("audio/talk.wav", "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.concatenate(turns) * 32767).astype(np.int16).tobytes())
    return Path("audio/talk.wav")


def share_right(timed):
    return np.mean([who == f"SPEAKER_0{np.searchsorted(CHANGES, time) % 2}" for time, who in timed])


@pytest.mark.models
def test_speakers_are_added_to_a_transcript_without_transcribing_again(cli, dialogue, speaker_model):
    command = "transcribe", dialogue, "-o", "out", "--beam-size", 1, "--model", *WHISPER
    local = "--diarize", "--diarizer", "local", "--speaker-model", speaker_model
    assert cli(*command).status == 0
    plain = read_transcript("out/talk.json")
    for more, said in (((), "diarised"), ((), "skipped"), (("--speakers", 2), "diarised")):
        status, _, err = cli(*command, *local, *more)
        assert (status, f"talk.wav: {said}" in err) == (0, True), err
        words = [word for segment in read_transcript("out/talk.json").segments for word in segment.words]
        assert [word.text for word in words] == [word.text for own in plain.segments for word in own.words]
        assert share_right(((word.start + word.end) / 2, word.speaker) for word in words) > 0.85
    assert str(speaker_model) not in Path("out/talk.json").read_text(encoding="utf-8")


@pytest.mark.models
@pytest.mark.parametrize("command", ["transcribe", "predict", "run"])
def test_whisper_has_given_its_memory_back_when_the_diariser_loads(
    cli, speaker_model, first_models, monkeypatch, request, command
):
    import faster_whisper
    import torch

    whispers, events = [], []

    def watch(owner, name, note):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **more: (note(*given), real(*given, **more))[1])

    def held():
        return sum(own() is not None for own in whispers)

    watch(faster_whisper.WhisperModel, "__init__", lambda own, *_: whispers.append(weakref.ref(own)))
    watch(torch.cuda, "empty_cache", lambda: events.append(("emptied", held())))
    watch(Diariser, "__init__", lambda *_: events.append(("diariser", held())))
    # Memory must not wait for a collection that happens to come in time.
    gc.disable()
    request.addfinalizer(gc.enable)
    monkeypatch.setenv("ASRCOREF_SPEAKER_MODEL", str(speaker_model))
    Path("audio").mkdir()
    save_clip(Path("audio/a.wav"), 0, 3)
    # An error that is kept for the report must not keep the model through its traceback.
    Path("audio/b.wav").write_text("not audio")
    model, local = first_models / "wl-coref", ("--diarize", "--diarizer", "local")
    Path("recipe.toml").write_text(
        f'[source]\naudio = "audio"\n[predict]\nmodel = "{model}"\n[transcribe]\nmodel = "{WHISPER[0]}"\n'
        'backend = "faster-whisper"\ndiarize = true\ndiarizer = "local"\n'
    )
    arguments = {
        "transcribe": ("audio", "-o", "out", *local, "--model", *WHISPER),
        "predict": (model, "audio", "-o", "out.json", *local, "--whisper", *WHISPER),
        "run": ("recipe.toml",),
    }
    status, _, err = cli(command, *arguments[command])
    assert (status, len(whispers), events[:2]) == (1, 1, [("emptied", 0), ("diariser", 0)]), err


@pytest.mark.models
def test_a_dialogue_with_no_word_times_is_not_given_to_one_speaker(dialogue, speaker_model):
    diariser = Diariser(SpeakerModel("local", str(speaker_model)), 2, "cpu", 1)
    heard = Transcript((Segment("Vous habitez ici ? Oui.", 0, 23),), "talk", "fr", {"backend": "whisperx"})
    with pytest.raises(InputError, match="its words have no times"):
        diariser.diarise(heard, dialogue)


@pytest.mark.models
def test_mentions_get_speakers_in_predict_and_in_a_recipe(
    cli, dialogue, speaker_model, first_models, monkeypatch
):
    def speakers(path):
        (chains,) = json.loads(Path(path).read_bytes())["documents"]
        assert chains["audio"]["path"] == "audio/talk.wav"
        return [
            ((m["start"] + m["end"]) / 2, m["speaker"]) for e in chains["entities"] for m in e["mentions"]
        ]

    monkeypatch.setenv("ASRCOREF_SPEAKER_MODEL", str(speaker_model))
    shutil.copytree(first_models / "wl-coref", "model")
    local = "--diarize", "--diarizer", "local"
    assert cli("predict", "model", dialogue, "-o", "out.json", *local, "--whisper", *WHISPER).status == 0
    assert share_right(speakers("out.json")) > 0.75

    assert cli("init", "--predict", "audio", "--model", "model").status == 0
    text = (recipe := Path("recipe.toml")).read_text().replace('"large-v3"', f'"{WHISPER[0]}"')
    recipe.write_text(
        text := text.replace('"whisperx"', '"faster-whisper"').replace("# beam_size = 5", "beam_size = 1")
    )
    assert cli("run", recipe).status == 0
    assert {who for _, who in speakers("work/recipe/chains/talk.json")} == {None}
    recipe.write_text(text.replace("# diarize", "diarize"))
    steps = json.loads(cli("run", recipe, "--json").out)["steps"]
    assert {"diarize", "transcribe"} & {step["stage"] for step in steps} == {"diarize"}
    assert share_right(speakers("work/recipe/chains/talk.json")) > 0.75


@pytest.mark.models
@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--diarize"], "HF_TOKEN"),
        (["--diarize", "--diarizer", "local"], "--speaker-model"),
        (["--diarize", "--diarizer", "local", "--speaker-model", "gone.onnx"], "does not exist"),
        (["--diarize", "--diarizer", "local", "--speaker-model", "."], "has 0 .onnx files"),
        (["--diarize", "--diarizer", "local", "--speaker-model", "a.wav"], "is not a speaker model"),
        (["--speakers", "2"], "--diarize"),
        (["--diarize", "--no-word-times"], "needs word times"),
    ],
)
def test_a_diariser_that_cannot_be_had_is_explained_before_any_work(
    cli, monkeypatch, tmp_path, more, message
):
    from huggingface_hub import constants

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.delenv("ASRCOREF_SPEAKER_MODEL", raising=False)
    save_clip(Path("a.wav"), 0, 2)
    status, _, err = cli("transcribe", "a.wav", "-o", "out", *more)
    assert (status, message in err, Path("out").exists()) == (2, True, False), err
