"""One release, however it is run and whatever is killed. Real processes, a real scheduler, real models."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections import Counter

import pytest

from asrcoref import read_corefud, run_recipe
from asrcoref.pipeline.engine import executors
from asrcoref.runtime.cores import choose_threads
from asrcoref.runtime.devices import claim
from corpora import contents, make_corpus, save_clip, write_recipe

MODELS = """
[transcribe]
model = "openai/whisper-tiny"
backend = "faster-whisper"
device = "cpu"
[reparse]
model = "small"
device = "cpu"
"""
PATIENCE = 180


def with_models(folder, **changes):
    # Whisper tiny on two seconds of speech may get few words right.
    return write_recipe(
        folder, **{"source": 'audio = "audio"', "project": "min_match = 0.1", "more": MODELS} | changes
    )


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """A dozen recordings, built with one job."""
    make_corpus(folder := tmp_path_factory.mktemp("reference"), with_audio=True)
    with_models(folder)
    finish(start(folder))
    assert len(list(read_corefud(folder / "work/recipe/corpus.conllu"))) == 12
    return folder


@pytest.fixture
def fresh(reference, tmp_path):
    shutil.copytree(reference, tmp_path / "copy", ignore=shutil.ignore_patterns("work", "releases"))
    return tmp_path / "copy"


def start(folder, *options):
    command = [sys.executable, "-m", "asrcoref", "run", "recipe.toml", *map(str, options)]
    # A Dask cluster sets these for the process that starts it, which would hide a dependence on threads.
    plain = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    return subprocess.Popen(command, cwd=folder, env=plain, stderr=subprocess.PIPE, text=True)


def finish(run):
    err = run.communicate(timeout=PATIENCE)[1]
    assert run.returncode == 0, err
    return err


def log_of(folder, run=None):
    return "".join(
        log.read_text() for log in folder.glob(f"work/recipe/logs/*-{run.pid if run else '*'}.log")
    )


def wait_for(folder, run, event, nth=1):
    """The process that logged it."""
    while len(found := re.findall(rf":(\d+) {event}", log_of(folder, run))) < nth:
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.002)
    return int(found[nth - 1])


@pytest.fixture
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", memory_limit=0
    ) as cluster:
        yield cluster.scheduler_address


@pytest.mark.models
@pytest.mark.parametrize("where", ["jobs", "scheduler"])
def test_workers_give_the_same_release_though_one_dies_in_a_task(reference, fresh, where, request):
    run = start(fresh, f"--{where}", request.getfixturevalue(where) if where == "scheduler" else 2)
    os.kill(wait_for(fresh, run, r"transcribe \w+: started", nth=5), signal.SIGKILL)
    finish(run)
    assert contents(fresh / "releases") == contents(reference / "releases")
    log = log_of(fresh)
    assert len(re.findall(r"transcribe \w+: started", log)) == 13
    loads = re.findall(r":(\d+) .* Loading (\S+) on cpu, with up to (\d+) threads", log)
    assert set(Counter(load[:2] for load in loads).values()) == {1}
    assert max(int(threads) for _, _, threads in loads) <= max(1, choose_threads(None) // 2)


@pytest.mark.models
def test_a_run_that_is_killed_in_every_stage_gives_the_same_release(reference, fresh):
    stages = [
        rf"{stage} \w+: started" for stage in ("transcribe", "project", "reparse", "validate", "report")
    ]
    for event, nth in (*((stage, 3) for stage in stages), ("to do: write", 14), ("to do: release", 1)):
        run = start(fresh)
        wait_for(fresh, run, event, nth)
        run.kill()
        run.communicate()
    finish(start(fresh))
    assert contents(fresh / "releases") == contents(reference / "releases")
    assert len(re.findall(r"transcribe \w+: done", log_of(fresh))) == 12
    assert not list(fresh.rglob("*.kept-*"))


@pytest.mark.models
def test_only_new_audio_and_new_models_are_transcribed(reference, tmp_path):
    shutil.copytree(reference, folder := tmp_path / "copy")

    def to_do(dry_run=False, **changes):
        summary = run_recipe(with_models(folder, **changes), dry_run=dry_run)
        return [(s.stage, s.subject, s.reason) for s in summary.steps if s.stage not in ("write", "release")]

    assert to_do() == []
    assert "transcribe" not in {
        stage for stage, _, _ in to_do(project='policy = "published"\nmin_match = 0.1')
    }
    assert (
        to_do(True, more=MODELS.replace("[reparse]", "beam_size = 1\n[reparse]"))[0][2] == "beam_size changed"
    )
    assert (
        to_do(True, more=MODELS.replace("[reparse]", "revision = 'v2'\n[reparse]"))[0][2]
        == "revision changed"
    )
    assert to_do(True, more=MODELS.replace("[reparse]", "batch_size = 1\n[reparse]")) == []
    save_clip(folder / "audio" / "talk05.wav", 0, 58)
    steps = to_do()
    assert (steps[0], {subject for _, subject, _ in steps}) == (
        ("transcribe", "talk05", "audio changed"),
        {"talk05"},
    )

    (folder / "audio" / "talk06.wav").write_text("not audio")
    summary = run_recipe(with_models(folder))
    assert "not audio" in summary.failures["talk06"]
    assert sum(map(len, summary.splits.values())) == 11


@pytest.mark.models
def test_a_run_with_nothing_to_do_imports_no_model_library(reference):
    code = "import sys, asrcoref; assert not asrcoref.run_recipe('recipe.toml').steps; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=reference, text=True).split()
    assert not {"torch", "huggingface_hub", "faster_whisper", "stanza", "distributed"} & set(modules)


@pytest.fixture
def texts(tmp_path):
    """A corpus of ready transcripts, and its release from a plain run."""
    run_recipe(make_corpus(tmp_path / "alone"))
    make_corpus(tmp_path / "corpus")
    return tmp_path / "corpus", contents(tmp_path / "alone" / "releases")


def test_two_runs_share_a_work_folder_and_do_each_task_once(texts):
    folder, release = texts
    for run in [start(folder), start(folder, "--jobs", 2)]:
        finish(run)
    assert contents(folder / "releases") == release
    assert len(re.findall(r"project \w+: started", log_of(folder))) == 12


def test_workers_do_not_outlive_a_killed_run(texts):
    psutil = pytest.importorskip("psutil")
    folder, release = texts
    run = start(folder, "--jobs", 2)
    worker = psutil.Process(wait_for(folder, run, r"project \w+: started"))
    run.kill()
    run.communicate(timeout=PATIENCE)  # It returns once every process has let go of the pipe.
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
    finish(start(folder, "--jobs", 2))
    assert contents(folder / "releases") == release


def die_on_one(task, *arguments):
    if (task.stage.name, task.subject) == ("project", "talk04"):
        os._exit(1)
    return executors.execute(task, *arguments)


def test_a_task_that_always_kills_its_worker_fails_alone(texts, monkeypatch):
    monkeypatch.setattr(executors, "execute", die_on_one)
    summary = run_recipe(texts[0] / "recipe.toml", jobs=2)
    assert (list(summary.failures), sum(map(len, summary.splits.values()))) == (["talk04", "release"], 11)


SBATCH = """#!/bin/sh
# Runs the job here, where Slurm would queue it.
if [ "$1" = --test-only ]; then
    grep -q partition-that-is-not || exit 0
    echo 'sbatch: error: invalid partition' >&2; exit 1
