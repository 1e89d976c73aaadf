"""Keywords and corners of the commands that build a system. Values that the release of 2021 cannot
give are those of LAMMPS 22 Jul 2025."""

import re
from pathlib import Path

import numpy as np
import pytest

from lammps_support import assert_agree, needs_lammps, run_in, write_start

pytestmark = pytest.mark.usefixtures("loup")

EMPTY = "region box block 0 4 0 4 0 4;create_box 2 box;mass * 1;"
CUBE = ("lattice sc 0.8 origin 0.3 0.4 0.2;region box block 0 3 0 3 0 3;create_box 3 box;"
        "create_atoms 1 box;mass * 1;mass 2 2;set atom 5*12 type 2;variable a atom sin(id);"
        "variable b atom cos(2*id);velocity all set v_a v_b v_a;")
CHAINS = ("atom_style bond;read_data ../start.data;pair_style lj/cut 2.5;pair_coeff * * 1 1;"
          "bond_style harmonic;bond_coeff 1 30 1.1;bond_coeff 2 50 1;")


def show(name, group="all"):
    return f"write_dump {group} custom out.{name} id type xu yu zu vx vy vz modify sort id;"


def agree(script):
    assert_agree("atom_modify sort 0 0\n" + script.replace(";", "\n") + "\n")


def printed(script, *formulas):
    """The formulas' values after the script, and the log."""
    values = " ".join(f"$({formula})" for formula in formulas)
    log = run_in("loup", script.replace(";", "\n") + f'\nprint "VALUES {values}"\n')
    return [float(word) for word in re.search("^VALUES (.*)", log, re.M)[1].split()], log


@needs_lammps
def test_subtract_takes_atoms_out_of_a_group_that_exists():
    agree(CUBE + "group a id 1:10;group b id 8:15;group g id 9 12 20;group g subtract a b;"
          "group a subtract a b;group b intersect b g;" + show(1, "g") + show(2, "a")
          + show(3, "b"))


@needs_lammps
def test_a_move_along_y_sees_the_move_along_x():
    agree(CUBE + "variable p atom x;variable q atom y+x;displace_atoms all move v_p v_q 0.5;"
          + show(1))


def test_random_moves_with_one_seed_make_a_random_walk():
    (square,), _ = printed(
        "lattice sc 1;" + EMPTY + "create_atoms 1 box;compute m all msd;"
        + "displace_atoms all random 0.1 0.1 0.1 7;" * 25, "c_m[4]")
    assert square == pytest.approx(25 * 0.01, rel=0.4)  # along one line it would be 25 times this


def test_a_shrink_wrapped_box_is_fitted_before_it_is_changed():
    values, _ = printed("boundary s s s;" + CUBE + "change_box all boundary p p p", "xlo", "xhi")
    assert values == pytest.approx([0.322842, 2.477923], abs=1e-6)


@needs_lammps
def test_velocities_are_scaled_around_their_bias():
    agree(CUBE + "region half block 0 2 INF INF INF INF;compute p all temp/partial 0 1 1;"
          "compute c all temp/com;compute r all temp/region half;"
          + "".join(f"velocity all scale {k + 2} temp {name} bias yes;" + show(name)
                    for k, name in enumerate("pcr")))


def test_new_velocities_keep_their_bias():
    start = CUBE + "velocity all set 3 NULL NULL units box;"
    values, _ = printed(start + "compute t all temp/partial 0 1 1;compute x all reduce min vx;"
                        "velocity all create 2 5 temp t bias yes", "c_t", "c_x")
    assert values == pytest.approx([2, 3])
    values, _ = printed(start + "compute t all temp/com;velocity all create 2 5 temp t bias yes",
                        "c_t", "vcm(all,x)")
    assert values == pytest.approx([2, 3])


@needs_lammps
def test_bonds_and_molecules_are_chosen_by_their_atoms():
    write_start(style="bond")
    agree(CHAINS + "set atom 3*40 bond 2;set mol 2 mol 0;group g id 1 8 20;"
          "group g include molecule;thermo_style custom ebond;run 0;" + show(1, "g")
          + "bond_style zero;bond_coeff *;thermo_style custom pe;run 0")


