import math

import numpy as np
import pytest

from runs import FULL, Run, assert_keeps_its_bits

SWING = "stage=[{steps=2000,dt=0.005,integrator='stormer'}]"
DIMERS = """system = { chains = { count = 256, length = 2, density = 0.1, layout = "lattice" }, temperature = 1.5 }
    constraints = {}
    stage = [{ steps = 2000, dt = 0.005 }]
    output = { thermo_every = 20, frames_every = 200 }
    """  # noqa: E501


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer"])
def test_one_pass_moves_both_ends_by_their_inverse_masses(loup, integrator):
    run = Run(loup, """constraints = { pairs = [[1, 2]], solver = "projection", passes = 1 }
        stage = [{ steps = 1, dt = 1 }]
        [system]
        positions = [[0, 0], [1, 0]]
        velocities = [[0, 0], [2, 4]]
        types = [1, 2]
        masses = [1, 3]
        boundary = "open"
        """, *FULL, f"stage.1.integrator={integrator}")
    np.testing.assert_allclose(run.position[1, :, :2], [[1.8, 2.4], [2.4, 3.2]], 1e-14)


def test_more_passes_make_the_rope_stiffer(loup):
    stretch = [Run(loup, "rope", SWING, f"constraints.passes={passes}").bond_lengths().max() - 0.25
               for passes in (1, 5, 25, 125)]
    assert all(np.diff(np.log(stretch)) < -1)


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer"])
def test_the_energy_of_the_rope_does_not_grow(loup, integrator):
    run = Run(loup, "rope", SWING, "stage.1.steps=100000", f"stage.1.integrator={integrator}")
    energy = run.thermo["total_energy"]
    assert energy.max() <= energy[0]
    assert all(np.diff(energy[1:].reshape(10, -1).mean(axis=1)) < 0)


def test_the_rope_stays_finite_when_pulled_hard(loup):
    run = Run(loup, "rope", SWING, "move=[{ids=[17],velocity=[30,10]}]")
    assert run.position[-1, -1, 0] == pytest.approx(304)
    np.testing.assert_allclose(run.bond_lengths()[-1].sum(), np.hypot(304, 100), 0.01)


def test_with_drag_the_rope_settles_into_a_catenary(loup):
    run = Run(loup, "rope", "system.pinned=[1,17]", "constraints.lengths=0.3",
              "system.chain.to=[4,-0.5]", "constraints.passes=100", "stage.settle.steps=4000")
    x, y, _ = run.position[-1].T
    assert run.thermo["kinetic_energy"][-1] < 1e-3
    # The curve of length 4.8 through both ends.
    scales = np.linspace(1, 3, 200001)
    a = scales[np.argmin(abs(2 * scales * np.sinh(2 / scales) - np.sqrt(4.8**2 - 0.5**2)))]
    lowest = 2 + a * np.arctanh(0.5 / 4.8)
    np.testing.assert_allclose(y, a * (np.cosh((x - lowest) / a) - np.cosh(lowest / a)), 0, 0.01)


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer"])
def test_the_pendulum_has_its_period_length_and_energy(loup, integrator):
    run = Run(loup, "pendulum", f"stage.1.integrator={integrator}", "stage.1.steps=100000",
              "output.thermo_every=37")
    x = run.position[:, 1, 0]
    at = np.flatnonzero(x[:-1] * x[1:] < 0)
    crossings = run.time[at] + 0.04 * x[at] / (x[at] - x[at + 1])
    period = math.gamma(0.25)**2 / math.sqrt(math.pi * 9.81)
    assert 2 * np.polyfit(range(len(at)), crossings, 1)[0] == pytest.approx(period, rel=1e-5)
    np.testing.assert_allclose(run.bond_lengths(), 1, 0, 1e-8)
    error = abs(run.thermo["total_energy"])
    assert error.max() < 1e-4
    assert error[-270:].max() == pytest.approx(error[:270].max(), rel=0.02)


@pytest.mark.parametrize("count, dt", [(17, 0.001), (60, 0.0002)])
def test_rattle_holds_a_whipping_rope(loup, count, dt):
    run = Run(loup, "rope", "constraints={}", f"system.chain.count={count}",
              f"stage=[{{steps=8000,dt={dt}}}]")
    np.testing.assert_allclose(run.bond_lengths(), 4 / (count - 1), 1e-8)
    assert run.thermo["kinetic_energy"].max() > 10
    assert np.ptp(run.thermo["total_energy"]) < 0.05


