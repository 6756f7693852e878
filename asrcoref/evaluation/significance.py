"""Confidence intervals and paired tests, with the document as the unit that is resampled."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asrcoref.core.errors import AsrcorefError, MismatchError
from asrcoref.evaluation.scores import Scores, check_metric, measure, pooled

Array = NDArray[np.float64]
Measure = Callable[[Array], Array]
"""A figure for each row of summed counts."""

# Samples are drawn in batches of about this many numbers, so that memory does not grow with the corpus.
BATCH_CELLS = 2_000_000
# Points of F1 within which two sums of the same counts, in another order, are equal.
ROUNDING = 1e-6


@dataclass(frozen=True)
class Estimate:
    """A score, or a difference of two, with its bootstrap interval. One document gives no interval."""

    value: float
    low: float | None
    high: float | None

    def written(self, sign: str = "", digits: int = 2) -> str:
        bounds = "" if self.low is None else f" ({self.low:{sign}.1f} to {self.high:{sign}.1f})"
        return f"{self.value:{sign}.{digits}f}{bounds}"


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`. `p_holm` is the two-sided `p`, corrected for the number of pairs.

    One document gives no test, and both are then `None`.
    """

    first: str
    second: str
    estimate: Estimate
    p: float | None
    p_holm: float | None
    is_significant: bool

    def written(self) -> str:
        if self.p is None:
            return f"{self.estimate.written('+')}, no test"
        return f"{self.estimate.written('+')}, p " + ("< 0.001" if self.p < 0.001 else f"= {self.p:.3f}")


@dataclass(frozen=True)
class Comparison:
    """Each system's score with its interval, and the test of each pair's difference."""

    metric: str
    documents: int
    samples: int
    seed: int
    confidence: float
    systems: Mapping[str, Estimate]
    differences: tuple[Difference, ...]

    @property
    def can_be_significant(self) -> bool:
        """Whether a system that won on every document could be called significantly better."""
        lowest_p = max(2.0 ** (1 - self.documents), 1 / (1 + self.samples))
        return len(self.differences) * lowest_p <= 1 - self.confidence


def compare(
    systems: Mapping[str, Scores],
    *,
    metric: str = "conll",
    samples: int = 10_000,
    seed: int = 0,
    confidence: float = 0.95,
    against_first: bool = False,
) -> Comparison:
    """An interval for each system's F1, and a test for each pair, or for the pairs with the first system."""
    options = {"samples": samples, "seed": seed, "confidence": confidence, "against_first": against_first}
    return compare_runs({name: [scores] for name, scores in systems.items()}, metric, **options)


def compare_runs(
    systems: Mapping[str, Sequence[Scores]], metric: str = "conll", **options: Any
) -> Comparison:
    """The same, for systems that were each trained with one or more seeds."""
    check_metric(metric)
    means = {name: pooled(runs) for name, runs in systems.items()}
    first, documents = next(((name, scores.documents) for name, scores in means.items()), ("", ()))
    for name, scores in means.items():
        if scores.documents != documents or not documents:
            raise MismatchError(f"'{first}' and '{name}' must be scored on the same documents, in one order.")
    return compare_counts(
        {name: np.array(s._counts, float).reshape(len(documents), -1) for name, s in means.items()},
        {name: scores[metric].f1 for name, scores in means.items()},
        partial(_f1, metric=metric),
        metric,
        runs={name: [scores[metric].f1 for scores in runs] for name, runs in systems.items()},
        **options,
    )


