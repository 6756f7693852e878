"""Run tasks on many machines, through dask.distributed. They must all see the work folder and the inputs."""

import logging
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pydantic import Field

from asrcoref.core.errors import AsrcorefError, first_line, require_extra
from asrcoref.core.version import __version__
from asrcoref.files.settings import Section
from asrcoref.pipeline.engine.tasks import DIED, Task, TaskResult, Workplace, execute
from asrcoref.runtime.cores import choose_threads

log = logging.getLogger(__name__)

# dask-jobqueue puts paths into the script bare, where both sbatch and the shell read them.
_NOT_IN_A_SCRIPT = re.compile(r"""[\s'"`$&|;<>()\[\]{}\\%#*?]""")


class Slurm(Section):
    jobs: int = Field(default=1, ge=1)
    cores: int = Field(default=4, ge=1)
    memory: str = Field(default="16GB", pattern=r"^\d+(\.\d+)? ?[MGT]i?B$")
    gpu: bool = False
    walltime: str = Field(default="04:00:00", pattern=r"^(\d+-)?\d+(:\d\d){0,2}$")
    queue: str | None = None
    account: str | None = None
    interface: str | None = None
    directives: list[str] = Field(default_factory=list)
    prologue: list[str] = Field(default_factory=list)


class Dask:
    """`where` is a scheduler's address, or says which Slurm jobs to ask for."""

    def __init__(self, where: str | Slurm, logs: Path) -> None:
        require_extra("cluster", "A cluster")
        from distributed import Client

        self._threads = where.cores if isinstance(where, Slurm) else None
        with ExitStack() as stack:
            target = stack.enter_context(_slurm_cluster(where, logs)) if isinstance(where, Slurm) else where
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

        from distributed import KilledWorker, as_completed
        from distributed.comm import get_address_host

        if not self._client.nthreads():
            log.info("Waiting for the cluster's first worker.")
            self._client.wait_for_workers(1)
        peers = Counter(map(get_address_host, self._client.nthreads()))
        futures = {
            self._client.submit(_on_worker, task, place, __version__, self._threads, peers, pure=False): task
            for task in tasks
        }
        for future in as_completed(futures, loop=self._client.loop):
            try:
                yield futures[future], future.result()
            except KilledWorker:
                yield futures[future], TaskResult(failure=DIED)
            except (CancelledError, OSError, ImportError) as error:
                raise AsrcorefError(
                    f"the cluster failed ({first_line(error)}). Check that its scheduler runs and that its "
                    "workers have asrcoref, and run again: finished work is kept."
                ) from None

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


def _slurm_cluster(slurm: Slurm, logs: Path) -> Any:
    from dask_jobqueue import SLURMCluster

    if not shutil.which("sbatch"):
        raise AsrcorefError(
            "slurm: there is no sbatch here. Run on a login node, or give --jobs to run here."
        )
    if found := _NOT_IN_A_SCRIPT.search(str(logs)):
        raise AsrcorefError(
            f"slurm: job scripts cannot name {logs}, for it has “{found[0]}”. Give --work a path with no "
            "spaces, quotes or brackets, and none of $ & | ; < > \\ % # * ?."
        )
    try:
        cluster = SLURMCluster(
            job_name="asrcoref",
            python=shlex.quote(sys.executable),
            # One task at a time, which has all of the job's cores.
            cores=1,
            processes=1,
            job_cpu=slurm.cores,
            memory=slurm.memory,
            walltime=slurm.walltime,
            queue=slurm.queue,
            account=slurm.account,
            interface=slurm.interface,
            job_extra_directives=[*["--gres=gpu:1"] * slurm.gpu, *slurm.directives],
            job_script_prologue=slurm.prologue,
            log_directory=str(logs),
            # A scheduler runs any code that it is sent, and clusters are shared: let in only our workers.
            security=True,
            shared_temp_directory=str(logs),
            scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_extra_args=["--no-dashboard"],
        )
    except (RuntimeError, ValueError, OSError) as error:
        raise AsrcorefError(
            f"slurm: the cluster did not start ({first_line(error)}). Check the section."
        ) from None
    # dask-jobqueue would only log a refusal, and go on waiting.
    trial = subprocess.run(
        ["sbatch", "--test-only"], input=cluster.job_script(), capture_output=True, text=True
    )
    if trial.returncode:
        cluster.close()
        raise AsrcorefError(
            f"slurm: the job is refused ({' '.join(trial.stderr.split())}). Check the section."
        )
    log.info("Asking Slurm for %d workers. Their output goes to %s.", slurm.jobs, logs)
    # Unlike scaling, this replaces a job whose time has run out.
    cluster.adapt(minimum_jobs=slurm.jobs, maximum_jobs=slurm.jobs)
    return cluster
