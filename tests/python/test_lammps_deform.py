"""Scripts with tilted boxes, fix deform and SLLOD."""

from pathlib import Path

import numpy as np
import pytest

from lammps_support import (OPENING, PAIRS, assert_agree, needs_lammps, run_in, tables,
                            write_start)

pytestmark = pytest.mark.usefixtures("loup")

NVE = "fix move all nve;"
TILT = "change_box all triclinic xy final 1.12 xz final -2.24 yz final 1.12 units box;"
UPRIGHT = "change_box all triclinic;"
FLAT = "change_box all triclinic xy final 2.24 units box;"
FLOW = "compute flow all temp/deform;"
# LAMMPS changes an atom's velocity only when it builds its lists, unless it does that always.
ALWAYS = "neigh_modify every 1 check no;"


def script(body, columns="", before="", after="run 100", modify=""):
    return (OPENING.format(before=before) + PAIRS + f"""
{body}
thermo 20
thermo_style custom step temp pe press pxx pxy pxz pyz lx ly lz xlo ylo xy xz yz {columns}
thermo_modify format float %.12g {modify}
{after}
write_dump all custom out.last id type xu yu zu modify sort id
""").replace(";", "\n")


def sheared(path, body=NVE, **options):
    return script(f"{UPRIGHT}{FLOW}{body};fix d all deform 1 {path} remap v units box",
                  modify="temp flow", **options).replace("temp pe press pxx pxy pxz pyz",
                                                         "temp pe c_flow[4]")


CASES = {
    "tilted": script(TILT + NVE, "cella cellb cellc cellalpha cellbeta cellgamma xhi",
                     after="run 100;run 0;write_dump all atom out.atom modify sort id"),
    "remapped": script(UPRIGHT + NVE
                       + "change_box all xy delta 0.5 z scale 1.1 yz final -0.4 remap "
                       "units box;replicate 1 2 1", after="run 20").replace(" xu yu zu", ""),
    "open": script(NVE + TILT, before="boundary p p s", after="run 0"),
    "final": script(NVE
                    + "fix d all deform 1 x final -1.5 6 y delta 0.1 0.4 z scale 0.97 units box",
                    after="run 60;run 40"),
    "rates": script(NVE + "fix d all deform 1 x vel 0.5 y erate -0.1 z trate 0.1 units box"),
    "volume": script(NVE + "fix d all deform 5 z erate 0.3 x volume y volume"),
    # An atom that is not remapped and crosses a moving face depends on when it is wrapped. None
    # does in the first 40 steps.
    "one volume": script(NVE + "fix d light deform 1 z erate 0.1 y wiggle 0.1 0.3 x volume "
                         "units box", after="run 40"),
    "variable": script(TILT + NVE + "variable a equal 0.4*(step*dt)^2;variable b equal 0.8*step*dt;"
                       "fix d all deform 1 x variable v_a v_b xz variable v_a v_b"),
    "tilts": script(TILT + NVE + "fix d all deform 1 xy trate 0.5 xz final -1 yz wiggle 0.3 0.4 "
                    "units box"),
    "flips": script(TILT + NVE + "fix d all deform 1 xy erate 1.7 xz vel -5 units box"),
    "flip of yz": script(TILT + NVE + "fix d all deform 1 yz delta 4 units box"),
    "no flip": script(TILT + NVE + "fix d all deform 1 xy erate 0.9 flip no"),
    "no remap": script(NVE + "fix d all deform 1 x erate 0.2 remap none", after="run 40"),
    "start and stop": script(NVE + "fix d all deform 1 x scale 1.1",
                             after="run 40 start 0 stop 100;run 60 start 0 stop 100"),
    "each atom": script(TILT + NVE + "compute e all pe/atom;compute s all stress/atom NULL virial;"
                        "compute r all reduce sumsq c_e c_s[4];fix d all deform 1 xy erate 0.5",
                        "c_r[1] c_r[2]"),
    "tensile": script("fix 1 all npt temp 1 1 0.2 y 0 0 2 z 0 0 2;fix d all deform 1 x erate 0.1"),
    "lees-edwards": sheared("xy erate 1.3"),
    "lees-edwards nvt": sheared("xz erate -0.8",
                                "fix 1 all nvt temp 1 1 0.2;fix_modify 1 temp flow"),
    "lees-edwards rescale": sheared("yz vel 3", NVE + "fix 1 all temp/berendsen 1 1 0.1;"
                                    "fix_modify 1 temp flow"),
    "lees-edwards friction": sheared("xy erate 0.4", NVE + "fix 1 all langevin 0 0 0.5 1;"
                                     "fix_modify 1 temp flow"),
    "lees-edwards velocities": script(
        UPRIGHT + ALWAYS + NVE + "fix d all deform 1 xy erate 0.7 remap v",
        after="run 100;write_dump all custom out.speeds id vx vy modify sort id;"
              "velocity all ramp vx 0 1 y 0 5 units box;run 20"),
    "temp/com": script("compute t all temp/com;fix 1 all nvt temp 1 1 0.2;fix_modify 1 temp t",
                       "c_t"),
    "temp/com npt": script("compute t all temp/com;fix 1 all npt temp 1 1 0.2 iso 1 1 2;"
                           "fix_modify 1 temp t", "c_t"),
    "npt tri": script(TILT + "fix 1 all npt temp 1 1 0.2 tri 2 2 2"),
    "npt shear stress": script(UPRIGHT + "fix 1 all npt temp 1 1 0.2 iso 1 1 1 xy -1 -1 1"),
    "npt held tilts": script(TILT + "fix 1 all npt temp 1 1 0.2 aniso 3 3 1 scalexz no"),
}


