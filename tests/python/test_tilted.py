"""Tilted boxes in builders, analyses, start files and exports."""
import itertools
from pathlib import Path

import ase.io
import gsd.hoomd
import h5py
import MDAnalysis
import numpy as np
import pytest
from MDAnalysis.lib.mdamath import triclinic_box

from runs import FULL, Run
from support import read

CELL = np.array([[6.0, 0, 0], [2.5, 5, 0], [-1.5, 2, 5.5]])
REST = 'precision = "double"\npair = { cutoff = 2.5 }\nstage = [{ steps = 0 }]\n'
FLUID = """precision = "double"
pair = { cutoff = 2.5 }
stage = [{ steps = 200, dt = 0.004 }]
[system]
box = [6, 5, 5.5]
origin = [-1, 2, 0.5]
tilt = [2.5, -1.5, 2]
temperature = 2
fill = [{ count = 70, min_distance = 1 }]
"""


def separations(positions, cell, reach=3):
    """From each particle to every image of every other, and to its own."""
    shifts = np.array(list(itertools.product(range(-reach, reach + 1), repeat=3))) @ cell
    apart = (positions[:, None, None] - positions[None, :, None] + shifts).reshape(-1, 3)
    return apart[(apart != 0).any(axis=1)]


def energy(positions, cell):
    r = np.linalg.norm(separations(positions, cell), axis=1)
    r = r[r < 2.5]
    return 2 * (r**-12 - r**-6).sum() / len(positions)


def start_from(loup, file, *settings):
    return Run(loup, REST + f"system.file = '{file}'", *FULL, *settings, name="start")


@pytest.fixture
def fluid(loup):
    return Run(loup, FLUID, *FULL)


def test_a_fill_and_its_frames_lie_in_the_cell(fluid):
    np.testing.assert_array_equal(fluid.cell[-1], CELL)
    for frame in 0, -1:
        fractions = (fluid.position[frame] - [-1, 2, 0.5]) @ np.linalg.inv(CELL)
        assert 0 <= fractions.min() < 0.1 and 0.9 < fractions.max() < 1
        assert fluid.thermo["potential_energy"][frame] == pytest.approx(
            energy(fluid.position[frame], CELL), rel=1e-12)
    assert np.linalg.norm(separations(fluid.position[0], CELL), axis=1).min() >= 1


def test_a_tilt_of_whole_cells_leaves_a_crystal_as_it_was(loup):
    deck = REST + "system = { lattice = 'fcc', density = 0.5, cells = [3, 3, 2] }"
    upright = Run(loup, deck).thermo["potential_energy"]
    tilted = Run(loup, deck, "system.tilt=[2,-41,3]", "system.replicate=[1,2,3]")
    assert tilted.thermo["potential_energy"] == pytest.approx(upright, rel=1e-12)
    assert "fault" not in tilted.log
    assert "fault" in Run(loup, deck, "system.tilt=[1.8,0,0]").log
    filled = Run(loup, REST + "system = { box = [6, 6, 4], tilt = [2, 0, -2], "
                 "fill = [{ lattice = 'fcc', density = 0.5 }] }")
    assert filled.thermo["potential_energy"] == pytest.approx(upright, rel=1e-12)


def test_copies_of_tilted_chains_have_the_same_energy(loup):
    deck = """precision = "double"
        system.chains = { count = 8, length = 25, density = 0.8, angles = true }
        system.tilt = [2, -1, 3]
        pair = { style = "soft", cutoff = 1.2 }
        bonds = { k = 50, length = 1.2, pair_forces = false }
        angles = { k = 3, theta0 = 100 }
        stage = [{ steps = 0 }]
        """
    one, many = Run(loup, deck), Run(loup, deck, "system.replicate=[2,2,3]")
    for name in "bond_energy", "angle_energy", "pair_energy", "pressure_xy":
        assert many.thermo[name] == pytest.approx(one.thermo[name], rel=1e-10)
    assert one.thermo["bond_length"] == pytest.approx(0.97)


