"""Both back ends, for real, on the smallest Whisper models."""

import json
import os
import re
import shutil
import wave
from dataclasses import replace
from functools import partial
from pathlib import Path

import jiwer
import numpy as np
import pytest

from asrcoref import AsrcorefError, Transcriber, read_transcript
from asrcoref.core.transcript import Segment
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.runtime.cores import choose_threads
from asrcoref.runtime.devices import choose_device
from asrcoref.speech.audio import one_ahead, read_windows

pytestmark = pytest.mark.models

BACKENDS = ["whisperx", "faster-whisper"]
TINY = "openai/whisper-tiny"
# WhisperX's own French aligner is on a host that tests must not depend on; this one fails to load.
NO_ALIGNER = str(SAMPLE)
OPENING = "alors euh depuis combien de temps est-ce que vous habitez ce quartier"


def options(backend, model=TINY):
    return (
        "--model",
        model,
        "--backend",
        backend,
        "--threads",
        1,
        "--device",
        "cpu",
        "--align-model",
        NO_ALIGNER,
    )


@pytest.fixture(scope="module")
def speech():
    from faster_whisper import decode_audio

    return decode_audio(str(SAMPLE / "interview.ogg"))[: 16_000 * 8]


def is_the_opening(text):
    """Whisper tiny hears other words on other processors, so no single word can be relied on."""
    said = re.findall(r"\w+", OPENING.lower())
    return jiwer.cer(" ".join(said), " ".join(re.findall(r"\w+", text.lower())[: len(said)])) < 0.35


def save(path, *channels, rate=16_000):
    Path(path).parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, rate, 0, "NONE", ""))
        file.writeframes((np.stack(channels, axis=1) * 32767).astype("<i2").tobytes())


def encode(path, samples, codec):
    import av

    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.rate = 16_000
        container.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.parametrize("backend", BACKENDS)
def test_real_french_speech_has_a_word_error_rate_under_25_percent(cli, data, backend):
    clips = sorted((data / "speech-fr").glob("*.txt"))
    clips = [clip for clip in clips if clip.with_suffix(".wav").exists()]
    assert len(clips) == 2
    assert (
        cli(
            "transcribe",
            *(c.with_suffix(".wav") for c in clips),
            "-o",
            "out",
            *options(backend, "openai/whisper-base"),
        ).status
        == 0
    )
    for clip in clips:
        texts = clip.read_text(encoding="utf-8"), read_transcript(f"out/{clip.stem}.json").text
        rate = jiwer.wer(*(" ".join(re.findall(r"\w+", text.lower())) for text in texts))
        print(f"{backend} {clip.stem}: WER {rate:.1%}")
        assert rate < 0.25


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_folder_of_stereo_silence_and_junk(cli, speech, backend):
    save("in/a: stéréo.WAV", np.zeros(len(speech) * 3), np.repeat(speech, 3), rate=48_000)
    Path("in/broken.mp3").write_text("not audio")
    save("in/empty.wav", np.zeros(0))
    save("in/silence.wav", np.zeros(48_000))
    encode("in/z.mp3", speech, "libmp3lame")
    encode("in/z2.m4a", speech, "aac")
    status, out, err = cli("transcribe", "in", "-o", "out", *options(backend))
    assert (status, out) == (1, "")
    assert "broken.mp3: not audio" in err
    assert "5 transcribed, 0 skipped, 1 failed" in err
    assert read_transcript("out/silence.json").segments == read_transcript("out/empty.json").segments == ()
    for name in ("a: stéréo", "z", "z2"):
        assert is_the_opening(read_transcript(f"out/{name}.json").text)

    content = json.loads(Path("out/z.json").read_bytes())
    made = content["asrcoref"]
    assert {"text", "start", "end", "words"} == set(content["segments"][0])
    assert (made["model"], made["backend"], made["compute_type"], len(made["revision"])) == (
        TINY,
        backend,
        "int8",
        40,
    )
    assert made["word_times"] == (backend == "faster-whisper") == ("no word times" not in err)
    assert os.environ["PYANNOTE_METRICS_ENABLED"] == "0"


def test_finished_files_are_skipped_until_the_audio_or_a_setting_changes(cli, speech):
    def run(*more):
        return cli("transcribe", "a.wav", "-o", "out", *options("faster-whisper"), *more).err.splitlines()[-1]

    done, skipped = "1 transcribed, 0 skipped, 0 failed.", "0 transcribed, 1 skipped, 0 failed."
    save("a.wav", speech[:32_000])
    assert [run(), run(), run("--force")] == [done, skipped, done]
    save("a.wav", speech[:30_000])
    assert [run(), run("--language", "en")] == [done, done]
    Path("out/a.json").write_text('{"segm')
    assert (run(), Path("out/a.json.broken").read_text()) == (done, '{"segm')
    Path("out/a.json").write_text('{"se')
    assert (run(), len(list(Path("out").glob("a.json.broken*")))) == (done, 2)


def test_no_transcript_is_overwritten_by_surprise(cli, speech):
    save("a/x.wav", speech[:16_000])
    save("b/x.wav", speech[:16_000])
    Path("x.json").write_text('{"segments": []}')
    status, _, err = cli("transcribe", "a", "b", "-o", ".", *options("faster-whisper"))
    assert (status, Path("x.json").read_text()) == (1, '{"segments": []}')
    assert "asrcoref did not write it" in err
    assert "would replace that of a/x.wav" in err


