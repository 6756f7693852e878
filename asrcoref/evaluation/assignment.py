"""One-to-one pairings of the greatest total weight, between rows and columns numbered from 0."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import heappop, heappush

Weights = Sequence[Mapping[int, float]]
"""For each row, its columns of positive weight."""

# 128 MB of floats, which SciPy may copy once.
MAX_DENSE_CELLS = 16_000_000


def best_total(weights: Weights) -> float:
    return sum(weights[row][column] for row, column in sparse_pairs(weights).items())


def official_pairs(weights: Weights, columns: int) -> dict[int, int]:
    """The pairing that the official scorer picks among equally good ones.

    Its choice is SciPy's on the whole document's matrix, and rows and columns of zeros sway it.
    """
    wishes = [
        (row, column)
        for row, options in enumerate(weights)
        for best in [max(options.values(), default=0)]
        for column, weight in options.items()
        if weight == best
    ]
    pairs = dict(wishes)
    if len(set(pairs.values())) == len(wishes):
        return pairs
    if len(weights) * columns > MAX_DENSE_CELLS:
        return sparse_pairs(weights)

    import numpy as np
    from scipy.optimize import linear_sum_assignment

    costs = np.zeros((len(weights), columns))
    for row, options in enumerate(weights):
        costs[row, list(options)] = [-weight for weight in options.values()]
    chosen = zip(*(side.tolist() for side in linear_sum_assignment(costs)), strict=True)
    return {row: column for row, column in chosen if column in weights[row]}


def sparse_pairs(weights: Weights) -> dict[int, int]:
    """The Hungarian method with Dijkstra's search, which only visits rows that compete.

    SciPy's dense solver needs gigabytes for a long document, and importing it takes as long as
    scoring a corpus. A row that stays alone takes the column `~row`, of weight 0.
    """
    prices: dict[int, float] = defaultdict(float)
    owners: dict[int, int] = {}
    chosen: dict[int, int] = {}
    for start in range(len(weights)):
        reached: dict[int, tuple[float, int]] = {}
        heap: list[tuple[float, bool, int, int]] = []
        row, base = start, 0.0
        while True:
            for column, weight in (*weights[row].items(), (~row, 0.0)):
                if column not in reached:
                    heappush(heap, (base + prices[column] - weight, column in owners, column, row))
            while heap[0][2] in reached:
                heappop(heap)
            distance, is_taken, column, row = heappop(heap)
            reached[column] = distance, row
            if not is_taken:
                break
            row = owners[column]
            base = distance + weights[row][column] - prices[column]
        for passed, (nearer, _) in reached.items():
            prices[passed] += distance - nearer
        while row != start:
            owners[column], chosen[row], column = row, column, chosen[row]
            row = reached[column][1]
        owners[column], chosen[start] = start, column
    return {row: column for row, column in chosen.items() if column >= 0}
