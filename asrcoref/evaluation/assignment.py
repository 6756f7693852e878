"""One-to-one pairings of the greatest total weight, between rows and columns numbered from 0."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import heappop, heappush
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

Weights = Sequence[Mapping[int, float]]
"""For each row, its columns of positive weight."""

# 128 MB of floats.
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

    costs = np.zeros((len(weights), columns))
    for row, options in enumerate(weights):
        costs[row, list(options)] = [-weight for weight in options.values()]
    if len(weights) > columns:
        chosen = {row: column for column, row in enumerate(_cheapest_columns(costs.T))}
    else:
        chosen = dict(enumerate(_cheapest_columns(costs)))
    return {row: column for row, column in sorted(chosen.items()) if column in weights[row]}


def _cheapest_columns(costs: "NDArray[Any]") -> list[int]:
    """One for each row, by Crouse's (2016) shortest paths, with ties broken as SciPy breaks them.

    SciPy itself would add 140 MB to every installation, for this one call.
    """
    import numpy as np

    rows, columns = costs.shape
    row_prices, prices = np.zeros(rows), np.zeros(columns)
    chosen, owners = [-1] * rows, np.full(columns, -1)
    for start in range(rows):
        distances, before = np.full(columns, np.inf), np.zeros(columns, int)
        waiting, passed, row, nearest = np.arange(columns)[::-1].copy(), [], start, 0.0
        while row >= 0:
            through = nearest + costs[row, waiting] - row_prices[row] - prices[waiting]
            before[waiting[through < distances[waiting]]] = row
            distances[waiting] = own = np.minimum(through, distances[waiting])
            tied = np.flatnonzero(own == (nearest := own.min()))
            free = tied[owners[waiting[tied]] < 0]
            place = free[-1] if len(free) else tied[0]
            passed.append(column := int(waiting[place]))
            waiting[place], waiting, row = waiting[-1], waiting[:-1], int(owners[column])
        row_prices[start] += nearest
        row_prices[owners[passed[:-1]]] += nearest - distances[passed[:-1]]
        prices[passed] -= nearest - distances[passed]
        while column >= 0:
            owners[column] = row = int(before[column])
            chosen[row], column = column, chosen[row]
    return chosen


def sparse_pairs(weights: Weights) -> dict[int, int]:
    """The Hungarian method with Dijkstra's search, which only visits rows that compete.

    A dense matrix needs gigabytes for a long document. A row that stays alone takes the column `~row`, of
    weight 0.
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
