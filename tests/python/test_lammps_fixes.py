"""The fixes that add forces: fix langevin as a force, and the computes that fixes own."""

import numpy as np
import pytest

from lammps_support import (OPENING, PAIRS, assert_agree, needs_lammps, run_in, tables, write_start)

pytestmark = pytest.mark.usefixtures("loup")

GAS = ("lattice sc 1 origin 0.5 0.5 0.5;region box block 0 {0} 0 {0} 0 {0};create_box 2 box;"
       "create_atoms 1 box;mass 1 1;mass 2 4;fix 1 all nve;")


def run(text):
    return tables(run_in("loup", text.replace(";", "\n") + "\n"))


@pytest.mark.parametrize("temperature", [0, 1])
def test_a_driven_flow_drifts_at_force_times_damp_over_mass(temperature):
    table = run(GAS.format(4) + f"fix 2 all langevin {temperature} {temperature} 0.1 1 zero yes;"
                "fix 3 all addforce 1 0 0;variable v equal vcm(all,x);thermo_style custom v_v;"
                "run 1000")[0]
    assert table["v_v"][-1] == pytest.approx(0.1, rel=1e-7)


def test_a_flow_profile_follows_the_force():
    run(GAS.format(4) + "set atom 1*20 type 2;variable f atom sin(y);"
        "fix 2 all langevin 0 0 0.05 1 scale 2 2;fix 3 all addforce v_f 0 0;run 800;"
        "write_dump all custom out type y vx modify format float %.12g")
    kind, y, speed = np.loadtxt("loup/out", skiprows=9).T
    assert speed == pytest.approx(np.sin(y) * np.where(kind == 1, 0.05, 0.1 / 4), rel=1e-9)


def test_the_noise_has_the_variance_of_each_atom_s_mass_and_temperature():
    run(GAS.format(20) + "set atom 1*4000 type 2;variable t atom 1+2*(id%2);"
        "fix 2 all langevin v_t 0 0.5 1;run 0;write_dump all custom out mass v_t fx fy fz")
    rows = np.loadtxt("loup/out", skiprows=9)
    for mass in 1, 4:
        for temperature in 1, 3:
            forces = rows[(rows[:, 0] == mass) & (rows[:, 1] == temperature), 2:]
            expected = 2 * mass * temperature / (0.5 * 0.005)
            assert (forces**2).mean() == pytest.approx(expected, rel=4 * np.sqrt(2 / forces.size))


def test_free_atoms_reach_the_temperature_at_any_damping(loup):
    for damp in 0.01, 0.001:
        log = run_in("loup", (GAS.format(10) + f"fix 2 all langevin 2 2 {damp} 1;run 20;thermo 2;"
                              "run 200").replace(";", "\n"))
        assert tables(log)[1]["Temp"].mean() == pytest.approx(2, rel=0.015)
        assert ("would blow up" in log) == (damp == 0.001)


@needs_lammps
@pytest.mark.parametrize("fixes, columns", [
    ("fix 1 all nve;fix 2 all langevin 0 0 0.2 5 tally yes scale 2 3", "f_2 fmax"),
    ("fix 1 light nve;fix 2 all langevin 0 0 0.2 5;fix 3 light aveforce 1 NULL 0;"
     "fix 4 heavy setforce NULL 0 NULL", "f_3[1] f_4[2] fnorm"),
    ("fix 1 all nvt temp 1 1 0.3;region r block 0 3 INF INF INF INF units box;"
     "compute 2_temp all temp/region r;fix 2 all langevin 0 0 0.2 5;fix_modify 2 temp 2_temp",
     "c_2_temp"),
    ("fix 1 all npt temp 1 1 0.3 iso 1 1 1;change_box all x delta 0 0.3 remap units box", "xlo"),
    ("fix 1 all npt temp 1 1 0.3 aniso 1 1 1 fixedpoint 1 2 3", "xlo yhi"),
    ("fix 1 light box/relax iso 1;fix 2 all nve", "c_1_press c_1_temp")])
def test_fixes_without_noise_agree_with_lammps(fixes, columns):
    write_start()
    assert_agree((OPENING.format(before="") + PAIRS + fixes + ";thermo 10;"
                  f"thermo_style custom step temp pe {columns};run 20;run 20;").replace(";", "\n"))


def test_a_fix_leaves_the_computes_of_the_script_alone(loup):
    table = run(GAS.format(4) + "velocity all set 1 0 0;compute lang_temp all temp/partial 0 1 1;"
                "fix lang all langevin 0 0 0.5 1;fix_modify lang temp lang_temp;run 200;unfix lang;"
                "variable v equal vcm(all,x);thermo_style custom v_v c_lang_temp;run 0")[1]
    assert [column[0] for column in table.values()] == [1, 0]
    clash = GAS.format(2) + "compute 2_temp all ke;fix 2 all temp/berendsen 1 1 1"
    assert "compute 2_temp" in loup(input=clash.replace(";", "\n"), status=2).stderr


@pytest.mark.parametrize("force, energy", [("v_f 0 0 energy v_e", 196), ("v_f 0 0", -4),
                                           ("v_x 0 0", -5.25), ("2 0 0", -4)])
def test_the_energy_of_addforce(force, energy):
    """Without the keyword, LAMMPS of 2025 takes -F.x, also for a force from variables."""
    table = run(GAS.format(4) + "variable f equal 2;variable x atom x;variable e atom -2*(x-100);"
                f"fix 2 all addforce {force};fix_modify 2 energy yes;thermo_style custom pe;run 0")
    assert table[0]["PotEng"][0] == pytest.approx(energy)


def test_a_minimum_has_no_friction_or_gravity_in_its_forces():
    log = run_in("loup", (GAS.format(3) + "velocity all create 1 1;fix 2 all langevin 1 1 1 1;"
                          "fix 3 all gravity 1 chute 0;minimize 0 0 5 5;"
                          "print 'norm $(fnorm)'").replace(";", "\n"))
    assert "norm 0\n" in log


def test_a_restarted_run_keeps_its_friction_and_noise():
    fixes = "fix 2 all langevin 2 2 0.1 1 zero yes;"
    last = "write_dump all custom {} vx vy vz modify format float %.15g;"
    run(GAS.format(4) + fixes + "restart 7 during;run 10;restart 0;write_restart after;run 10;"
        + last.format("whole"))
    for name, change, keeps_path in [("during.7", "", True), ("after", "", True),
                                     ("after", "velocity all scale 1;", False)]:
        run(f"read_restart {name};fix 1 all nve;{fixes}{change}run 20 upto;" + last.format("part"))
        whole, part = (np.loadtxt(f"loup/{file}", skiprows=9) for file in ("whole", "part"))
        assert np.allclose(whole, part, rtol=0, atol=1e-12) == keeps_path
