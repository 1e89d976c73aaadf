"""Results that would mislead get no value or a warning, and sound ones get neither."""
import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest

from runs import FULL, Run
from support import write_deck

SLAB_VALUES = "liquid_density", "vapour_density", "thickness"


def info(loup, name="run.h5md"):
    return json.loads(loup("info", name, "--json").stdout)


def test_one_phase_has_no_coexisting_densities_and_no_tension(loup):
    Run(loup, """system = { lattice = "fcc", density = 0.3, cells = [3, 3, 8], temperature = 2 }
        pair = { cutoff = 2.5, truncation = "shift" }
        stage = [{ steps = 500, dt = 0.005 }, { steps = 2000, dt = 0.005 }]
        analysis = [{ style = "profile", slab = true }, { style = "surface-tension" }]""")
    profile, tension = (info(loup)["analyses"][name] for name in ("profile", "surface-tension"))
    assert [profile["values"][name]["value"] for name in SLAB_VALUES] == [None] * 3
    assert "no two phases" in profile["note"] and "cannot be told from zero" in tension["note"]
    assert not tension["values"]["surface_tension"]["settled"]


def profile_of(loup, density):
    """Of 2,000 particles at rest along 40 units of length, spaced as `density(distance)` says."""
    z = np.linspace(0, 40, 8001)
    below = np.cumsum(density(abs(z - 20)))
    places = np.interp((np.arange(2000) + 0.5) / 2000, below / below[-1], z)
    Run(loup, f"""system = {{ box = [1, 1, 40], positions = {[[0, 0, float(x)] for x in places]} }}
        stage = [{{ steps = 0 }}]
        analysis = [{{ style = "profile", slab = true, bins = 80 }}]""")
    found = info(loup)["analyses"]["profile"]
    return found["note"], [found["values"][name]["value"] for name in SLAB_VALUES]


@pytest.mark.parametrize("width", [1, 4])
def test_a_slab_with_sharp_or_wide_interfaces_keeps_its_values(loup, width):
    note, values = profile_of(loup, lambda z: 50 - 40 * np.tanh(2 * (z - 10) / width))
    assert note == "" and values == pytest.approx([90, 10, 20], abs=0.5)


def test_a_smooth_wave_is_not_two_phases_and_a_drop_is_no_slab(loup):
    note, values = profile_of(loup, lambda z: 1 + 0.5 * np.cos(np.pi * z / 20))
    assert "without plateaus" in note and values == [None] * 3
    assert "not flat" in profile_of(loup, lambda z: 0.02 + np.maximum(0, 1 - (z / 8)**2))[0]


def test_a_real_interface_has_a_tension_without_a_warning(loup):
    Run(loup, """
        system = { lattice = "fcc", density = 0.8, cells = [4, 4, 5], box = [6.84, 6.84, 20] }
        pair = { cutoff = 2.5, truncation = "shift" }
        analysis = [{ style = "surface-tension" }]
        stage = [{ steps = 1000, dt = 0.008 }, { steps = 4000, dt = 0.008 }]""",
        *(f"stage.{k}.thermostat={{style='langevin',temperature=0.65,tau=1}}" for k in (1, 2)))
    assert info(loup)["analyses"]["surface-tension"]["note"] == ""


def test_particles_that_stay_have_no_relaxation_time(loup):
    Run(loup, """system = { lattice = "sc", density = 1, cells = [2, 2, 2] }
        stage = [{ steps = 200, dt = 0.005 }]
        analysis = [{ style = "scattering" }]""")
    assert "no relaxation time" in info(loup)["analyses"]["scattering"]["note"]


FLOW = """system = { lattice = "fcc", density = 0.6, cells = [3, 3, 3], temperature = 1 }
    pair = { cutoff = 1.122462048309373, truncation = "shift" }
    group = [{ name = "most", ids = [[1, 100]] }]
    field = [{ style = "force", force = [1, 0, 0], group = "most" }]
    output = { thermo_every = 10 }
    [[stage]]
    steps = 500
    dt = 0.005
    thermostat = { style = "langevin", temperature = 1, tau = 0.3 }
    [[stage]]
    steps = 2000
    dt = 0.005
    thermostat = { style = "langevin", temperature = 1, tau = 0.3 }
    """


