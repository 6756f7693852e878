"""What a resolver finds in a document, and how sure it is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asrcoref.core.document import Document
from asrcoref.resolvers.calibration import Calibration
from asrcoref.resolvers.decoding import Found
from asrcoref.resolvers.examples import bounds_of, with_spans
from asrcoref.resolvers.memory import Array


class Antecedent(NamedTuple):
    """An entity that a mention may belong to."""

    mention: int | None
    """The place in `document.mentions()` of the entity's likeliest mention, or `None` for a new entity."""
    probability: float


@dataclass(frozen=True)
class Prediction:
    """A resolved document. Each list has an item for each of its `mentions()`, in their order."""

    document: Document
    confidences: list[float]
    """The probability that the words are a mention, and that it belongs to its entity."""
    antecedents: list[Antecedent]
    """What the model chose."""
    alternatives: list[Antecedent | None]
    """Its second choice, which is another entity."""


def prediction_of(
    document: Document, found: Found, types: Sequence[str], calibration: Calibration | None = None
) -> Prediction:
    votes: defaultdict[int, Array | float] = defaultdict(float)
    for span, guess in found.items():
        if guess.types is not None:
            votes[span.entity] += guess.types
    resolved = with_spans(
        document, found, {entity: types[int(np.argmax(own))] for entity, own in votes.items()}
    )
    places = {bounds: place for place, bounds in enumerate(bounds_of(resolved))}
    numbered = {guess.number: places[span[:2]] for span, guess in found.items()}
    # Of two spans on the same words, `with_spans` keeps the first.
    guesses = {span[:2]: guess for span, guess in reversed(found.items())}
    confidences, chosen = [], []
    for bounds, place in places.items():
        guess = guesses[bounds]
        confidences.append(calibration.apply(guess.confidence) if calibration else guess.confidence)
        options = (
            (numbered.get(antecedent, place), probability) for antecedent, probability in guess.options
        )
        chosen.append([Antecedent(None if other == place else other, own) for other, own in options])
    return Prediction(
        resolved, confidences, [own[0] for own in chosen], [own[1] if own[1:] else None for own in chosen]
    )
