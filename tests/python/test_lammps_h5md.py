"""A script's dump h5md holds its thermo table, and loup's other commands read it."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import MDAnalysis
import numpy as np
import pytest

from support import PROGRAM, datasets, read, wait_until
from test_lammps_resume import MELT, SCRIPTS, launch, outputs

PLOT = Path(__file__).parents[2] / "tools" / "plot"
DUMP = "dump h all h5md 20 out.h5md position;"
EXACT = "thermo_modify format float %.17g;"

pytestmark = pytest.mark.usefixtures("loup")


def write(commands):
    Path("in.test").write_text(MELT + commands.replace(";", "\n") + "\n")


def run(commands, *flags):
    write(commands)
    process = launch(".", "in.test", "--threads=1", *flags)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    return errors


def logged(heading):
    """The first value that the log has for each step."""
    found, headings = {}, []
    for words in map(str.split, Path("log.lammps").read_text().splitlines()):
        if words[:1] in (["Step"], ["Loop"]):
            headings = words
        elif heading in headings and words and words[0].isdigit():
            found.setdefault(int(words[0]), float(words[headings.index(heading)]))
    return found


def series(name, group="thermo"):
    return dict(zip(read("out.h5md", f"{group}/{name}/step"),
                    read("out.h5md", f"{group}/{name}/value")))


def stages(loup):
    return json.loads(loup("info", "out.h5md", "--json").stdout)["stages"]


def parameters(path):
    with h5py.File(path) as file:
        return {name: item[()].tobytes() for name, item in file["parameters"].items()}


def test_the_series_equal_the_log(loup):
    run("compute m all msd;variable r equal random(0,1,7);thermo 15;"
        "thermo_style custom step cpu temp pe etotal press pxy density c_m[4] v_r lx;"
        f"thermo_modify norm no colname lx a/b colname v_r volume;{EXACT}{DUMP}run 60;run 40")
    for name, heading, share in [
            ("temperature", "Temp", 1), ("potential_energy", "PotEng", 256),
            ("total_energy", "TotEng", 256), ("pressure", "Press", 1), ("pressure_xy", "Pxy", 1),
            ("Density", "Density", 1), ("c_m_4", "c_m[4]", 1), ("volume_2", "volume", 1),
            ("a_b", "a/b", 1)]:
        assert series(name) == {step: value / share for step, value in logged(heading).items()}
    assert list(series("volume")) == [0, 15, 30, 45, 60, 75, 90, 100]
    assert "CPU" not in loup("thermo", "out.h5md").stdout

    at_frames = series("c_m_4", "observables")
    assert [step for step in at_frames if np.isnan(at_frames[step])] == [20, 40, 80]
    assert at_frames[60] == logged("c_m[4]")[60]
    frames = MDAnalysis.Universe("out.h5md", n_atoms=256, convert_units=False).trajectory
    assert frames[3].data["temperature"] == logged("Temp")[60]
    assert frames[1].data["total_energy"] == pytest.approx(logged("TotEng")[15] / 256, abs=0.02)
    frames.close()
    assert read("out.h5md", "parameters/format_version") == 1


def test_runs_are_stages_and_columns_may_change(loup):
    errors = run("displace_atoms all random 0.1 0.1 0.1 3;thermo 2;"
                 f"thermo_style custom step temp pe fmax;{EXACT}{DUMP}minimize 0 1e-3 5000 50000;"
                 f"unfix 1;fix 1 all nvt temp 1 1 0.5;thermo_style custom step temp lx;{EXACT}"
                 "run 100;run 0;unfix 1;fix 1 all nve;run 60")
    assert errors.count("lacks Lx") == 1 and "lacks" not in Path("log.lammps").read_text()
    end = max(logged("PotEng"))
    minimum, bath, free = stages(loup)
    assert [(s["ensemble"], s["first_step"], s["last_step"]) for s in (minimum, bath, free)] == [
        ("minimum", 0, end), ("nvt", end, end + 100), ("nve", end + 100, end + 160)]
    assert minimum["converged"] and minimum["name"] == "in.test:15: minimize"
    assert minimum["averages"]["potential_energy"]["value"] == logged("PotEng")[end]
    assert bath["averages"]["temperature"]["value"] == pytest.approx(
        np.mean([value for step, value in logged("Temp").items() if end < step <= end + 100]))
    assert bath["averages"]["Fmax"]["value"] is None
    assert "state:       finished" in loup("info", "--all", "out.h5md").stdout
    loup("analyze", "out.h5md", "rdf")
    loup("analyze", "out.h5md", "rdf", "--first", "2")
    subprocess.run([sys.executable, "-B", "-W", "error::RuntimeWarning", PLOT, "summary",
                    "out.h5md", "-o", "out.svg"], check=True)
    assert "Fmax" in Path("out.svg").read_text()


@pytest.mark.parametrize("name, every", [("in.baths", 7), ("in.fields", 10**6), ("in.test", 7)])
def test_no_other_output_changes(name, every):
    """in.fields loses atoms, after which it could write no frame."""
    write("variable r equal random(-1,1,7);fix 2 all addforce v_r 0 0;compute m all msd average yes"
          ";thermo_style custom step v_r c_m[4];thermo 10;run 50;write_dump all atom out.atoms")
    found = []
    for folder, line in ("with", f"dump z all h5md {every} z.h5md position"), ("without", ""):
        shutil.copytree(SCRIPTS, folder)
        shutil.copy("in.test", folder)
        script = Path(folder, name)
        script.write_text(script.read_text().replace("\nrun ", f"\n{line}\nrun ", 1))
        assert launch(folder, name, "--threads=1", "-echo", "none").wait() == 0
        found.append(outputs(folder))
    assert Path("with/z.h5md").exists()
    assert found[0] == found[1]


@pytest.mark.parametrize("commands, steps, spans", [
    ("dump_modify h delay 20;run 10;reset_timestep 0;run 20", [0, 10, 20], [(0, 20)]),
    ("run 30;reset_timestep 25;run 2;run 13", [0, 10, 20, 30, 40], [(0, 30), (30, 40)]),
    ("run 0;run 10;reset_timestep 100;run 5", [0, 10, 100, 105], [(0, 0), (0, 10), (100, 105)]),
    ("thermo_style custom step;uncompute thermo_press;run 10;clear", [0, 10], [(0, 10)])])
def test_the_steps_of_rows_rise(loup, commands, steps, spans):
    run(f"thermo 10;{DUMP}{commands}")
    assert list(series("pressure")) == steps
    assert [(stage["first_step"], stage["last_step"]) for stage in stages(loup)] == spans


def test_write_dump_needs_no_forces(loup):
    run("pair_style lj/cut 3;write_dump all h5md out.h5md position")
    assert stages(loup) == []
    assert series("volume", "observables") == {0: pytest.approx(256 / 0.8442)}


def test_the_file_grows_in_proportion_to_its_stages():
    run("dump h all h5md 5000 out.h5md position;run 2000 post no every 1 NULL")
    assert len(parameters("out.h5md")["stages"].splitlines()) == 2000
    assert Path("out.h5md").stat().st_size < 2e6


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGTERM])
def test_a_resumed_file_is_that_of_an_unbroken_run(loup, sent):
    run(f"variable r equal random(0,1,7);thermo 4;thermo_style custom step v_r;{DUMP}"
        "dump_modify h delay 100;minimize 0 0 30 300;run 1500 post no every 50 NULL")
    Path("out.h5md").rename("whole.h5md")
    checkpoint, flags = Path("in.test.checkpoint"), ["--resume", "--checkpoint-every=60"]
    checkpoint.unlink()
    for _ in range(4):
        before = checkpoint.read_bytes() if checkpoint.exists() else b""
        process = launch(".", "in.test", "--threads=1", *flags)
        wait_until(lambda: process.poll() is not None
                   or checkpoint.exists() and checkpoint.read_bytes() != before)
        process.send_signal(sent)
        assert process.wait() in (0, 75, -sent), process.stderr.read()
        if Path("out.h5md").stat().st_size > 0:
            assert stages(loup)
    subprocess.run([PROGRAM, "-in", "in.test", *flags], check=True, capture_output=True)
    assert datasets("out.h5md") == datasets("whole.h5md")
    assert parameters("out.h5md") == parameters("whole.h5md")
    assert not Path("out.h5md.journal").exists()
