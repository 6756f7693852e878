"""A resolver's scores on an annotated file, its calibration, its types, and its recall of far links.

uv run --all-extras python benchmarks/ready_models.py MODEL KEY [--only PATTERN] [--without PATTERN]
"""

import argparse
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from prediction import in_float32

from asrcoref import Document, Prediction, Resolver, read_corefud, score
from asrcoref.resolvers.calibration import calibration_error, right_mentions
from asrcoref.resolvers.examples import bounds_of
from asrcoref.resolvers.installed import find_model

FAR = 1000


def verdicts(key: Document, found: Document) -> Iterator[tuple[str, bool]]:
    """On each type of a mention that was found, and on each link from a mention to the one before it."""
    ours = dict(zip(bounds_of(found), (mention for _, mention in found.mentions()), strict=True))
    has_types, chains = any(m.fields.get("etype") for _, m in key.mentions()), defaultdict(list)
    for bounds, (sentence, mention) in zip(bounds_of(key), key.mentions(), strict=True):
        chains[mention.entity].append((bounds, sentence.words[mention.head].upos in ("NOUN", "PROPN")))
        if has_types and bounds in ours:
            is_right = ours[bounds].fields.get("etype") == mention.fields.get("etype")
            yield "Type accuracy", is_right
            if mention.fields.get("etype"):
                yield "Type accuracy where the key has a type", is_right
    for chain in chains.values():
        for (one, is_noun), (other, is_also) in pairwise(chain):
            is_linked = one in ours and other in ours and ours[one].entity == ours[other].entity
            if other[0] - one[0] > FAR:
                yield f"Recall of links over {FAR:,} words", is_linked
            elif is_noun and is_also:
                yield "Recall of shorter links between nouns", is_linked


def without_speakers(document: Document) -> Document:
    return replace(document, sentences=tuple(s.with_comment("speaker", None) for s in document.sentences))


def main() -> None:
    parser = argparse.ArgumentParser(description="Score a resolver.")
    parser.add_argument("model", type=find_model)
    parser.add_argument("key", type=Path)
    parser.add_argument("--only", default="", help="a pattern that the documents' ids hold")
    parser.add_argument("--without", default="(?!)", help="a pattern that they do not hold")
    parser.add_argument("--hide-speakers", action="store_true")
    parser.add_argument("--float32", action="store_true")
    arguments = parser.parse_args()
    keys = [
        without_speakers(own) if arguments.hide_speakers else own
        for own in read_corefud(arguments.key)
        if re.search(arguments.only, own.id) and not re.search(arguments.without, own.id)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        model = in_float32(arguments.model, Path(scratch, "model")) if arguments.float32 else arguments.model
        report(keys, list(map(Resolver(model, device="cpu").predict, keys)))


def report(keys: list[Document], predictions: list[Prediction]) -> None:
    found = [own.document for own in predictions]
    for match in ("exact", "head"):
        print(f"CoNLL, {match} matching: {score(keys, found, match=match).conll:.2f}")
    confidences = [confidence for own in predictions for confidence in own.confidences]
    are_right = [verdict for pair in zip(keys, found, strict=True) for verdict in right_mentions(*pair)]
    print(f"Calibration error: {calibration_error(confidences, are_right):.3f}")
    measures = defaultdict(list)
    for pair in zip(keys, found, strict=True):
        for name, verdict in verdicts(*pair):
            measures[name].append(verdict)
    for name, own in sorted(measures.items()):
        print(f"{name}: {100 * fmean(own):.1f}% of {len(own):,}")


if __name__ == "__main__":
    main()
