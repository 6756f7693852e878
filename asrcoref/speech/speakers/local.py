"""The diariser that needs no token: voice detection, voiceprints and clustering. It hears no overlap."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asrcoref.formats.transcripts.speaker_turns import SpeakerTurn
from asrcoref.speech.audio import SAMPLE_RATE, AudioChunk
from asrcoref.speech.speakers.clustering import follow, voices
from asrcoref.speech.speakers.voiceprints import Vectors, VoicePrinter

CLIP, HOP = 3 * SAMPLE_RATE // 2, SAMPLE_RATE // 2


class Speech(NamedTuple):
    """A stretch without a pause. Each voiceprint stands for the time between two `edges`."""

    edges: list[float]
    prints: Vectors
    is_long: bool
    """Or else its one clip was filled by repeating it."""


class LocalDiariser:
    def __init__(self, model: Path, threads: int) -> None:
        self._print = VoicePrinter(model, threads)

    def __call__(self, windows: Iterable[AudioChunk], count: int | None) -> list[SpeakerTurn]:
        return turns_of([speech for window in windows for speech in self.speech_in(window)], count)

    def speech_in(self, window: AudioChunk) -> Iterator[Speech]:
        from faster_whisper.vad import VadOptions, get_speech_timestamps

        options = VadOptions(min_silence_duration_ms=200, speech_pad_ms=50)
        for found in get_speech_timestamps(window.samples, options) if window.seconds >= 0.1 else ():
            samples = window.samples[found["start"] : found["end"]]
            spare = max(len(samples) - CLIP, 0)
            starts = np.linspace(0, spare, 1 + round(spare / HOP), dtype=int).tolist()
            edges = [0, *((a + b + CLIP) / 2 for a, b in pairwise(starts)), len(samples)]
            yield Speech(
                [round(window.start + (found["start"] + edge) / SAMPLE_RATE, 3) for edge in edges],
                self._print([np.resize(samples[start : start + CLIP], CLIP) for start in starts]),
                len(samples) >= CLIP / 2,
            )


def turns_of(speech: list[Speech], count: int | None) -> list[SpeakerTurn]:
    if not speech:
        return []
    # Short noises are alike whoever makes them, and would form a speaker of their own.
    clear = [own.prints for own in speech if own.is_long] or [own.prints for own in speech]
    speakers, turns = voices(np.concatenate(clear), count), []
    for own in speech:
        at = 0
        for speaker, run in groupby(follow(own.prints, speakers)):
            turns.append(SpeakerTurn(own.edges[at], own.edges[at := at + len(list(run))], str(speaker)))
    return turns
