"""What the tests of every trainer share."""

import subprocess
import sys
from pathlib import Path

from asrcoref.pipeline.demo import SAMPLE

ARCHITECTURES = ["corpipe", "wl-coref"]
HUMAN = SAMPLE / "human.conllu"
DEV = Path(__file__).with_name("short.conllu")
"""Two lines of the demo, too few to count as a copy. A model that knows the demo by heart scores 100."""
# The window is shorter than the documents, so some antecedents are only in the memory.
QUICK = {"window": 96, "batch_tokens": 1, "learning_rate": 3e-3, "encoder_learning_rate": 3e-3, "hidden": 256}


def flags(encoder, **settings):
    settings = {"encoder": encoder, "threads": 1, "device": "cpu", **settings}
    return [str(item) for name, value in settings.items() for item in (f"--{name.replace('_', '-')}", value)]


def options(encoder, **more):
    return flags(encoder, **QUICK | more)


def kill_at(message, *command):
    """Run a command in a process of its own, and kill it once it has said this."""
    run = subprocess.Popen([sys.executable, "-m", "asrcoref", *command], stderr=subprocess.PIPE, text=True)
    while message not in run.stderr.readline():
        assert run.poll() is None
    run.kill()
    run.communicate()
