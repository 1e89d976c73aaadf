"""Scripts that build and cut up a system, with LAMMPS as the oracle."""

import re
from pathlib import Path

import numpy as np
import pytest

from lammps_support import OPENING, PAIRS, assert_agree, needs_lammps, run_in, write_start
from support import read

pytestmark = [pytest.mark.usefixtures("loup"), needs_lammps]

START = OPENING.format(before="") + PAIRS
CHAINS = OPENING.format(before="atom_style full") + PAIRS
IDS = "write_dump all custom out.ids id modify sort id"


def agree(script):
    return assert_agree(script.replace(";", "\n") + "\n")


def write_gas(count=1200, edge=10):
    random = np.random.default_rng(1)
    lines = ["gas", "", f"{count} atoms", "3 atom types"]
    lines += [f"0 {edge} {axis}lo {axis}hi" for axis in "xyz"] + ["", "Atoms", ""]
    lines += [f"{k + 1} {random.integers(1, 4)} {x} {y} {z}"
              for k, (x, y, z) in enumerate(random.uniform(0, edge, (count, 3)))]
    Path("start.data").write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("boundary", ["p p p", "f p f"])
@pytest.mark.parametrize("first, second, more", [
    ("1:3", "1:3", ""), ("1", "2", ""), ("1 2", "2 3", ""), ("1", "1:3", ""), ("1:3", "1", ""),
    ("1:3", "1:3", "neigh_modify exclude type 1 2")])
def test_the_same_overlapping_atoms_go(boundary, first, second, more):
    write_gas()
    agree(f"boundary {boundary};read_data ../start.data;mass * 1;pair_style lj/cut 2.5;"
          f"pair_coeff * * 1 1;group a type {first};group b type {second};{more};"
          f"delete_atoms overlap 0.9 a b compress no;{IDS}")


@pytest.mark.parametrize("weights", ["0 1 1", "1 1 1"])
def test_special_pairs_do_not_overlap(weights):
    write_start(style="full")
    agree(CHAINS + f"bond_style harmonic;bond_coeff * 1 1;special_bonds lj/coul {weights};"
          f"delete_atoms overlap 1.06 all all bond yes;{IDS}")


def test_bond_types_without_bonds_are_written_and_read():
    styles = "atom_style bond;pair_style lj/cut 2.5;bond_style harmonic;"
    script = (styles + "region box block 0 5 0 5 0 5;create_box 1 box bond/types 2;mass 1 1;"
              "create_atoms 1 single 1 2 3;pair_coeff 1 1 1 1;bond_coeff 1 3 1;bond_coeff 2 5 2;"
              f"write_data first;clear;{styles}read_data first;write_data second;")
    texts = []
    for program in ("loup", "lammps"):
        run_in(program, script.replace(";", "\n"))
        text = Path(program, "second").read_text()
        texts.append(re.findall(r"\d+ bonds\n.*|Bond Coeffs.*\n\n.*\n.*", text))
    assert texts[0] == texts[1] and len(texts[0]) == 2


@pytest.mark.parametrize("style, bonds", [("bond", True), ("molecular", False), ("full", True)])
def test_the_styles_of_the_script_hold_for_a_file_that_names_none(style, bonds):
    write_start(style=style)
    text = Path("start.data").read_text().replace(f" # {style}", "")
    if not bonds:
        text = re.sub(r"\d+ bonds\n", "", text.split("\nBonds")[0])
    Path("start.data").write_text(
        text + "\nPair Coeffs\n\n1 1 1\n2 0.7 0.9\n\nBond Coeffs\n\n1 30 1.1\n2 20 1.2\n")
    ours, _ = agree(OPENING.format(before=f"atom_style {style};pair_style lj/smooth/linear 2.5;"
                                   "bond_style harmonic") + "fix 1 all nve;run 20")
    assert "WARNING" not in ours


@pytest.mark.parametrize("style, options", [
    ("atomic", "shift 7 0 0"), ("bond", "shift 0.3 -7.5 1 offset 2 2 0 0 0")])
def test_a_second_data_file_is_appended(style, options):
    write_start(style=style)
    bonded = style == "bond"
    agree(f"atom_style {style};read_data ../start.data extra/atom/types 2 group old "
          f"{'extra/bond/types 2' * bonded};mass 3* 7;"
          f"read_data ../start.data add append {options} group new;"
          "pair_style lj/cut 2.5;pair_coeff * * 1 1;neigh_modify every 1 delay 0;"
          + "bond_style harmonic;bond_coeff *2 30 1.1;bond_coeff 3* 50 1;" * bonded +
          "compute a old com;compute b new com;fix 1 all nve;"
          "thermo_style custom step atoms pe ke press xlo xhi ylo yhi zlo zhi c_a[*] c_b[*];run 20;"
          f"write_dump all custom out.atoms id type {'mol' * bonded} xu yu zu modify sort id")


def test_settings_that_leave_the_physics_alone(monkeypatch):
    monkeypatch.setenv("LOUP_TEST_EDGE", "5")
    monkeypatch.delenv("LOUP_TEST_UNSET", raising=False)
    agree("variable edge getenv LOUP_TEST_EDGE;variable none getenv LOUP_TEST_UNSET;"
          "atom_style full;lattice sc 0.8;region box block 0 ${edge}${none} 0 4 0 6;"
          "create_box 1 box angle/types 1 dihedral/types 2 improper/types 1 extra/angle/per/atom 2 "
          "extra/dihedral/per/atom 1 extra/improper/per/atom 1;create_atoms 1 box;mass 1 1;"
          "set type 1 charge 0.0;pair_style lj/cut 2.5;pair_coeff 1 1 1 1;pair_modify table 0;"
          "thermo_style custom step pe cella cellb cellc cellalpha cellbeta cellgamma;"
          "thermo_modify lost/bond ignore warn ignore;run 0")


