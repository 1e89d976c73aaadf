"""Overdamped Brownian dynamics, against the exact results for free and trapped particles."""
import pytest

from lammps_support import run_in, tables
from runs import Run, assert_keeps_its_bits

FREE = """system = { lattice = "sc", density = 1, cells = [20, 20, 20], \
fractions = [0.5, 0.5], masses = [1, 7] }
stage = [{ steps = 200, dt = 0.01, brownian = { temperature = 1.5, gamma = [2, 6] } }]
output.frame_precision = "double"
"""


@pytest.mark.parametrize("units, boltzmann", [("lj", 1), ("real", 0.0019872067 * 4.184e-4)])
def test_free_particles_diffuse_with_kt_over_gamma(loup, units, boltzmann):
    run = Run(loup, FREE, f"units={units}")
    moved2 = ((run.unwrapped[-1] - run.unwrapped[0])**2).sum(axis=1)
    for mass, gamma in (1, 2), (7, 6):
        diffusion = moved2[run.mass == mass].mean() / (6 * 2)
        assert diffusion == pytest.approx(1.5 * boltzmann / gamma, rel=0.04)
    assert run.thermo["temperature"][-1] == pytest.approx(1.5, rel=0.03)


def test_a_trap_holds_them_as_boltzmann_says_and_a_force_makes_them_drift(loup):
    run = Run(loup, FREE + "field = [{ style = 'force', force = ['-4*(x - 10)', 3, 0] }]\n",
              "stage.1.brownian.gamma=2", "stage.1.steps=1500", "stage.1.dt=0.004")
    assert run.position[-1, :, 0].var() == pytest.approx(1.5 / 4, rel=0.05)
    assert (run.unwrapped[-1] - run.unwrapped[0])[:, 1].mean() == pytest.approx(3 / 2 * 6, abs=0.1)


def test_fix_brownian_in_two_dimensions(loup):
    log = run_in("loup", "dimension 2\nlattice sq 1\nregion box block 0 80 0 80 -0.1 0.1\n"
                 "create_box 1 box\n"
                 "create_atoms 1 box\nmass 1 3\nfix 1 all brownian 2 77 gamma_t 4\n"
                 "compute m all msd\n"
                 "thermo_style custom step c_m[3] c_m[4]\nrun 200\n")
    assert tables(log)[0]["c_m[3]"][-1] == 0
    assert tables(log)[0]["c_m[4]"][-1] == pytest.approx(4 * 2 / 4 * 1, rel=0.04)


def test_the_same_bits(loup):
    assert_keeps_its_bits(loup, FREE + "pair = { cutoff = 2.5, sigma = 0.9 }\n",
                          "system.cells=[12,12,12]",
                          "stage.1.dt=2e-4")
