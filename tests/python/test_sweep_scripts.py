import csv
import io
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

from support import start, wait_until

BOX = """lattice fcc 0.8442
region box block 0 3 0 3 0 3
create_box 1 box
create_atoms 1 box
mass 1 1
"""
PAIRS = """pair_style lj/cut 2.5
pair_coeff 1 1 1 1
"""
MOTION = """variable seed index 1
velocity all create ${T} ${seed}
fix 1 all nve
thermo 10
"""
SWEEP = "sweep", "in.lj", "--vary", "T=0.7,1.4"


def write_script(ending="run 20\nrun 100\n", opening=BOX + PAIRS):
    Path("in.lj").write_text(opening + MOTION + ending)


def rows(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def last_table(log):
    lines = Path(log).read_text().split("Mbytes\n")[-1].split("Loop time")[0].splitlines()
    return dict(zip(lines[0].split(), np.loadtxt(lines[1:]).T))


def files():
    return {path: path.read_bytes() for path in Path().rglob("*")
            if path.is_file() and path.parts[0] != "in.lj-sweep"}


def test_a_folder_and_a_row_for_each_point(loup):
    write_script("run 20\nrun ${steps}\nwrite_data ${name}\n")
    sweep = *SWEEP, "--seeds", "1,2", "-var", "steps", 100, "--set", "name=end.data"
    done = loup(*sweep)
    assert Path("in.lj-sweep/averages.csv").read_text() == done.stdout
    table = rows(done)
    assert [(row["T"], row["seed"]) for row in table] == [
        (T, seed) for T in ("0.7", "1.4") for seed in "12"]
    for row in table:
        assert float(row["Press"]) == pytest.approx(last_table(row["file"])["Press"][1:].mean())
        assert float(row["Press_error"]) > 0 and "Step" not in row
    loup("-in", "in.lj", "-var", "T", 1.4, "-var", "steps", 100, "-var", "name", "end.data")
    assert Path("end.data").read_text() == Path("in.lj-sweep/point-3/end.data").read_text()
    assert "--overwrite" in loup(*sweep, status=2).stderr
    Path("in.lj-sweep/point-1/stale").touch()
    assert loup(*sweep, "--overwrite", "--threads", 1).stdout == done.stdout
    assert not Path("in.lj-sweep/point-1/stale").exists()
    assert loup(*sweep, "--overwrite", "--precision", "double").stdout != done.stdout


def test_inputs_come_from_the_starting_folder_which_stays_as_it_is(loup):
    Path("out").mkdir()
    Path("in.first").write_text(BOX + """write_data start.data
write_restart saved.5
write_dump all custom out/start.dump id x y z
""")
    loup("-in", "in.first")
    Path("pairs.in").write_text(PAIRS)
    Path("in.rest").write_text("""write_data start.data nocoeff
write_dump all custom out/start.dump id vx
clear
read_data start.data
include pairs.in
run 0
""")
    write_script("read_dump out/start.dump 0 x y z\nrun 10\nprint $T append pairs.in.log\n"
                 "jump in.rest\n",
                 "read_data start.data\nclear\nprint a file saved.txt\nread_restart saved.*\n"
                 "include pairs.in\n")
    before = files()
    cold, hot = rows(loup(*SWEEP))
    assert 0 < float(cold["Temp"]) < float(hot["Temp"])  # from the start.data that each has written
    assert files() == before
    assert Path("in.lj-sweep/point-2/out/start.dump").exists()
    assert Path("in.lj-sweep/point-2/pairs.in.log").read_text() == "1.4\n"


def test_points_of_a_job_array(loup):
    write_script()
    assert len(rows(loup(*SWEEP, "--list"))) == 2 and not Path("in.lj-sweep").exists()
    loup(*SWEEP, "--point", 2)
    first, second = rows(loup(*SWEEP, "--table"))
    assert first["warnings"] == "not run" and second["Temp"]
    other = "sweep", "in.lj", "--vary", "T=0.7,1.5"
    assert rows(loup(*other, "--table"))[1]["warnings"] == "not run"
    other = *SWEEP, "-var", "seed", 2
    assert rows(loup(*other, "--table"))[1]["warnings"] == "run with other values"
    assert "other values" in loup(*other, "--resume", status=2).stderr


def test_a_sweep_grows_and_then_needs_only_its_folder(loup):
    write_script()
    loup("sweep", "in.lj", "--vary=T=0.7,1.4", "--seeds=1")
    first = Path("in.lj-sweep/point-2/log.lammps").read_bytes()
    Path("points.csv").write_text("T\n0.7\n1\n1.40\n")
    table = rows(loup("sweep", "in.lj", "--points=points.csv", "--seeds=1:2", "--resume"))
    assert [(row["T"], row["seed"]) for row in table[:3]] == [
        ("0.7", "1"), ("1.4", "1"), ("0.7", "2")]
    assert len(table) == 6 and Path("in.lj-sweep/point-2/log.lammps").read_bytes() == first
    Path("elsewhere").mkdir()
    assert len(rows(loup("sweep", "../in.lj-sweep", "--resume", cwd="elsewhere"))) == 6
    Path("in.lj").unlink()
    assert rows(loup("sweep", "in.lj", "--vary=T=0.7,1,1.4", "--seeds=1,2", "--table")) == table
    for name in "sweep.json", "averages.csv":
        Path("in.lj-sweep", name).unlink()
        assert [row["Press"] for row in rows(loup("sweep", "in.lj-sweep", "--table"))] == [
            row["Press"] for row in table]
    with open("in.lj-sweep/summary.csv") as file:
        cold = next(csv.DictReader(file))
    assert float(cold["Press"]) == pytest.approx(
        np.mean([float(table[k]["Press"]) for k in (0, 2)]))


def test_list_knows_the_variables_of_included_files(loup):
    Path("in.more").write_text("variable steps index 10\nrun ${steps}\n")
    write_script("include in.more\n")
    assert len(rows(loup(*SWEEP, "--with=steps=5,6", "--list"))) == 2
    assert "no variable stesp: did you mean steps?" in loup(
        *SWEEP, "--vary=stesp=5", "--list", status=2).stderr


def test_all_points_are_checked_first_and_fail_alone(loup):
    write_script("timestep ${dt}\nrun 100\n")
    done = loup("sweep", "in.lj", "-var", "T", 1, "--vary", "dt=0.005,short", status=2)
    assert "point 2: in.lj:" in done.stderr and not Path("in.lj-sweep").exists()
    done = loup("sweep", "in.lj", "-var", "T", 1, "--vary", "dt=0.5,0.005", status=1)
    assert "error: point 1: " in done.stderr
    first, second = rows(done)
    assert first["warnings"] == "not finished" and second["Temp"]


@pytest.mark.parametrize("flags, message", [
    (["--set", "x"], "NAME=VALUE"), (["--vary", "a.b=1,2"], "no name for a variable"),
    (["-var", "x"], "a name and a value"), (["--folder", ".", "--overwrite"], "no sweep has made")])
def test_bad_input(loup, flags, message):
    write_script()
    Path("point-1").mkdir()
    Path("point-1/notes").touch()
    assert message in loup(*SWEEP, *flags, status=2).stderr
    assert Path("point-1/notes").exists()


def test_every_thermo_style_gives_the_same_row(loup):
    write_script("""thermo_style custom step temp c_thermo_press[1]
thermo_modify line ${line}
fix 2 all print 10 "now at $(step)"
run 100
""")
    one, *others = rows(loup("sweep", "in.lj", "-var", "T", 1, "--vary", "line=one,multi,yaml"))
    for name in "Temp", "c_thermo_press[1]":
        assert [float(row[name]) for row in others] == pytest.approx([float(one[name])] * 2, 1e-3)


def test_a_minimum_and_another_log(loup):
    write_script("run 50\nminimize 0 1e-4 500 5000\nlog other.log\n")
    for row in rows(loup(*SWEEP)):
        assert float(row["E_pair"]) == last_table(row["file"])["E_pair"][-1]
        assert "left log.lammps" in row["warnings"]


def is_running():
    log = Path("in.lj-sweep/point-1/log.lammps")
    return log.exists() and "Step" in log.read_text()


@pytest.mark.parametrize("way", [signal.SIGTERM, signal.SIGUSR1, "walltime"])
def test_a_stop_reaches_the_points(loup, way):
    write_script("run 1000000000\n")
    if way == "walltime":
        loup(*SWEEP, "--walltime", 2, status=75)
    else:
        sweep = start(*SWEEP)
        wait_until(is_running)
        sweep.send_signal(way)
        sweep.communicate(timeout=60)
        assert sweep.returncode == 75
    assert "stopped at" in Path("in.lj-sweep/point-1/log.lammps").read_text()
    assert rows(loup(*SWEEP, "--table"))[0]["warnings"] == "not finished"


def test_no_point_outlives_a_killed_sweep(loup):
    def is_alive(child):
        try:
            return "State:\tZ" not in Path(f"/proc/{child}/status").read_text()
        except OSError:
            return False

    write_script("run 1000000000\n")
    sweep = start(*SWEEP)
    wait_until(is_running)
    children = [child for listed in Path(f"/proc/{sweep.pid}/task").glob("*/children")
                for child in listed.read_text().split()]
    assert children
    sweep.kill()
    sweep.communicate()
    wait_until(lambda: not any(map(is_alive, children)))


def test_a_stopped_sweep_resumes_to_the_same_table(loup):
    # The log is flushed so that it shows the start of a run at once. If the sweep still ends
    # before the signal arrives, there is nothing to resume, and a longer one is tried.
    for steps in 10 ** 4, 10 ** 5, 10 ** 6:
        write_script(f"thermo {steps // 1000}\nthermo_modify flush yes\nrun {steps}\n")
        shutil.rmtree("in.lj-sweep", ignore_errors=True)
        sweep = start(*SWEEP, "--resume")
        wait_until(lambda: is_running() or sweep.poll() is not None)
        sweep.terminate()
        _, said = sweep.communicate(timeout=60)
        if said.count(": finished") < 2:
            break
    assert sweep.returncode == 75, said
    whole = rows(loup(*SWEEP, "--folder", "whole"))
    for _ in range(2):  # the second time, all points have finished
        resumed = rows(loup(*SWEEP, "--resume"))
        assert [{**row, "file": ""} for row in resumed] == [{**row, "file": ""} for row in whole]