def test_a_prism_chooses_its_particles(loup):
    run = Run(loup, REST + """[system]
        box = [20, 20]
        fill = [{ count = 60, min_distance = 0.6, region = { shape = "prism", low = [2, 3], \
            high = [8, 13], tilt = [5, 0, 0] } }]""", *FULL)
    x, y, _ = run.position[0].T
    assert 3 <= y.min() and y.max() <= 13 and x.max() > 10
    assert abs(x - (y - 3) / 2 - 5).max() <= 3


def test_g_of_r_and_the_structure_factor_are_those_of_the_lattice_of_images(loup):
    run = Run(loup, FLUID + """
        [[analysis]]
        style = "rdf"
        bins = 20
        range = 4
        every = 200
        [[analysis]]
        style = "structure-factor"
        bins = 8
        range = 4
        vectors = 1000
        every = 200""", *FULL)
    positions = run.position[-1]
    counts, bounds = np.histogram(np.linalg.norm(separations(positions, CELL), axis=1), 20, (0, 4))
    g = read("run.h5md", "analysis/rdf/g")
    expected = counts / np.diff(bounds**3)
    np.testing.assert_allclose(g / g.sum(), expected / expected.sum(), atol=1e-12)

    waves = 2 * np.pi * np.array(list(itertools.product(range(-6, 7), repeat=3))) \
        @ np.linalg.inv(CELL).T
    lengths = np.linalg.norm(waves, axis=1)
    s = abs(np.exp(1j * positions @ waves.T).sum(axis=0))**2 / 70
    shells = [(lengths > 0) & (lengths // 0.5 == shell) for shell in range(8)]
    np.testing.assert_allclose(read("run.h5md", "analysis/structure-factor/s"),
                               [s[shell].mean() for shell in shells if shell.any()], rtol=1e-7)


@pytest.mark.parametrize("suffix", ["lammpstrj", "data", "extxyz", "gsd", "h5md"])
def test_an_export_starts_the_same_system(loup, fluid, suffix):
    if suffix != "h5md":
        loup("export", "run.h5md", f"run.{suffix}")
    again = start_from(loup, f"run.{suffix}")
    tolerance = 1e-5 if suffix == "gsd" else 1e-12
    np.testing.assert_allclose(again.cell[0], CELL, atol=tolerance)
    np.testing.assert_allclose(again.unwrapped[0], fluid.unwrapped[-1], atol=tolerance)
    assert "rotated" not in again.log


def test_other_programs_read_the_cell(loup, fluid):
    for suffix in "lammpstrj", "data", "extxyz", "gsd", "dcd":
        loup("export", "run.h5md", f"run.{suffix}")
    for name, options in [("run.extxyz", {}), ("run.lammpstrj", {"format": "lammps-dump-text"})]:
        np.testing.assert_allclose(ase.io.read(name, **options).cell[:], CELL, atol=1e-12)
    for files, options in [(["run.data"], {"atom_style": "id type x y z"}),
                           (["run.data", "run.dcd"], {"atom_style": "id type x y z"}),
                           (["run.h5md"], {"n_atoms": 70, "convert_units": False})]:
        universe = MDAnalysis.Universe(*files, **options)
        np.testing.assert_allclose(universe.dimensions, triclinic_box(*CELL), rtol=1e-5)
        universe.trajectory.close()
    with gsd.hoomd.open("run.gsd") as file:
        frame = file[-1]
    np.testing.assert_allclose(frame.configuration.box, [6, 5, 5.5, 0.5, -1.5 / 5.5, 2 / 5.5])
    assert abs(frame.particles.position @ np.linalg.inv(CELL)).max() < 0.5


def write_turned(form, cell, origin, positions, velocities):
    def rows(*columns):
        return "".join(" ".join(map(repr, np.hstack(row).tolist())) + "\n" for row in zip(*columns))

    def numbered(*columns, kind=" 1"):
        lines = rows(*columns).splitlines()
        return "".join(f"{k}{kind} {line}\n" for k, line in enumerate(lines, 1))

    if form == "h5md":
        with h5py.File("turned", "w") as file:
            file.create_group("h5md").attrs["version"] = [1, 1]
            group = file.create_group("particles/all")
            group["box/edges"], group["box/offset"] = cell, origin
            group["box"].attrs.update(dimension=3, boundary=[b"periodic"] * 3)
            group["position"], group["velocity"] = positions, velocities
        return
    dump = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n70\nITEM: BOX BOUNDS abc origin pp pp pp\n"
    Path("turned").write_text({
        "xyz": f'70\nLattice="{rows([cell.ravel()]).strip()}" Origin="{rows([origin]).strip()}" '
               "Properties=pos:R:3:velo:R:3\n" + rows(positions, velocities),
        "dump": (dump + rows(cell, origin) + "ITEM: ATOMS id type x y z vx vy vz\n"
                 + numbered(positions, velocities)),
        "scaled": (dump + rows(cell, origin) + "ITEM: ATOMS id type xs ys zs vx vy vz\n"
                   + numbered((positions - origin) @ np.linalg.inv(cell), velocities)),
        "data": "title\n\n70 atoms\n1 atom types\n"
                + "".join(f"{rows([vector]).strip()} {name}\n" for vector, name in
                          zip([*cell, origin], ["avec", "bvec", "cvec", "abc origin"]))
                + f"\nAtoms\n\n{numbered(positions)}\nVelocities\n\n{numbered(velocities, kind='')}"
    }[form])


@pytest.mark.parametrize("form", ["xyz", "dump", "scaled", "data", "h5md"])
def test_general_cell_vectors_are_rotated_with_the_velocities(loup, fluid, form):
    turn = np.linalg.qr(np.random.default_rng(5).normal(size=(3, 3)))[0]
    turn *= np.linalg.det(turn)
    origin = np.array([-1, 2, 0.5])
    write_turned(form, CELL @ turn, origin, origin + (fluid.position[-1] - origin) @ turn,
                 fluid.velocity[-1] @ turn)
    again = start_from(loup, "turned")
    assert "has been rotated" in again.log
    np.testing.assert_allclose(again.cell[0], CELL, atol=1e-12)
    np.testing.assert_allclose(again.position[0], fluid.position[-1], atol=1e-12)
    np.testing.assert_allclose(again.velocity[0], fluid.velocity[-1], atol=1e-12)


def test_the_primitive_cell_of_fcc_is_far_thinner_than_the_cutoff(loup):
    half = 0.5 * (4 / 0.8442)**(1 / 3)
    Path("one.xyz").write_text(f'1\nLattice="0 {half} {half} {half} 0 {half} {half} {half} 0"\n'
                               "Ar 0 0 0\n")
    energies = start_from(loup, "one.xyz", "system.dimension=3").thermo["potential_energy"]
    assert energies == pytest.approx(-6.77336805325, abs=1e-10)


@pytest.mark.parametrize("settings, message", [
    (["system.tilt=[1,2]"], "needs 3 lengths"),
    (["system.tilt=[1e5,0,0]"], "times the edge"),
    (["system.box=[9,9]", "system.origin=[0,0]"], "in two dimensions the tilt xz must be 0"),
    (["system.boundary=['open','periodic','periodic']", "wall=[{style='reflect',axis='x',low=-9}]"],
     "through the wall"),
])
def test_a_tilt_that_makes_no_sense_is_refused(loup, settings, message):
    Path("run.toml").write_text(FLUID)
    done = loup("run", "run.toml", *(f"--set={text}" for text in settings), status=2)
    assert message in done.stderr


def test_a_new_tilt_may_not_tear_a_bond(loup):
    bonds = "bonds = { k = 1, pair_forces = false }\n"
    Run(loup, REST + bonds
        + "system = { box = [9, 9], positions = [[1, 0.5], [1, 8.5]], bonds = [[1, 2]] }")
    Path("start.toml").write_text(REST + bonds + "system = { file = 'run.h5md', tilt = [2] }")
    assert "would tear the bond of particles 1 and 2" in loup("run", "start.toml", status=2).stderr