@needs_lammps
@pytest.mark.parametrize("name", CASES)
def test_a_script_agrees_with_lammps(name):
    write_start()
    assert_agree(CASES[name])


@needs_lammps
def test_two_dimensions():
    write_start(dimension=2)
    assert_agree(script(FLAT + NVE + "fix d all deform 1 xy erate 1.2 y erate 0.1",
                        before="dimension 2"))


@needs_lammps
def test_bonds_carry_through_flips():
    write_start(style="bond")
    assert_agree(script(TILT + NVE + "bond_style harmonic;bond_coeff * 50 1.1;"
                        "fix d all deform 1 xy erate 1.7", "ebond", before="atom_style bond"))


@needs_lammps
def test_a_prism_is_filled_and_written_as_in_lammps():
    assert_agree("""lattice fcc 0.9
        region box prism 0 4 -1 3 0 3 1 -1 1
        create_box 1 box
        create_atoms 1 box
        region part prism 0.2 2.2 -0.7 1.8 INF INF 1.1 0 0
        group part region part
        mass 1 1
        pair_style lj/cut 2.5
        pair_coeff * * 1 1
        write_data start.data
        write_dump all custom start.dump id xs ys zs
        region edge block EDGE 1.1 EDGE EDGE EDGE EDGE
        print "$(count(part)) $(count(all,edge))" file out.count
        run 0
        displace_atoms all move 0.3 0.1 0.2
        read_dump start.dump 0 x y z
        compute top all reduce max x y z
        thermo_style custom atoms pe xy xz yz c_top[3]
        run 0
        clear
        pair_style lj/cut 2.5
        read_data start.data
        thermo_style custom atoms pe xy xz yz
        run 0
        """)


@needs_lammps
def test_a_box_relaxes_to_the_shape_that_lammps_finds():
    text = """lattice fcc 1.05 origin 0.2 0.2 0.2
        region box prism 0 4 0 4 0 4 0 0 0
        create_box 1 box
        create_atoms 1 box
        change_box all xy final 0.05 yz final -0.03 remap
        mass 1 1
        pair_style lj/smooth/linear 2.5
        pair_coeff * * 1 1
        neigh_modify every 1 delay 0
        fix 1 all box/relax tri 1 xz -0.5 vmax 0.001 nreset 1
        thermo_style custom step lx ly lz xy xz yz pxz
        thermo_modify format float %.12g
        minimize 0 1e-9 10000 100000
        """
    ours, theirs = (tables(run_in(name, text))[-1] for name in ("loup", "lammps"))
    for name in "Lx", "Ly", "Lz", "Xy", "Xz", "Yz", "Pxz":
        assert ours[name][-1] == pytest.approx(theirs[name][-1], abs=2e-5), name
    assert ours["Xz"][-1] > 0.03


