"""Make a confidence mean what it says: of the mentions that get 0.8, four in five are right."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from asrcoref.core.document import Document
from asrcoref.resolvers.examples import bounds_of

_EDGE = 1e-4
_BINS = 10


class Calibration(BaseModel):
    """Platt's scaling: a straight line through the log-odds."""

    slope: float = 1.0
    intercept: float = 0.0

    def apply(self, confidence: float) -> float:
        return float(1 / (1 + np.exp(-self.slope * _log_odds(confidence) - self.intercept)))


def fit_calibration(
    confidences: Sequence[float], are_right: Sequence[bool], start: Calibration
) -> Calibration:
    """A few mentions move it only a little from `start`, and it never changes their order."""
    from scipy.optimize import minimize

    odds, signs = _log_odds(confidences), np.where(are_right, 1, -1)
    prior = np.array([start.slope, start.intercept])

    def cost(line: NDArray[Any]) -> float:
        return float(np.logaddexp(0, -signs * (line[0] * odds + line[1])).sum() + ((line - prior) ** 2).sum())

    slope, intercept = minimize(cost, prior, bounds=[(0.05, None), (None, None)]).x.round(3).tolist()
    return Calibration(slope=slope, intercept=intercept)


def right_mentions(key: Document, found: Document) -> list[bool]:
    """For each of `found.mentions()`: whether the key has it, and agrees on what it follows.

    It must corefer in the key with an earlier mention of its entity, or be the first of its entity in both.
    """
    entities = {bounds: m.entity for bounds, (_, m) in zip(bounds_of(key), key.mentions(), strict=True)}
    firsts = {entity: bounds for bounds, entity in reversed(entities.items())}
    earlier: dict[str, set[str | None]] = {}
    verdicts = []
    for bounds, (_, mention) in zip(bounds_of(found), found.mentions(), strict=True):
        entity, before = entities.get(bounds), earlier.setdefault(mention.entity, set())
        verdicts.append(entity is not None and (entity in before if before else firsts[entity] == bounds))
        before.add(entity)
    return verdicts


def calibration_error(confidences: Sequence[float], are_right: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy, over ten equal ranges of confidence."""
    sure = np.array(confidences)
    gaps = np.bincount((sure * _BINS).astype(int).clip(max=_BINS - 1), sure - np.array(are_right))
    return float(np.abs(gaps).sum() / len(sure))


def _log_odds(probabilities: ArrayLike) -> NDArray[Any]:
    bounded = np.clip(probabilities, _EDGE, 1 - _EDGE)
    return np.asarray(np.log(bounded / (1 - bounded)))
