"""Transcription against stock WhisperX, with the same model and audio; or peak memory on three hours.

    python benchmarks/transcription.py [--memory | --accuracy MODEL...] [--threads N] [--shared FOLDER]

The audio is real French speech, then ANCOR text spoken by Pico (see scripts/speak_corpus.py).
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path

import jiwer

from asrcoref import Transcriber, read_corefud
from asrcoref.runtime.cores import choose_threads
from asrcoref.runtime.devices import disable_telemetry
from asrcoref.speech.models import resolve_model

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "scripts"))
from speak_corpus import speak  # noqa: E402

MODEL = "openai/whisper-base"
SETTINGS = {
    "`faster-whisper`": {},
    "`faster-whisper --no-word-times`": {"word_times": False},
    "`faster-whisper --no-word-times --beam-size 1`": {"word_times": False, "beam_size": 1},
}


def make_audio(data: Path, folder: Path) -> tuple[Path, str]:
    clips, texts = [], []
    for text in sorted((data / "speech-fr").glob("F_F_*.txt")):
        clips.append(folder / f"{text.stem}.wav")
        subprocess.run(["sox", "-R", text.with_suffix(".wav"), "-r16k", "-c1", "-b16", clips[-1]], check=True)
        texts.append(text.read_text(encoding="utf-8"))
    for document in read_corefud(next((data / "ancor-asr").glob("*.conllu"))):
        clips.append(folder / f"{document.id}.wav")
        speak(replace(document, sentences=document.sentences[100:112]), clips[-1])
        texts += (sentence.text for sentence in document.sentences[100:112])
    subprocess.run(["sox", *clips, folder / "all.flac"], check=True)
    return folder / "all.flac", " ".join(texts)


def stock_whisperx(threads: int) -> Callable[[Path], str]:
    """Its command's defaults, but with no aligner, which only helps it."""
    import torch
    import whisperx
    from faster_whisper import decode_audio

    torch.set_num_threads(threads)
    folder = str(resolve_model(MODEL, "int8", None).folder)
    model = whisperx.load_model(folder, "cpu", compute_type="int8", language="fr", threads=threads)
    return lambda audio: " ".join(
        segment["text"] for segment in model.transcribe(decode_audio(str(audio)), batch_size=8)["segments"]
    )


def ours(threads: int, model: str = MODEL, **settings: int) -> Callable[[Path], str]:
    transcriber = Transcriber(model, backend="faster-whisper", device="cpu", threads=threads, **settings)
    return lambda audio: transcriber.transcribe(audio).text


def speed(audio: Path, reference: str, threads: int) -> None:
    seconds = float(subprocess.check_output(["soxi", "-D", audio]))
    systems = {"Stock WhisperX": stock_whisperx(threads)}
    systems |= {name: ours(threads, **settings) for name, settings in SETTINGS.items()}
    print(f"{seconds:.0f} s of audio, {len(reference.split())} words, {threads} threads\n")
    print("| Setting | Time | CPU time | × real time | Ratio | WER |\n|---|--:|--:|--:|--:|--:|")
    peer = 0.0
    for name, transcribe in systems.items():
        transcribe(next(audio.parent.glob("F_F_*.wav")))  # Loading and warming up are not timed.
        start, cpu_start = time.perf_counter(), time.process_time()
        text = transcribe(audio)
        spent, cpu = time.perf_counter() - start, time.process_time() - cpu_start
        peer = peer or spent
        wer = error_rate(reference, text)
        row = f"{spent:.1f} s | {cpu:.1f} s | {seconds / spent:.1f} | {peer / spent:.2f} | {wer:.1%}"
        print(f"| {name} | {row} |", flush=True)


def accuracy(models: list[str], data: Path, threads: int) -> None:
    """On the real clips alone."""
    texts = sorted((data / "speech-fr").glob("F_F_*.txt"))
    print(f"| Model | Back end | {' | '.join(text.stem for text in texts)} |\n|---|---|--:|--:|")
    for model, backend in product(models, ("whisperx", "faster-whisper")):
        transcriber = Transcriber(model, backend=backend, device="cpu", threads=threads, word_times=False)
        heard = (transcriber.transcribe(text.with_suffix(".wav")).text for text in texts)
        rates = map(error_rate, (text.read_text(encoding="utf-8") for text in texts), heard)
        print(f"| `{model}` | {backend} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


def error_rate(*texts: str) -> float:
    return jiwer.wer(*(" ".join(re.findall(r"\w+", text.lower())) for text in texts))


def memory(audio: Path, threads: int) -> None:
    transcribe = ours(threads, "openai/whisper-tiny", word_times=False, beam_size=1)
    for minutes in (20, 180):
        long = audio.with_name("long.flac")
        subprocess.run(["sox", audio, long, "repeat", "99", "trim", "0", str(60 * minutes)], check=True)
        words = len(transcribe(long).split())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{minutes} minutes, {words} words: {peak:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure transcription.")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--accuracy", nargs="+", metavar="MODEL")
    arguments = parser.parse_args()
    disable_telemetry()
    warnings.simplefilter("ignore")
    if arguments.accuracy:
        accuracy(arguments.accuracy, arguments.shared / "data", choose_threads(arguments.threads))
        return
    with tempfile.TemporaryDirectory() as scratch:
        audio, reference = make_audio(arguments.shared / "data", Path(scratch))
        if arguments.memory:
            memory(audio, choose_threads(arguments.threads))
        else:
            speed(audio, reference, choose_threads(arguments.threads))


if __name__ == "__main__":
    main()
