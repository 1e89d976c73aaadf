"""Bonds on their way into and out of loup, checked with LAMMPS, MDAnalysis, ASE and gsd."""

import re
import subprocess
from pathlib import Path

import ase.io
import h5py
import MDAnalysis
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import assert_readable, assert_same_run, read
from test_export import needs_lammps, read_gsd

pytestmark = pytest.mark.filterwarnings("ignore:::MDAnalysis")

HEAD = """precision = "double"
stage = [{ steps = 60, dt = 0.002 }]
output.frames_every = 20
output.thermo_every = 20
output.frame_precision = "double"
output.frame_fields = ["velocity"]
"""
PAIR = 'pair = { cutoff = 1.9, truncation = "shift" }\n'
CHAINS = """system.chains = { count = 10, length = 20, density = 0.85, layout = "lattice" }
system.temperature = 1
"""
FENE = 'bonds = { style = "fene", k = 30, length = 1.5, epsilon = 1, pair_forces = false }\n'
MELT = CHAINS + PAIR + FENE
SYSTEMS = {
    "fene": MELT,
    "no pairs": CHAINS + "bonds = { k = 200, length = 1 }\n",
    "far exclusions": MELT.replace("= false", "= false, excluded_bonds = 2"),
    "own lengths": "system = { truss = { panels = 4 }, temperature = 1 }\nbonds.k = 50\n",
    "hybrid": """system.cloth = { count = [4, 3], spacing = 1.1, shear = true, bend = true }
        system.temperature = 2
        constraints.bond_types = [1]
        bonds = { k = 9, pair_forces = true, coeff = [{ type = 3, style = "fene", k = 2, \
length = 3 }] }
        """ + PAIR}


def run(loup, deck, *options, name="run"):
    Path(f"{name}.toml").write_text(HEAD + deck)
    return loup("run", f"{name}.toml", "--threads=1", "--overwrite", *options)


def energies(path, row=-1):
    """The potential and the bond energy of the whole system."""
    return [read(path, f"observables/{name}_energy/value")[row]
            * read(path, "parameters/system_size") for name in ("potential", "bond")]


def lammps(data_file, *more):
    """The same, with the settings that the file asks for."""
    settings = re.search("# Before read_data: (.*)", Path(data_file).read_text())[1].split("; ")
    script = [*settings, f"read_data {data_file}", "thermo_style custom pe ebond",
              "thermo_modify norm no", *more, "run 0", 'print "ENERGIES $(pe) $(ebond)"', ""]
    done = subprocess.run(["lmp", "-log", "none"], input="\n".join(script), text=True,
                          capture_output=True, timeout=60)
    assert done.returncode == 0 and "Inconsistent image" not in done.stdout, done.stdout
    return [float(word) for word in re.search("^ENERGIES (.*)", done.stdout, re.M)[1].split()]


@needs_lammps
@pytest.mark.parametrize("name", SYSTEMS)
def test_lammps_finds_the_same_energies_in_an_export(loup, name):
    run(loup, SYSTEMS[name])
    loup("export", "run.h5md", "run.data")
    assert energies("run.h5md")[1] > 0.1
    assert lammps("run.data") == pytest.approx(energies("run.h5md"), rel=1e-10)


@needs_lammps
@pytest.mark.parametrize("coefficients", [[], ["bond_style harmonic", "bond_coeff 1 70 0.9"]])
def test_loup_finds_the_same_energies_in_a_file_of_lammps_and_its_copies(loup, coefficients):
    run(loup, MELT, "--set=output.also=['run.data']")
    expected = lammps("run.data", *coefficients, "fix 1 all nve", "run 50", "write_data lmp.data")
    deck = 'system.file = "lmp.data"\nbonds.pair_forces = false\n' + PAIR
    run(loup, deck, name="again")
    assert energies("again.h5md", 0) == pytest.approx(expected, rel=1e-10)
    assert_array_equal(read("again.h5md", "particles/trajectory/molecule"),
                       np.repeat(np.arange(1, 11), 20))

    text, count = re.subn(r"(?m)^((?:\S+ ){6})\S+ \S+ \S+$", r"\1",
                          "\n" + Path("lmp.data").read_text().split("\n", 1)[1])
    Path("lmp.data").write_text(text)  # now without image flags
    run(loup, deck, "--set=system.replicate=[2,3,1]", name="large")
    assert count == 200
    assert energies("large.h5md", 0) == pytest.approx(6 * np.array(expected), rel=1e-10)
    for change in "system.box=[7,7,7]", "system.boundary=open":
        done = loup("check", "again.toml", "--set", change, "--set=system.file=run.data", status=2)
        assert "would tear the bond of particles" in done.stderr


