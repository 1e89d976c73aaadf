"""loup bench times the first run of a script."""

import json
from pathlib import Path

import pytest

from test_lammps_resume import MELT

QUICK = "--threads=1,2", "--repeat=2", "--seconds=0.02"


def write(commands):
    Path("in.test").write_text(MELT + commands.replace(";", "\n") + "\n")


def test_the_first_run_with_steps_is_timed_without_files(loup):
    write("replicate $n 1 1;log other.log;dump 1 all atom 1 a.dump;dump 2 all h5md 1 a.h5md;"
          "restart 5 a.*;fix 2 all print 5 hello file a.txt;fix 3 all langevin 1 0.1 1 5;"
          "write_data a.data;run 0;minimize 0 0 3 30;run 10;fix 9 all print 1 $(1/0);run 10")
    Path("in.test.stop").touch()  # it may be meant for a job that is running here
    done = loup("bench", "in.test", "-var", "n", 2, *QUICK, "--precision=mixed,double",
                "--json", "times.json")
    assert "in.test:20: run; million particle-steps" in done.stdout
    report = json.loads(Path("times.json").read_text())
    assert report["run"] == "in.test:20: run"
    assert [(row["particles"], row["threads"], row["precision"]) for row in report["results"]] == [
        (512, 1, "mixed"), (512, 2, "mixed"), (512, 1, "double"), (512, 2, "double")]
    assert all(row["steps"] > 0 and row["median"] > 0 for row in report["results"])
    assert "PROJECTED" in loup("bench", "in.test", "-var", "n", 1, "--project", *QUICK).stdout
    assert {path.name for path in Path().iterdir()} == {"in.test", "in.test.stop", "times.json"}


@pytest.mark.parametrize("observer", ["thermo_style custom step v_x;thermo 30",
                                      "fix 2 all ave/time 30 1 30 v_x"])
def test_the_table_and_the_fixes_act_beyond_the_last_step(loup, observer):
    write(f"variable x equal 1/(step-90);{observer};run 10")
    assert "in.test" in loup("bench", "in.test", *QUICK, status=1).stderr


@pytest.mark.parametrize("commands, flags, message", [
    ("run 0", [], "no run with steps"), ("quit;run 5", [], "no run with steps"),
    ("unfix 7;run 5", [], "in.test:10"), ("run 5", ["--weak"], "sets its own size"),
    ("run 5", ["--set", "n"], "NAME=VALUE")])
def test_what_cannot_be_timed_is_refused(loup, commands, flags, message):
    write(commands)
    assert message in loup("bench", "in.test", *flags, status=2).stderr