fi
cp "$1" "$0.$$"
errors=$(sed -n 's/^#SBATCH -e \\(.*\\)%J.err/\\1/p' "$1")
setsid bash -c 'exec bash "$0" 2>"$1$$.err"' "$0.$$" "$errors" >/dev/null 2>&1 </dev/null &
echo "Submitted batch job $!"
"""
SQUEUE = """#!/bin/sh
for job in $(echo "${3#--jobs=}" | tr , ' '); do
    grep -qs 'State:.[^Z]' "/proc/$job/status" && echo "$job"
done
exit 0
"""
ONE_JOB = '[slurm]\ncores = 1\nmemory = "4GB"\ninterface = "lo"\nprologue = [{}]'


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Slurm's commands, which keep each job's script beside them."""
    if sys.platform != "linux":
        pytest.skip("the stand-ins for Slurm need setsid and the interface lo")
    pytest.importorskip("dask_jobqueue")
    (folder := tmp_path / "bin").mkdir()
    scripts = {"sbatch": SBATCH, "squeue": SQUEUE, "scancel": '#!/bin/sh\nkill -- "-$1"\nexit 0\n'}
    for name, script in scripts.items():
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.setenv("DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT", "100ms")
    return folder


def test_a_slurm_job_that_dies_before_it_connects_ends_the_run_with_its_last_words(programs, tmp_path):
    make_corpus(tmp_path / "corpus", 2)
    write_recipe(tmp_path / "corpus", more=ONE_JOB.format('"echo no module cuda >&2", "exit 1"'))
    err = (run := start(tmp_path / "corpus")).communicate(timeout=PATIENCE)[1]
    assert (run.returncode, "no module cuda" in err, "Traceback" in err) == (2, True, False), err


