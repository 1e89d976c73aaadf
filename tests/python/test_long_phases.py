"""A stop is answered in the middle of work that would take minutes or hours."""
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import h5py
import pytest

from support import PROGRAM, assert_same_run, wait_until
from test_mpi import finish, launch, needs_mpi, ranks_of

MELT = """pair = { cutoff = 2.5 }
field = [{ style = "drag", rate = 0.2 }]
stage = [{ steps = 20, dt = 0.004 }, { steps = 10, dt = 0.004 }]
output = { thermo_every = 10, frames_every = 10, checkpoint_every = 19, frame_fields = ["force"] }
[system]
lattice = "fcc"
density = 0.8
cells = [4, 4, 4]
temperature = 1
"""
QUICK = """[[analysis]]
style = "msd"
stage = [1, 2]
[[analysis]]
style = "viscosity"
stage = [1, 2]
"""
ENDLESS = {
    "structure-factor": 'box = [300, 300, 300]\n[[analysis]]\nstyle = "structure-factor"\n'
                        'vectors = 100000\n',
    "steinhardt": '[[analysis]]\nstyle = "steinhardt"\ncutoff = 50\ndegrees = [9, 10, 11, 12]\n',
}
# About two seconds for each sample, which is long enough to be given up and short enough to take.
SLOW = '[[analysis]]\nstyle = "steinhardt"\ncutoff = 17\ndegrees = [12]\n'
RUN = "run", "run.toml", "--threads=2", "--oversubscribe", "--resume"

# A shorter rope would not do: with 200 beads, the passes of a falling step end within a second.
ROPE = """system = { chain = { count = 1000, from = [0, 0], to = [999, 0] }, pinned = [1] }
constraints = { solver = "projection", passes = 1_000_000_000 }
output = { checkpoint_every = 20, thermo_every = 10 }
[[stage]]
steps = 20
dt = 0.01
[[stage]]
steps = 10
dt = 0.01
"""
FALL = "--set=stage.2.field=[{style='uniform',acceleration=[0,-1000]}]"

# Nearly every place that is drawn for the shell's particles lies outside it.
SHELL = """pair = { cutoff = 2.5 }
stage = [{ steps = 1, dt = 0.004 }]
[system]
box = [9000, 9000, 9000]
[[system.fill]]
count = 1_000_000
min_distance = 0
region = { shape = "sphere", centre = [4500, 4500, 4500], radius = 7700, outside = true }
"""

