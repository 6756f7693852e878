"""What goes wrong on a user's own machine: its GPU, its memory, its network and its audio.

Faults of a GPU are raised where torch and CTranslate2 raise them, with their own types and words.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from test_transcribe import TINY, encode, is_the_opening, options, save, speech

from asrcoref import Transcriber, read_corefud, read_transcript
from asrcoref.core.errors import InputError, ModelError
from asrcoref.core.trees import is_parsed
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.runtime import devices as runtime
from asrcoref.speech.audio import read_windows

__all__ = ["speech"]
pytestmark = pytest.mark.models

ALIGNER = "facebook/wav2vec2-base-960h"
NO_MEMORY = "CUDA failed with error out of memory"
NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"
WITHOUT_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("THE NETWORK WAS USED", file=sys.stderr)
        raise OSError(101, "Network is unreachable")

sys.addaudithook(refuse)
from asrcoref.cli import main
main(sys.argv[1:])
"""


def write_recipe(transcribe):
    Path("audio").mkdir(exist_ok=True)
    shutil.copy(SAMPLE / "interview.ogg", "audio")
    shutil.copy(SAMPLE / "human.conllu", ".")
    source = '[source]\nhuman = "human.conllu"\naudio = "audio"\n'
    parser = '[reparse]\nmodel = "small"\n'
    Path("recipe.toml").write_text(
        f'{source}[transcribe]\nmodel = "{TINY}"\nbeam_size = 1\n{transcribe}\n{parser}'
    )


def unreachable(*_, **__):
    raise OSError(101, "Network is unreachable")


@pytest.fixture
def cards(monkeypatch):
    """Give the machine a GPU for each fault. One whose fault is None computes on the CPU."""
    import torch

    def install(*faults):
        def ones(*size, device):
            if fault := faults[int(device.partition(":")[2])]:
                raise fault
            return torch.full(size, 1.0)

        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(faults))
        monkeypatch.setattr(torch, "ones", ones)

    caches = runtime.gpu_fault, runtime._cpu_instead
    for cache in caches:
        cache.cache_clear()
    yield install
    for cache in caches:
        cache.cache_clear()


def test_a_card_that_torch_has_no_code_for_gives_the_cpu_and_the_reason(cards, caplog):
    import torch

    cards(torch.AcceleratorError(NO_KERNEL))
    assert runtime.choose_device("auto") == "cpu"
    assert "The CPU is used" in caplog.text
    assert "no kernel image" in caplog.text
    with pytest.raises(ModelError, match=r"no kernel image.*--device cpu"):
        runtime.choose_device("cuda")


