"""Run tasks on this machine: in this process, or in several."""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import suppress
from functools import cached_property
from multiprocessing.connection import Connection
from typing import Protocol

from asrcoref.core.errors import AsrcorefError
from asrcoref.pipeline.engine.tasks import ATTEMPTS, DIED, Task, TaskResult, Workplace, execute
from asrcoref.runtime.cores import choose_threads
from asrcoref.runtime.devices import count_gpus, count_working_gpus
from asrcoref.runtime.models import unload_models

log = logging.getLogger(__name__)


class Executor(Protocol):
    def run(self, tasks: Sequence[Task], place: Workplace) -> Iterator[tuple[Task, TaskResult]]:
        """Run the tasks of one stage, and yield each as it ends."""

    def close(self) -> None: ...


class InProcess:
    def __init__(self, threads: int | None) -> None:
        self._threads = choose_threads(threads)

    def run(self, tasks: Sequence[Task], place: Workplace) -> Iterator[tuple[Task, TaskResult]]:
        return ((task, execute(task, place, self._threads, is_worker=False)) for task in tasks)

    def close(self) -> None:
        unload_models()


class Processes:
    """Each worker is a pool of its own, for the death of one would break a shared pool's other tasks."""

    def __init__(self, jobs: int, threads: int | None) -> None:
        self._cores = choose_threads(threads)
        if (allowed := min(jobs, self._cores)) < jobs:
            log.warning("%d jobs were asked for, and %d will run: one for each core.", jobs, allowed)
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._held_end = self._context.Pipe(duplex=False)
        self._workers = [self._start() for _ in range(allowed)]
        self._running: dict[Future[TaskResult], tuple[int, Task, int]] = {}

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, self._context, _set_up_worker, (self._lifeline,))

    @cached_property
    def _gpus(self) -> int:
        """They are tried in a process that ends, and so gives their memory back."""
        if not count_gpus():
            return 0
        with self._start() as prober:
            return prober.submit(count_working_gpus).result()

    def run(self, tasks: Sequence[Task], place: Workplace) -> Iterator[tuple[Task, TaskResult]]:
        _check_importable(tasks[0], place)
        count = min(len(self._workers), len(tasks))
        if tasks[0].device not in (None, "cpu"):
            count = min(count, self._gpus or count)
        threads = self._cores // count
        waiting, idle = deque((task, 1) for task in tasks), list(reversed(range(count)))
        running = self._running
        while waiting or running:
            while waiting and idle:
                worker, (task, attempt) = idle.pop(), waiting.popleft()
                running[self._submit(worker, task, place, threads)] = worker, task, attempt
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, task, attempt = running.pop(future)
                idle.append(worker)
                if not isinstance(future.exception(), BrokenExecutor):
                    yield task, future.result()
                elif attempt < ATTEMPTS:
                    log.warning("A worker died on %s, which will be tried again.", task.subject)
                    waiting.appendleft((task, attempt + 1))
                else:
                    yield task, TaskResult(failure=DIED)

    def _submit(self, worker: int, task: Task, place: Workplace, threads: int) -> Future[TaskResult]:
        try:
            return self._workers[worker].submit(execute, task, place, threads)
        except BrokenExecutor:
            self._workers[worker].shutdown()
            self._workers[worker] = self._start()
            return self._workers[worker].submit(execute, task, place, threads)

    def close(self) -> None:
        if self._running:
            self._held_end.close()
        with ThreadPoolExecutor(len(self._workers)) as together:
            list(together.map(ProcessPoolExecutor.shutdown, self._workers))
        self._held_end.close()
        self._lifeline.close()


def _check_importable(task: Task, place: Workplace) -> None:
    """A worker gets a function by its name, so it cannot get one from a notebook, or a lambda."""
    try:
        needs_script = b"__main__" in pickle.dumps((task.stage, place.set_up))
        if not needs_script or hasattr(sys.modules["__main__"], "__file__"):
            return
    except (pickle.PicklingError, AttributeError):
        pass
    raise AsrcorefError(
        "workers cannot import a stage or a format that was added here. "
        "Define its functions at the top of a module, or run with one job."
    )


def _set_up_worker(lifeline: Connection) -> None:
    """A worker ends with its run, however that ends, so that it holds no lock and no GPU afterwards."""
    # The models are told how many threads to use. Nothing else needs more than one.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
