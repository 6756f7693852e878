"""How much of the processor to use."""

import os


def choose_threads(threads: int | None) -> int:
    """Never more threads than this process has cores, which would slow it tenfold."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(threads or cores, cores)