def compare_counts(
    counts: Mapping[str, Array],
    values: Mapping[str, float],
    figure: Measure,
    metric: str,
    *,
    samples: int = 10_000,
    seed: int = 0,
    confidence: float = 0.95,
    against_first: bool = False,
    runs: Mapping[str, Sequence[float]] = {},
) -> Comparison:
    """Each system has a row of counts for each document, or whatever else is resampled.

    `runs` has a system's figure for each seed of training. Their spread widens the intervals and the tests.
    """
    if not counts or samples < 1 or seed < 0 or not 0 < confidence < 1:
        raise AsrcorefError(
            "a comparison needs a system, a sample, a seed from 0, and a confidence above 0 and below 1."
        )
    first = next(iter(counts))
    documents = len(counts[first])
    # Every system meets the same draws, which is what pairs them.
    batches = [
        {name: figure(draws @ own) for name, own in counts.items()}
        for draws in _resamples(documents, samples, seed)
    ]
    resampled = {name: np.concatenate([batch[name] for batch in batches]) for name in counts}

    def estimate(value: float, spread: Array) -> Estimate:
        low, high = np.quantile(spread, [(1 - confidence) / 2, (1 + confidence) / 2]).tolist()
        return Estimate(value, low, high) if documents > 1 else Estimate(value, None, None)

    def luck(*names: str) -> Array:
        return _luck_of_seeds([runs.get(name, ()) for name in names], samples, seed)

    pairs = [(a, b) for a, b in combinations(counts, 2) if a == first or not against_first]
    leads = [estimate(values[a] - values[b], resampled[a] - resampled[b] + luck(a, b)) for a, b in pairs]
    tests: list[tuple[float | None, float | None, bool]] = [(None, None, False)] * len(pairs)
    if documents > 1:
        ps = [_randomisation_test(counts[a], counts[b], figure, luck(a, b), seed) for a, b in pairs]
        tests = [(p, holm, holm <= 1 - confidence) for p, holm in zip(ps, _holm(ps), strict=True)]
    differences = (
        Difference(a, b, lead, *test) for (a, b), lead, test in zip(pairs, leads, tests, strict=True)
    )
    estimates = {name: estimate(values[name], resampled[name] + luck(name)) for name in counts}
    return Comparison(metric, documents, samples, seed, confidence, estimates, tuple(differences))


def _luck_of_seeds(systems: Sequence[Sequence[float]], samples: int, seed: int) -> Array:
    """For each sample, how far other seeds might move one system's mean, or the gap between two.

    It follows Student's t with Welch's degrees of freedom, since a few seeds say little of their own spread.
    """
    errors = [(np.var(own, ddof=1) / len(own), len(own) - 1) for own in systems if len(own) > 1]
    if (variance := sum(own for own, _ in errors)) < ROUNDING**2:
        return np.zeros(samples)
    freedom = variance**2 / sum(own**2 / degrees for own, degrees in errors)
    return np.asarray(np.sqrt(variance) * np.random.default_rng([seed, 1]).standard_t(freedom, samples))


def _f1(totals: Array, metric: str) -> Array:
    """For each row of flattened counts."""
    return np.asarray(measure(list(totals.T.reshape(-1, 4, len(totals))), metric).f1)


def _batches(documents: int, samples: int) -> Iterator[range]:
    size = max(1, BATCH_CELLS // documents)
    return (range(start, min(samples, start + size)) for start in range(0, samples, size))


def _resamples(documents: int, samples: int, seed: int) -> Iterator[Array]:
    """How often each sample draws each document."""
    random = np.random.default_rng(seed)
    for batch in _batches(documents, samples):
        yield random.multinomial(documents, np.full(documents, 1 / documents), len(batch)).astype(float)


def _randomisation_test(ours: Array, theirs: Array, figure: Measure, luck: Array, seed: int) -> float:
    """The share of the ways to swap the systems' documents that part them at least as far as they are.

    Each sample also has its `luck` with the seeds.
    """
    documents, samples, random = len(ours), len(luck), np.random.default_rng(seed)

    def gaps(swaps: NDArray[np.int64]) -> Array:
        moved = swaps @ (theirs - ours)
        # Rounding must not leave a speck where the sum is 0, since a speck over a speck is any number.
        a, b = (np.round(totals, 9) for totals in (ours.sum(0) + moved, theirs.sum(0) - moved))
        return figure(a) - figure(b)

    observed = abs(gaps(np.zeros((1, documents), int))[0]) - ROUNDING
    if 2**documents <= samples and not luck.any():
        every = (
            np.array(batch)[:, None] >> np.arange(documents) & 1
            for batch in _batches(documents, 2**documents)
        )
        return sum(int((np.abs(gaps(swaps)) >= observed).sum()) for swaps in every) / (1 << documents)
    some = (random.integers(0, 2, (len(batch), documents)) for batch in _batches(documents, samples))
    drawn = np.concatenate([gaps(swaps) for swaps in some]) + luck
    return (1 + int((np.abs(drawn) >= observed).sum())) / (1 + samples)


def _holm(ps: list[float]) -> list[float]:
    corrected, highest = list(ps), 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        corrected[index] = highest = max(highest, min(1.0, (len(ps) - rank) * ps[index]))
    return corrected
