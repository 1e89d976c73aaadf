"""What a deck or a command line says, and its author is unlikely to have meant."""
import re
from pathlib import Path

import pytest

from support import write_deck

LIQUID = """system = { lattice = "fcc", density = 0.8, cells = [2, 2, 2], temperature = 2 }
    pair = { cutoff = 2.5 }
    group = [{ name = "a", ids = [[1, 10]] }]
    [[stage]]
    steps = 10
    dt = 0.004
    [[stage]]
    name = "hold"
    steps = 10
    dt = 0.004
    thermostat = { style = "bussi", temperature = 1, tau = 1 }
    """
BAROSTAT = "stage.2.barostat={pressure=1,tau=1}"


def log_of(loup, command, deck, *settings, status=0):
    Path("run.toml").write_text(deck)
    return loup(command, "run.toml", *(f"--set={text}" for text in settings), status=status).stderr


@pytest.mark.parametrize("settings, warning", [
    (["system.temperature=3"], "thermostat of stage 2 (hold) then takes the temperature to 1"),
    (["system.temperature=3", "stage.hold.thermostat.temperature=3"], ""),
    (["system.temperature=3", "stage.2.thermostat=[]"], ""),
    ([BAROSTAT], ""),
    (["system.density=0.7"], ""),
    (["system.density=0.7", BAROSTAT], "system.density: only sets the start"),
    (["system.density=0.7", "stage.1.minimize={pressure=0}"], "pressure in stage.1.minimize")])
def test_a_start_value_that_a_stage_undoes(loup, settings, warning):
    log = log_of(loup, "check", LIQUID, *settings)
    assert warning in log and bool(log) == bool(warning)


def test_varying_the_temperature_under_a_thermostat(loup):
    Path("run.toml").write_text(LIQUID)
    log = loup("sweep", "run.toml", "--vary", "system.temperature=1,2").stderr
    assert "set stage.2.thermostat.temperature" in log


def test_the_density_of_a_fill_under_a_barostat(loup):
    deck = LIQUID.replace('lattice = "fcc", density = 0.8, cells = [2, 2, 2]',
                          "box = [5, 5, 5], fill = [{ density = 0.2, min_distance = 1 }]")
    assert log_of(loup, "check", deck, BAROSTAT) == ""
    assert "system.fill.density" in log_of(loup, "check", deck, BAROSTAT, "system.fill.density=.3")


BRUSH = """stage = [{ steps = 0 }]
    bonds = { k = 30 }
    [system]
    chain = { count = 4, from = [1, 1, 1], to = [1, 1, 4] }
    box = [3, 3, 9]
    replicate = [2, 1, 1]
    """


@pytest.mark.parametrize("key, first, both", [
    ("system.pinned", "[4]", "[4,8]"),
    ("move", "[{ids=[1],velocity=[1,0,0]}]",
     "[{ids=[1],velocity=[1,0,0]},{ids=[5],velocity=[0,1,0]}]"),
    ("group", "[{name='a',ids=[[1,4]]}]", "[{name='a',ids=[[1,1],[5,5]]}]"),
    ("constraints.pairs", "[[1,2]]", "[[1,2],[5,6]]"),
    ("output.frame_ids", "[[1,2]]", "[[1,5]]")])
def test_ids_of_only_the_first_copy(loup, key, first, both):
    log = log_of(loup, "check", BRUSH, f"{key}={first}")
    assert key in log and "each copy adds 4 to the ids" in log
    assert log_of(loup, "check", BRUSH, f"{key}={both}") == ""
    assert log_of(loup, "check", BRUSH, f"{key}={first}", "system.replicate=[1,1,1]") == ""


ON_GROUP = "stage.2.thermostat.group=a"
WALL = "system.boundary=open", "stage.2.wall=[{style='lj93',axis='z',low=1,cutoff=1,group='a'}]"


@pytest.mark.parametrize("settings, message", [
    ([ON_GROUP, "stage.2.frozen=a"], "stage.2.frozen: the bussi thermostat has nothing to act on"),
    ([ON_GROUP, f"system.pinned={list(range(1, 11))}"], "every particle of its group is pinned"),
    ([ON_GROUP, "stage.1.frozen=a", "system.temperature=0"], "no earlier stage sets it in motion"),
    ([*WALL, "stage.1.frozen=a"], "stage.2.wall: particle 1 is at z"),
    (["stage.2.pair={cutoff=1e5}"], "of memory")])
def test_a_later_stage_that_must_fail_is_refused_before_the_run(loup, settings, message):
    assert message in log_of(loup, "run", LIQUID, *settings, status=2)
    assert not Path("run.h5md").exists()


@pytest.mark.parametrize("settings, warning", [
    ([ON_GROUP, "stage.2.frozen=a", "stage.2.thermostat.style=langevin"], "nothing to act on"),
    (["stage.2.frozen=a"], ""),
    ([ON_GROUP, "stage.1.frozen=a"], ""),
    ([ON_GROUP, "stage.1.frozen=a", "stage.1.minimize=true"], "")])
def test_a_thermostat_beside_frozen_particles_that_can_run(loup, settings, warning):
    log = log_of(loup, "run", LIQUID, *settings)
    assert warning in log and ("thermostat" in log) == bool(warning)


def test_a_resumed_run_names_each_setting_that_differs(loup):
    later = "--set=stage.3.steps=5", "--set=stage.3.dt=0.001"
    hot = "--set=stage.3.thermostat={style='bussi',temperature=2,tau=1}"
    Path("run.h5md.stop").touch()
    loup("run", write_deck(10**7, cells=2), *later, hot, status=75)
    Path("run.h5md.stop").touch()
    assert "warning" not in loup("run", "run.toml", "--resume", *later, hot, status=75).stderr
    Path("run.h5md.stop").touch()
    log = loup("run", "run.toml", "--resume", *later, hot.replace("=2", "=3"),
               "--set=output.thermo_every=500", "--set=stage.1.name=other", status=75).stderr
    assert re.findall(r"warning: run.h5md: (.*)", log) == [
        'stage.1.name was "first" and is now "other"',
        "stage.3.thermostat.temperature was 2.0 and is now 3.0",
        "output.thermo_every was 100 and is now 500"]
    refused = "--set=seed=2", "--set=pair.cutoff=2"
    log = loup("run", "run.toml", "--resume", *refused, status=2).stderr
    assert "seed was 1967 and is now 2; pair.cutoff was 2.5 and is now 2.0" in log