CROWD = """lattice fcc 0.8
region box block 0 4 0 4 0 4
create_box 2 box
create_atoms 1 box
mass * 1
velocity all create 1 5
pair_style lj/cut 2.5
pair_coeff * * 1 1
fix 1 all nve
run 20
"""


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def running(*arguments, stdout=subprocess.DEVNULL):
    with subprocess.Popen([PROGRAM, *arguments], stdout=stdout, stderr=subprocess.PIPE,
                          text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_work(pid):
    """Waits until it has computed for another 50 ms. A file that shows what comes next appears
    a moment before that work begins, and on a busy machine the moment can be long."""
    def cpu_seconds():
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    begun = cpu_seconds()
    wait_until(lambda: cpu_seconds() >= begun + 0.05)


def stop(process, how):
    """Returns what it logged. With "walltime", it has that flag already."""
    if how != "walltime":
        wait_for_work(process.pid)
    if how == "stop file":
        Path("run.h5md.stop").touch()
    elif how != "walltime":
        process.send_signal(getattr(signal, how))
    log = process.communicate(timeout=100)[1]
    assert process.returncode == 75, log
    assert not Path("run.h5md.stop").exists()
    assert {"stop file": ".stop appeared", "walltime": "time limit"}.get(how, "a signal") in log
    return log


def catches_signals(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("SigCgt:")[1].split()[0], 16) >> (signal.SIGUSR1 - 1) & 1


def write(analysis, stage=1):
    Path("run.toml").write_text(f"{MELT}{analysis}stage = {stage}\nevery = {20 // stage}\n{QUICK}")


def samples():
    with h5py.File("run.h5md") as file:
        return {name: group["samples"][()] for name, group in file["analysis"].items()}


@pytest.mark.parametrize("style, how", [("structure-factor", "SIGTERM"), ("steinhardt", "SIGINT"),
                                        ("steinhardt", "stop file")])
def test_a_sample_is_given_up_and_no_step_is_lost(style, how):
    write(ENDLESS[style])
    with running(*RUN) as process:
        wait_until(Path("run.h5md.checkpoint").exists)
        log = stop(process, how)
    assert f"analysis {style} has given up" in log and "stopped at step 20 " in log
    assert samples() == {"msd": 2, "viscosity": 4}


def test_a_time_limit_too_short_for_one_sample_is_named(loup):
    write(ENDLESS["steinhardt"])
    log = ""
    for _ in range(50):
        if "need a longer --walltime" in log:
            break
        log = loup(*RUN, "--walltime=0.5", status=75).stderr
    assert "the analyses of step 20 have taken all the time" in log
    assert "resuming from step 20\n" in log


@pytest.mark.parametrize("stage, before, step", [(1, 19, 20), (2, 29, 30)])
def test_a_sample_that_was_given_up_is_taken_once_on_resuming(loup, stage, before, step):
    write(SLOW, stage)
    every = f"--set=output.checkpoint_every={before}"
    with running("run", "run.toml", "--threads=1", every) as process:
        wait_until(Path("run.h5md.checkpoint").exists)
        assert "steinhardt has given up" in stop(process, "SIGUSR1")
    assert "not finished" in loup("info", "run.h5md").stdout
    assert f"resuming from step {step}\n" in loup(*RUN).stderr
    loup(*RUN, "--set=output.file=whole.h5md")
    assert samples()["steinhardt"] == 1
    assert_same_run("run.h5md", "whole.h5md")


def test_slow_error_bars_do_not_hold_up_the_checkpoint():
    Path("run.toml").write_text("""stage = [{ steps = 1_000_000, dt = 1 }]
        system = { positions = [[0, 0], [5, 0]], velocities = [[0, 1], [1, 0]], boundary = "open" }
        output = { thermo_every = 1000 }
        analysis = [{ style = "vacf", every = 1, points = 4096 }]""")
    with running(*RUN, stdout=subprocess.PIPE) as process:
        next(row for row in process.stdout if row.split()[0] == "12000")
        log = stop(process, "SIGTERM")
    assert "no time to update the analyses" in log
    assert Path("run.h5md.checkpoint").exists()


@pytest.mark.parametrize("how", ["SIGTERM", "stop file"])
def test_an_endless_step_is_left(loup, how):
    Path("run.toml").write_text(ROPE)
    with running(*RUN, FALL) as process:
        wait_until(Path("run.h5md.checkpoint").exists)
        assert "in the middle of a step" in stop(process, how)
    assert "resuming from step 20\n" in loup(*RUN).stderr
    loup(*RUN, "--set=output.file=whole.h5md")
    assert_same_run("run.h5md", "whole.h5md")


@pytest.mark.parametrize("command, how", [
    (RUN, "SIGTERM"), (RUN, "stop file"), ((*RUN, "--walltime=0.1"), "walltime"),
    (("sweep", "run.toml", "--seeds=1,2", "--walltime=0.1"), "walltime")])
def test_an_endless_start_is_left(command, how):
    Path("run.toml").write_text(SHELL)
    with running(*command) as process:
        wait_until(lambda: catches_signals(process))
        assert "while setting up" in stop(process, how)
    assert os.listdir() == ["run.toml"]


def stop_script(commands):
    """Stops it in the last of these commands."""
    *first, last = commands.split(";")
    Path("in.test").write_text(CROWD + "\n".join([*first, f'if 1 then "log ready" "{last}"', ""]))
    with running("-in", "in.test", "--threads=1") as process:
        wait_until(Path("ready").exists)
        return stop(process, "SIGTERM")


@pytest.mark.parametrize("commands, step", [
    ("region corners sphere 2 2 2 3.43 side out;create_atoms 2 random 1000000 5 corners", 20),
    ("replicate 5 5 5;group none empty;delete_atoms overlap 100 all none", 20),
    ("replicate 6 6 6;compute far all rdf 20 cutoff 40;"
     "fix 2 all ave/time 1 1 21 c_far[*] mode vector;run 5", 21)])
def test_a_script_leaves_a_command_with_a_restart_file(loup, commands, step):
    assert f"step {step}, because" in stop_script(commands)
    state = "write_dump all custom {} id type x y z vx vy vz modify sort id format float %.17g\n"
    Path("in.again").write_text("read_restart in.test.restart\n" + state.format("stopped"))
    loup("-in", "in.again")
    before = [commands.split(";")[0], "run 1" if step > 20 else "", state.format("whole")]
    Path("in.whole").write_text(CROWD + "\n".join(before))
    loup("-in", "in.whole")
    assert Path("stopped").read_text() == Path("whole").read_text()


def test_a_script_ends_in_any_other_command():
    tree = "".join(f"variable a{k + 1} equal v_a{k}+v_a{k}+v_a{k}+v_a{k};" for k in range(20))
    log = stop_script(f"variable a0 equal random(0,1,5);{tree}thermo_style custom v_a20;run 0")
    assert "no new restart file" in log


@needs_mpi
@pytest.mark.parametrize("rank", [0, -1])
def test_a_signal_to_any_rank_ends_a_sample_on_the_first(rank):
    write(ENDLESS["steinhardt"])
    process = launch(2, *RUN)
    wait_until(Path("run.h5md.checkpoint").exists)
    wait_for_work(ranks_of(process)[0])
    os.kill(ranks_of(process)[rank], signal.SIGUSR1)
    log = finish(process, 75)[1]
    assert "steinhardt has given up" in log and "stopped at step 20 because a signal" in log


@needs_mpi
def test_no_rank_is_left_in_an_endless_start():
    Path("run.toml").write_text(SHELL)
    process = launch(2, *RUN, "--walltime=0.1")
    assert "while setting up because the time limit is near" in finish(process, 75)[1]
