"""The second step of en-spoken's recipe: one more epoch, in which the model learns to see twice as far.

python models/en-spoken/widen.py FIRST_MODEL OUTPUT
"""

import re
import sys
from pathlib import Path

import asrcoref

GUM = Path(__file__).resolve().parents[3] / "shared/data/gum-full"
SPOKEN = "conversation, court, interview, podcast, speech, vlog"
# Five of the dev set's eleven spoken documents chose these settings. The other six are only scored.
CHOOSING = "grounded|cyclone|bangladesh|impeachment|portland"

if __name__ == "__main__":
    first, output = sys.argv[1:]
    dev = [own for own in asrcoref.read_corefud(GUM / "dev.conllu") if re.search(CHOOSING, own.id)]
    settings = {"epochs": 1, "window": 512, "horizon": 1000, "favoured_genres": SPOKEN}
    print(asrcoref.train(GUM / "train.conllu", dev, output, start=first, threads=1, **settings))
