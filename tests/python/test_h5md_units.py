"""Units, momenta and masses in another program's H5MD, and what loup's own files declare."""
from pathlib import Path

import ase.units
import h5py
import MDAnalysis
import numpy as np
import pytest

from support import read, write_deck

PAIR = np.array([[1.0, 0, 0], [-1, 0, 0]])
POSITIONS = np.array([[1.0, 1, 1], [5, 1, 1]])
DATA = ("argon\n\n2 atoms\n3 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\n"
        "Masses\n\n3 7\n\nAtoms\n\n1 3 1 1 1\n2 3 4 1 1\n")


def write_h5md(units=None, **elements):
    """Two argon atoms, with the atomic number as their species. None leaves an element out."""
    elements = {"position": POSITIONS, "box/edges": [20.0] * 3, "species": [18, 18],
                "mass": [40.0, 40.0], **elements}
    with h5py.File("start.h5md", "w") as file:
        group = file.create_group("particles/atoms")
        for name, value in elements.items():
            if name in ("position", "velocity", "momentum"):
                group[name + "/step"], group[name + "/time"] = [0], [0.0]
                group[name + "/value"] = [value]
            elif value is not None:
                group[name] = value
        for name, unit in (units or {}).items():
            group.get(name + "/value", group[name]).attrs["unit"] = unit


def start(loup, units, system="", status=0):
    Path("run.toml").write_text(f"""units = "{units}"
stage = [{{steps = 0}}]
output = {{frame_fields = ["velocity"], frame_precision = "double"}}
[system]
file = "start.h5md"
{system}""")
    return loup("run", "run.toml", "--overwrite", "--threads=1", status=status).stderr


def first(name):
    return read("run.h5md", f"particles/trajectory/{name}/value")[0]


@pytest.mark.parametrize("length, velocity, units, expected", [
    ("Angstrom", "nm/ps", "metal", 2), ("Angstrom", "m/s", "metal", 2),
    ("nm", "Angstrom/AKMA", "metal", 2), ("pm", "Angstrom/ps", "real", 0.002),
    ("nm", "nm/ns", "metal", 2)])
def test_the_units_that_mdanalysis_writes_are_converted(loup, length, velocity, units, expected):
    universe = MDAnalysis.Universe.empty(2, trajectory=True, velocities=True)
    universe.atoms.positions, universe.atoms.velocities = POSITIONS, 2 * PAIR
    universe.dimensions = [20, 20, 20, 90, 90, 90]
    with MDAnalysis.Writer("start.h5md", 2, forces=False, timeunit="ps", lengthunit=length,
                           velocityunit=velocity) as writer:
        writer.write(universe)
    writer.h5md_file.close()
    start(loup, units, "masses = [40]")
    assert first("velocity") == pytest.approx(expected * PAIR, rel=1e-6)  # the file holds floats
    assert first("position") == pytest.approx(POSITIONS, rel=1e-6)
    assert first("box/lengths") == pytest.approx([20] * 3, rel=1e-6)


@pytest.mark.parametrize("unit, in_metal", [
    ("Angstrom/fs", 1000), ("10+3 m s-1", 10), ("0.5 km s-1", 5), ("nm*ns^-1", 0.01),
    ("nanometer / picosecond", 10), ("um * s ** -1", 1e-8), ("Å ps-1", 1)])
def test_spellings_of_a_unit(loup, unit, in_metal):
    write_h5md({"velocity": unit}, velocity=PAIR)
    start(loup, "metal")
    assert first("velocity") == pytest.approx(in_metal * PAIR, rel=1e-14)


def test_each_element_has_its_own_unit(loup):
    write_h5md({"position": "nm", "box/edges": "pm", "box/offset": "Angstrom", "mass": "kg",
                "position/time": "ns"},
               position=POSITIONS / 10, velocity=PAIR, mass=[40 * 1.66053906660e-27] * 2,
               **{"box/edges": [2000.0] * 3, "box/offset": [-3.0] * 3})
    assert "velocity has no unit" in start(loup, "metal")
    assert first("position") == pytest.approx(POSITIONS)
    assert first("box/lengths") == pytest.approx([20] * 3)
    assert first("box/origin") == pytest.approx([-3] * 3)
    assert first("velocity") == pytest.approx(0.01 * PAIR)
    assert read("run.h5md", "particles/trajectory/mass") == pytest.approx([40, 40], rel=1e-9)