@pytest.mark.parametrize("text, message", [
    ("set atom 3 charge 0.1", "a charge other than 0"),
    ("read_data start.data add append offset 1 0 0 0 0", "more types than the box"),
    ("region a cone z 0 0 1 2 0 INF", "two different ends"),
    ("region a plane 1 1 1 0 0 0", "no direction"),
    ("compute c all chunk/atom bin/sphere 0 0 0 2 1 5", "outer radius"),
    ("compute c all chunk/atom bin/sphere 0 0 0 0 1 5 units reduced", "not supported")])
def test_refusals(loup, text, message):
    write_start(style="full")
    assert message in loup(input=f"atom_style full\nread_data start.data\n{text}\n",
                           status=2).stderr


@pytest.mark.parametrize("bins", [
    "bin/sphere 2 2.5 1 0.5 3 5", "bin/sphere 0 1 4 0.5 2.2 4 discard no pbc yes",
    "bin/sphere 2 2 2 1 3 3 units box discard yes", "bin/cylinder z lower 2 1 2 0.5 2.5 4",
    "bin/cylinder x center 1.5 0 4 0 2 3 pbc yes bound x 0 4",
    "bin/cylinder y 1 2 2 3 1 3 2 discard yes units box"])
def test_round_bins(bins):
    write_start()
    agree(START + "lattice custom 1 a1 1.1 0 0 a2 0 1.3 0 a3 0 0 0.7 basis 0 0 0;"
          f"fix 1 all nve;compute c all chunk/atom {bins};"
          "fix 2 all ave/chunk 1 1 1 c density/number density/mass vx temp file out.bins;"
          "dump 1 all custom 1 out.chunks id c_c;dump_modify 1 sort id;run 0")


def test_msd_from_the_mean_position():
    write_start()
    agree(START + "fix 1 all nve;compute a all msd average yes;"
          "compute b heavy msd average yes com yes;variable twice equal 2*c_a[4];"
          "fix 2 all ave/time 5 2 10 v_twice file out.msd;thermo 10;"
          "thermo_style custom step c_a[*] c_b[4];run 30;run 0;run 20")


@pytest.mark.parametrize("shape", [
    "plane 1 2 3 1 -2 0.5", "plane 1 2 3 1 1 0 side out units box", "cone x 2 3 0.5 3 0 4",
    "cone y 2 3 3 0 EDGE EDGE", "cone z 2 3 1 2 0 5 side out units box"])
def test_planes_and_cones(shape):
    write_gas()
    agree("read_data ../start.data;mass * 1;"
          "lattice custom 1 a1 1.1 0 0 a2 0 1.3 0 a3 0 0 0.7 basis 0 0 0;"
          f"region r {shape};group g region r;write_dump g custom out.ids id modify sort id")


@pytest.mark.parametrize("script, deck", [
    ("plane 1 2 3 1 -2 0.51", 'shape = "plane", point = [1, 2, 3], normal = [1, -2, 0.51]'),
    ("cone y 4 5 3.3 1.1 0.5 8.5",
     'shape = "cone", axis = "y", centre = [4, 0, 5], radii = [3.3, 1.1], low = 0.5, high = 8.5')])
def test_decks_have_the_same_planes_and_cones(loup, script, deck):
    run_in("lammps", "lattice sc 1\nregion box block 0 10 0 10 0 10\ncreate_box 1 box\nmass 1 1\n"
           f"region r {script}\ncreate_atoms 1 region r\nwrite_dump all custom sites x y z\n")
    Path("run.toml").write_text(
        f'[system]\nbox = [10, 10, 10]\n[[system.fill]]\nregion = {{ {deck} }}\nlattice = "sc"\n'
        "density = 1\n[pair]\ncutoff = 2.5\n[[stage]]\nsteps = 1\ndt = 1e-9\n"
        "[output]\nframes_every = 1\n")
    loup("run", "run.toml", "--threads", 1)
    ours = read("run.h5md", "particles/trajectory/position/value")[0]
    theirs = np.loadtxt("lammps/sites", skiprows=9)
    assert sorted(ours.round().tolist()) == sorted(theirs.tolist())


@pytest.mark.parametrize("program", ["lammps", "loup"])
def test_the_minimiser_stops_at_the_chosen_norm(program):
    write_start()
    found = {}
    for norm in ("two", "max", "inf"):
        run_in(program, START + f"min_style fire\nmin_modify norm {norm}\nthermo 1\n"
               "dump 1 all custom 1 forces fx fy fz\nminimize 0 3.0 2000 2000\n")
        frames = Path(program, "forces").read_text().split("ITEM: TIMESTEP")[1:]
        forces = np.array([np.loadtxt(frame.splitlines()[9:]) for frame in frames])
        norms = {"two": np.linalg.norm(forces, axis=(1, 2)), "inf": np.abs(forces).max((1, 2)),
                 "max": np.linalg.norm(forces, axis=2).max(1)}[norm]
        assert norms[-1] <= 3 < norms[:-1].min()
        found[norm] = len(frames)
    assert found["inf"] < found["max"] < found["two"]
