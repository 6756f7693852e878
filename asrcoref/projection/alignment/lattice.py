"""The best path, and the probability of each node, in many small lattices at once.

The nodes of a lattice are consecutive, from its start to its end, and an edge leads to a higher level.
One array operation handles one level of every lattice.
"""

from itertools import pairwise

import numpy as np

from asrcoref.projection.alignment.arrays import Flags, Floats, Integers, changes


class Lattices:
    def __init__(self, levels: Integers, tails: Integers, heads: Integers, ends: Integers) -> None:
        """Starts have level 0, and every other node has an edge that leads to it."""
        order = np.argsort(levels[heads] * len(levels) + heads, kind="stable")
        self.tails, self.heads = tails[order], heads[order]
        self._ends, self._size = ends, len(levels)
        self._firsts = np.flatnonzero(changes(self.heads))
        nodes = self.heads[self._firsts]
        bounds = [*np.flatnonzero(changes(levels[nodes])).tolist(), len(nodes)]
        edges = np.append(self._firsts, len(order))[bounds].tolist()
        self._steps = [
            (nodes[a:b], slice(c, d), self._firsts[a:b] - c)
            for (a, b), (c, d) in zip(pairwise(bounds), pairwise(edges), strict=True)
        ]

    def solve(self, weights: Floats) -> tuple[Flags, Floats]:
        """From the log odds of each edge: whether each node is on the best path, and its probability."""
        best, total = np.zeros(self._size), np.zeros(self._size)
        for nodes, edges, firsts in self._steps:
            tails = self.tails[edges]
            best[nodes] = np.maximum.reduceat(best[tails] + weights[edges], firsts)
            total[nodes] = np.logaddexp.reduceat(total[tails] + weights[edges], firsts)

        previous = np.arange(self._size)
        is_best = best[self.tails] + weights == best[self.heads]
        previous[self.heads[is_best]] = self.tails[is_best]
        shares = np.exp(total[self.tails] + weights - total[self.heads])
        is_chosen, probability = np.zeros(self._size, bool), np.zeros(self._size)
        is_chosen[self._ends], probability[self._ends] = True, 1.0
        for nodes, edges, _ in reversed(self._steps):
            is_chosen[previous[nodes[is_chosen[nodes]]]] = True
            np.add.at(probability, self.tails[edges], probability[self.heads[edges]] * shares[edges])
        return is_chosen, np.minimum(probability, 1.0)
