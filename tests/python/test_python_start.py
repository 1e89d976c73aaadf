"""The ways to make a simulation: from a file, a dict, arrays, ASE and GSD."""

import ase
import ase.build
import ase.constraints
import ase.units
import gsd.hoomd
import numpy as np
import pytest
from ase.calculators.lj import LennardJones

from live import LIQUID, changed, state, write_toml
from loup import InputError, Simulation


def test_a_file_a_dict_and_keywords_agree(loup):
    deck = {**changed(LIQUID, "system", density="rho"), "variables": {"rho": 0.9}}
    expected = state(Simulation(changed(LIQUID, "system", density=0.8)))
    for sim in (Simulation(write_toml(deck), rho=0.8),
                Simulation(deck, set={"rho": np.float64(.8)}),
                Simulation("run.toml", set={"system.density": 0.8}),
                Simulation(**changed(LIQUID, "system", density=0.8, cells=np.array([4, 4, 4])))):
        assert state(sim) == expected
    with pytest.raises(InputError, match=r"^run.toml:2: pair.cutoff: must be"):
        Simulation(write_toml(changed(LIQUID, "pair", cutoff=-1)))
    with pytest.raises(InputError, match=r"^deck: pair.cutoff: must be"):
        Simulation(changed(LIQUID, "pair", cutoff=float("nan")))
    with pytest.warns(UserWarning, match="no file is written"):
        Simulation({**LIQUID, "output": {"file": "lost.h5md"}})


@pytest.mark.parametrize("dimension", [2, 3])
def test_arrays_give_what_lists_do(dimension):
    rng = np.random.default_rng(1)
    grid = np.indices([5] * dimension).reshape(dimension, -1).T
    arrays = {"positions": 1.2 * grid + rng.normal(0, 0.03, grid.shape),
              "velocities": rng.normal(size=grid.shape).astype(np.float32),
              "types": rng.integers(1, 3, len(grid)), "box": np.full(dimension, 6.0)}
    sims = [Simulation(LIQUID, system=system)
            for system in (arrays, {key: value.tolist() for key, value in arrays.items()})]
    for sim in sims:
        sim.velocities = -sim.velocities[:, :dimension]
        sim.run(20, dt=0.005)
    assert state(sims[0]) == state(sims[1]) and sims[0].dimension == dimension
    arrays["positions"][3, 0] = np.nan
    with pytest.raises(InputError, match="system.positions: entry 4"):
        Simulation(system=arrays)


def test_an_atoms_keeps_its_digits_units_and_energy():
    atoms = ase.build.bulk("Ar", "fcc", a=5.3, cubic=True).repeat(3)
    atoms.set_cell(atoms.cell + [[0, 0, 0], [1.1, 0, 0], [0, 0, 0]], scale_atoms=True)
    atoms.rattle(0.05, seed=1)
    atoms.wrap()
    atoms.set_velocities(np.random.default_rng(1).normal(0, 0.01, (len(atoms), 3)))
    atoms.calc = LennardJones(epsilon=0.0104, sigma=3.4, rc=7.5)
    sim = Simulation(atoms, units="metal", precision="double",
                     pair={"epsilon": 0.0104, "sigma": 3.4, "cutoff": 7.5, "truncation": "shift"})
    assert np.array_equal(sim.positions, atoms.positions) and sim.type_names == ("Ar",)
    np.testing.assert_allclose(sim.forces, atoms.get_forces(), atol=1e-12)
    for name, energy in (("potential_energy", atoms.get_potential_energy()),
                         ("kinetic_energy", atoms.get_kinetic_energy())):
        assert sim.thermo[name] * sim.size == pytest.approx(energy, rel=1e-6)
    back = sim.to_ase()
    assert back.get_chemical_symbols() == atoms.get_chemical_symbols()
    np.testing.assert_allclose(back.cell[:], atoms.cell[:], atol=1e-12)
    np.testing.assert_allclose(back.get_momenta(), atoms.get_momenta(), rtol=1e-6)


def test_what_an_atoms_has_and_loup_lacks_is_refused():
    atoms = ase.Atoms("NaCl", [[0, 0, 0], [2, 0, 0]])
    assert not Simulation(system={"file": atoms, "temperature": 1}).periodic.any()
    atoms.set_initial_charges([1, -1])
    with pytest.raises(InputError, match="^the Atoms.*charge"):
        Simulation(atoms)
    atoms.set_constraint(ase.constraints.FixAtoms([0]))
    with pytest.raises(InputError, match="constraints"):
        Simulation(atoms)


def test_a_gsd_frame_brings_its_types_masses_and_bonds():
    frame = (getattr(gsd.hoomd, "Frame", None) or gsd.hoomd.Snapshot)()
    frame.configuration.box = [8, 8, 8, 0.25, 0, 0]
    frame.particles.N = 3
    frame.particles.position = [[0, 0, 0], [1.5, 0, 0], [1.5, 1, 0]]
    frame.particles.types, frame.particles.typeid = ["A", "B"], [0, 1, 0]
    frame.particles.mass = [1, 2, 1]
    frame.bonds.N, frame.bonds.types, frame.bonds.group = 2, ["link"], [[0, 1], [1, 2]]
    sim = Simulation(system=frame, bonds={"style": "harmonic", "k": 10, "length": 1})
    assert sim.types.tolist() == [1, 2, 1] and sim.masses.tolist() == [1, 2, 1]
    assert sim.bonds.tolist() == [[1, 2], [2, 3]] and sim.tilt.tolist() == [2, 0, 0]
    np.testing.assert_allclose(sim.forces[0], [5, 0, 0], atol=1e-6)
    assert isinstance(frame.particles.position, list)
    frame.particles.N = 4
    with pytest.raises(InputError, match="GSD frame"):
        Simulation(frame)
