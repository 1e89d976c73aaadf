import gzip
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from support import ROOT, read

MIXTURE = ROOT / "inputs/mixture.toml"


@pytest.fixture
def mixture(loup):
    """The thermo values at the last frame of a short Kob-Andersen run."""
    loup("run", MIXTURE, "--set=system.cells=[4,4,4]", "--set=stage=[{steps=300, dt=0.003}]",
         "--set=precision=double", "--set=output.frame_precision=double",
         "--set=output.frames_every=100", "--set=system.masses=[1,2]")
    return last_row("mixture.h5md")


def last_row(path, row=-1):
    names = "potential_energy", "kinetic_energy", "pressure"
    return [read(path, f"observables/{name}/value")[row] for name in names]


def measure(loup, file, *overrides, coefficients=True):
    pair = MIXTURE.read_text().split("[pair]")[1].split("[[stage]]")[0]
    if not coefficients:
        pair = pair.split("[[pair.coeff]]")[0]
    Path("again.toml").write_text(
        f'precision = "double"\nstage = [{{steps = 0}}]\nsystem.file = "{file}"\n[pair]{pair}')
    loup("run", "again.toml", "--overwrite", *(f"--set={text}" for text in overrides))
    return last_row("again.h5md")


@pytest.mark.parametrize("flags", [[], ["--unwrapped"]])
@pytest.mark.parametrize("extension", ["lammpstrj", "extxyz", "data"])
def test_an_export_starts_the_same_state(loup, mixture, extension, flags):
    loup("export", "mixture.h5md", "state." + extension, *flags)
    Path("start.in").write_bytes(gzip.compress(Path("state." + extension).read_bytes()))
    masses = ["system.masses=[1,2]"] if extension == "lammpstrj" else []
    again = measure(loup, "start.in", *masses, coefficients=extension != "data")
    assert again == pytest.approx(mixture, rel=1e-11)
    if extension != "lammpstrj":
        assert list(read("again.h5md", "parameters/type_names")) == [b"A", b"B"]


def test_any_frame_of_an_h5md_file(loup, mixture):
    assert measure(loup, "mixture.h5md") == pytest.approx(mixture, rel=1e-12)
    assert measure(loup, "mixture.h5md", "system.frame=1") == pytest.approx(
        last_row("mixture.h5md", 1), rel=1e-12)


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
def test_the_same_path_as_lammps(loup, mixture):
    loup("export", "mixture.h5md", "state.data")
    Path("in.lj").write_text("""
        pair_style lj/cut 2.5
        read_data state.data
        pair_modify shift yes
        neigh_modify every 1 delay 0 check yes
        fix 1 all nve
        timestep 0.003
        thermo_style custom step pe ke press
        thermo_modify norm yes
        run 100
        print "row = [$(pe:%.15e), $(ke:%.15e), $(press:%.15e)]" file row.toml
    """)
    subprocess.run(["lmp", "-in", "in.lj"], check=True, capture_output=True)
    ours = measure(loup, "state.data", "stage=[{steps=100, dt=0.003}]")
    assert ours == pytest.approx(tomllib.loads(Path("row.toml").read_text())["row"], rel=1e-9)


@pytest.mark.parametrize("deck", ["disks", "droplet"])
def test_a_data_file_keeps_dimension_boundaries_and_truncation(loup, deck):
    loup("run", ROOT / f"inputs/{deck}.toml", "--set=stage.steps=50", "--set=precision=double",
         "--set=output.frame_precision=double")
    loup("export", deck + ".h5md", "state.data")
    Path("again.toml").write_text(
        'precision = "double"\nstage = [{steps = 0}]\nsystem.file = "state.data"\n[pair]')
    assert "start at rest" in loup("run", "again.toml").stderr
    assert last_row("again.h5md")[0] == pytest.approx(last_row(deck + ".h5md")[0], rel=1e-11)


def test_a_flat_file_must_say_its_dimension(loup):
    Path("flat.data").write_text("flat\n\n2 atoms\n1 atom types\n\n0 9 xlo xhi\n0 9 ylo yhi\n"
                                 "-0.5 0.5 zlo zhi\n\nAtoms\n\n1 1 1 1 0\n2 1 3 1 0\n")
    Path("run.toml").write_text('stage = [{steps = 0}]\nsystem.file = "flat.data"\npair.cutoff = 3')
    assert "say dimension = 2" in loup("run", "run.toml", status=2).stderr
    loup("run", "run.toml", "--set", "system.dimension=2")
    assert last_row("run.h5md")[0] == pytest.approx(2 * (2 ** -12 - 2 ** -6))
