"""Checkpoints and copies of a live simulation."""

import copy
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from live import LANGEVIN, LIQUID, NOSE_HOOVER, python, state, write_toml
from loup import InputError, Simulation
from support import ROOT, datasets, frame_steps

DECKS = sorted(path.name for path in (ROOT / "inputs").glob("*.toml"))


@pytest.mark.parametrize("deck", DECKS)
def test_a_copy_of_each_example_goes_on_with_the_same_bits(loup, deck):
    sim = Simulation(ROOT / "inputs" / deck)
    twins = [sim.copy()]
    sim.run(12)
    twins.append(sim.copy(threads=1))
    sim.run(12)
    for twin in twins:
        twin.run(sim.step - twin.step)
        assert state(twin) == state(sim)


def test_a_checkpoint_holds_the_stages_the_analyses_and_the_start_file(loup, tmp_path):
    chains = {"system": {"chains": {"count": 10, "length": 20, "density": 0.8,
                                    "layout": "lattice"}, "temperature": 1},
              "bonds": {"style": "fene", "k": 30, "length": 1.5, "pair_forces": True},
              "pair": {"cutoff": 1.12}, "stage": [{"steps": 0}], "output": {"also": ["start.data"]}}
    loup("run", write_toml(chains))
    deck = write_toml({"system": {"file": "start.data"}, "bonds": {"pair_forces": True},
                       "pair": {},
                       "analysis": [{"style": "msd", "every": 3}]}, "deck.toml")
    sim = Simulation(deck)
    sim.run(20, dt=0.005, thermostat=LANGEVIN)
    ramp = sim.blocks(80, every=30, dt=0.004, thermostat={**NOSE_HOOVER, "temperature": [1, 2]})
    next(ramp)
    Path("elsewhere").mkdir()
    sim.checkpoint("elsewhere/saved")
    Path("start.data").unlink()
    Path(deck).unlink()
    sim.run()

    done = python("sim = loup.Simulation.restore('saved')\nsim.run()\n"
                  "print(sim.positions.tobytes().hex(), sim.analyses['msd']['msd'][-1])",
                  cwd="elsewhere")
    assert done.stdout.split() == [sim.positions.tobytes().hex(),
                                   str(sim.analyses["msd"]["msd"][-1])]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, Simulation.copy,
                                       lambda sim: pickle.loads(pickle.dumps(sim))])
def test_a_copy_is_independent_and_lengthens_the_same_stage(duplicate):
    keys = {"dt": 0.005, "thermostat": NOSE_HOOVER, "shear": {"amplitude": 0.05, "period": 0.3}}
    sim = Simulation(LIQUID)
    sim.run(10, dt=0.005)
    sim.run(23, **keys)
    before = state(sim)
    twin = duplicate(sim)
    twin.run(20, **keys)
    assert state(sim) == before
    sim.run(20)
    assert state(twin) == state(sim) and "strain_xy" in sim.thermo


def test_a_copy_may_begin_an_output_of_its_own(loup):
    with Simulation(LIQUID, output="trunk.h5md", set={"output.frames_every": 20}) as sim:
        sim.run(30, dt=0.005)
        with sim.copy(output="branch.h5md") as branch:
            branch.run(35)
    assert frame_steps("trunk.h5md") == [0, 20, 30]
    assert frame_steps("branch.h5md") == [30, 40, 60, 65]
    assert "finished" in loup("info", "branch.h5md").stdout


RUN = """
import os, signal
deck = {**LIQUID, "analysis": [{"style": "rdf", "every": 10}],
        "output": {"frames_every": 20, "thermo_every": 10, "checkpoint_every": 50}}
with loup.Simulation(deck, output=NAME) as sim:
    sim.observe(130, lambda sim: KILLS and os.kill(os.getpid(), signal.SIGKILL))
    sim.run(30, dt=0.002)
    sim.run(170, dt=0.005, thermostat={"style": "bussi", "temperature": [1, 2], "tau": 0.5})
"""


