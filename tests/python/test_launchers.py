"""Tasks that srun or another launcher starts together, by the variables that it would set."""
import os
import subprocess
from pathlib import Path

import pytest

from support import assert_same_run, write_deck
from test_mpi import OPEN_MPI, WITHOUT_MPI, finish, launch, needs_mpi
from test_mpi import PROGRAM as WITH_MPI

SCRIPT = "print ran append ran.txt\n"
COMMANDS = {
    "deck": ("run", "run.toml", "--overwrite", "--threads=1"),
    "script": ("-in", "in.test"),
    "sweep": ("sweep", "run.toml", "--seeds=1,2", "--overwrite", "--threads=1"),
}


def srun(task, step=0):
    return {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": step, "SLURM_NTASKS": 4, "SLURM_STEP_NUM_TASKS": 4,
            "SLURM_PROCID": task}


def pmix(task, step=0):
    return {"PMIX_NAMESPACE": f"prterun-node-{step}@1", "PMIX_RANK": task}


def pals(task, step=0):
    return {"PALS_APID": f"0a1b-{step}", "PALS_RANKID": task}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_deck(40, cells=3)
    Path("in.test").write_text(SCRIPT)


def begin(variables, *arguments, program=WITHOUT_MPI):
    return subprocess.Popen([program, *arguments], text=True, stdin=subprocess.PIPE,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            env={**os.environ, **{k: str(v) for k, v in variables.items()}})


def status_of(variables, *arguments, piped="", **options):
    process = begin(variables, *arguments, **options)
    log = process.communicate(piped, timeout=200)[1]
    assert ("into the same files as another task" in log) == (process.returncode == 2), log
    return process.returncode


@pytest.mark.parametrize("launcher", [srun, pmix, pals])
@pytest.mark.parametrize("kind", COMMANDS)
def test_one_of_four_copies_runs(launcher, kind):
    tasks = [begin(launcher(task), *COMMANDS[kind]) for task in range(4)]
    logs = [task.communicate(timeout=200)[1] for task in tasks]
    assert sorted(task.returncode for task in tasks) == [0, 2, 2, 2], logs
    assert sum("built without MPI" in log for log in logs) == 3
    assert kind != "script" or Path("ran.txt").read_text() == "ran\n"


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_late_copy_is_refused_but_not_the_next_launch(kind):
    assert [status_of(srun(task), *COMMANDS[kind]) for task in (2, 0, 2)] == [0, 2, 0]
    assert status_of(srun(1, step=1), *COMMANDS[kind]) == 0
    assert status_of({**srun(3), "SLURM_RESTART_COUNT": 1}, *COMMANDS[kind]) == 0


def test_a_batch_script_and_a_job_array_start_one_process():
    batch = {"SLURM_JOB_ID": 7, "SLURM_NTASKS": 4, "SLURM_PROCID": 0}
    one_task = {**srun(0), "SLURM_STEP_NUM_TASKS": 1, "PMIX_NAMESPACE": "slurm.pmix.7.0",
                "PMIX_RANK": 0}
    for variables in batch, {**batch, "SLURM_ARRAY_TASK_ID": 3}, one_task:
        assert status_of(variables, *COMMANDS["deck"]) == 0
    assert not Path(".loup-tasks").exists()


@pytest.mark.parametrize("launcher", [srun, pmix])
def test_a_task_farm_runs_every_task(launcher):
    Path("in.named").write_text("print ${name} append ran.txt\n")
    Path("in.outer").write_text("include in.inner\n")
    Path("in.inner").write_text("variable name getenv POINT\ninclude in.named\n")
    for task in range(2):
        variables = {**launcher(task), "POINT": f"environment{task}"}
        assert [status_of(variables, "run", "run.toml", f"--set=output.file={task}.h5md"),
                status_of(variables, "sweep", "run.toml", "--seeds=1,2", f"--point={task + 1}"),
                status_of(variables, "-in", "in.named", "-var", "name", f"flag{task}"),
                status_of(variables, "-in", "in.outer"),
                status_of(variables, "-echo", "none", piped=f"print pipe{task} append ran.txt\n"),
                ] == [0] * 5
    assert_same_run("0.h5md", "1.h5md")
    assert len(set(Path("ran.txt").read_text().split())) == 6


def test_a_piped_script_is_a_copy_if_its_text_is():
    assert [status_of(srun(task), "-echo", "none", piped=SCRIPT) for task in range(2)] == [0, 2]


def test_another_task_may_resume_a_run_that_has_stopped():
    Path("run.h5md.stop").touch()
    assert [status_of(srun(task), "run", "run.toml", "--resume") for task in range(2)] == [75, 0]


@needs_mpi
def test_tasks_that_mpi_does_not_join_are_not_copies_either():
    assert status_of(srun(0), *COMMANDS["script"], program=WITH_MPI) == 0
    late = begin(srun(1), *COMMANDS["script"], program=WITH_MPI)
    assert "has not joined the tasks" in late.communicate(timeout=200)[1] and late.returncode == 2
    # Without PMI_FD no library can reach the launcher, so each task becomes a world of one.
    alone = {**OPEN_MPI, "OMPI_MCA_ess_singleton_isolated": 1, "PMI_SIZE": 2, "PMI_JOBID": 5}
    assert [status_of({**alone, "PMI_RANK": task}, *COMMANDS["script"], program=WITH_MPI)
            for task in range(2)] == [0, 2]
    assert Path("ran.txt").read_text() == "ran\n" * 2


@needs_mpi
def test_unbound_ranks_share_the_cores_that_they_may_use(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:2])
    try:
        process = launch(2, "run", write_deck(31, cells=8))
    finally:
        os.sched_setaffinity(0, allowed)
    assert "1 thread on each of 2 ranks" in finish(process)[1]