def test_real_readers_find_the_bonds_and_molecules(loup):
    run(loup, CHAINS + "system.bonds = [[200, 1, 2]]\nbonds.k = 30",
        "--set=output.frame_precision=float")
    pairs = [[n, n + 1] for n in range(1, 200) if n % 20] + [[200, 1]]
    molecules = np.repeat(np.arange(1, 11), 20)
    with h5py.File("run.h5md") as file:
        bonds = file["connectivity/bonds"]
        assert bonds[:].tolist() == pairs
        assert file[bonds.attrs["particles_group"]].name == "/particles/trajectory"
    assert_readable("run.h5md", "run.h5md")
    assert "bonds:       191 of 2 types" in loup("info", "--all", "run.h5md").stdout

    for name in "run.data", "run.gsd", "run.lammpstrj":
        loup("export", "run.h5md", name)
    for name in "run.data", "run.gsd":
        found = MDAnalysis.Universe(name).bonds.indices + 1
        assert sorted(found.tolist()) == sorted(map(sorted, pairs))
    assert_array_equal(MDAnalysis.Universe("run.data").atoms.resids, molecules)
    assert_array_equal(ase.io.read("run.data", format="lammps-data", style="bond").arrays["mol-id"],
                       molecules)
    bonds = read_gsd("run.gsd")[-1].bonds
    assert (bonds.types, list(bonds.typeid)) == (["1", "2"], [0] * 190 + [1])
    assert (bonds.group + 1).tolist() == pairs

    assert len(MDAnalysis.Universe("run.lammpstrj", format="LAMMPSDUMP").trajectory) == 4
    run(loup, 'system.file = "run.lammpstrj"', name="again")
    assert_array_equal(read("again.h5md", "particles/trajectory/molecule"), molecules)
    with h5py.File("again.h5md") as file:
        assert "connectivity" not in file and "bond_types" not in file["parameters"]


def test_a_subset_keeps_its_own_bonds_and_their_lengths(loup):
    run(loup, SYSTEMS["own lengths"], "--set=output.frame_ids=[[2,3],[7,7]]")
    assert read("run.h5md", "connectivity/bonds").tolist() == [[2, 3], [2, 7], [3, 7]]
    assert_allclose(read("run.h5md", "parameters/bond_lengths"), [1, 1.25 ** 0.5, 1.25 ** 0.5])


def test_an_earlier_run_gives_its_bonds_and_the_deck_may_change_them(loup):
    run(loup, MELT)
    start = 'system.file = "run.h5md"\n' + PAIR
    run(loup, start + "bonds.pair_forces = false", name="again")
    assert energies("again.h5md", 0) == pytest.approx(energies("run.h5md"), rel=1e-12)
    run(loup, start + FENE.replace("30", "40"), name="again")
    assert read("again.h5md", "parameters/bond_coefficients").tolist() == [[40, 1.5, 1, 1]]


def test_a_bonded_run_resumes_but_not_from_other_bonds(loup):
    run(loup, MELT, "--set=output.also=['run.data']")
    deck = 'system.file = "run.data"\nbonds.pair_forces = false\n' + PAIR
    run(loup, deck, name="whole")
    run(loup, deck, "--set=stage.1.steps=40", name="part")
    loup("run", "part.toml", "--resume")
    assert_same_run("part.h5md", "whole.h5md")
    data = Path("run.data").read_text()
    for old, new in ("\n1 30 1.5", "\n1 31 1.5"), ("\n1 1 1 2\n", "\n1 1 1 3\n"):
        Path("run.data").write_text(data.replace(old, new))
        done = loup("run", "part.toml", "--resume", "--set=stage.1.steps=80", status=2)
        assert "checksum" in done.stderr