def test_rattle_names_the_constraint_that_does_not_converge(loup):
    with pytest.raises(AssertionError, match=r"step \d+: the constraint of length 1 between "
                       r"particles \d and \d does not converge"):
        Run(loup, "pendulum", "system.positions=[[0,0],[1,0],[1,1]]", "field=[]",
            "constraints.pairs=[[1,2],[2,3]]", "move=[{ids=[3],velocity=[1,1]}]")


@pytest.mark.parametrize("solver", ["{}", "{solver='projection',passes=200}"])
def test_a_braced_square_stays_rigid_through_periodic_faces(loup, solver):
    run = Run(loup, """stage = [{ steps = 2000, dt = 0.005 }]
        [system]
        positions = [[4.5, 4.5], [0.5, 4.5], [0.5, 0.5], [4.5, 0.5]]
        velocities = [[2, 0], [2, 1], [1, 1], [1, 0]]
        bonds = [[1, 2], [2, 3], [3, 4], [4, 1], [1, 3], [2, 4]]
        box = [5, 5]
        """, *FULL, "output.frames_every=50", f"constraints={solver}")
    np.testing.assert_allclose(run.bond_lengths()**2 - [1, 1, 1, 1, 2, 2], 0, 0, 1e-8)
    np.testing.assert_allclose(run.thermo["momentum_x"], 6, 1e-12)
    spin = run.thermo["kinetic_energy"] - 1.25
    assert spin == pytest.approx(0.25) if solver == "{}" else all(np.diff(spin) < 0)


def test_rigid_dimers_have_five_degrees_of_freedom_and_the_pressure_of_one_particle(loup):
    run = Run(loup, DIMERS, *FULL)
    thermo = run.thermo
    assert thermo["temperature"][0] == pytest.approx(1.5)
    np.testing.assert_allclose(2 * 512 * thermo["kinetic_energy"] / thermo["temperature"],
                               5 * 256 - 3)
    centres = run.velocity[:, run.bonds].mean(axis=2)
    np.testing.assert_allclose((thermo["pressure"] * thermo["volume"])[::10],
                               2 * (centres**2).sum(axis=(1, 2)) / 3, 1e-8)


def test_langevin_brings_rigid_dimers_to_equipartition(loup):
    run = Run(loup, DIMERS, "stage.1.thermostat={style='langevin',temperature=1,tau=0.1}")
    assert run.thermo["temperature"][10:].mean() == pytest.approx(1, abs=0.015)
    assert run.thermo["pressure"][10:].mean() == pytest.approx(0.05, rel=0.02)
    assert np.ptp(run.thermo["conserved_energy"]) < 1e-3


def test_rigid_chains_with_pair_forces_conserve_energy(loup):
    run = Run(loup, DIMERS, "system.chains={count=20,length=10,density=0.6,layout='lattice'}",
              "pair={cutoff=2.5,truncation='force-shift'}", "constraints.pair_forces=false",
              "stage.1.dt=0.002")
    assert run.thermo["total_energy"].std() < 3e-4 and np.ptp(run.thermo["kinetic_energy"]) > 0.2
    np.testing.assert_allclose(run.bond_lengths(), run.bond_lengths()[0, 0], 1e-5)


def test_the_cloth_drapes_and_comes_to_rest(loup):
    run = Run(loup, "cloth", "system.cloth.count=[15,15]", "system.pinned=[1,15]")
    x, y, z = run.position[-1].T
    assert (run.position[-1, [0, 14]] == run.position[0, [0, 14]]).all()
    assert y.max() == 0 and -0.85 < y.min() < -0.7 and abs(z[-15:]).max() < 0.05
    np.testing.assert_allclose(run.bond_lengths()[-1], 0.05, 0.05)
    assert run.thermo["kinetic_energy"][-1] < 1e-5
    assert run.thermo["total_energy"].max() <= 0


@pytest.mark.parametrize("settings", [
    ["constraints.passes=3"],
    ["constraints={tolerance=1e-4}", "stage.1.integrator=velocity-verlet", "stage.1.dt=0.0003"],
])
def test_constraints_keep_their_bits(loup, settings):
    assert_keeps_its_bits(loup, "cloth", "system.cloth.count=[130,130]", *settings, steps=40)