def test_a_slurm_job_that_ends_during_the_run_is_replaced(programs, texts):
    folder, release = texts
    write_recipe(folder, more=ONE_JOB.format(""))
    run = start(folder)
    os.killpg(os.getpgid(wait_for(folder, run, r"project \w+: started")), signal.SIGKILL)
    finish(run)
    assert (contents(folder / "releases"), len(list(programs.glob("sbatch.*")))) == (release, 2)


def test_a_slurm_section_starts_dask_workers_through_sbatch(programs, texts):
    folder, release = texts
    slurm = '[slurm]\njobs = 2\ncores = 3\nmemory = "4GB"\ngpu = true\ninterface = "lo"\nqueue = "{}"'

    write_recipe(folder, more=slurm.format("partition-that-is-not"))
    err = start(folder).communicate(timeout=PATIENCE)[1]
    assert ("invalid partition" in err, "Traceback" in err) == (True, False), err
    write_recipe(folder, more=slurm.format("short"))
    assert "Traceback" not in finish(start(folder))
    assert contents(folder / "releases") == release
    job = next(programs.glob("sbatch.*")).read_text()
    for line in ("#SBATCH -p short", "--cpus-per-task=3", "--gres=gpu:1", "tls://127.0.0.1"):
        assert line in job


def test_a_scheduler_that_is_not_there_is_named(cli, texts, monkeypatch):
    dask = pytest.importorskip("dask")
    with socket.socket() as unused, dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        status, _, err = cli("run", texts[0] / "recipe.toml", "--scheduler", address)
    assert (status, "no Dask scheduler answers" in err) == (2, True)


def test_each_process_claims_its_own_gpu_and_frees_it_when_it_dies(tmp_path):
    code = (
        "import sys; from asrcoref.runtime.devices import *; print(claim('ab', Path(sys.argv[1]))); input()"
    )

    def worker():
        process = subprocess.Popen(
            [sys.executable, "-uc", code, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        return process, int(process.stdout.readline())

    (first, a), (second, b) = worker(), worker()
    first.kill()
    first.communicate()
    assert (a, b, claim(["a", "b"], tmp_path), claim(["a", "b"], tmp_path)) == (0, 1, 0, 0)
    second.communicate(b"\n")


@pytest.mark.gpu
def test_a_worker_runs_its_models_on_a_gpu(tmp_path):
    make_corpus(tmp_path, 4, with_audio=True)
    assert run_recipe(with_models(tmp_path, more=MODELS.replace('"cpu"', '"cuda"')), jobs=2).failures == {}
    assert "Loading openai/whisper-tiny on cuda:" in log_of(tmp_path)