def test_a_profile_is_taken_out_of_the_temperature_and_left_by_a_thermostat():
    write_start()
    run_in("loup", script(
        TILT + "compute t all temp/profile 1 0 1 xy 2 3;compute b all temp/profile 1 0 1 xy 2 3 "
        "out bin;" + NVE + "fix 1 all temp/rescale 1 0.4 0.4 0 1;fix_modify 1 temp t;"
        "fix b all ave/time 10 1 10 c_b[*] mode vector file out.bins format ' %.15g'",
        after="run 10;write_dump all custom out.v type xs ys vx vy vz modify format float %.15g"))
    kind, xs, ys, *velocity = np.loadtxt("loup/out.v", skiprows=9).T
    mass, velocity = np.where(kind == 1, 1, 2.5), np.array(velocity).T
    bins = (xs * 2).astype(int) + 2 * (ys * 3).astype(int)
    heat = []
    for inside in (bins == k for k in range(6)):
        mean = np.average(velocity[inside], 0, mass[inside]) * [1, 0, 1]
        heat.append(mass[inside] @ ((velocity[inside] - mean)**2).sum(axis=1))
        assert np.linalg.norm(mean) > 0
    assert sum(heat) / (3 * 216 - 2 * 6 - 1) == pytest.approx(0.4, rel=1e-12)
    counts, temperatures = np.loadtxt(Path("loup/out.bins").read_text().splitlines()[-6:]).T[1:]
    np.testing.assert_array_equal(counts, np.bincount(bins))
    np.testing.assert_allclose(temperatures, heat / ((3 - 1 / 216) * counts - 2), rtol=1e-10)


WCA = """lattice fcc 0.8442
region box prism 0 4 0 4 0 4 0 0 0
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 1.5 7
pair_style lj/cut 1.122462048309373
pair_coeff 1 1 1 1
pair_modify shift yes
fix 1 all nvt/sllod temp 0.722 0.722 0.1
fix 2 all deform 1 %s remap v units box
thermo_style custom step time temp etotal ecouple pxy vol xy ly
thermo_modify temp 1_temp norm no format float %%.12g
compute p all pressure 1_temp
thermo_modify press p
"""


def test_sllod_gives_the_published_viscosity_of_wca():
    """1.938 ± 0.002 at this rate (Allen and Tildesley). The nvt/sllod of LAMMPS gives 2.03."""
    log = run_in("loup", WCA % "xy erate 0.64" + "run 4000\nthermo 10\nrun 100000\n")
    viscosity = -tables(log)[-1]["Pxy"][1:].reshape(20, -1).mean(axis=1) / 0.64
    error = viscosity.std(ddof=1) / np.sqrt(20)
    assert abs(viscosity.mean() - 1.938) < 4 * error < 0.06


@pytest.mark.parametrize("path", ["xy erate 0.64", "xy wiggle 2 1.5"])
def test_sllod_turns_its_work_into_heat(path):
    text = WCA % path + "timestep 0.001\nthermo 1\nrun 4000\n"
    rows = tables(run_in("loup", text))[-1]
    strain = np.unwrap(rows["Xy"] / rows["Ly"], period=1)
    work = -np.trapz(rows["Pxy"] * rows["Volume"], strain)
    taken = rows["TotEng"] + rows["Ecouple"]
    assert work > 300 and taken[-1] - taken[0] == pytest.approx(work, rel=3e-3)


@pytest.mark.parametrize("body, message", [
    ("fix d all deform 1 xy erate 1", "xy needs a triclinic box"),
    ("fix 1 all npt temp 1 1 1 tri 1 1 1", "tri needs a triclinic box"),
    ("fix d all deform 1 x volume", "needs another edge"),
    (UPRIGHT + "fix d all deform 1 xy trate 1", "which is 0"),
    (UPRIGHT + "fix d all deform 1 xy erate 1;fix 1 all nvt/sllod temp 1 1 1", "with remap v"),
    ("fix d all deform 1 x erate 1;fix 1 all npt temp 1 1 1 iso 1 1 1", "both change x"),
    (TILT + "change_box all ortho", "all tilts to be 0"),
    (TILT + "compute c all chunk/atom bin/1d x lower 1", "need units reduced"),
])
def test_a_deformation_that_makes_no_sense_is_refused(loup, body, message):
    write_start()
    Path("in.test").write_text(script(body).replace("../", ""))
    assert message in loup("-in", "in.test", status=2).stderr
