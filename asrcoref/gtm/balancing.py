"""Dynamic weight balancing: the paper's Algorithm 1."""

from collections.abc import Mapping, Sequence
from math import exp


def task_weights(tasks: Sequence[str], losses: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """For the next epoch, from the losses of those so far. A task whose loss fell further weighs less."""
    if not losses:
        return dict.fromkeys(tasks, 1 / len(tasks))
    first, last = losses[0], losses[-1]
    squares = {task: (last[task] / first[task]) ** 2 if first[task] else 1.0 for task in tasks}
    powers = {task: exp(square - max(squares.values())) for task, square in squares.items()}
    return {task: power / sum(powers.values()) for task, power in powers.items()}
