"""Exports, opened with the programs they are meant for and compared with the H5MD file."""

import re
import shutil
import subprocess
from types import SimpleNamespace

import ase.io
import gsd.hoomd
import h5py
import MDAnalysis
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import read, write_deck

pytestmark = pytest.mark.filterwarnings("ignore:::MDAnalysis")
needs_lammps = pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS (lmp) is not on PATH")

MIXTURE = """lattice = "fcc"
density = 1.2
cells = [4, 4, 5]
fractions = [0.8, 0.2]
masses = [1, 2]
temperature = 3
"""
ELEMENTS = MIXTURE + 'type_names = ["Ar", "Kr"]'
LABELS = MIXTURE + 'type_names = ["A", "B"]'
PLANE = """lattice = "hexagonal"
density = 0.8
cells = [6, 4]
temperature = 3
"""
CLUSTER = """positions = [[0, 0, 0], [1.1, 0, 0], [-1, -0.6, 0.2]]
velocities = [[0, 0, 0], [3, 0, 0], [0, -2, 1]]
boundary = "open"
"""
KOB_ANDERSEN = """
[[pair.coeff]]
types = [1, 2]
epsilon = 1.5
sigma = 0.8
cutoff = 2.0

[[pair.coeff]]
types = [2, 2]
epsilon = 0.5
sigma = 0.88
cutoff = 2.2
"""
DECK = """precision = "double"
seed = 11

[system]
{system}

[pair]
cutoff = 2.5
truncation = "{truncation}"
{coeffs}

[[stage]]
steps = 120
dt = 0.002

[output]
frames_every = {every}
frame_fields = ["velocity", "force"]
frame_precision = "{precision}"
also = {also}
"""
OFF_CENTRE_DATA = """A box that does not start at the origin, and ids with gaps

2 atoms
1 atom types

-8 -2 xlo xhi
1 8 ylo yhi
-4 4 zlo zhi

Masses

1 1

Atoms # atomic

3 1 -7.5 1.25 0
9 1 -2.5 7.5 0.5
"""


@pytest.fixture
def simulate(loup, tmp_path):
    """Runs a deck, and returns what h5py finds in its output."""

    def run(system, truncation="cut", precision="double", every=30, also=()):
        (tmp_path / "deck.toml").write_text(DECK.format(
            system=system, truncation=truncation, precision=precision, every=every,
            coeffs=KOB_ANDERSEN if "fractions" in system else "", also=list(also)))
        loup("run", "deck.toml")
        with h5py.File(tmp_path / "deck.h5md") as file:
            group = file["particles/trajectory"]
            names = ["position", "image", "velocity", "force", "species"]
            found = SimpleNamespace(**{name: group[name]["value"][:] for name in names})
            found.id, found.mass = group["id"][:], group["mass"][:]
            found.step, found.time = group["position/step"][:], group["position/time"][:]
            found.edges = np.diagonal(group["box/edges/value"][:], axis1=1, axis2=2)
            found.energy = file["observables/potential_energy/value"][:]
        found.unwrapped = found.position + found.image * found.edges[:, None, :]
        return found

    return run


@pytest.fixture
def export(loup, tmp_path):
    def run(name, *options):
        loup("export", "deck.h5md", name, *options)
        return str(tmp_path / name)

    return run


def read_dump(path):
    return ase.io.read(path, ":", format="lammps-dump-text")


def read_gsd(path):
    mode = "r" if hasattr(gsd.hoomd, "Frame") else "rb"  # old releases of gsd have only "rb"
    with gsd.hoomd.open(path, mode) as frames:
        return list(frames)


def lammps_energies(data_file, tmp_path):
    """The potential and kinetic energy per particle, with the settings that the file asks for."""
    with open(data_file) as file:
        settings = re.search("# Before read_data: (.*)", file.read())[1].split("; ")
    script = settings + [f"read_data {data_file}", "thermo_style custom pe ke", "run 0",
                         'print "ENERGIES $(pe) $(ke)"']
    result = subprocess.run(["lmp", "-log", "none"], input="\n".join(script) + "\n", text=True,
                            capture_output=True, cwd=tmp_path, timeout=60)
    assert result.returncode == 0, result.stdout + result.stderr
    return [float(word) for word in re.search("^ENERGIES (.*)", result.stdout, re.M)[1].split()]


