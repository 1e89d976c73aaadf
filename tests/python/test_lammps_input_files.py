"""Data files and dumps as the input of scripts and decks. Literal values are those of LAMMPS
22 Jul 2025."""

from pathlib import Path

import pytest

from lammps_support import needs_lammps, run_in
from support import read
from test_lammps_setup_keywords import CUBE, agree, printed, show

pytestmark = pytest.mark.usefixtures("loup")

BEADS = """three beads

3 atoms
2 bonds
1 atom types
1 bond types
0 9 xlo xhi
0 9 ylo yhi
0 9 zlo zhi

Masses

1 1

Pair Coeffs # lj/cut

1 1 1

Bond Coeffs # harmonic

1 10 1.0

Atoms # bond

1 1 1 1 1 1
2 1 1 2.1 1 1
3 1 1 2.1 2.2 1

Bonds

1 1 1 2
2 1 2 3
"""
FLAT = "flat\n\n2 atoms\n1 atom types\n0 5 xlo xhi\n0 5 ylo yhi\n\nAtoms\n\n1 1 1 1 0\n2 1 3 1 0\n"
STYLES = "atom_style bond;pair_style lj/cut 2.5;bond_style harmonic;special_bonds fene;"
ENERGY = 0.098869179
DECK = ('[system]\nfile = "start"\n{}\n[pair]\ncutoff = 2.5\ntruncation = "cut"\n'
        "[[stage]]\nsteps = 1\ndt = 1e-9\n[output]\nthermo_every = 1\nframes_every = 1\n")


def write_beads(old="", new=""):
    assert old in BEADS
    Path("start").write_text(BEADS.replace(old, new))


def run_deck(loup, more="", status=0):
    Path("run.toml").write_text(DECK.format(more))
    done = loup("run", "run.toml", "--threads", 1, status=status)
    return done.stdout + done.stderr


@pytest.mark.parametrize("old, new", [
    ("# lj/cut", "# epsilon sigma"), ("# lj/cut", "# LJ parameters, kcal/mol"),
    ("# lj/cut", "# table 2 of the paper"), ("# lj/cut", "# lj/cut: epsilon sigma"),
    ("# harmonic", "# K r0"), ("# harmonic", "# zero strain at 1"),
    ("Atoms # bond", "Atoms # placed by hand"), ("Atoms # bond", "Atoms # full list"),
    ("Atoms # bond", "Atoms # charge neutral beads"), ("Atoms # bond", "Atoms # line of beads"),
    ("three beads", "units = reduced"), ("Masses\n\n", "Masses\ntype mass\n")])
def test_a_remark_changes_nothing(loup, old, new):
    write_beads(old, new)
    assert printed(STYLES + "read_data ../start;run 0", "pe")[0] == pytest.approx([ENERGY])
    run_deck(loup, "[bonds]\npair_forces = false")
    assert read("run.h5md", "observables/potential_energy/value")[0] == pytest.approx(ENERGY, 1e-5)


@pytest.mark.parametrize("old, new, name", [
    ("# lj/cut", "# born", "born"), ("# lj/cut", "# Colloid A cutoff", "colloid"),
    ("# lj/cut", "# lj/cubic", "lj/cubic"), ("# harmonic", "# gromos", "gromos"),
    ("Atoms # bond", "Atoms # dpd with theta", "dpd"), ("three beads", "units = si", "si")])
def test_another_style_warns_a_script_and_stops_a_deck(loup, old, new, name):
    write_beads(old, new)
    values, log = printed(STYLES + "read_data ../start;run 0", "pe")
    assert values == pytest.approx([ENERGY])
    assert any(name in line for line in log.splitlines() if line.startswith("WARNING"))
    assert f'"{name}"' in run_deck(loup, "[bonds]\npair_forces = false", status=2)


def test_coefficients_that_are_not_wanted_may_be_of_any_style():
    write_beads("lj/cut\n\n1 1 1", "buck\n\n1 -1 1 2 3 4")
    assert printed(STYLES + "read_data ../start nocoeff;pair_coeff * * 1 1;bond_coeff * 1 1;run 0",
                   "pe")[0] == pytest.approx([-0.051130821])


@needs_lammps
def test_soft_coefficients_and_added_files():
    write_beads("lj/cut\n\n1 1 1", "soft\n\n1 3 2.2")
    agree(STYLES + "pair_style soft 1.3;read_data ../start;"
          "read_data ../start add 10 5 shift 0 0 1 group a;"
          "read_data ../start add 5 2 shift 0 0 2.5 group b;thermo_style custom epair ebond;run 0;"
          "write_dump all custom out.mol id mol modify sort id;" + show(1, "a") + show(2, "b"))


