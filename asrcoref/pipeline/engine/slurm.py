"""Dask workers as Slurm jobs: ask for them, replace those that end, and notice when none can start."""

import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from pydantic import Field

from asrcoref.core.errors import AsrcorefError, first_line
from asrcoref.files.settings import Section
from asrcoref.pipeline.engine.tasks import ATTEMPTS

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


class SlurmJobs:
    """Left to itself, Dask waits for ever for a job that has died before its worker connected."""

    def __init__(self, slurm: Slurm, logs: Path) -> None:
        import dask
        from dask.utils import parse_timedelta

        self.cluster, self._count, self._logs = _cluster(slurm, logs), slurm.jobs, logs
        # In this time Dask forgets a job whose worker it has lost. One that it keeps never had a worker.
        self._interval = parse_timedelta(dask.config.get("distributed.deploy.lost-worker-timeout")) + 1
        self._due = time.monotonic() + 1
        self._ended: list[str | None] = []
        self._fruitless: set[str | None] = set()

    def note_progress(self) -> None:
        self._fruitless.clear()

    def tend(self) -> None:
        """Call it often while waiting. It raises once waiting is of no more use."""
        if time.monotonic() < self._due:
            return
        jobs = [job.job_id for job in list(self.cluster.workers.values())]
        is_over = len(jobs) == self._count and not self.cluster.scheduler.workers and _have_ended(jobs)
        if is_over and jobs == self._ended:
            raise AsrcorefError(
                f"slurm: every job ended before its worker connected. {self._last_words(jobs)} Check the "
                "section, above all its prologue and interface, and run again: finished work is kept."
            )
        self._ended = jobs if is_over else []
        self._fruitless.update(jobs)
        if len(self._fruitless) > ATTEMPTS * self._count:
            raise AsrcorefError(
                "slurm: one job after another ends, and no task is finished. Read their output in "
                f"{self._logs}, raise walltime or memory, and run again: finished work is kept."
            )
        self._due = time.monotonic() + self._interval

    def _last_words(self, jobs: list[str | None]) -> str:
        for file in (self._logs / f"asrcoref-{job}.err" for job in jobs):
            if file.is_file() and (text := file.read_text(encoding="utf-8", errors="replace").strip()):
                return f"{file} ends with “{text.splitlines()[-1]}”."
        return f"They wrote no error in {self._logs}."


def _have_ended(jobs: list[str | None]) -> bool:
    """A job that sbatch refused has no id. A controller that does not answer proves nothing."""
    if not (ids := ",".join(filter(None, jobs))):
        return True
    # The user's own filters could hide a job that still waits.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        queue = subprocess.run(
            ["squeue", "--noheader", "--format=%i", f"--jobs={ids}"],
            env=variables,
            capture_output=True,
            text=True,
        )
    except OSError:
        return False
    return "Invalid job id" in queue.stderr if queue.returncode else not queue.stdout.strip()


def _cluster(slurm: Slurm, logs: Path) -> Any:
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