@pytest.mark.parametrize("system", [MIXTURE, ELEMENTS, LABELS], ids=["plain", "elements", "labels"])
def test_mdanalysis_and_ase_read_a_dump(simulate, export, system):
    run = simulate(system, precision="float")
    path = export("out.lammpstrj")
    universe = MDAnalysis.Universe(path, format="LAMMPSDUMP")
    assert_array_equal(universe.atoms.ids, run.id)
    assert_array_equal(universe.atoms.types.astype(int), run.species[0])
    assert [frame.data["step"] for frame in universe.trajectory] == list(run.step)
    for i, frame in enumerate(universe.trajectory):
        assert_array_equal(frame.positions, run.position[i])
        assert_array_equal(frame.velocities, run.velocity[i])
        assert_array_equal(frame.forces, run.force[i])
        assert_allclose(frame.dimensions[:3], run.edges[i], rtol=1e-6)

    atoms = read_dump(path)[-1]
    assert_array_equal(atoms.positions.astype(np.float32), run.position[-1])
    assert atoms.pbc.all()
    if system == ELEMENTS:
        assert list(atoms.symbols) == [["Ar", "Kr"][t - 1] for t in run.species[0]]


@pytest.mark.parametrize("system, symbols", [
    (MIXTURE, ["H", "He"]), (ELEMENTS, ["Ar", "Kr"]), (LABELS, ["H", "He"])
], ids=["plain", "elements", "labels"])
def test_ase_reads_extended_xyz(simulate, export, system, symbols):
    run = simulate(system)
    frames = ase.io.read(export("out.extxyz"), ":")
    assert [atoms.info["step"] for atoms in frames] == list(run.step)
    assert [atoms.info["Time"] for atoms in frames] == list(run.time)
    for i, atoms in enumerate(frames):
        assert_array_equal(atoms.positions, run.position[i])
        assert_array_equal(atoms.arrays["image"], run.image[i])
        assert_array_equal(atoms.arrays["velo"], run.velocity[i])
        assert_array_equal(atoms.get_forces(), run.force[i])
        assert_array_equal(atoms.cell, np.diag(run.edges[i]))
    assert_array_equal(atoms.arrays["id"], run.id)
    assert_array_equal(atoms.arrays["type"], run.species[0])
    assert_array_equal(atoms.get_masses(), run.mass)
    assert list(atoms.symbols) == [symbols[t - 1] for t in run.species[0]]
    assert atoms.pbc.all() and atoms.info["units"] == "lj"


def test_gsd_and_mdanalysis_read_gsd(simulate, export):
    run = simulate(ELEMENTS, every=2)  # enough frames to outgrow the first index
    path = export("out.gsd")
    frames = read_gsd(path)
    assert [frame.configuration.step for frame in frames] == list(run.step)
    for i, frame in enumerate(frames):
        particles, edges = frame.particles, frame.configuration.box[:3]
        assert (np.abs(particles.position) < edges / 2).all()
        assert_allclose(particles.position + particles.image * edges + edges / 2,
                        run.unwrapped[i], atol=1e-5)
        assert_allclose(particles.velocity, run.velocity[i], rtol=1e-6)
        assert_allclose(frame.log["particles/force"], run.force[i], rtol=1e-6)
        assert frame.log["time"][0] == run.time[i]
    assert particles.types == ["Ar", "Kr"]
    assert_array_equal(particles.typeid + 1, run.species[0])
    assert_array_equal(particles.mass, run.mass)
    assert_allclose(particles.diameter, np.where(run.species[0] == 1, 1, 0.88), rtol=1e-6)

    universe = MDAnalysis.Universe(path)
    assert set(universe.atoms.types) == {"Ar", "Kr"}
    assert_array_equal(universe.trajectory[-1].positions, particles.position)


def test_mdanalysis_and_ase_read_a_data_file(simulate, export):
    run = simulate(ELEMENTS)
    path = export("out.data", "--last", "-2")
    atoms = MDAnalysis.Universe(path, atom_style="id type x y z", convert_units=False).atoms
    assert_allclose(atoms.positions, run.position[-2], rtol=1e-6)
    assert_allclose(atoms.velocities, run.velocity[-2], rtol=1e-6)
    assert_array_equal(atoms.masses, run.mass)
    atoms = ase.io.read(path, format="lammps-data", style="atomic")
    assert_array_equal(atoms.arrays["type"], run.species[0])


@needs_lammps
@pytest.mark.parametrize("system, truncation, options", [
    (MIXTURE, "cut", []), (ELEMENTS, "shift", []), (LABELS, "force-shift", ["--unwrapped"]),
    (PLANE, "cut", []), (CLUSTER, "cut", [])], ids=["cut", "shift", "force-shift", "2d", "open"])
def test_lammps_finds_the_same_energy(simulate, export, tmp_path, system, truncation, options):
    run = simulate(system, truncation)
    kinetic = 0.5 * np.mean(run.mass * (run.velocity[-1] ** 2).sum(axis=1))
    assert_allclose(lammps_energies(export("out.data", *options), tmp_path),
                    [run.energy[-1], kinetic], rtol=1e-9)


def test_unwrapped_positions(simulate, export):
    run = simulate(MIXTURE)
    assert run.image[-1].any()
    assert_allclose(read_dump(export("out.lammpstrj", "--unwrapped"))[-1].positions,
                    run.unwrapped[-1], atol=1e-12)
    assert_allclose(ase.io.read(export("out.extxyz", "--unwrapped")).positions,
                    run.unwrapped[-1], atol=1e-12)
    particles = read_gsd(export("out.gsd", "--unwrapped"))[-1].particles
    assert_allclose(particles.position + run.edges[-1] / 2, run.unwrapped[-1], atol=1e-5)
    assert not particles.image.any()


