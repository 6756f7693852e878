"""Small corpora for recipes, cut from the demo's interview."""

import wave
from dataclasses import replace
from pathlib import Path

import numpy as np
from notation import document

from asrcoref import Document, align, read_corefud, read_transcript, write_corefud
from asrcoref.corpus.strict import UniqueIds
from asrcoref.pipeline.demo import SAMPLE

BICYCLE = document("[e1 la voisine] a acheté [e2 un vélo]\n[e1 elle] [e2 le] prête à [e3 sa sœur]", "velo")
BICYCLE_HEARD = "La voisine a acheté un vélo. Elle le prête à sa sœur."
RECIPE = """
[source]
human = "human.conllu"
{source}

[project]
{project}

[split]
{split}

[release]
name = "Test"
version = "{version}"
licence = "CC0 1.0"
citation = "Our own text."
{more}
"""


def write_recipe(folder=".", name="recipe.toml", **changes):
    values = {"source": 'transcripts = "texts"', "split": "ratio = { train = 3, dev = 1 }", "version": "1.0"}
    Path(folder, name).write_text(RECIPE.format(**{"project": "", "more": "", **values, **changes}))
    return Path(folder, name)


def make_corpus(folder=".", documents=12, with_audio=False):
    """One recording for each of the longest turns, as a text that Whisper wrote and maybe as audio."""
    folder, transcript = Path(folder), read_transcript(SAMPLE / "interview.json")
    turns = [s for own in read_corefud(SAMPLE / "human.conllu") for s in own.sentences]
    turns = sorted(turns, key=lambda turn: -len(turn.words))[:documents]
    human = [Document(f"talk{n:02}", (_named(turn, f"talk{n:02}"),)) for n, turn in enumerate(turns)]
    (folder / "texts").mkdir(parents=True)
    write_corefud(map(UniqueIds(), human), folder / "human.conllu")
    for own in human:
        text = align(own, transcript).text
        heard = "".join(token.form + " " * token.space_after for token in text.tokens)
        (folder / "texts" / f"{own.id}.txt").write_text(heard, encoding="utf-8")
        if with_audio:
            save_clip(folder / "audio" / f"{own.id}.wav", text.times[0][0], text.times[-1][1] + 0.2)
    return write_recipe(folder)


def _named(turn, name):
    return replace(turn, comments=(f"# sent_id = {name}-1", f"# text = {turn.text}"))


def save_clip(path, start, end):
    from asrcoref.speech.audio import SAMPLE_RATE, read_windows

    samples = next(read_windows(SAMPLE / "interview.ogg")).samples[
        int(start * SAMPLE_RATE) : int(end * SAMPLE_RATE)
    ]
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype(np.int16).tobytes())


def contents(folder):
    """Every file under it, by its path."""
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}
