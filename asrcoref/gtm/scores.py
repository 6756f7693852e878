"""GAP's F1 and bias, accuracy as the paper counts it, and errors by the pronoun's gender."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, get_args

import numpy as np

from asrcoref.core.errors import AsrcorefError, MismatchError
from asrcoref.evaluation.significance import Array, Comparison, compare_counts
from asrcoref.gtm.examples import Choice, GtmExample, groups
from asrcoref.languages import PROFILES
from asrcoref.languages.profile import fold

Measure = Literal[
    "accuracy", "choice_accuracy", "recall", "precision", "f1", "masculine_f1", "feminine_f1", "bias"
]
MEASURE_NAMES: dict[str, str] = {
    "accuracy": "Accuracy",
    "choice_accuracy": "Choice",
    "f1": "F1",
    "masculine_f1": "Masculine F1",
    "feminine_f1": "Feminine F1",
    "bias": "Bias",
}
GENDERS = ("masculine", "feminine", "neutral")
# What is counted for each group and gender. The first four count decisions, and the last two examples.
_COUNTS = _HITS, _FALSE_ALARMS, _MISSES, _REJECTIONS, _CHOSEN, _CHOOSABLE = range(6)


@dataclass(frozen=True, eq=False)
class GtmScores:
    """`scores["f1"]` and the other measures are in percent, or `None` if there is nothing to count."""

    ids: tuple[str, ...] = field(repr=False)
    main_measure: Measure
    """Accuracy if every example has exactly one right candidate, and F1 otherwise."""
    _counts: Array = field(repr=False)

    def __getitem__(self, measure: str) -> float | None:
        (part,), (whole,) = _fraction(self._counts.sum(0, keepdims=True), measure)
        return float(100 * part / whole) if whole else None

    @property
    def errors(self) -> dict[str, int]:
        """Wrong decisions, of which an example has two, by the pronoun's gender."""
        wrong = self._counts[..., [_FALSE_ALARMS, _MISSES]].sum((0, 2))
        return dict(zip(GENDERS, map(round, wrong.tolist()), strict=True))

    def as_dict(self) -> dict[str, Any]:
        figures = {measure: self[measure] for measure in get_args(Measure)}
        return {"examples": len(self.ids), **figures, "errors": self.errors}


def main_measure(examples: Iterable[GtmExample]) -> Measure:
    return "accuracy" if all(sum(example.gold) == 1 for example in examples) else "f1"


def score_gtm(choices: Iterable[Choice]) -> GtmScores:
    """Score the choices of a system against the answers of their examples."""
    made = list(choices)
    examples = [choice.example for choice in made]
    units = groups(examples)
    counts = np.zeros((len(units), len(GENDERS), len(_COUNTS)))
    for unit, members in zip(counts, units, strict=True):
        for choice in (made[index] for index in members):
            own, gold = unit[GENDERS.index(gender(choice.example.words[0]))], choice.example.gold
            for said, is_so in zip(choice.decisions, gold, strict=True):
                own[(_HITS if is_so else _FALSE_ALARMS) if said else (_MISSES if is_so else _REJECTIONS)] += 1
            own[_CHOSEN] += gold[choice.better]
            own[_CHOOSABLE] += any(gold)
    return GtmScores(tuple(example.id for example in examples), main_measure(examples), counts)


def mean_of(runs: Sequence[GtmScores]) -> GtmScores:
    """Of several runs on the same examples."""
    return replace(runs[0], _counts=np.mean([run._counts for run in runs], 0))


def compare_gtm(systems: Mapping[str, GtmScores], measure: str | None = None) -> Comparison:
    """A 95% interval for each system, and a paired test of the first against each other one.

    Groups are what is resampled. The measure is the main one, unless it is given.
    """
    return compare_gtm_runs({name: [scores] for name, scores in systems.items()}, measure)


def compare_gtm_runs(runs: Mapping[str, Sequence[GtmScores]], measure: str | None = None) -> Comparison:
    """The same, for systems that were each trained with one or more seeds."""
    if not (systems := {name: mean_of(own) for name, own in runs.items()}):
        raise AsrcorefError("there is nothing to compare. Give the scores of a system.")
    (name, first), *others = systems.items()
    for other, scores in others:
        if scores.ids != first.ids or scores._counts.shape != first._counts.shape:
            raise MismatchError(f"'{name}' and '{other}' must be scored on the same examples, in one order.")
    measure = measure or first.main_measure
    return compare_counts(
        {name: scores._counts.reshape(len(scores._counts), -1) for name, scores in systems.items()},
        {name: scores[measure] or 0.0 for name, scores in systems.items()},
        partial(_percent, measure=measure),
        measure,
        against_first=True,
        runs={name: [scores[measure] or 0.0 for scores in own] for name, own in runs.items()},
    )


def gender(pronoun: str) -> str:
    """`neutral` stands for every pronoun that shows no gender, or whose language has no profile."""
    word = bare(pronoun)
    if any(word in profile.masculine for profile in PROFILES.values()):
        return "masculine"
    return "feminine" if any(word in profile.feminine for profile in PROFILES.values()) else "neutral"


def bare(pronoun: str) -> str:
    """`il` for `-t-il`."""
    return re.sub("^-(t-)?", "", fold(pronoun))


def _percent(totals: Array, measure: str) -> Array:
    part, whole = _fraction(totals.reshape(len(totals), len(GENDERS), -1), measure)
    return np.divide(100 * part, whole, out=np.zeros(len(totals)), where=whole > 0)


def _fraction(totals: Array, measure: str) -> tuple[Array, Array]:
    """For each row of counts by gender."""
    if measure == "bias":
        (ours, our_whole), (theirs, their_whole) = (
            _fraction(totals, f"{g}_f1") for g in ("feminine", "masculine")
        )
        return ours * their_whole, theirs * our_whole
    if measure not in get_args(Measure):
        raise AsrcorefError(f"'{measure}' is not a measure. Choose from {', '.join(get_args(Measure))}.")
    prefix = measure.removesuffix("_f1")
    own = totals[:, GENDERS.index(prefix)] if prefix in GENDERS else totals.sum(1)
    hits, false_alarms, misses, rejections, chosen, choosable = own.T
    return {
        "accuracy": (hits + rejections, hits + false_alarms + misses + rejections),
        "choice_accuracy": (chosen, choosable),
        "recall": (hits, hits + misses),
        "precision": (hits, hits + false_alarms),
    }.get(measure, (2 * hits, 2 * hits + false_alarms + misses))