def test_two_dimensions(simulate, export):
    run = simulate(PLANE)
    frame = read_gsd(export("out.gsd"))[-1]
    assert frame.configuration.dimensions == 2
    assert not frame.particles.position[:, 2].any()
    for atoms in ase.io.read(export("out.extxyz")), read_dump(export("out.lammpstrj"))[-1]:
        assert list(atoms.pbc) == [True, True, False]
        assert_allclose(atoms.cell.lengths(), [*run.edges[-1, :2], 1])
        assert_array_equal(atoms.positions, run.position[-1])


def test_open_boxes_enclose_their_particles(simulate, export):
    run = simulate(CLUSTER)
    xyz, dump = ase.io.read(export("out.extxyz")), read_dump(export("out.lammpstrj"))[-1]
    for atoms, origin in (xyz, xyz.info["Origin"]), (dump, dump.get_celldisp().ravel()):
        assert not atoms.pbc.any()
        assert_array_equal(atoms.positions, run.position[-1])
        inside = atoms.positions - origin
        assert (inside > 0).all() and (inside < atoms.cell.lengths()).all()
    frame = read_gsd(export("out.gsd"))[-1]
    assert_allclose(frame.particles.position, run.position[-1], rtol=1e-6)
    assert (np.abs(frame.particles.position) < frame.configuration.box[:3] / 2).all()


def test_origin_and_ids_come_back(simulate, export, tmp_path):
    (tmp_path / "start.data").write_text(OFF_CENTRE_DATA)
    simulate('file = "start.data"')
    origin, position = [-8, 1, -4], [[-7.5, 1.25, 0], [-2.5, 7.5, 0.5]]
    xyz, dump = ase.io.read(export("out.extxyz"), 0), read_dump(export("out.lammpstrj"))[0]
    assert list(xyz.info["Origin"]) == list(dump.get_celldisp().ravel()) == origin
    assert xyz.positions.tolist() == dump.positions.tolist() == position
    frame = read_gsd(export("out.gsd"))[0]
    assert (frame.particles.position + frame.log["box_centre"]).tolist() == position
    assert list(xyz.arrays["id"]) == list(frame.log["particles/id"]) == [3, 9]


@pytest.mark.parametrize("options, frames", [
    (["--stride", "2"], [0, 2, 4]), (["--first", "1", "--last", "3"], [1, 2, 3]),
    (["--first", "-4", "--stride", "3"], [1, 4])])
def test_frame_selection(simulate, export, options, frames):
    run = simulate(PLANE)
    steps = [frame.configuration.step for frame in read_gsd(export("out.gsd", *options))]
    assert steps == list(run.step[frames])


def test_frames_written_during_a_run_equal_an_export(simulate, export, tmp_path):
    extensions = ["lammpstrj", "extxyz", "gsd", "data"]
    simulate(ELEMENTS, also=[f"run.{extension}" for extension in extensions])
    for extension in extensions:
        export(f"out.{extension}")
        exported, written = (tmp_path / f"{stem}.{extension}" for stem in ("out", "run"))
        assert exported.read_bytes() == written.read_bytes(), extension


def test_refusals(simulate, export, loup, tmp_path):
    simulate(PLANE)
    assert ".lammpstrj" in loup("export", "deck.h5md", "out.pdb", status=2).stderr
    (tmp_path / "out.gsd").write_text("precious")
    assert "--overwrite" in loup("export", "deck.h5md", "out.gsd", status=2).stderr
    assert (tmp_path / "out.gsd").read_text() == "precious"
    assert read_gsd(export("out.gsd", "--overwrite"))


@needs_lammps
def test_a_data_file_never_has_the_pair_values_of_another_stage(loup, tmp_path):
    write_deck(output='also = ["last.data"]\nframe_precision = "double"', top='precision="double"')
    loup("run", "run.toml", "--set=stage.second.pair={cutoff=2.0,epsilon=2}")
    energy = read("run.h5md", "thermo/potential_energy/value")[-1]
    done = subprocess.run(["lmp", "-log", "none"], text=True, capture_output=True, input="""
        pair_style lj/cut 9
        read_data last.data
        run 0
        print "energy $(pe)"
        """)
    assert float(re.findall(r"^energy (\S+)", done.stdout, re.M)[-1]) == pytest.approx(energy)
    assert "no pair coefficients" in loup("export", "run.h5md", "late.data").stderr
    assert "Coeffs" not in (tmp_path / "late.data").read_text()
    loup("export", "run.h5md", "early.data", "--last=0")
    assert "Coeffs" in (tmp_path / "early.data").read_text()