def test_a_killed_simulation_goes_on_with_its_output(loup):
    python(f"NAME, KILLS = 'whole.h5md', False\n{RUN}")
    python(f"NAME, KILLS = 'killed.h5md', True\n{RUN}", status=-9)
    assert "not finished" in loup("info", "killed.h5md").stdout
    with Simulation.restore("killed.h5md.checkpoint", resume=True) as sim:
        assert sim.step == 100
        sim.run()
    assert datasets("killed.h5md") == datasets("whole.h5md")


def test_only_the_output_that_it_has_written_can_be_resumed(loup):
    with Simulation(LIQUID, output="run.h5md") as sim:
        sim.checkpoint("start")
        sim.run(20, dt=0.005)
        sim.checkpoint("later")
        sim.run(20, dt=0.002)
        with pytest.raises(InputError, match="is the simulation's output"):
            sim.checkpoint("run.h5md")
    with Simulation.restore("later", resume=True) as sim:
        sim.run(5)
    assert frame_steps("run.h5md") == [0, 25]
    with Simulation.restore("start", resume=True) as sim:
        sim.run(300, dt=0.001)
    assert frame_steps("run.h5md") == [0, 300]
    with pytest.raises(InputError, match="another run: stage.1.dt was 0.001"):
        Simulation.restore("later", resume=True)


def test_the_program_resumes_a_deck_that_python_has_begun(loup):
    deck = write_toml({**LIQUID, "stage": [{"steps": 60, "dt": 0.005, "thermostat": NOSE_HOOVER}]})
    with Simulation(deck, output=True) as sim:
        sim.run(25)
    loup("run", deck, "--resume")
    loup("run", deck, "--set", "output.file=whole.h5md")
    assert datasets("run.h5md") == datasets("whole.h5md")
    with pytest.raises(InputError, match="not from a live simulation"):
        Simulation.restore("whole.h5md.checkpoint")


def test_what_cannot_be_restored_is_refused(loup):
    sim = Simulation(LIQUID)
    sim.run(5, dt=0.005)
    sim.checkpoint("saved")
    whole = Path("saved").read_bytes()
    for damaged, why in ((b"", "not a checkpoint"), (whole[:999], "checksum"),
                         (whole[:5000] + b"?" + whole[5001:], "checksum")):
        Path("damaged").write_bytes(damaged)
        with pytest.raises(InputError, match=why):
            Simulation.restore("damaged")
    with pytest.raises(InputError, match="only the seed and the keys of output"):
        Simulation.restore("saved", set={"pair.cutoff": 3})
    with pytest.raises(InputError, match="not from a simulation that wrote it"):
        Simulation.restore("saved", resume=True)
    with pytest.raises(InputError, match="nowhere"):
        sim.checkpoint("nowhere/saved")
    sim.run(5)


def test_a_table_file_must_not_change(loup):
    r = np.linspace(0.7, 2.5, 400)

    def write_table(depth):
        np.savetxt("pair.table", np.c_[r, depth * (2.5 - r)**2, 2 * depth * (2.5 - r)])

    write_table(1)
    sim = Simulation(LIQUID, pair={"style": "table", "file": "pair.table", "cutoff": 2.5})
    assert state(sim.copy()) == state(sim)
    write_table(2)
    with pytest.raises(InputError, match="has changed"):
        sim.copy()


def test_the_stored_checkpoint_still_opens(loup):
    """The sample is a mixture at step 40 of 60, with new types, in a stage that Python gave."""
    sim = Simulation.restore(shutil.copy(ROOT / "tests/samples/live-1/mixture.checkpoint", "."))
    assert (sim.step, sim.last_step, sim.analyses["rdf"].samples) == (40, 60, 3)
    assert np.array_equal(sim.types, 1 + np.arange(108) % 2)
    energy = sim.thermo["conserved_energy"]
    sim.run()
    assert sim.thermo["conserved_energy"] == pytest.approx(energy, abs=1e-3)
