"""Run tasks on many machines, through dask.distributed. They must all see the work folder and the inputs."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from asrcoref.core.errors import AsrcorefError, first_line, require_extra
from asrcoref.core.version import __version__
from asrcoref.pipeline.engine.slurm import Slurm, SlurmJobs
from asrcoref.pipeline.engine.tasks import DIED, Task, TaskResult, Workplace, execute
from asrcoref.runtime.cores import choose_threads

log = logging.getLogger(__name__)

# How often, in seconds, a run that waits looks after its workers.
_TICK = 0.5


class Dask:
    """`where` is a scheduler's address, or says which Slurm jobs to ask for."""

    def __init__(self, where: str | Slurm, logs: Path) -> None:
        require_extra("cluster", "A cluster")
        from distributed import Client

        self._threads = where.cores if isinstance(where, Slurm) else None
        self._jobs = SlurmJobs(where, logs) if isinstance(where, Slurm) else None
        with ExitStack() as stack:
            target = stack.enter_context(self._jobs.cluster) if self._jobs else where
            try:
                self._client = stack.enter_context(Client(target, set_as_default=False))
            except (OSError, ValueError) as error:
                raise AsrcorefError(
                    f"no Dask scheduler answers at '{where}' ({first_line(error)}). "
                    "Start `dask scheduler`, and give the address that it prints."
                ) from None
            self._open = stack.pop_all()

    def run(self, tasks: Sequence[Task], place: Workplace) -> Iterator[tuple[Task, TaskResult]]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker
        from distributed.comm import get_address_host

        if not self._client.nthreads():
            log.info("Waiting for the cluster's first worker.")
        while not self._client.nthreads():
            self._tend()
            time.sleep(_TICK)
        peers = Counter(map(get_address_host, self._client.nthreads()))
        futures = {
            self._client.submit(_on_worker, task, place, __version__, self._threads, peers, pure=False): task
            for task in tasks
        }
        ended: SimpleQueue[Any] = SimpleQueue()
        for future in futures:
            future.add_done_callback(ended.put)
        for _ in futures:
            future = self._next(ended)
            try:
                yield futures[future], future.result()
            except KilledWorker:
                yield futures[future], TaskResult(failure=DIED)
            except (CancelledError, OSError, ImportError) as error:
                raise AsrcorefError(
                    f"the cluster failed ({first_line(error)}). Check that its scheduler runs and that its "
                    "workers have asrcoref, and run again: finished work is kept."
                ) from None

    def _next(self, ended: SimpleQueue[Any]) -> Any:
        future = None
        while future is None:
            self._tend()
            with suppress(Empty):
                future = ended.get(timeout=_TICK)
        if self._jobs:
            self._jobs.note_progress()
        return future

    def _tend(self) -> None:
        if self._jobs:
            self._jobs.tend()

    def close(self) -> None:
        self._open.close()


def _on_worker(
    task: Task, place: Workplace, version: str, threads: int | None, peers: Mapping[str, int]
) -> TaskResult:
    from distributed import get_worker

    worker = get_worker()
    if version != __version__:
        raise AsrcorefError(
            f"the worker {worker.address} has asrcoref {__version__}. Install {version} there."
        )
    if not place.store.root.is_dir():
        raise AsrcorefError(
            f"the worker {worker.address} cannot see {place.store.root}. Give --work a shared folder."
        )
    share = max(1, min(worker.state.nthreads, choose_threads(None) // peers.get(worker.ip, 1)))
    return execute(task, place, choose_threads(threads or share))
