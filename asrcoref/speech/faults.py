"""What a transcript's provenance says went wrong. It is stored, so that later runs know it too."""

import logging
from pathlib import Path

from asrcoref.core.transcript import Transcript

log = logging.getLogger(__name__)

AUDIO_FAULTS, ALIGNER_FAILED = "audio_faults", "aligner_failed"


def warn_of_faults(audio: Path, transcript: Transcript) -> None:
    for fault in transcript.provenance.get(AUDIO_FAULTS, ()):
        log.warning("%s: %s", audio, fault)
    if not transcript.segments:
        log.warning("%s: no speech was heard, so its transcript is empty. Listen to it.", audio)


def awaits_aligner(transcript: Transcript) -> bool:
    """The first release did not record a failure, but its transcripts show one."""
    made = transcript.provenance
    if made.get("backend") != "whisperx" or made.get("skip_word_times"):
        return False
    return bool(made.get(ALIGNER_FAILED, transcript.segments and not made.get("word_times")))
