"""loup check rehearses a script. It must agree with the run, and leave all files alone."""

import json
import subprocess
from pathlib import Path

import pytest

from support import PROGRAM

BOX = "lattice fcc 0.8;region box block 0 2 0 2 0 2;create_box 2 box;create_atoms 1 box;mass * 1;"
PAIRS = BOX + "pair_style lj/cut 1.5;pair_coeff * * 1 1;"
NVE = PAIRS + "velocity all create 1 1;fix 1 all nve;"
AFTER = NVE + "run 10;"
HEATED = PAIRS + "fix 1 all nve;fix 2 all langevin 1 1 0.1 1;run 20;"


def write(text):
    Path("in.test").write_text(text.replace(";", "\n") + "\n")
    return "in.test"


@pytest.mark.parametrize("text", [
    "timestep fast", "mass 1 1", BOX + "units real", "read_data missing", "include missing",
    "jump SELF nowhere", "variable s index eam;pair_style $s 2", BOX + "special_bonds lj 0 0 1.5",
    BOX + "pair_style lj/cut 2;pair_coeff 1 1 1 1;minimize 0 0 5 5",
    NVE + "create_atoms 1 single 0.1 0 0;run 1",
    NVE + "run 10 start 5", NVE + "run 10 stop 5",
    NVE + "fix 2 all ave/time 5 1 5 v_none start 5;run 10",
    NVE + 'run 10 every 5 "unfix 1"',
    AFTER + "fix 2 all nvt temp 1 1 1;run 10",
    AFTER + "fix 2 all ave/time 3 1 10 c_thermo_temp",
    AFTER + "pair_style soft 1;run 10",
    AFTER + "run 5 upto",
    AFTER + "velocity mobile create 1 1",
    AFTER + "velocity all scale hot",
    AFTER + "variable t equal $(temp);print $t;thermo_style custom pe c_none;run 10",
    AFTER + "thermo_style custom c_thermo_temp[7];run 10",
    AFTER + "variable a equal pe/natoms;fix 2 all print 7 '$a';run 10",
    AFTER + "compute k all ke/atom;dump 1 all custom 15 a c_k[2];run 10",
    AFTER + "variable i loop 3;label a;run 5;next i;jump SELF a;print $i",
    AFTER + "clear;" + BOX + "velocity all scale 1",
    NVE.replace("1 box;m", "1 random 32 1 NULL;m") + "minimize 0 0 50 500;run 1;unfix 2",
])
def test_check_gives_the_error_of_the_run(loup, text):
    error = loup("check", write(text), status=2).stderr.splitlines()[-1]
    real = subprocess.run([PROGRAM, "-in", "in.test", "--threads=1"], capture_output=True,
                          text=True).stderr.splitlines()[-1]
    assert error.split(": ")[1] == real.split(": ")[1] and error[-25:] == real[-25:]


@pytest.mark.parametrize("text, reaches_end", [
    (HEATED + "velocity all scale 1;print '$(1/temp)';run 1", True),
    (NVE.replace("1 box;m", "1 random 32 1 NULL;m") + "minimize 0 0 50 500;run 1", True),
    (NVE + "fix 2 all vector 1 c_thermo_temp;run 10;print '$(f_2[9])'", True),
    (NVE + "fix 2 all ave/time 50 1 50 v_none start 100;run 10", True),
    (HEATED + "print '$(ternary(temp>0,1,v_none))'", True),
    (HEATED + "variable n equal $(ceil(temp/9));variable x equal x[$n];print '$x'", True),
    (HEATED + "variable v atom vx!=0;group a variable v;group b subtract all a;fix 3 b nve;run 1",
     True),
    (HEATED + "variable t equal $(temp);timestep $(v_t/1000);run 1", False),
    (HEATED + 'if "$(temp) > 0" then "variable a equal 1";print $a', False),
    (HEATED + "variable i loop 0 $(ceil(temp/9));next i;print $i", False),
    (HEATED + "group g$(temp>0) empty;fix 3 g1 viscous 1", False),
    (HEATED + "write_restart r.$(temp>0);clear;read_restart r.1", False),
    (NVE + "displace_atoms all random 0.1 0.1 0.1 1;minimize 0 0 9 90;run 1 start 5", False),
    (NVE + "restart 5 r;run 10;clear;read_restart r.10", False),
    (NVE + "dump 1 all atom 5 ./d.*;run 10;undump 1;read_dump d.10 10 x y z", False),
    ("print 'print a' file more;include more", False),
])
def test_check_passes_what_only_the_run_makes_right(loup, text, reaches_end):
    assert ("but ended at in.test:" not in loup("check", write(text)).stdout) == reaches_end
    loup("-in", "in.test", "--threads", 1)


def test_check_leaves_files_alone(loup):
    script = write(
        NVE + "log a.log;print x file a.print;dump 1 all atom 5 a.dump;dump 2 all dcd 5 a.dcd;"
        "dump 3 all h5md 5 a.h5md position;dump 4 all xyz 5 a.*.gz;restart 5 a.one a.two;"
        "fix 2 all print 5 x append a.lines;fix 3 all ave/time 5 1 5 c_thermo_pe file a.mean;"
        "run 10;write_data a.data;write_restart a.restart;write_dump all dcd b.dcd")

    def files():
        return {str(path): (path.read_bytes(), path.stat().st_mtime) for path in Path().iterdir()}

    assert "ended" not in loup("check", script).stdout and list(files()) == [script]
    loup("-in", script, "--threads", 1)
    Path("in.test.stop").touch()
    before = files()
    loup("check", "--threads=1", "-log", "a.log", "-screen", "a.print", "-in", script)
    assert files() == before and len(before) > 15


@pytest.mark.parametrize("output", ["write_data no/a", "dump 1 all atom 15 no/a;run 10",
                                    "restart 5 no/a;run 10"])
def test_check_finds_a_missing_folder(loup, output):
    assert "cannot write no/a" in loup("check", write(AFTER + output), status=2).stderr


@pytest.mark.parametrize("text, reason", [
    ("label a;jump SELF a", "too long"), (BOX + "replicate 99 99 99", "too large"),
    (BOX.replace("0 2", "0 900"), "too large"), (NVE + "run 1000000000000", "no error.")])
def test_check_ends_soon(loup, text, reason):
    assert reason in loup("check", write(text)).stdout


@pytest.mark.parametrize("copies, too_large", [(1, False), (99, True)])
def test_json_says_whether_the_system_is_too_large(loup, copies, too_large):
    script = write(f"{BOX}replicate {copies} {copies} {copies}")
    assert json.loads(loup("check", script, "--json").stdout) == {
        "message": loup("check", script).stdout, "too_large": too_large}
