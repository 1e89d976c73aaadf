"""Swaps, goals and the analyses of a study, from a live simulation."""
import tomllib

import numpy as np
import pytest

import loup as package
from live import LANGEVIN, run_program, state
from studies import MIXTURE, SPHERES

SWAPS = {"dt": 0.005, "thermostat": {**LANGEVIN, "temperature": 0.25},
         "swap": {"what": "diameters"}}
GOAL = {"dt": 0.005, "thermostat": LANGEVIN,
        "until": {"value": "pressure", "error": 0.05, "every": 10}}


def test_swaps_in_pieces_and_in_a_copy_give_the_programs_bits(loup):
    deck = tomllib.loads(SPHERES)
    positions, _ = run_program(loup, deck, [*deck["stage"], {"steps": 90, **SWAPS}])
    sim = package.Simulation(deck)
    sim.run()
    before = sim.diameters.copy()
    sim.run(33, **SWAPS)
    with pytest.raises(package.InputError):
        sim.positions = np.zeros_like(positions)
    copy = sim.copy()
    for one in sim, copy:
        one.run(57, **SWAPS)
        assert one.positions.tobytes() == positions.tobytes()
    assert (sim.diameters != before).any() and 0 < sim.thermo["swap_acceptance"] < 1
    with package.open("run.h5md") as run:
        np.testing.assert_array_equal(run.frames[-1].diameters, copy.diameters)
        np.testing.assert_array_equal(run.topology.diameters, before)


def test_swaps_of_types_need_an_output_with_room_for_them(loup):
    swaps = {**SWAPS, "thermostat": LANGEVIN, "swap": {"what": "types"}}
    with package.Simulation(tomllib.loads(MIXTURE), output="first.h5md") as sim:
        sim.run(50, **swaps)
        types = sim.types.copy()
    with package.open("first.h5md") as run:
        np.testing.assert_array_equal(run.frames[-1].types, types)
        assert (run.frames[0].types != types).any()
    with package.Simulation(tomllib.loads(MIXTURE), output="later.h5md") as sim:
        sim.run(10, dt=0.005)
        with pytest.raises(package.InputError, match="frame_fields"):
            sim.run(50, **swaps)


def test_a_goal_ends_a_run_and_a_loop_of_blocks_and_a_copy_goes_on(loup):
    deck = {**tomllib.loads(MIXTURE), "output": {"thermo_every": 10}}
    warm = {"dt": 0.005, "thermostat": LANGEVIN}
    positions, _ = run_program(loup, deck, [{"steps": 500, **warm}, {"steps": 10**6, **GOAL},
                                            {"steps": 40, "dt": 0.004}])
    sim = package.Simulation({key: deck[key] for key in ("system", "pair", "output")})
    sim.run(500, **warm)
    looped = sim.copy()
    with pytest.raises(package.InputError, match="did you mean pressure"):
        sim.run(100, **{**GOAL, "until": {"value": "presure", "error": 1}})
    sim.run(10**6, **GOAL)
    assert list(looped.blocks(10**6, every=300, **GOAL))[-1] == sim.step == sim.last_step < 10**5
    assert state(looped) == state(sim)
    for one in sim.copy(), sim:
        one.run(40, dt=0.004)
        assert one.positions.tobytes() == positions.tobytes()


def test_the_present_state_has_clusters_an_inherent_structure_and_a_chemical_potential():
    sim = package.Simulation(tomllib.loads(MIXTURE))
    sim.run(200, dt=0.005, thermostat=LANGEVIN)
    before = state(sim)
    assert sim.analyze("clusters")["largest"].value == 256
    assert sim.analyze("inherent-structure")["mean_energy"].value < sim.thermo["pair_energy"] - 1
    assert np.isfinite(sim.analyze("widom", types=[2])["excess_chemical_potential"].value)
    assert state(sim) == before
