import re

import numpy as np
import pytest

from runs import FULL, Run, assert_keeps_its_bits

SMALL = "system.chains.count=10", "system.chains.length=25"
MINIMUM = 2**(1 / 6)


def plain_sum(run, spring, excluded_bonds):
    """Forces, energy and virial of the last frame, over all pairs."""
    count = len(run.mass)
    linked = np.eye(count)
    linked[tuple(run.bonds.T)] = linked[tuple(run.bonds.T[::-1])] = 1
    first, second = np.triu_indices(count, 1)
    apart = run.separations(first, second)
    r = np.linalg.norm(apart, axis=1)
    near = (r < MINIMUM) & (np.linalg.matrix_power(linked, excluded_bonds)[first, second] == 0)
    energy = np.where(near, 4 * (r**-12 - r**-6) + 1, 0)
    push = np.where(near, 48 * r**-13 - 24 * r**-7, 0)
    bonded = linked[first, second] == 1
    assert (abs(run.position[-1, first] - run.position[-1, second])[bonded] > 3).any()
    bond_energy, bond_push = spring(r[bonded])
    energy[bonded] += bond_energy
    push[bonded] += bond_push
    forces = np.zeros((count, 3))
    np.add.at(forces, first, (push / r)[:, None] * apart)
    np.add.at(forces, second, -(push / r)[:, None] * apart)
    return forces, energy.sum(), push @ r, bond_energy.sum(), r[bonded].mean()


def fene(r):
    return -15 * 2.25 * np.log(1 - r**2 / 2.25), -30 * r / (1 - r**2 / 2.25)


def fene_with_core(r):
    energy, push = fene(r)
    return (energy + (r < MINIMUM) * (4 * (r**-12 - r**-6) + 1),
            push + (r < MINIMUM) * (48 * r**-13 - 24 * r**-7))


@pytest.mark.parametrize("precision, tolerance", [("double", 1e-10), ("mixed", 2e-3)])
@pytest.mark.parametrize("bonds, spring, excluded_bonds", [
    ("style='fene',k=30,length=1.5,pair_forces=true", fene, 0),
    ("style='fene',k=30,length=1.5,epsilon=1,pair_forces=false", fene_with_core, 1),
    ("k=100,length=0.8,pair_forces=false,excluded_bonds=3",
     lambda r: (50 * (r - 0.8)**2, -100 * (r - 0.8)), 3),
])
def test_chains_have_the_forces_of_a_plain_sum(loup, precision, tolerance, bonds, spring,
                                               excluded_bonds):
    run = Run(loup, "polymer-melt", *SMALL, *FULL, f"precision={precision}", f"bonds={{{bonds}}}",
              "stage.1.steps=500", "neighbors.block_size=40")
    forces, energy, virial, bond_energy, length = plain_sum(run, spring, excluded_bonds)
    last = {name: values[-1] for name, values in run.thermo.items()}
    np.testing.assert_allclose(run.force[-1], forces, 0, tolerance)
    assert last["potential_energy"] == pytest.approx(energy / 250, abs=tolerance / 100)
    assert last["bond_energy"] == pytest.approx(bond_energy / 250)
    assert last["bond_length"] == pytest.approx(length)
    pressure = ((run.velocity[-1]**2).sum() + virial) / 3 / last["volume"]
    assert last["pressure"] == pytest.approx(pressure, abs=tolerance / 10)


def test_the_polymer_melt_conserves_energy(loup):
    def spread(dt):
        run = Run(loup, "polymer-melt", *SMALL, f"stage.1.dt={dt}", f"stage.1.steps={20 / dt:.0f}",
                  "output.thermo_every=50")
        return run.thermo["total_energy"][10:].std()
    assert spread(0.005) < 2e-3
    assert spread(0.00125) < spread(0.005) / 8


def test_a_spring_has_its_period(loup):
    run = Run(loup, f"""system = {{ positions = [[0, 0], [1.2, 0]], bonds = [[1, 2]], types = [1, 2], masses = [1, 3], boundary = "open" }}
        bonds = {{ k = 3, length = 1 }}
        stage = [{{ steps = 2000, dt = {np.pi / 1000} }}]
        """, *FULL, "output.frames_every=50")  # noqa: E501
    np.testing.assert_allclose(run.bond_lengths()[:, 0], 1 + 0.2 * np.cos(2 * run.time), 0, 1e-5)


