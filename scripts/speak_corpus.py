"""Speak a CorefUD file with a synthetic French voice, one FLAC file a document.

    python scripts/speak_corpus.py HUMAN.conllu AUDIO_FOLDER [--only REGEX]

It stands in for recordings that cannot be had. Needs `pico2wave` and `sox` (Debian: libttspico-utils,
in non-free, and sox).
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from asrcoref import Document, read_corefud

# Pico has one French voice, so every second speaker's is lowered.
PITCHES = (80, 100)


def speak(document: Document, audio: Path, *sox_options: str) -> None:
    speakers = sorted({sentence.get("speaker") or "" for sentence in document.sentences})
    with tempfile.TemporaryDirectory() as scratch:
        clips = [Path(scratch, f"{number}.wav") for number in range(len(document.sentences))]
        for sentence, clip in zip(document.sentences, clips, strict=True):
            text = re.sub("[<>&]", " ", sentence.text.replace("' ", "'").replace(" -", "-"))
            pitch = PITCHES[speakers.index(sentence.get("speaker") or "") % len(PITCHES)]
            markup = f'<speed level="88"><pitch level="{pitch}">{text}</pitch></speed>'
            subprocess.run(["pico2wave", "-l", "fr-FR", "-w", clip, markup], check=True)
        subprocess.run(["sox", "-R", *clips, *sox_options, "--comment", "", audio], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Speak a CorefUD file.")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="A pattern that the ids of the documents must hold.")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for document in read_corefud(arguments.corpus):
        if document.id and re.search(arguments.only, document.id):
            speak(document, arguments.folder / f"{document.id}.flac")


if __name__ == "__main__":
    main()
