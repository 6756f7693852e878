"""Make the demo's audio and transcript again, after a change to asrcoref/demo/human.conllu.

Needs the `asr` extra, and `pico2wave` and `sox` (Debian: libttspico-utils, in non-free, and sox).
"""

import subprocess
import tempfile
from pathlib import Path

from asrcoref import Transcriber, read_corefud, write_transcript
from asrcoref.pipeline.demo import MODEL, SAMPLE

# Pico has one French voice, so the interviewer's is lowered.
PITCH = {"spk1": 80, "spk2": 100}


def main() -> None:
    sentences = [s for document in read_corefud(SAMPLE / "human.conllu") for s in document.sentences]
    audio = SAMPLE / "interview.ogg"
    with tempfile.TemporaryDirectory() as scratch:
        clips = [Path(scratch, f"{number}.wav") for number in range(len(sentences))]
        for sentence, clip in zip(sentences, clips, strict=True):
            text = sentence.text.replace("' ", "'").replace(" -", "-")
            pitch = PITCH[sentence.get("speaker") or "spk2"]
            markup = f'<speed level="88"><pitch level="{pitch}">{text}</pitch></speed>'
            subprocess.run(["pico2wave", "-l", "fr-FR", "-w", clip, markup], check=True)
        subprocess.run(["sox", "-R", *clips, "-C", "2", "--comment", "", audio], check=True)
    write_transcript(
        Transcriber(MODEL, backend="faster-whisper").transcribe(audio), SAMPLE / "interview.json"
    )


if __name__ == "__main__":
    main()