def test_an_overstretched_bond_stops_the_run_and_is_named(loup):
    with pytest.raises(AssertionError) as failure:
        Run(loup, """system = { chain = { count = 2, from = [0, 0], to = [1, 0] }, pinned = [1] }
            move = [{ ids = [2], velocity = [1, 0] }]
            bonds = { style = "fene", k = 30, length = 1.5 }
            stage = [{ steps = 100, dt = 0.03 }]
            """)
    assert re.search(r"step 17: the fene bond between particles 1 and 2 is overstretched",
                     str(failure.value))


def test_the_bridge_sags_symmetrically_as_statics_says(loup):
    run = Run(loup, "bridge")
    start, sag = run.position[0, :, :2], (run.position[-1] - run.position[0])[:, :2]
    mirror = [np.argmin(abs(start - [8 - x, y]).sum(axis=1)) for x, y in start]
    np.testing.assert_allclose(sag[mirror] * [-1, 1], sag, 0, 1e-10)
    assert run.thermo["kinetic_energy"][-1] < 1e-12
    assert abs(run.bond_lengths() / run.bond_lengths()[0] - 1).max() < 0.02

    free = np.delete(np.arange(len(start)), [0, 8])
    load = np.tile([0, -9.81], (len(start), 1))
    load[4, 1] -= 500
    nodes = start.copy()
    for _ in range(30):  # Newton's method on the balance of forces
        slope = np.zeros((len(run.bonds), *start.shape))
        apart = nodes[run.bonds[:, 0]] - nodes[run.bonds[:, 1]]
        lengths = np.linalg.norm(apart, axis=1)
        for row, (a, b), direction in zip(slope, run.bonds, apart / lengths[:, None]):
            row[a], row[b] = direction, -direction
        slope = slope[:, free].reshape(len(slope), -1)
        force = load[free].ravel() - 1e5 * (lengths - run.bond_lengths()[0]) @ slope
        nodes[free] += np.linalg.solve(1e5 * slope.T @ slope, force).reshape(-1, 2)
    assert sag[4, 1] < -0.1
    np.testing.assert_allclose(sag, nodes - start, 0, 1e-8)


def test_bonds_keep_their_bits(loup):
    assert_keeps_its_bits(loup, "polymer-melt", "system.chains.count=20", "bonds.epsilon=1",
                          "bonds.pair_forces=false")


def test_a_box_may_not_shrink_to_less_than_twice_a_bond(loup):
    with pytest.raises(AssertionError, match=r"step \d+: a bond of length 3 needs a periodic box"):
        Run(loup, "polymer-melt", "bonds={k=10,pair_forces=true}",
            "system={positions=[[0,0,0],[3,0,0]],bonds=[[1,2]],box=[7,7,7]}",
            "stage.1.thermostat={style='langevin',temperature=1,tau=1}",
            "stage.1.barostat={pressure=1,tau=5}")


SPRING = """system = { positions = [[0, 0, 0], [1, 0, 0]], bonds = [[1, 2]], box = [4, 4, 4] }
    bonds = { k = 1 }
    stage = [{ steps = 200, dt = 0.005 }]
    """


@pytest.mark.parametrize("settings, message", [
    (["system.velocities=[[0,0,0],[6,0,0]]"], "step 33: .* 1 and 2 is about to span half"),
    (["system.boundary=open", "bonds={k=1e6,length=1.1}", "output.thermo_every=10"],
     "step 10: the system blew up: particles 1 and 2 .* too large for these springs"),
])
def test_springs_out_of_control_stop_the_run(loup, settings, message):
    with pytest.raises(AssertionError, match=message):
        Run(loup, SPRING, *settings)


def test_a_spring_may_swing_far_beyond_its_length(loup):
    run = Run(loup, SPRING, "system.boundary=open", "bonds.length=1e-5", "stage.1.dt=0.05",
              "output.thermo_every=1")
    assert np.ptp(run.thermo["total_energy"]) < 1e-3
