"""Only the nearest image of a bonded partner is excluded, whatever the skin and the velocities."""

from pathlib import Path

import pytest

from lammps_support import run_in, tables
from support import read


def lennard_jones(r):
    return 4 * (r**-12 - r**-6)


@pytest.mark.parametrize("skin", [0.01, 0.32, 1.5])
@pytest.mark.parametrize("speed", [-0.5, 0.5])
def test_a_dimer_meets_its_partner_s_other_image(loup, skin, speed):
    Path("dimer.toml").write_text(f"""
        precision = "double"
        neighbors.skin = {skin}
        pair.cutoff = 2.0
        bonds = {{ k = 200, length = 0.95, pair_forces = false }}
        stage = [{{ steps = 0, dt = 0.002 }}]
        [system]
        positions = [[0.5, 5, 5], [1.45, 5, 5]]
        velocities = [[{-speed}, 0, 0], [{speed}, 0, 0]]
        bonds = [[1, 2]]
        box = [2.4, 10, 10]""")
    loup("run", "dimer.toml")
    energy = read("dimer.h5md", "thermo/potential_energy/value")[0]
    assert energy == pytest.approx(lennard_jones(2.4 - 0.95) / 2, abs=1e-12)


def test_the_ends_of_a_chain_stay_excluded_as_they_pass_half_the_box(loup):
    Path("chain.data").write_text(
        "chain\n\n4 atoms\n1 atom types\n3 bonds\n1 bond types\n\n"
        + "".join(f"0 5.2 {axis}lo {axis}hi\n" for axis in "xyz")
        + "\nMasses\n\n1 1\n\nAtoms\n\n"
        "1 1 1 1 2 2\n2 1 1 1.8 2.6 2\n3 1 1 2.6 2 2\n4 1 1 3.4 2 2.6\n"
        "\nVelocities\n\n1 -1 0 0\n2 0 0 0\n3 0 0 0\n4 1 0 0\n"
        "\nBonds\n\n1 1 1 2\n2 1 2 3\n3 1 3 4\n")
    log = run_in("loup", """atom_style bond
        read_data ../chain.data
        pair_style lj/cut 2.5
        pair_coeff * * 1 1
        bond_style harmonic
        bond_coeff 1 1 1.0
        fix 1 all nve
        variable span equal x[4]-x[1]
        thermo_style custom evdwl v_span
        thermo 1
        run 60""")
    table = tables(log)[0]
    assert table["v_span"][0] < 2.6 < 2.8 < table["v_span"][-1]
    assert not table["E_vdwl"].any()