def test_a_checkpoint_is_converted_once_and_the_result_is_a_model_folder(cli, speech, tmp_path, monkeypatch):
    from huggingface_hub import snapshot_download

    monkeypatch.setenv("ASRCOREF_CACHE", str(tmp_path / "cache"))
    source = snapshot_download(TINY, allow_patterns=["*.json", "*.txt", "*.safetensors"])
    shutil.copytree(source, "tuned", ignore=shutil.ignore_patterns("tokenizer.json"))
    save("a.wav", speech)
    first, second = (
        cli("transcribe", "a.wav", "-o", out, *options("faster-whisper", "tuned")) for out in "12"
    )
    assert ("Converting" in first.err, "Converting" in second.err) == (True, False)
    assert Path("1/a.json").read_bytes() == Path("2/a.json").read_bytes()
    (converted,) = tmp_path.glob("cache/whisper/*-int8")
    cli("transcribe", "a.wav", "-o", "3", *options("faster-whisper", converted))
    assert read_transcript("3/a.json").segments == read_transcript("1/a.json").segments != ()


def test_whisperx_gives_word_times_with_an_aligner_and_nothing_from_nltk(speech, tmp_path, monkeypatch):
    import nltk

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(nltk, "download", lambda *_, **__: pytest.fail("NLTK was asked for a download"))
    save(tmp_path / "a.wav", speech)
    transcriber = Transcriber(TINY, device="cpu", threads=1, align_model="facebook/wav2vec2-base-960h")
    heard = transcriber.transcribe(tmp_path / "a.wav")
    words = [word for segment in heard.segments for word in segment.words]
    starts = [word.start for word in words]
    assert is_the_opening(" ".join(word.text for word in words))
    assert starts == sorted(set(starts))
    assert (0.3 < starts[3] < 2, 6 < starts[-1] < 8) == (True, True)
    sentences = ["Voici M. Dupont et Mme. Roy.", "Vous habitez ici ?", "Oui."]
    given = replace(heard, segments=(Segment(" ".join(sentences), 0, 8),))
    assert [own.text for own in transcriber.time_words(given, tmp_path / "a.wav").segments] == sentences


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (("--model", "enormous"), "is not a folder"),
        (("--model", "."), "no config.json"),
        (("--language", "xx"), "no language"),
        (("--device", "cuda:99"), "no device"),
    ],
)
def test_bad_settings_exit_with_2(cli, speech, more, message):
    save("a.wav", speech)
    status, _, err = cli("transcribe", "a.wav", "-o", "out", *options("faster-whisper"), *more)
    assert (status, message in err) == (2, True)


def test_threads_never_outnumber_cores_and_devices_are_checked():
    assert choose_threads(10_000) == choose_threads(None) <= os.cpu_count()
    with pytest.raises(AsrcorefError, match="not a device"):
        choose_device("tpu")


@pytest.mark.gpu
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_gpu_is_chosen_with_float16_and_batches(backend):
    transcript = Transcriber(TINY, backend=backend, align_model=NO_ALIGNER).transcribe(
        SAMPLE / "interview.ogg"
    )
    assert [transcript.provenance[key] for key in ("device", "compute_type", "batch_size")] == [
        "cuda",
        "float16",
        16,
    ]
    assert is_the_opening(transcript.text)


def test_windows_end_in_pauses_and_lose_no_sample():
    (whole,) = read_windows(SAMPLE / "interview.ogg")
    windows = list(one_ahead(read_windows(SAMPLE / "interview.ogg", seconds=25)))
    assert (len(windows), windows[-1].share) == (3, 1)
    assert np.array_equal(np.concatenate([window.samples for window in windows]), whole.samples)
    assert [window.start for window in windows[1:]] == [
        windows[0].seconds,
        windows[0].seconds + windows[1].seconds,
    ]


def test_a_window_is_cut_where_it_is_quietest(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 16_000 * 50)
    noise[int(16_000 * 38.5) : 16_000 * 39] = 0
    save(tmp_path / "a.wav", noise)
    assert [round(window.start, 2) for window in read_windows(tmp_path / "a.wav", seconds=40)] == [0, 38.75]


def test_times_run_on_from_one_window_to_the_next(monkeypatch):
    monkeypatch.setattr("asrcoref.speech.transcriber.read_windows", partial(read_windows, seconds=25))
    shares = []
    transcript = Transcriber(TINY, backend="faster-whisper", threads=1).transcribe(
        SAMPLE / "interview.ogg", shares.append
    )
    starts = [word.start for segment in transcript.segments for word in segment.words]
    assert (starts, shares) == (sorted(starts), sorted(shares))
    assert 55 < starts[-1] < transcript.provenance["duration"] < 59


def test_speech_after_a_damaged_packet_keeps_its_time(tmp_path, speech):
    encode(path := tmp_path / "a.m4a", speech, "aac")
    whole = next(read_windows(path)).seconds
    content = bytearray(path.read_bytes())
    content[10_000:12_000] = b"\xff" * 2000
    path.write_bytes(content)
    assert next(read_windows(path, faults=(faults := []))).seconds == whole
    assert "damaged packets" in faults[0]