def test_a_file_is_merged_into_a_box(loup):
    write_beads()
    script = (STYLES + "region box block 0 12 0 12 0 12;create_box 1 box bond/types 1;"
              "read_data ../start add merge;")
    assert printed(script + "run 0", "pe", "lx")[0] == pytest.approx([ENERGY, 12])
    twice = (script + "read_data start add merge").replace("../", "").replace(";", "\n")
    assert "two atoms would have the id 1" in loup(input=twice, status=2).stderr


def test_a_flat_file_needs_no_bounds_along_z(loup):
    Path("start").write_text(FLAT.replace("3 1 0", "3 1 1e-17"))
    assert printed("dimension 2;read_data ../start", "zlo", "zhi")[0] == [-0.5, 0.5]
    Path("start").write_text(FLAT)
    run_deck(loup)
    assert read("run.h5md", "observables/potential_energy/value")[0] == pytest.approx(
        2 * (2.0**-12 - 2.0**-6), 1e-5)


def test_image_flags_of_an_open_axis_are_dropped_with_a_warning():
    Path("start").write_text(FLAT.replace(" 0\n", " 0 0 2 0\n"))
    values, log = printed("boundary p f p;read_data ../start;mass 1 1", "xcm(all,y)")
    assert values == [1] and "y axis is not periodic" in log


def test_a_file_without_atoms_is_written_and_read():
    assert printed(CUBE + "delete_atoms group all;write_data empty;clear;read_data empty;"
                   "create_atoms 2 single 1 1 1", "mass(all)")[0] == [2]


@needs_lammps
@pytest.mark.parametrize("keywords", ["", "pair ij"])
def test_write_data_has_the_lines_of_lammps(keywords):
    write_beads()
    texts = []
    for program in "loup", "lammps":
        run_in(program, f"{STYLES}read_data ../start;write_data out {keywords};".replace(";", "\n"))
        texts.append(Path(program, "out").read_text().splitlines()[1:])
    assert texts[0] == texts[1]


def test_a_deck_finds_the_boundaries_in_a_file_of_write_data(loup):
    """Two atoms that would meet through the faces if y were periodic."""
    Path("flat").write_text(FLAT.replace("1 1 1 1", "1 1 3 0.5").replace("3 1 0", "3 4.5 0"))
    printed("dimension 2;boundary p f p;read_data ../flat;mass 1 1;write_data ../start", "1")
    run_deck(loup)
    assert read("run.h5md", "observables/potential_energy/value")[0] == 0


@needs_lammps
def test_read_dump_counts_each_crossing_once():
    script = CUBE + "displace_atoms all move 2 0 4;"
    for case, (columns, fields) in enumerate([
            ("xu yu zu", "x y z"), ("xsu ysu zsu", "x y z box no"), ("xu yu zu x y z", "x y z"),
            ("xu yu zu ix iy iz", "x y z ix iy iz"), ("x y z", "x y z wrapped no scaled yes"),
            ("x vx vy", "x vx vy label vx vy label vy vx")]):
        script += (f"write_dump all custom d{case} id {columns} modify format float %.15g;"
                   f"displace_atoms all move 3.1 0 0;read_dump d{case} 0 {fields};" + show(case))
    agree(script)


@needs_lammps
def test_read_dump_adds_atoms():
    agree(CUBE + "group g id 3:9;write_dump all custom all id type x y z vx modify sort id;"
          "write_dump g custom some id type x y z modify sort id;delete_atoms group g compress no;"
          "read_dump all 0 x y z vx add keep replace no;" + show(1)
          + "read_dump some 0 x y z purge yes add yes replace no;" + show(2))


def test_a_dump_in_two_dimensions(loup):
    values, _ = printed(
        "dimension 2;lattice sq 0.8;region box block 0 4 0 4 -0.1 0.1;create_box 1 box;"
        "create_atoms 1 box;mass 1 1;velocity all set 1 2 0 units box;"
        "write_dump all custom ../start id type x y vx vy;velocity all set 0 0 0;"
        "read_dump ../start 0 x y vx vy", "vcm(all,y)")
    assert values == [2]
    assert "two dimensions" in run_deck(loup)
    assert read("run.h5md", "observables/kinetic_energy/value")[0] == pytest.approx(2.5)


@pytest.mark.parametrize("columns, fields, message", [
    ("type x y z", "x y z", "no column id"), ("id x y z", "x vx", "no column vx"),
    ("id x y z", "x add yes", "no column type"), ("id x", "x purge yes", "needs replace no")])
def test_read_dump_refuses(loup, columns, fields, message):
    script = CUBE + f"write_dump all custom d {columns};read_dump d 0 {fields}"
    assert message in loup(input=script.replace(";", "\n"), status=2).stderr