def drifting(loup):
    return [name for name, value in info(loup)["stages"][-1]["averages"].items() if value["drifts"]]


@pytest.mark.parametrize("settings", [
    [], ["field.1.group=all", "move=[{ids=[108],velocity=[0.5,0,0]}]"]])
def test_a_steady_flow_does_not_drift(loup, settings):
    run = Run(loup, FLOW, *settings)
    assert run.thermo["potential_energy"][-1] < run.thermo["potential_energy"][50] - 2
    assert drifting(loup) == [] and "stage 2: " not in run.log
    assert "energy of a driving field" in loup("info", "run.h5md").stdout


def test_a_flow_that_heats_up_drifts(loup):
    run = Run(loup, FLOW, "stage.2.thermostat.temperature=4", "stage.2.thermostat.tau=10")
    assert drifting(loup) == ["temperature", "pressure", "pair_energy"]
    assert "stage 2: temperature, pressure, pair_energy drifted" in run.log


def test_a_gas_that_still_settles_onto_a_wall_drifts(loup):
    run = Run(loup, """
        system = { lattice = "sc", density = 0.01, cells = [5, 5, 5], boundary = "open" }
        field = [{ style = "uniform", acceleration = [0, 0, -3] }]
        wall = [{ style = "reflect", axis = "z", low = -1 }]
        output = { thermo_every = 10 }
        [[stage]]
        steps = 2000
        dt = 0.005
        thermostat = { style = "langevin", temperature = 1, tau = 0.1 }""")
    assert drifting(loup) == ["potential_energy"] and "potential_energy drifted" in run.log


def test_a_flow_of_a_group_counts_as_heat_and_spoils_a_viscosity(loup):
    Path("run.toml").write_text(FLOW + '[[analysis]]\nstyle = "viscosity"')
    bussi = "check", "run.toml", "--set", "stage.2.thermostat.style=bussi"
    log = loup(*bussi).stderr
    assert "counts as heat" in log and "holds in equilibrium" in log
    assert "counts as heat" not in loup(*bussi, "--set", "group.most.ids=[[1,2]]").stderr


def test_the_pair_energy_is_without_bonds_and_fields(loup):
    run = Run(loup, """precision = "double"
        system = { chain = { count = 3, from = [0, 0, 1], to = [2.4, 0, 1] } }
        pair = { cutoff = 3 }
        bonds = { k = 10, length = 1, pair_forces = false }
        field = [{ style = "force", force = [0, 0, 1] }]
        stage = [{ steps = 0 }]""", *FULL)
    assert run.thermo["pair_energy"][0] == pytest.approx(4 * (2.4**-12 - 2.4**-6) / 3)


def test_a_sweep_carries_every_caution_of_info_after_its_earlier_columns(loup):
    write_deck(cells=3, output='thermo_every = 1\n[[analysis]]\nstyle = "msd"\nevery = 2')
    table = loup("sweep", "run.toml", "--seeds", "1,2", "--set", "stage.1.minimize=true").stdout
    for row in csv.DictReader(io.StringIO(table)):
        text = loup("info", "--all", row["file"]).stdout
        warnings = re.findall(r"warning: (.*)", text)
        assert len(warnings) >= 2
        assert [part.split(": ", 1)[1] for part in row["warnings"].split(" | ")] == warnings
        marked = re.findall(r"(?m)^  (\w+) .* \?", text.split("stage 2")[1])
        assert marked and [name.split(".")[-1] for name in row["unsettled"].split()] == marked
        assert warnings[0] in loup("info", row["file"], "--csv", "averages").stderr
    names = [name for name in row if not name.endswith("_error")]
    assert names[:5] == ["point", "seed", "file", "temperature", "potential_energy"]
    assert names[22:] == ["density", "bond_energy", "bond_length",
                          "msd.diffusion", "msd.window_start", "msd.window_end", "pair_energy",
                          "residual_force", "unsettled", "warnings"]


def test_a_sweep_over_what_has_no_effect_says_so(loup):
    sweep = "sweep", write_deck(cells=2), "--seeds", "1,2", "--overwrite"
    assert "agree to the last digit" not in loup(*sweep).stderr
    assert "points 1 and 2 agree" in loup(*sweep, "--set", "system.temperature=0").stderr
