"""How many words get the right speaker from the diariser `local`, in made-up dialogues.

    uv run --all-extras --with piper-tts python benchmarks/speakers.py FOLDER [--tuning] [--shared FOLDER]

FOLDER keeps the audio and the transcripts. $ASRCOREF_SPEAKER_MODEL names the speaker model. The settings of
the diariser were chosen on the dialogues of --tuning, which have other words, and four of the seven voices.
"""

import argparse
import json
import random
import time
import wave
from collections import Counter
from pathlib import Path

import numpy as np
from faster_whisper import decode_audio
from huggingface_hub import hf_hub_download
from scipy.optimize import linear_sum_assignment
from scipy.signal import resample_poly

from asrcoref import Transcriber, Transcript, read_corefud, read_transcript, write_transcript
from asrcoref.speech.audio import SAMPLE_RATE, Samples
from asrcoref.speech.speakers.diariser import Diariser, SpeakerModel

TUNING_VOICES = ["en_US-ljspeech-medium", "en_US-kristin-medium", "en_US-bryce-medium", "en_US-norman-medium"]
REAL = "speech-fr"
VOICES = [*TUNING_VOICES, "en_GB-cori-high", "en_US-john-medium", REAL]
VOICE_SECONDS, DIALOGUE_SECONDS, DIALOGUES = 60, 90, 10
Turns = list[tuple[float, float, str]]


def speech_of(voice: str, data: Path, folder: Path, is_tuning: bool) -> Samples:
    if voice == REAL:
        return np.concatenate([decode_audio(str(clip)) for clip in sorted((data / REAL).glob("F_F_*.wav"))])
    if not (file := folder / f"{voice}.npy").exists():
        from piper import PiperVoice

        path = f"en/{voice.replace('-', '/')}/{voice}.onnx"
        piper = PiperVoice.load(
            *(hf_hub_download("rhasspy/piper-voices", path + end) for end in ("", ".json"))
        )
        sentences = list(read_corefud(data / "ami/human.conllu"))[is_tuning].sentences
        texts = (own.text for own in sentences[VOICES.index(voice) :: len(VOICES)] if len(own.words) > 7)
        pieces: list[Samples] = []
        while sum(map(len, pieces)) < VOICE_SECONDS * SAMPLE_RATE:
            for said in piper.synthesize(next(texts)):
                pieces.append(resample_poly(said.audio_float_array / 2, SAMPLE_RATE, said.sample_rate))
        np.save(file, np.concatenate(pieces).astype(np.float32))
    return np.load(file)


def dialogue(seed: int, voices: dict[str, Samples]) -> tuple[Samples, Turns]:
    draw = random.Random(seed)
    cast = draw.sample(sorted(voices), 2 + seed % 3)
    places = {voice: draw.randrange(len(voices[voice])) for voice in cast}
    pieces, turns, now = [], Turns(), 0.0
    while now < DIALOGUE_SECONDS:
        others = [voice for voice in cast if not turns or voice != turns[-1][2]]
        voice = cast[len(turns)] if len(turns) < len(cast) else draw.choice(others)
        start, places[voice] = places[voice], places[voice] + round(draw.uniform(1, 15) * SAMPLE_RATE)
        said = voices[voice].take(range(start, places[voice]), mode="wrap")
        loud = np.flatnonzero(np.abs(said) > 0.05 * np.abs(said).max())
        pause = np.zeros(round(draw.uniform(0.2, 1) * SAMPLE_RATE) * (len(turns) % 2), np.float32)
        pieces += [said := said[loud[0] : loud[-1]], pause]
        turns.append((now, now + len(said) / SAMPLE_RATE, voice))
        now += (len(said) + len(pause)) / SAMPLE_RATE
    return np.concatenate(pieces), turns


def prepare(folder: Path, data: Path, is_tuning: bool) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    voices = {
        own: speech_of(own, data, folder, is_tuning) for own in (TUNING_VOICES if is_tuning else VOICES)
    }
    whisper = Transcriber(
        "openai/whisper-base", backend="faster-whisper", language="en", beam_size=1, threads=1
    )
    files = [folder / f"{100 * is_tuning + number}.wav" for number in range(DIALOGUES)]
    for audio in (file for file in files if not file.with_suffix(".json").exists()):
        samples, turns = dialogue(int(audio.stem), voices)
        with wave.open(str(audio), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes((samples * 32767).astype("<i2").tobytes())
        audio.with_suffix(".turns").write_text(json.dumps(turns))
        write_transcript(whisper.transcribe(audio), audio.with_suffix(".json"))
    return files


def right_words(transcript: Transcript, turns: Turns) -> tuple[int, int]:
    """Those with the right speaker, under the best pairing of names, and all. The clock says who spoke."""
    pairs: Counter[tuple[str, str | None]] = Counter()
    for word in (word for segment in transcript.segments for word in segment.words):
        middle = (word.start + word.end) / 2
        pairs[min(turns, key=lambda turn: max(turn[0] - middle, middle - turn[1]))[2], word.speaker] += 1
    said, found = ({name for name in names if name} for names in zip(*pairs, strict=True))
    table = np.array([[pairs[a, b] for b in found] for a in said])
    return int(table[linear_sum_assignment(table, maximize=True)].sum()), pairs.total()


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the diariser `local`.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    arguments = parser.parse_args()
    folder = arguments.folder / ("tuning" if arguments.tuning else "test")
    files = prepare(folder, arguments.shared / "data", arguments.tuning)
    print("| The count | Words | Right | Worst dialogue | Right count | × real time |")
    print("|---|--:|--:|--:|--:|--:|")
    for is_given in (True, False):
        scores, counted, seconds, start = [], 0, 0.0, time.process_time()
        for audio in files:
            turns = json.loads(audio.with_suffix(".turns").read_text())
            count = len({voice for *_, voice in turns})
            diariser = Diariser(SpeakerModel.chosen("local", None), count if is_given else None, "cpu", 1)
            made = diariser.diarise(read_transcript(audio.with_suffix(".json")), audio)
            scores.append(right_words(made, turns))
            counted += count == len({word.speaker for segment in made.segments for word in segment.words})
            seconds += turns[-1][1]
        (right, words), worst = map(sum, zip(*scores, strict=True)), min(a / b for a, b in scores)
        row = f"{words:,} | {right / words:.1%} | {worst:.1%} | {counted} of {len(files)}"
        speed = seconds / (time.process_time() - start)
        print(f"| {'Given' if is_given else 'Not given'} | {row} | {speed:.0f} |")


if __name__ == "__main__":
    main()