@pytest.mark.parametrize("units, stated, message", [
    ("metal", {"velocity": "furlong s-1"}, "no unit of velocity"),
    ("metal", {"velocity": "nm"}, "no unit of velocity"),
    ("metal", {"velocity": "0 nm/ps"}, "no unit of velocity"),
    ("real", {"mass": "eV"}, "no unit of mass"),
    ("real", {"box/edges": "ps"}, "no unit of length"),
    ("real", {"position": "sigma"}, "use lj units"),
    ("real", {"position": "nm"}, "velocity has no unit"),
    ("lj", {"position": "nm"}, "no size in lj units"),
    ("lj", {"velocity": "m s-1"}, "no size in lj units")])
def test_a_unit_that_cannot_be_converted_is_refused(loup, units, stated, message):
    write_h5md(stated, velocity=PAIR)
    assert message in start(loup, units, status=2)


def test_reduced_units_take_the_numbers_as_they_are(loup):
    write_h5md({"position": "Angstrom", "velocity": "sigma tau-1"}, velocity=PAIR)
    assert "taken as they are" in start(loup, "lj")
    assert (first("velocity") == PAIR).all() and (first("position") == POSITIONS).all()


@pytest.mark.parametrize("units, stated, expected", [
    ("lj", {}, 2), ("metal", {}, 2), ("real", {"momentum": "g mol-1 nm ps-1"}, 0.02),
    ("real", {"momentum": "eV0.5 u0.5"}, 2 * ase.units.fs)])
def test_momenta_give_velocities(loup, units, stated, expected):
    write_h5md(stated, momentum=80 * PAIR)
    warnings = start(loup, units)
    assert ("momentum has no unit" in warnings) == (units == "metal") and "at rest" not in warnings
    assert first("velocity") == pytest.approx(expected * PAIR, rel=1e-7)  # ASE has older constants


def test_momenta_take_the_masses_of_the_deck_if_the_file_has_none(loup):
    write_h5md(momentum=80 * PAIR, mass=None, species=[18, 2])
    assert "type 2 has no mass" in start(loup, "metal", status=2)
    start(loup, "metal", "masses = [4, 40]")
    assert list(first("velocity")[:, 0]) == [2, -20]


@pytest.mark.parametrize("text", [
    "2\nProperties=Z:I:1:pos:R:3:masses:R:1 Lattice='9 0 0 0 9 0 0 0 9'\n3 1 1 1 7\n3 4 1 1 7\n",
    "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\n"
    "ITEM: ATOMS type mass x y z\n3 7 1 1 1\n3 7 4 1 1\n",
    DATA])
def test_types_without_particles_need_no_mass(loup, text):
    Path("start.h5md").write_text(text)  # the content tells the format
    start(loup, "metal")
    assert list(read("run.h5md", "particles/trajectory/mass")) == [7, 7]


def test_a_short_list_of_masses_must_have_the_types_in_use(loup):
    Path("start.h5md").write_text(DATA.replace("2 3 4", "2 2 4"))
    assert "Masses has no line for type 2" in start(loup, "lj", status=2)


def test_a_file_has_what_its_modules_require(loup):
    deck = write_deck(top='units = "real"', system="masses = [1]",
                      output="frames_every = 50\nframe_ids = [[1, 2]]")
    loup("run", deck, "--threads=1", "--set=pair.epsilon=0.001")
    loup("run", deck, "--threads=1", "--set=pair.epsilon=0.001", "--resume",
         "--set=stage.2.steps=120")
    with h5py.File("run.h5md") as file:
        assert file["h5md/modules/units"].attrs["system"] == b"SI"
        number = file["observables/particle_number"]
        assert number["value"].dtype.kind == "i" and list(number["value"]) == [256] * 4
        assert list(number["step"]) == [0, 50, 100, 150]
    with MDAnalysis.coordinates.H5MD.H5MDReader("run.h5md") as reader:
        assert reader[-1].data["particle_number"] == 256