def test_a_full_card_is_passed_over_for_the_next(cards):
    import torch

    cards(torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 MiB"), None)
    assert runtime.choose_device("auto") == "cuda:1"
    with pytest.raises(ModelError, match="Another program may be using it"):
        runtime.choose_device("cuda:0")


def test_a_card_that_only_torch_can_use_gives_the_cpu(monkeypatch, caplog, speech, tmp_path):
    import ctranslate2

    if ctranslate2.get_cuda_device_count():
        pytest.skip("needs a machine on which CTranslate2 finds no GPU")
    monkeypatch.setattr("asrcoref.speech.transcriber.choose_device", lambda _: "cuda:0")
    save(tmp_path / "a.wav", speech)
    transcript = Transcriber(TINY, backend="faster-whisper", threads=1).transcribe(tmp_path / "a.wav")
    assert (transcript.provenance["device"], is_the_opening(transcript.text)) == ("cpu", True)
    assert "did not load on cuda:0" in caplog.text


@pytest.mark.parametrize("backend", ["whisperx", "faster-whisper"])
def test_a_batch_that_does_not_fit_is_halved_and_no_word_is_lost(monkeypatch, caplog, backend):
    import faster_whisper

    whisper = Transcriber(
        TINY, backend=backend, threads=1, device="cpu", batch_size=4, beam_size=1, word_times=False
    )
    kind = type(whisper._loaded[0]._backend.model)
    assert issubclass(kind, faster_whisper.WhisperModel)
    real, room = kind.encode, 1

    def encode_in_little_memory(self, features):
        if features.ndim == 3 and len(features) > room:
            raise RuntimeError(NO_MEMORY)
        return real(self, features)

    monkeypatch.setattr(kind, "encode", encode_in_little_memory)
    halved = whisper.transcribe(SAMPLE / "interview.ogg")
    assert "goes on with a batch size of 1" in caplog.text
    assert (halved.provenance["batch_size"], is_the_opening(halved.text)) == (1, True)
    assert halved.segments == whisper.transcribe(SAMPLE / "interview.ogg").segments
    assert halved.segments[-1].end > 55
    room = 0
    with pytest.raises(InputError, match=r"out of memory.*smaller model"):
        whisper.transcribe(SAMPLE / "interview.ogg")


def test_a_failed_aligner_is_tried_again_without_whisper(cli, speech, monkeypatch):
    import torch
    import whisperx

    def run():
        status, _, err = cli("transcribe", "a.wav", "-o", "out", *options("whisperx")[:-1], ALIGNER)
        assert status == 0
        return err, read_transcript("out/a.json")

    def no_memory(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB")

    save("a.wav", speech)
    with monkeypatch.context() as cut_off:
        cut_off.setattr(whisperx, "load_align_model", unreachable)
        err, first = run()
    assert ("Network is unreachable" in err, is_the_opening(first.text)) == (True, True)
    monkeypatch.setattr(whisperx, "load_model", None)
    with monkeypatch.context() as full:
        full.setattr(whisperx, "align", no_memory)
        err, second = run()
    assert ("out of memory" in err, second.segments) == (True, first.segments)
    _, third = run()
    assert (third.text, third.provenance["word_times"]) == (first.text, True)
    assert all(segment.words for segment in third.segments)


def test_a_recipe_tries_the_aligner_again_on_each_run(cli, monkeypatch):
    import whisperx

    from asrcoref.runtime import models

    def has_word_times():
        (path,) = Path().glob("**/transcripts/interview.json")
        return read_transcript(path).provenance["word_times"]

    write_recipe(f'align_model = "{ALIGNER}"')
    with monkeypatch.context() as cut_off:
        cut_off.setattr(whisperx, "load_align_model", unreachable)
        assert (cli("run", "recipe.toml").status, has_word_times()) == (0, False)
    monkeypatch.setattr(whisperx, "load_model", None)
    models.unload_models()
    assert (cli("run", "recipe.toml").status, has_word_times()) == (0, True)


def test_from_empty_caches_download_is_all_that_a_run_with_no_network_needs(cli, tmp_path):
    names = ("HF_HOME", "ASRCOREF_CACHE", "TORCH_HOME", "STANZA_RESOURCES_DIR")
    caches = {name: str(tmp_path / "caches" / name) for name in names}
    variables = {name: value for name, value in os.environ.items() if name != "HF_HUB_CACHE"} | caches

    def run(*arguments, program=("-c", WITHOUT_NETWORK)):
        return subprocess.run(
            [sys.executable, *program, *arguments], env=variables, capture_output=True, text=True
        )

    write_recipe('backend = "faster-whisper"')
    before = run("doctor", "recipe.toml", "--json")
    checkup = json.loads(before.stdout)
    assert (before.returncode, checkup["models"][0]["status"]) == (1, "missing")
    assert {cache["variable"] for cache in checkup["caches"]} == set(names)
    assert "asrcoref download" in checkup["problems"][-1]

    fetched = run("download", "recipe.toml", program=("-c", "from asrcoref.cli import main; main()"))
    assert (fetched.returncode, f"Downloading {TINY}, 151" in fetched.stderr) == (0, True), fetched.stderr
    done = run("run", "recipe.toml", "--work", "work")
    assert (done.returncode, "THE NETWORK WAS USED" in done.stderr + before.stderr) == (0, False), done.stderr
    assert is_the_opening(read_transcript("work/transcripts/interview.json").text)
    documents = [document for path in Path("work/splits").glob("*.conllu") for document in read_corefud(path)]
    assert all(is_parsed(sentence) for document in documents for sentence in document.sentences)
    assert sum(len(list(document.mentions())) for document in documents) > 10


def test_download_names_what_it_could_not_fetch_and_fetches_the_rest(cli):
    write_recipe(f'align_model = "{SAMPLE}"')
    status, out, _ = cli("download", "recipe.toml", "--json")
    found = {model["what"]: model["status"] == "failed" for model in json.loads(out)}
    assert (status, found) == (2, {"Whisper": False, "aligner": True})


def test_doctor_states_the_french_aligner_s_licence_and_a_card_s_fault(cli, cards):
    import torch

    cli("doctor")
    cards(torch.AcceleratorError(NO_KERNEL))
    status, out, _ = cli("doctor", "--json")
    checkup = json.loads(out)
    assert (status, "no kernel image" in checkup["devices"][1]["fault"]) == (0, True)
    assert "CC BY-NC 4.0" in next(model["note"] for model in checkup["models"] if model["what"] == "aligner")


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3"])
def test_audio_that_was_cut_short_is_refused(tmp_path, speech, suffix):
    encode(path := tmp_path / f"a{suffix}", speech, {".wav": "pcm_s16le", ".flac": "flac"}.get(suffix, "mp3"))
    list(read_windows(path, faults=(faults := [])))
    assert faults == []
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="shorter than its header says"):
        list(read_windows(path))


def test_an_inverted_channel_is_heard_and_the_warning_lasts(cli, speech):
    save("a.wav", speech, -speech)
    save("silent.wav", np.zeros(32_000))
    for _ in range(2):
        err = cli("transcribe", "a.wav", "silent.wav", "-o", "out", *options("faster-whisper")).err
        assert "a.wav: one channel is the inverse" in err
        assert "silent.wav: no speech was heard" in err
    assert is_the_opening(read_transcript("out/a.json").text)


@pytest.mark.gpu
def test_a_real_gpu_is_tried_and_a_real_lack_of_memory_is_known():
    import torch

    assert (runtime.gpu_fault(0), runtime.choose_device("auto")) == ("", "cuda:0")
    with pytest.raises(torch.OutOfMemoryError) as raised:
        torch.empty(2**42, device="cuda")
    assert runtime.is_out_of_memory(raised.value)