@needs_lammps
def test_thin_boxes_lose_the_same_overlapping_atoms():
    random = np.random.default_rng(2)
    script = ""
    for case, (edge, groups) in enumerate([(1.3, "all all"), (1.1, "a b"), (1.3, "all b"),
                                           (0.8, "all b"), (0.8, "a all"), (0.45, "a b")]):
        script += f"clear;region box block 0 {edge} 0 3 0 9;create_box 3 box;mass * 1;"
        for x, y, z in random.uniform(0, [edge, 3, 9], (20, 3)):
            script += f"create_atoms {random.integers(1, 4)} single {x} {y} {z};"
        script += ("group a type 1;group b type 2;pair_style lj/cut 2.5;pair_coeff * * 1 1;"
                   f"delete_atoms overlap 1 {groups} compress no;" + show(case))
    agree(script)


def test_the_far_image_of_a_bonded_partner_overlaps():
    Path("pair.data").write_text(
        "pair\n\n2 atoms\n1 atom types\n1 bonds\n1 bond types\n0 2 xlo xhi\n0 9 ylo yhi\n"
        "0 9 zlo zhi\n\nAtoms\n\n1 1 1 0.1 1 1\n2 1 1 1 1 1\n\nBonds\n\n1 1 1 2\n")
    for cutoff, left in (1.05, 2), (1.15, 1):
        assert printed(f"atom_style bond;read_data ../pair.data;delete_atoms overlap {cutoff} "
                       "all all", "count(all)")[0] == [left]


@pytest.mark.parametrize("command, left", [
    ("delete_atoms random fraction 0.25 yes all NULL 5", 21),
    ("delete_atoms random fraction 0.3 yes all NULL 5", 19),
    ("group g type 2;delete_atoms random count 50 no g NULL 5", 19),
    ("region r block 0 1 INF INF INF INF;delete_atoms random fraction 1 no all r 5", 18),
    ("variable d atom x>2;delete_atoms variable d", 18),
    ("region r ellipsoid 1.5 1.5 1.5 1.5 1 2;delete_atoms region r", 17)])
def test_how_many_atoms_are_deleted(command, left):
    assert printed(CUBE + command, "count(all)")[0] == [left]


def test_random_parts_of_a_lattice_are_spread_evenly():
    (first, made, centre, left), _ = printed(
        "lattice sc 1;region box block 0 10 0 10 0 10;create_box 2 box;mass * 1;"
        "create_atoms 2 box subset 10 5;create_atoms 1 box ratio 0.4105 3 group g;"
        "variable n equal $(count(g));variable z equal $(xcm(g,z));group two type 2;"
        + "delete_atoms random fraction 0.5 no g NULL 9 compress no;" * 2,
        "count(two)", "v_n", "v_z", "count(g)")
    assert (first, made) == (10, 410)
    assert centre == pytest.approx(4.5, abs=0.45) and left == pytest.approx(410 / 4, abs=35)


def test_a_restart_file_without_a_pair_style_leaves_that_of_the_script():
    values, _ = printed(CUBE + "write_restart r;clear;pair_style lj/cut 2.5;read_restart r;"
                        "pair_coeff * * 1 1;run 0", "pe")
    assert values == pytest.approx([-5.2647711])


@pytest.mark.parametrize("script, warning", [
    ("timestep 0.3;units real;" + EMPTY, "changes the timestep from 0.3 to 1"),
    (CUBE + "displace_atoms all move 0 0 2;change_box all boundary p p f", "z axis is not"),
    ("boundary p f p;" + CUBE + "set atom 1 image 0 1 0", "y axis is not periodic")])
def test_a_setting_is_not_dropped_silently(script, warning):
    assert warning in printed(script, "1")[1]


@pytest.mark.parametrize("text, message", [
    ("delete_atoms random count 28 yes all NULL 5", "only 27 of the 28"),
    ("delete_atoms random fraction 1.5 no all NULL 5", "more atoms than there are"),
    ("create_atoms 1 box subset 28 5", "from 0 to 27"),
    ("velocity all scale 2 bias yes", "needs the keyword temp"),
    ("group g type 2;group all subtract all g", "all cannot be changed")])
def test_refusals(loup, text, message):
    assert message in loup(input=(CUBE + text).replace(";", "\n"), status=2).stderr
