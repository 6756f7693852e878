"""Array types, and the few operations on rows of different lengths that alignment needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Strings = NDArray[Any]


def ranges(starts: Integers, stops: Integers) -> tuple[Integers, Integers]:
    """The items of all the ranges in a row: the number of each one's range, and the item."""
    sizes = np.maximum(stops - starts, 0)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(sizes) + sizes)[owners]


def changes(values: Integers) -> Flags:
    """Where a value differs from the one before it. The first does."""
    found = np.ones(len(values), bool)
    found[1:] = values[1:] != values[:-1]
    return found


def run_starts(opens: Flags) -> Integers:
    """For each position, where its run begins."""
    return np.maximum.accumulate(np.where(opens, np.arange(len(opens)), 0))


def run_stops(opens: Flags) -> Integers:
    """For each position, where the next run begins."""
    starts = np.flatnonzero(opens)
    return np.append(starts, len(opens))[np.cumsum(opens)]


def totals(values: Floats | Flags) -> Floats:
    """For each position along the last axis, and for its end, the sum of the values before it."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums
